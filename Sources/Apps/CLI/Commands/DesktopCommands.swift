import ShakeMatch

extension Command {
    /// The commands for a device that runs in the background.
    static let desktopCommands: [Command] = [
        OpenCommand.command,
        StatusCommand.command,
        Command(
            name: "pause", summary: "Hide the device from others, and have it ignore shakes",
            details: "It lasts until `resume`, across restarts too. No device need be running.", options: [.json]
        ) { try setPaused(true, for: $0) },
        Command(name: "resume", summary: "End a pause", options: [.json]) { try setPaused(false, for: $0) },
        Command(name: "stop", summary: "End the running device, as Ctrl-C would", options: [.json], run: stop),
    ]

    private static func setPaused(_ isPaused: Bool, for invocation: Invocation) throws -> ExitStatus {
        let client = ControlClient(folder: invocation.dataFolder)
        let request: ControlRequest = isPaused ? .pause : .resume
        var isRunning = true
        do {
            try client.send(request)
        } catch is ControlClient.NotRunning {
            try PauseMark(in: invocation.dataFolder).set(isPaused)
            // A device that started just now may have read the folder before this change.
            isRunning = (try? client.send(request)) != nil
        }
        let needsCard = isRunning && (try? client.report())?.needsCard == true
        let words =
            switch (isPaused, isRunning) {
            case (true, true): "Paused until `\(invocation.commandLine("resume"))`."
            case (true, false): "No device is running. It will start paused."
            case (false, true) where needsCard:
                "It resumes once you have a card. `\(invocation.commandLine("open"))` asks for one."
            case (false, true): "Resumed."
            case (false, false): "No device is running. It will not start paused."
            }
        return try invocation.report(["paused": isPaused, "running": isRunning], or: words)
    }

    private static func stop(_ invocation: Invocation) throws -> ExitStatus {
        do {
            try ControlClient(folder: invocation.dataFolder).stopDevice()
        } catch is ControlClient.NotRunning {
            return try invocation.report(["running": false], or: "No device is running.")
        }
        return try invocation.report(["running": false], or: "Stopped.")
    }
}

extension Invocation {
    fileprivate func report(_ value: [String: Bool], or words: String) throws -> ExitStatus {
        if wantsJSON { try Console.output.json(value) } else { try Console.output.line(words) }
        return .done
    }
}
