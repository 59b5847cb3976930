// Two people shake their devices, and each gets the other's gift: an app with a type of its own, in one page.
import Glibc
import ShakeMatch

struct Gift: Codable {
    let name: String
}

func quit(_ message: String, status: Int32) -> Never {
    let line = Array((message + "\n").utf8)
    _ = write(status == 0 ? STDOUT_FILENO : STDERR_FILENO, line, line.count)
    exit(status)
}

let usage = "Usage: gift-swap GIFT [--replay FILE] [--start-at UNIX_SECONDS]"
var words = CommandLine.arguments.dropFirst()
var name: String?
var recording: String?
var startAt: Double?
while let word = words.popFirst() {
    switch word {
    case "--help", "-h": quit(usage, status: 0)
    case "--replay" where !words.isEmpty: recording = words.popFirst()
    case "--start-at" where words.first.flatMap(Double.init) != nil: startAt = words.popFirst().flatMap(Double.init)
    case _ where name == nil && !word.hasPrefix("--"): name = word
    default: quit(usage, status: 2)
    }
}
guard let name, recording != nil || startAt == nil else { quit(usage, status: 2) }

var options = DeviceOptions()
if let recording { options.motion = startAt.map { .replay(recording, startAt: $0) } ?? .replay(recording) }

do {
    let swap = try await ShakeSwap(Gift(name: name), app: "gift-swap", options: options)
    Task.detached {
        for await case .notice(let text) in swap.events { _ = write(STDERR_FILENO, text + "\n", text.utf8.count + 1) }
    }
    for await exchange in swap.exchanges {
        guard let gift = exchange.received else { continue }
        await swap.stop()
        // The text is a stranger's, so it must not steer the terminal.
        let shown = gift.name.unicodeScalars.filter { $0.properties.generalCategory != .control }
        quit("Got \(String(shown))", status: 0)
    }
    quit("Nobody swapped a gift.", status: 3)
} catch {
    quit("\(error)", status: 1)
}
