import FoundationEssentials
import NearbyPeers

@MainActor
final class Driver {
    let session: PeerSession
    private let setup: Setup
    private var peers: [String: Peer] = [:]
    private var publications: [Bonjour.Publication] = []
    private var unanswered: [Invitation] = []
    private var resources = 0

    init(_ setup: Setup) async throws {
        var options = PeerSession.Options()
        options.listenAddress = setup.listen
        options.usesDiscovery = setup.discovery ?? true
        let identity = try PeerIdentity(displayName: setup.name, keyFile: setup.keyFile.map { URL(filePath: $0) })
        session = try await PeerSession(identity, serviceType: "driver", options: options)
        self.setup = setup
        emit("ready", ["id": identity.peer.id, "data": await session.connectionData])
    }

    func follow() async {
        for await event in session.events {
            switch event {
            case .found(let peer, let info):
                note("found", peer, ["info": info])
                if setup.invites == true { Task { await run(Command(command: "insist", peer: peer.displayName)) } }
            case .infoChanged(let peer, let info): note("infoChanged", peer, ["info": info])
            case .lost(let peer): note("lost", peer)
            case .invitation(let invitation):
                note("invitation", invitation.peer, ["code": invitation.checkCode])
                if setup.accepts == false {
                    unanswered.append(invitation)
                } else {
                    Task { try await invitation.accept() }
                }
            case .stateChanged(let peer, let state): note("\(state)", peer)
            case .message(let message):
                note(
                    "message", message.sender, ["text": try? message.decode(String.self), "by": "\(message.delivery)"])
            case .resource(let resource): Task { await report("save") { try await save(resource) } }
            case .stream(let stream):
                Task { await report("read") { try await stream.reduce(0) { @Sendable in $0 + $1.count } } }
            case .problem(let problem): emit("problem", ["text": problem.description])
            default: break
            }
        }
    }

    func run(_ command: Command) async {
        await report(command.command) { try await perform(command) }
    }

    private func perform(_ command: Command) async throws -> any Encodable & Sendable {
        let (text, info) = (command.text ?? "", command.info ?? [:])
        let peer = { () throws -> Peer in
            guard let peer = self.peers[command.peer ?? ""] else { throw NearbyError.invalidArgument("No such peer") }
            return peer
        }
        switch command.command {
        case "advertise": try await session.startAdvertising(info: info)
        case "hide": await session.stopAdvertising()
        case "browse": try await session.startBrowsing { _, theirs in info.allSatisfy { theirs[$0] == $1 } }
        case "stopBrowsing": await session.stopBrowsing()
        case "suspend": await session.suspend()
        case "resume": await session.resume()
        case "invite": try await session.invite(peer())
        case "insist": try await session.invite(peer(), timeout: .seconds(120))
        case "connect": try await session.invite(session.peer(fromConnectionData: text))
        case "send":
            for _ in 0..<(command.count ?? 1) {
                try await session.send(text, delivery: command.flag == true ? .unreliable : .reliable)
            }
        case "file":
            try await session.sendResource(at: URL(filePath: text), to: peer())
        case "stream":
            let stream = try await session.openStream(named: text, to: peer())
            try await stream.write(Data(count: command.count ?? 0))
            try await stream.finish()
        case "publish":
            let publication = try await Bonjour.publish(
                name: text, type: "_driver._udp.", port: 9, txt: info, renames: command.flag ?? true)
            publications.append(publication)
            return try await publication.name
        case "update": try await publications.last?.update(txt: info)
        case "release": publications = []
        case "resolve": return try await Bonjour.resolve(name: text, type: "_driver._udp").txt
        default: throw NearbyError.invalidArgument("No such command")
        }
        return true
    }

    private func save(_ resource: IncomingResource) async throws -> String {
        resources += 1
        let file = URL(filePath: "\(setup.folder ?? ".")/\(resources)")
        try await resource.save(to: file) { if $0.completedBytes == 0 { emit("saving") } }
        return file.path
    }

    private func report(_ command: String, _ work: () async throws -> any Encodable & Sendable) async {
        let start = ContinuousClock.now
        do {
            let result = try await work()
            emit("done", ["command": command, "result": result, "seconds": (.now - start) / .seconds(1)])
        } catch {
            emit("failed", ["command": command, "text": "\(error)", "seconds": (.now - start) / .seconds(1)])
        }
    }

    private func note(_ event: String, _ peer: Peer, _ fields: [String: any Encodable] = [:]) {
        peers[peer.displayName] = peer
        emit(event, fields.merging(["peer": peer.displayName, "id": peer.id]) { $1 })
    }
}
