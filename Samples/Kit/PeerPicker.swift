import Glibc
import NearbyPeers

/// Lists peers as they come and go, and lets a person pick one by its number.
package actor PeerPicker {
    /// A number is never given to another peer, so the list can't shift under a finger.
    private var peers: [Int: Peer] = [:]
    private var lastNumber = 0

    package init() {}

    /// Browses, and reads the session's events until the choice is made. Nil at the end of input.
    package func pick(in session: PeerSession) async throws -> Peer? {
        try await session.startBrowsing()
        say("Looking for people nearby. Type a number to choose.")
        let listing = Task { for await event in session.events { show(event) } }
        defer { listing.cancel() }
        while let line = await Keyboard.shared.line() {
            if let number = Int(line.filter { !$0.isWhitespace }), let peer = peers[number] { return peer }
            say(peers.isEmpty ? "Nobody is here yet." : "Choose from \(peers.keys.sorted()).")
        }
        return nil
    }

    private func show(_ event: PeerSession.Event) {
        switch event {
        case .found(let peer, _):
            lastNumber += 1
            peers[lastNumber] = peer
            // The start of the key tells namesakes apart.
            say("  \(lastNumber). \(peer) (\(peer.id.prefix(8)))")
        case .lost(let peer):
            peers = peers.filter { $0.value != peer }
            say("  \(peer) has gone.")
        case .problem(let problem):
            say(problem.description, to: STDERR_FILENO)
        default:
            break
        }
    }
}
