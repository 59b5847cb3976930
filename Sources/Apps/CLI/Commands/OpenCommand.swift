import FoundationEssentials
import Glibc
import ShakeMatch
import ShakeSignals
import ShakeSystem

enum OpenCommand {
    static let command = Command(
        name: "open", summary: "Show the device's page in a browser, and start the device if need be",
        details: """
            A device that this starts is `run --web --notify`, with the configuration file's options. It goes on until \
            `stop`, and its messages are in run.log in the data folder. The page's address is printed too.
            """,
        options: [.json], run: run)

    private static let startSeconds = 30.0

    private static func run(_ invocation: Invocation) async throws -> ExitStatus {
        do {
            let page = try runningPage(for: invocation) ?? startDevice(for: invocation)
            if invocation.wantsJSON {
                try Console.output.json(["url": page.url])
            } else {
                try Console.output.line(page.url)
            }
            if !showInBrowser(page.launchURL) {
                let advice = "No browser could be started through xdg-open. Open the page yourself"
                Console.note(advice + ", at the address above.")
                await tellDesktop(advice + ": " + page.url)
            }
            return .done
        } catch {
            await tellDesktop("\(error)")
            throw error
        }
    }

    private static func runningPage(for invocation: Invocation) throws -> PageAddress? {
        do {
            return try ControlClient(folder: invocation.dataFolder).send(.page).page
        } catch is ControlClient.NotRunning {
            return nil
        }
    }

    private static func startDevice(for invocation: Invocation) throws -> PageAddress {
        let folder = invocation.dataFolder
        try makeFolders(folder, action: "make the data folder \(folder)")
        let logPath = folder + "/run.log"
        let log = try systemCall("write \(logPath)") {
            open(logPath, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0o600)
        }
        defer { close(log) }
        let program = try FileManager.default.destinationOfSymbolicLink(atPath: "/proc/self/exe")
        let configuration = invocation.value(.configuration).map { ["--config", $0] } ?? []
        // A bare --web would overrule the file's port.
        var configured = Invocation(command: RunCommand.command, settings: invocation.settings)
        try ConfigurationFile.apply(to: &configured)
        let web = "--web=" + (configured.value(Session.web) ?? "")
        let device = try ChildProcess(
            [program, "run", web, "--notify", "--data-dir", folder] + configuration, in: .ownSession, errors: log,
            action: "start the device")

        var deadline = Clocks.monotonic + startSeconds
        var ending: Int32?
        while Clocks.monotonic < deadline {
            // A device that is about to fail may still take a request, and never answer it.
            if let page = try? runningPage(for: invocation) { return page }
            usleep(30_000)
            if ending == nil, let status = device.wait(until: 0) {
                ending = status
                // After a double click, the other `open` may have started the device, which needs time to answer.
                if !DataFolder.isLocked(folder) { break }
                deadline = min(deadline, Clocks.monotonic + 10)
            }
        }
        lseek(log, 0, SEEK_SET)
        let said = String(decoding: try readToEnd(log, limit: 1 << 20, action: "read \(logPath)"), as: UTF8.self)
        let message = (["The device did not start."] + said.trimmed.safeLines).joined(separator: "\n").trimmed
        if let ending, ending >> 8 == ExitStatus.unusable.rawValue { throw UsageError(message) }
        throw NotStarted(description: message)
    }

    private static func showInBrowser(_ url: String) -> Bool {
        guard let opener = try? ChildProcess(["xdg-open", url], in: .ownSession, action: "run xdg-open") else {
            return false
        }
        // On some desktops it lasts as long as the browser, but it fails quickly.
        return opener.wait(until: Clocks.monotonic + 3) ?? 0 == 0
    }

    /// From an icon, nobody would see the message otherwise.
    @EventLoop
    private static func tellDesktop(_ text: String) async {
        guard !Console.errors.isTerminal else { return }
        let notifications = Notifications(endsSoon: true)
        notifications.show([Notice(couldNotOpen: text)])
        await notifications.finish()
    }

    private struct NotStarted: Error, CustomStringConvertible {
        let description: String
    }
}
