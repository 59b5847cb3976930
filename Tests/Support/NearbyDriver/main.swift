// Puts NearbyPeers' public API on standard input and output, one JSON object a line, for tests and benchmarks.
// The argument is a JSON `Setup`. Each `Command` runs in a task of its own, and ends in a `done` or `failed` event.
import Dispatch
import FoundationEssentials
import Glibc
import NearbyPeers

struct Setup: Decodable {
    var name: String
    var keyFile: String?
    var listen: String?
    var discovery: Bool?
    /// Whether to invite whoever is found, and whether to accept whoever invites.
    var invites: Bool?
    var accepts: Bool?
    /// Where resources are saved, as 1, 2 and so on.
    var folder: String?
}

struct Command: Decodable {
    var command: String
    /// A display name.
    var peer: String?
    var text: String?
    var info: [String: String]?
    var count: Int?
    var flag: Bool?
}

func emit(_ event: String, _ fields: [String: any Encodable] = [:]) {
    let pairs = fields.merging(["event": event]) { $1 }.map { key, value in
        "\"\(key)\":" + String(decoding: (try? JSONEncoder().encode(value)) ?? Data("null".utf8), as: UTF8.self)
    }
    let line = "{\(pairs.joined(separator: ","))}\n"
    write(STDOUT_FILENO, line, line.utf8.count)
}

let setup = try JSONDecoder().decode(Setup.self, from: Data(CommandLine.arguments.dropFirst().joined().utf8))
let driver = try await Driver(setup)
let (lines, input) = AsyncStream<String>.makeStream()
DispatchQueue.global().async { [input] in
    while let line = readLine() { input.yield(line) }
    input.finish()
}
Task { await driver.follow() }
for await line in lines {
    let command = try JSONDecoder().decode(Command.self, from: Data(line.utf8))
    Task { await driver.run(command) }
}
await driver.session.close()
