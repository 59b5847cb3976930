import FoundationEssentials
import PeerLinks
import ShakeSystem

/// One peer on its way into the session. There is one for a peer, however many invitations and introductions cross.
@EventLoop
final class Admission {
    /// How to call the peer.
    enum Plan {
        case invite(runs: [RunID], pass: String?, context: Data)
        /// The peer expects us. Calls are repeated until one that began after `lastCall` has failed.
        case join(MemberInfo, lastCall: Double)
    }

    private enum Stage {
        /// For the peer's call, or for our turn to call.
        case waiting
        case calling(Connector.Call)
        case opening(Negotiation)
        case verifying(Negotiation, Task<Void, Never>)
        /// The application has been given an invitation.
        case asking(Negotiation)
        case verified(Negotiation)
        case over(Result<Void, NearbyError>)
    }

    nonisolated static let answerLimit = 600.0

    private(set) var peer: Peer
    /// The ids of the members that have introduced it.
    var introducers: Set<String> = []
    /// Whether this side wants the peer, by inviting, accepting or an introduction.
    private(set) var isWanted = false

    private weak var owner: SessionCore?
    private var stage = Stage.waiting
    private var plan: Plan?
    private var calledAt = 0.0
    private let finished = Condition()
    private var waiters = 0
    /// The peer's own call, which crossed ours and lost.
    private var crossing: (link: Link, hello: Hello)?
    /// Offers that have overtaken the `accept` that makes their sender a member.
    private var earlyOffers: [(link: Link, packet: Packet)] = []
    private lazy var callTimer = LoopTimer { [weak self] in self?.placeCall() }
    private lazy var expiry = LoopTimer { [weak self] in self?.fail(.timedOut) }
    private lazy var openingTimer = LoopTimer { [weak self] in self?.openingTimeIsUp() }

    init(for peer: Peer, in session: SessionCore) {
        self.peer = peer
        owner = session
    }

    var negotiation: Negotiation? {
        switch stage {
        case .opening(let current), .verifying(let current, _), .asking(let current), .verified(let current): current
        case .waiting, .calling, .over: nil
        }
    }

    /// Nil once it is over.
    private var session: SessionCore? { if case .over = stage { nil } else { owner } }
    private var joins: Bool { if case .join = plan { true } else { false } }

    // MARK: What this side asks for

    func invite(by plan: Plan, timeout: Double) async throws(NearbyError) {
        if self.plan == nil { self.plan = plan }
        if consent() { placeCall() }
        try await consentAndWait(for: timeout)
    }

    /// Expects the peer without an invitation, and calls it after a while unless it has called.
    func join(_ memberInfo: MemberInfo, callingAfter delay: Double) {
        guard consent(), !joins, let session else { return }
        plan = .join(memberInfo, lastCall: Clocks.monotonic + session.options.joinLimit)
        extendExpiry(by: Self.answerLimit)
        callTimer.fire(after: delay)
    }

    func consentAndWait(for seconds: Double = answerLimit) async throws(NearbyError) {
        if case .asking(let negotiation) = stage { stage = .verified(negotiation) }
        if consent() { extendExpiry(by: seconds) }
        waiters += 1
        defer { waiters -= 1 }
        do {
            try await finished.wait(before: Clocks.monotonic + seconds) { session == nil }
        } catch {
            if waiters == 1, !joins { fail(error) }
            throw error
        }
        if case .over(let outcome) = stage { try outcome.get() }
    }

    func decline() {
        guard case .asking(let negotiation) = stage else { return }
        stage = .verified(negotiation)
        fail(.cancelled, telling: .declined)
    }

    /// False if it is over.
    @discardableResult
    func consent() -> Bool {
        guard let session, !isWanted else { return session != nil }
        guard session.hasRoom(for: peer) else {
            fail(.sessionFull, telling: .full)
            return false
        }
        isWanted = true
        stopAsking()
        if session.members[peer.id] == nil { session.events.append(.stateChanged(peer, .connecting)) }
        if case .verified(let negotiation) = stage { negotiation.accept() }
        return true
    }

    func fail(_ error: NearbyError, telling refusal: Refusal = .cancelled) {
        guard let session else { return }
        let crossing = crossing
        hangUp(telling: refusal)
        finish(.failure(error))
        if isWanted, session.members[peer.id] == nil { session.events.append(.stateChanged(peer, .notConnected)) }
        if let crossing { session.answer(crossing.hello, on: crossing.link) }
    }

    // MARK: Calls

    /// Takes the peer's call. If both have called, both keep the call of the one with the lower id.
    func answer(_ hello: Hello, on link: Link) {
        guard let session else { return }
        if negotiation?.isCaller == true, session.identity.peer.id < peer.id {
            // Left for the peer to close, which must not see it end before it has seen our own call.
            crossing?.link.close()
            crossing = (link, hello)
            link.listen { _ in
                link.abort()
            } onClose: { [weak self] _ in
                if self?.crossing?.link === link { self?.crossing = nil }
            }
            return
        }
        hangUp(telling: .cancelled)
        if expiry.deadline == nil { extendExpiry(by: Self.answerLimit) }
        negotiate(on: link, saying: session.hello, to: hello)
    }

    /// Keeps an offer until it is known whether its sender is a member.
    func hold(_ offer: Packet, on link: Link) {
        guard earlyOffers.count < Transfers.incomingLimitPerPeer else { return link.refuse(.busy) }
        link.onFrame = nil
        earlyOffers.append((link, offer))
    }

    private func placeCall() {
        guard let session, let plan, case .waiting = stage else { return }
        var hello = session.hello
        let runs: [RunID]
        switch plan {
        case .invite(let invited, let pass, _):
            hello.pass = pass
            runs = invited
        case .join(let memberInfo, _):
            session.refreshRoutes(to: memberInfo)
            runs = [memberInfo.run]
        }
        calledAt = Clocks.monotonic
        stage = .calling(session.connector.call(peer, runs: runs) { [weak self] in self?.callEnded($0, hello: hello) })
    }

    private func callEnded(_ result: Result<Link, NearbyError>, hello: Hello) {
        stage = .waiting
        switch result {
        case .success(let link):
            var hello = hello
            hello.joins = joins
            negotiate(on: link, saying: hello, to: nil)
        case .failure(let error):
            if joins { callAgain(after: 2) } else { fail(error) }
        }
    }

    private func callAgain(after delay: Double) {
        guard case .join(_, let lastCall) = plan, calledAt > lastCall else { return callTimer.fire(after: delay) }
        // It may be asleep or overloaded, with our introduction still unread.
        session?.expectReturn(of: peer)
        fail(.timedOut)
    }

    private func negotiate(on link: Link, saying ours: Hello, to theirs: Hello?) {
        openingTimer.fire(after: session?.options.openingLimit ?? 0)
        let context = if case .invite(_, _, let context) = plan { context } else { Data() }
        stage = .opening(
            Negotiation(on: link, saying: ours, to: theirs, context: context) { [weak self] in self?.handle($0) })
    }

    /// Once a nonce is out nobody calls again, so a wanted peer that is merely slow must not be cut off then.
    private func openingTimeIsUp() {
        guard case .opening(let negotiation) = stage else { return }
        if !isWanted || joins && negotiation.isCaller && !negotiation.hasShownNonce { handle(.failed(.timedOut)) }
    }

    private func handle(_ step: Negotiation.Step) {
        guard let session, let negotiation else { return }
        switch step {
        case .revealed(let terms):
            peer = terms.peer
            // It would not call if its last link were alive.
            if let stale = session.members[peer.id] {
                stale.end(.connectionLost("it connected anew"))
                if isWanted { session.events.append(.stateChanged(peer, .connecting)) }
            }
            verify(terms, of: negotiation)
        case .agreed(let terms):
            crossing?.link.close()
            session.add(Member(terms, by: negotiation, introducers: introducers, in: session))
            finish(.success(()))
        case .refused(.full):
            fail(.sessionFull)
        case _ where joins && !negotiation.hasShownNonce:
            // Its introduction may still be on the way, or it may have been too busy.
            hangUp(telling: .cancelled)
            callAgain(after: 0.5)
        case .refused(let refusal):
            fail(refusal.error)
        case .failed(let error):
            fail(error)
        }
    }

    private func verify(_ terms: Negotiation.Terms, of negotiation: Negotiation) {
        guard let verifyPeer = session?.options.verifyPeer else { return proceed(with: terms, of: negotiation) }
        let der = Data(negotiation.link.peerCertificate)
        let verdict = Task {
            let isGood = await verifyPeer(PeerCertificate(peer: terms.peer, der: der, checkCode: terms.checkCode))
            guard !Task.isCancelled else { return }
            if isGood {
                proceed(with: terms, of: negotiation)
            } else {
                fail(.certificateRefused, telling: .certificate)
            }
        }
        stage = .verifying(negotiation, verdict)
    }

    private func proceed(with terms: Negotiation.Terms, of negotiation: Negotiation) {
        stage = isWanted ? .verified(negotiation) : .asking(negotiation)
        guard !isWanted else { return negotiation.accept() }
        let invitation = Invitation(peer: peer, context: terms.context, checkCode: terms.checkCode, admission: self)
        session?.events.append(.invitation(invitation), bytes: terms.context.count)
    }

    private func stopAsking() {
        guard case .asking(let negotiation) = stage else { return }
        stage = .verified(negotiation)
        session?.events.append(.invitationEnded(from: peer))
    }

    /// Ends the call or the negotiation, whichever there is.
    private func hangUp(telling refusal: Refusal) {
        negotiation?.refuse(refusal)
        if case .verifying(_, let verdict) = stage { verdict.cancel() }
        stopAsking()
        stage = .waiting
    }

    private func extendExpiry(by seconds: Double) {
        expiry.fire(at: max(expiry.deadline ?? 0, Clocks.monotonic + seconds))
    }

    private func finish(_ result: Result<Void, NearbyError>) {
        stage = .over(result)
        crossing = nil
        expiry.cancel()
        owner?.admissions[peer.id] = nil
        for offer in earlyOffers { owner?.open(offer.link, with: offer.packet) }
        earlyOffers = []
        finished.signal()
    }
}
