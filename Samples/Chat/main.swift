// A chat room with no server: everyone who runs it on the same network, or near by Bluetooth, is in it.
import Glibc
import NearbyPeers
import NearbySampleKit
import PeerLinksBluetooth

let usage = """
    Usage: nearby-chat NAME [--bluetooth [ADAPTER]]
    Each line goes to everyone nearby. /who lists them, /hide and /show switch your visibility, and /quit leaves.
    """

func follow(_ session: PeerSession) async {
    var present: Set<Peer> = []
    for await event in session.events {
        switch event {
        case .found(let peer, _):
            // The other side invites us too, which is fine: that makes one connection.
            Task { try await session.invite(peer) }
        case .invitation(let invitation):
            Task { try await invitation.accept() }
        case .stateChanged(let peer, .connected):
            present.insert(peer)
            say("* \(peer) joined")
        case .stateChanged(let peer, .notConnected):
            if present.remove(peer) != nil { say("* \(peer) left") }
            // Perhaps only the network faltered. If the peer is no longer advertised, this fails and that is the end.
            Task {
                try await Task.sleep(for: .seconds(3))
                try await session.invite(peer)
            }
        case .message(let message):
            if let text = try? message.decode(String.self) { say("\(message.sender): \(text)") }
        case .problem(let problem):
            say(problem.description, to: STDERR_FILENO)
        default:
            break
        }
    }
}

func obey(_ line: String, in session: PeerSession) async throws {
    switch line {
    case "/who":
        let names = await session.connectedPeers.map(\.displayName)
        say("* Here: \(names.isEmpty ? "nobody else" : names.joined(separator: ", "))")
    case "/hide":
        await session.stopAdvertising()
        await session.stopBrowsing()
        say("* You are hidden. Those who are here stay.")
    case "/show":
        try await session.startAdvertising()
        try await session.startBrowsing()
        say("* You are visible as \(session.localPeer).")
    default:
        if await session.connectedPeers.isEmpty { say("* Nobody is here to read that.") }
        try await session.send(line)
    }
}

var arguments = CommandLine.arguments.dropFirst()
guard let name = arguments.popFirst(), !name.hasPrefix("--") else { quit(usage, status: 2) }
var options = PeerSession.Options()
if arguments.first == "--bluetooth" {
    arguments.removeFirst()
    options.ways = [.bluetooth(adapter: arguments.popFirst())]
}
guard arguments.isEmpty else { quit(usage, status: 2) }
do {
    let session = try await PeerSession(PeerIdentity(displayName: name), serviceType: "nearby-chat", options: options)
    try await obey("/show", in: session)
    let following = Task { await follow(session) }
    while let line = await Keyboard.shared.line(), line != "/quit" {
        do { try await obey(line, in: session) } catch { say("\(error)", to: STDERR_FILENO) }
    }
    following.cancel()
    await session.close()
} catch {
    quit("\(error)")
}
