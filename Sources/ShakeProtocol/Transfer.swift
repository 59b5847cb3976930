import ShakeProfiles

/// The two profiles' journeys, once both devices have said `matched`.
struct Transfer {
    private enum Outgoing: Equatable {
        case nothing
        case due(Profile)
        case sent(Profile)
        case stored, failed
    }

    private enum Incoming: Equatable {
        case awaited
        case storing(request: Int)
        case nothing, stored
        case failed(StoreFailure)
    }

    private let peer: String
    private var outgoing: Outgoing
    private var incoming = Incoming.awaited

    init(with peer: String, giving profile: Profile?) {
        self.peer = peer
        outgoing = profile.map(Outgoing.due) ?? .nothing
    }

    var gave: Bool { outgoing == .stored }
    var got: Bool { incoming == .stored }
    var isStoring: Bool { if case .storing = incoming { true } else { false } }
    var isFinished: Bool { unreceipted == nil && incoming != .awaited && !isStoring }

    private var unreceipted: Profile? {
        switch outgoing {
        case .due(let profile), .sent(let profile): profile
        case .nothing, .stored, .failed: nil
        }
    }

    /// What the peer may still lack. A new link is told all of it again.
    mutating func messages() -> [Frame.Body] {
        var bodies: [Frame.Body] = outgoing == .nothing ? [.profile(nil)] : []
        if let profile = unreceipted {
            outgoing = .sent(profile)
            bodies.append(.profile(profile))
        }
        if incoming == .stored { bodies.append(.receipt) }
        if case .failed(let failure) = incoming { bodies.append(.storeFailed(failure)) }
        return bodies
    }

    mutating func receive(_ profile: Profile?, key: String, _ context: inout Context) {
        guard incoming == .awaited else { return }
        guard let profile else {
            incoming = .nothing
            return
        }
        context.storeRequests += 1
        incoming = .storing(request: context.storeRequests)
        context.effects.append(.store(profile, request: context.storeRequests, peer: peer, key: key))
    }

    mutating func storeFinished(request: Int, failure: StoreFailure?) {
        if incoming == .storing(request: request) { incoming = failure.map(Incoming.failed) ?? .stored }
    }

    mutating func peerStored(failure: StoreFailure?, _ context: inout Context) {
        guard case .sent = outgoing else { return }
        outgoing = failure == nil ? .stored : .failed
        context.report(failure.map { .peerCouldNotStore(peer: peer, $0) } ?? .state(peer: peer, .sent))
    }

    /// Tells the user how it ended, and what is missing if it was cut short.
    func reportEnd(_ context: inout Context) {
        if case .sent = outgoing { context.report(.unconfirmed(peer: peer)) }
        if incoming == .awaited { context.report(.notReceived(peer: peer)) }
        let complete = (gave || outgoing == .nothing) && (got || incoming == .nothing)
        if !complete && !gave { context.report(.state(peer: peer, .notShaking)) }
        context.report(.exchangeFinished(peer: peer, gave: gave, got: got, complete: complete))
    }
}
