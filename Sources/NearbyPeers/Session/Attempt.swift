import FoundationEssentials
import PeerLinks
import ShakeSystem

/// One peer on its way into the session. There is one for a peer, however many invitations and introductions cross.
@EventLoop
final class Attempt {
    /// How to call the peer.
    struct Plan {
        var runs: [RunID]
        /// True if the peer expects us, and needs no invitation.
        var joins = false
        var pass: String?
        var context = Data()
    }

    nonisolated static let answerLimit = 600.0
    private static let joinLimit = 60.0

    private(set) var peer: Peer
    /// The ids of the members that have introduced it.
    var introducers: Set<String> = []
    /// Whether this side wants the peer, by inviting, accepting or an introduction.
    private(set) var isWanted = false
    private(set) var negotiation: Negotiation?

    /// Nil once it is over.
    private var session: SessionCore?
    private var outcome: Result<Void, NearbyError>?
    private let finished = Condition()
    private var waiters = 0
    private var plan: Plan?
    private var call: Connector.Call?
    /// The peer's own call, which crossed ours and lost.
    private var crossing: (link: Link, hello: Hello)?
    private var verification: Task<Void, Never>?
    private var isVerified = false
    private var isAsking = false
    private lazy var callTimer = LoopTimer { [weak self] in self?.placeCall() }
    private lazy var expiry = LoopTimer { [weak self] in self?.fail(.timedOut) }

    init(for peer: Peer, in session: SessionCore) {
        self.peer = peer
        self.session = session
    }

    // MARK: What this side asks for

    func invite(by plan: Plan, timeout: Double) async throws(NearbyError) {
        if self.plan == nil { self.plan = plan }
        if consent() { placeCall() }
        try await consentAndWait(for: timeout)
    }

    /// Expects the peer without an invitation, and calls it after a while unless it has called.
    func join(run: RunID, callingAfter delay: Double) {
        guard consent(), plan?.joins != true else { return }
        plan = Plan(runs: [run], joins: true)
        extendExpiry(by: Self.joinLimit)
        callTimer.fire(after: delay)
    }

    func consentAndWait(for seconds: Double = answerLimit) async throws(NearbyError) {
        isAsking = false
        if consent() { extendExpiry(by: seconds) }
        waiters += 1
        defer { waiters -= 1 }
        do {
            try await finished.wait(before: Clocks.monotonic + seconds) { outcome != nil }
        } catch {
            if waiters == 1, plan?.joins != true { fail(error) }
            throw error
        }
        try outcome?.get()
    }

    func decline() {
        guard isAsking else { return }
        isAsking = false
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
        if isVerified { negotiation?.accept() }
        return true
    }

    func fail(_ error: NearbyError, telling refusal: Refusal = .cancelled) {
        guard let session else { return }
        let crossing = crossing
        dropNegotiation(telling: refusal)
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
        call = nil
        dropNegotiation(telling: .cancelled)
        if expiry.deadline == nil { extendExpiry(by: Self.answerLimit) }
        negotiate(on: link, saying: session.hello, to: hello)
    }

    private func placeCall() {
        guard let session, let plan, call == nil, negotiation == nil else { return }
        call = session.connector.call(peer, runs: plan.runs) { [weak self] result in
            guard let self else { return }
            call = nil
            switch result {
            case .success(let link):
                var hello = session.hello
                (hello.joins, hello.pass) = (self.plan?.joins, plan.pass)
                negotiate(on: link, saying: hello, to: nil)
            case .failure(let error):
                if self.plan?.joins == true { callTimer.fire(after: 2) } else { fail(error) }
            }
        }
    }

    private func negotiate(on link: Link, saying ours: Hello, to theirs: Hello?) {
        negotiation = Negotiation(on: link, saying: ours, to: theirs, context: plan?.context ?? Data()) {
            [weak self] in self?.handle($0)
        }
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
            verify(terms, certificate: Data(negotiation.link.peerCertificate))
        case .agreed(let terms):
            crossing?.link.close()
            finish(.success(()))
            session.add(Member(terms, by: negotiation, introducers: introducers, in: session))
        case .refused(.full):
            fail(.sessionFull)
        case _ where plan?.joins == true && !negotiation.hasShownNonce:
            // Its introduction may still be on the way, or it may have been too busy.
            dropNegotiation(telling: .cancelled)
            callTimer.fire(after: 0.5)
        case .refused(let refusal):
            fail(refusal.error)
        case .failed(let error):
            fail(error)
        }
    }

    private func verify(_ terms: Negotiation.Terms, certificate: Data) {
        guard let verifyPeer = session?.options.verifyPeer else { return proceed(with: terms) }
        verification = Task {
            let isGood = await verifyPeer(
                PeerCertificate(peer: terms.peer, der: certificate, checkCode: terms.checkCode))
            guard !Task.isCancelled else { return }
            if isGood { proceed(with: terms) } else { fail(.certificateRefused, telling: .certificate) }
        }
    }

    private func proceed(with terms: Negotiation.Terms) {
        isVerified = true
        if isWanted {
            negotiation?.accept()
        } else {
            isAsking = true
            let invitation = Invitation(peer: peer, context: terms.context, checkCode: terms.checkCode, attempt: self)
            session?.events.append(.invitation(invitation), bytes: terms.context.count)
        }
    }

    private func stopAsking() {
        if isAsking { session?.events.append(.invitationEnded(from: peer)) }
        isAsking = false
    }

    private func dropNegotiation(telling refusal: Refusal) {
        negotiation?.refuse(refusal)
        verification?.cancel()
        (negotiation, verification, isVerified) = (nil, nil, false)
        stopAsking()
    }

    private func extendExpiry(by seconds: Double) {
        expiry.fire(at: max(expiry.deadline ?? 0, Clocks.monotonic + seconds))
    }

    private func finish(_ result: Result<Void, NearbyError>) {
        session?.attempts[peer.id] = nil
        (session, outcome, call, negotiation, crossing) = (nil, result, nil, nil, nil)
        callTimer.cancel()
        expiry.cancel()
        finished.signal()
    }
}
