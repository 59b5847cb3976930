// Two people shake their devices, and each gets the other's gift: an app with a type of its own.
import Glibc
import ShakeMatch

struct Gift: Codable {
    let name: String
}

func say(_ message: String, to descriptor: Int32 = STDERR_FILENO) {
    let line = Array((message + "\n").utf8)
    _ = write(descriptor, line, line.count)
}

func quit(_ message: String, status: Int32) -> Never {
    say(message, to: status == 0 ? STDOUT_FILENO : STDERR_FILENO)
    exit(status)
}

/// The next line if one has been typed, without waiting. It is empty at the end of the input.
func typedLine() -> String? {
    var input = pollfd(fd: STDIN_FILENO, events: Int16(POLLIN), revents: 0)
    guard poll(&input, 1, 0) > 0 else { return nil }
    var bytes = [UInt8](repeating: 0, count: 4096)
    let count = max(read(STDIN_FILENO, &bytes, bytes.count), 0)
    return String(decoding: bytes.prefix(count), as: UTF8.self).filter { !$0.isWhitespace }.lowercased()
}

/// Waits for a line. The task is cancelled if the question goes off show meanwhile.
func ask(_ question: String) async -> String {
    // What was typed before the question is no answer to it.
    tcflush(STDIN_FILENO, TCIFLUSH)
    _ = typedLine()
    say(question)
    while !Task.isCancelled {
        if let line = typedLine() { return line }
        try? await Task.sleep(for: .milliseconds(20))
    }
    return ""
}

/// Anything but a plain yes is a no.
func answer(_ question: Question) async -> Answer {
    switch question {
    case .confirm(let prompt):
        let line = await ask("Does the other device show \(prompt.code)? Type y or n, then Enter.")
        return ["y", "yes"].contains(line) ? .accept : .decline
    case .choose(let choice):
        let line = await ask("Several shook at once. Yours is \(choice.number). Type the other's number, then Enter.")
        return Int(line) == nil ? .decline : .pick(line)
    }
}

let usage = "Usage: gift-swap GIFT [--no-confirm] [--replay FILE] [--start-at UNIX_SECONDS]"
var words = CommandLine.arguments.dropFirst()
var name: String?
var recording: String?
var startAt: Double?
var consent = Consent.ask { await answer($0) }
while let word = words.popFirst() {
    switch word {
    case "--help", "-h": quit(usage, status: 0)
    case "--no-confirm": consent = .noConfirm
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
    let swap = try await ShakeSwap(Gift(name: name), app: "gift-swap", consent: consent, options: options)
    Task.detached {
        for await case .notice(let text) in swap.events { say(text) }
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
