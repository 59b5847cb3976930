// A plain Bonjour service that acknowledges each line, and a client that finds it. Any DNS-SD program can take part.
import Dispatch
import Glibc
import NearbyPeers
import NearbySampleKit

let usage = """
    Usage: nearby-echo serve [NAME]      Publish the service
           nearby-echo send TEXT [NAME]  Send a line to the service of that name, or to the first that is found
           nearby-echo list [TYPE]       Show services as they come and go
    """
let echoType = "_echo._tcp"

func serve(as name: String) async throws {
    guard let listener = Socket.listening() else { quit("Cannot listen: \(String(cString: strerror(errno))).") }
    let publication = try await Bonjour.publish(name: name, type: echoType, port: listener.port, txt: ["reply": "ACK"])
    say("Serving as \"\(try await publication.name)\" on port \(listener.port). Stop with Ctrl-C.")
    // Eight callers at a time; the rest wait their turn.
    await withCheckedContinuation { (stopped: CheckedContinuation<Void, Never>) in
        let workers = DispatchGroup()
        for _ in 0..<8 {
            DispatchQueue(label: "echo").async(group: workers) {
                while let caller = listener.nextCaller() {
                    while let line = caller.nextLine(), caller.send(line: "ACK \(line)") { say("Received: \(line)") }
                }
            }
        }
        workers.notify(queue: .global()) { stopped.resume() }
    }
    await publication.stop()
}

func firstService() async throws -> Bonjour.Service {
    say("Looking for \(echoType)...", to: STDERR_FILENO)
    for await event in try await Bonjour.browse(type: echoType) {
        if case .found(let service) = event { return service }
        if case .problem(let problem) = event { throw problem }
    }
    throw CancellationError()
}

func send(_ text: String, to name: String?) async throws {
    let service =
        if let name { try await Bonjour.resolve(name: name, type: echoType) } else { try await firstService() }
    for address in service.addresses {
        guard let socket = Socket.connected(to: address, port: service.port), socket.send(line: text) else { continue }
        if let reply = socket.nextLine() { return say("\(service.name): \(reply)") }
    }
    quit("\(service.name) does not answer on port \(service.port) of \(service.addresses.joined(separator: " or ")).")
}

func list(_ type: String) async throws {
    let describe = { (service: Bonjour.Service) in
        "\(service.name) at \(service.addresses.joined(separator: ", ")) port \(service.port) "
            + service.txt.map { "\($0)=\($1)" }.sorted().joined(separator: " ")
    }
    for await event in try await Bonjour.browse(type: type) {
        switch event {
        case .found(let service): say("+ \(describe(service))")
        case .changed(let service): say("~ \(describe(service))")
        case .lost(let service): say("- \(service.name)")
        case .problem(let problem): say(problem.description, to: STDERR_FILENO)
        @unknown default: break
        }
    }
}

let arguments = Array(CommandLine.arguments.dropFirst())
do {
    switch (arguments.first, arguments.count) {
    case ("serve", 1...2): try await serve(as: arguments.dropFirst().first ?? "Echo")
    case ("send", 2...3): try await send(arguments[1], to: arguments.dropFirst(2).first)
    case ("list", 1...2): try await list(arguments.dropFirst().first ?? echoType)
    default: quit(usage, status: 2)
    }
} catch {
    quit("\(error)")
}
