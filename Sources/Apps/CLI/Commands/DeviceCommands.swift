import ShakeMatch
import ShakeStore

extension Command {
    static let deviceCommands: [Command] = [
        DemoCommand.command,
        RunCommand.command,
        HostCommand.command,
        Command(
            name: "shake", summary: "Make the running device act as if shaken",
            details:
                "For people and machines that can't shake. It matches by timing, so it never counts as held together.",
            options: [seconds]
        ) { invocation in
            try invocation.tellRunningDevice(.shake(seconds: invocation.number(seconds, in: Device.pressSeconds) ?? 3))
        },
        Command(name: "accept", summary: "Say yes to the running device's check code") {
            try $0.tellRunningDevice(.accept)
        },
        Command(name: "decline", summary: "Say no to the running device's check code") {
            try $0.tellRunningDevice(.decline)
        },
        Command(
            name: "block", summary: "Refuse a device from now on",
            details:
                "ID is a contact, with all its keys, or one fingerprint. With none, the blocked devices are listed.",
            operands: Operands("[ID]", count: 0...1), options: [.json], run: Blocking.block),
        Command(
            name: "unblock", summary: "Allow a blocked device again",
            details: "ID is a contact, or one fingerprint.", operands: Operands("ID"),
            run: Blocking.unblock),
    ]

    private static let seconds = Option("seconds", "S", help: "For how long, from 0.1 to 60; 3 by default")
}

extension Invocation {
    fileprivate func tellRunningDevice(_ request: ControlRequest) throws -> ExitStatus {
        do {
            try ControlClient(folder: dataFolder).send(request)
        } catch is ControlClient.NotRunning {
            Console.note("No device is running on \(dataFolder). Start one with `\(commandLine("run"))`.")
            return .failed
        }
        return .done
    }
}
