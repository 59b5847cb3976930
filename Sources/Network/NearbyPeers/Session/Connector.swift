import PeerLinks
import ShakeSystem

/// Gets links to peers, whichever side can dial, and holds incoming ones until they say what they are for.
@EventLoop
final class Connector {
    /// One wanted link. Releasing it calls it off.
    @EventLoop
    final class Call {
        fileprivate let token = randomBytes(8)
        fileprivate let fingerprint: String
        fileprivate var completion: (@EventLoop (Result<Link, NearbyError>) -> Void)?
        fileprivate var dials = 0
        fileprivate var failure = "it did not call back"
        fileprivate var deadline: LoopTimer?
        fileprivate var reminder: LoopTimer?

        fileprivate init(
            to peer: Peer, timeLimit: Double, completion: @escaping @EventLoop (Result<Link, NearbyError>) -> Void
        ) {
            fingerprint = peer.id
            self.completion = completion
            deadline = LoopTimer(after: timeLimit) { [weak self] in self?.giveUp() }
        }

        fileprivate func take(_ link: Link) {
            guard completion != nil, link.fingerprint == fingerprint else {
                failure = "another key answered"
                return link.close()
            }
            finish(.success(link))
        }

        fileprivate func giveUp() {
            finish(.failure(.unreachable(failure)))
        }

        private func finish(_ result: Result<Link, NearbyError>) {
            let completion = completion
            self.completion = nil
            deadline = nil
            reminder = nil
            completion?(result)
        }
    }

    private struct WeakCall {
        weak var call: Call?
    }

    /// Gets each incoming link with its first packet.
    var onLink: (@EventLoop (Link, Packet) -> Void)?
    /// The runs that a way has found.
    var present: Set<RunID> = []

    private let board: Switchboard
    private var calls: [[UInt8]: WeakCall] = [:]
    private var unopened: [Int: (link: Link, timer: LoopTimer)] = [:]
    private var recentTokens: [[UInt8]] = []
    private var callingBack: [RunID] = []

    init(board: Switchboard) {
        self.board = board
    }

    /// Links from non-members are limited in number, and one host may have only a quarter of them.
    static func hasRoom(for link: Link, among others: [Link]) -> Bool {
        others.count < 256 && others.count { $0.pipe.origin == link.pipe.origin } < 64
    }

    /// Dials each run that may be the peer. If that takes a second, asks them by datagram to dial us.
    func call(_ peer: Peer, runs: [RunID], completion: @escaping @EventLoop (Result<Link, NearbyError>) -> Void) -> Call
    {
        let call = makeCall(to: peer, completion: completion)
        call.reminder = LoopTimer(after: 1) { [weak self, weak call] in
            guard let self, let call else { return }
            for run in runs { board.announce([HintKind.callBack.rawValue] + call.token, to: run) }
            if call.dials == 0, present.isDisjoint(with: runs) { call.giveUp() }
            call.reminder?.fire(after: 0.5)
        }
        for run in runs { dial(run, for: call) }
        return call
    }

    /// Makes one more link to a member, in the direction that is known to work.
    func call(_ member: Member, completion: @escaping @EventLoop (Result<Link, NearbyError>) -> Void) -> Call {
        let call = makeCall(to: member.peer, completion: completion)
        if member.link.isDialer {
            dial(member.memberInfo.run, for: call)
        } else {
            member.link.send(Packet(.callBack, call.token))
        }
        return call
    }

    /// Dials a peer that can't dial us, once for each token, and then treats the link as if the peer had made it.
    func callBack(_ run: RunID, token: [UInt8], isMember: Bool) {
        let limit = isMember ? 256 : 64
        let limitForOne = isMember ? Transfers.incomingLimitPerPeer : 2
        guard board.acceptsLinks, token.count == 8, !recentTokens.contains(token), callingBack.count < limit,
            callingBack.count(where: { $0 == run }) < limitForOne
        else { return }
        recentTokens = recentTokens.suffix(255) + [token]
        callingBack.append(run)
        board.connect(to: run) { [weak self] result in
            guard let self else { return }
            if let index = callingBack.firstIndex(of: run) { callingBack.remove(at: index) }
            guard case .success(let link) = result else { return recentTokens.removeAll { $0 == token } }
            link.send(Packet(.calledBack, token))
            admit(link)
        }
    }

    func admit(_ link: Link) {
        guard Self.hasRoom(for: link, among: unopened.values.map(\.link)) else { return link.refuse(.busy) }
        unopened[link.id] = (link, LoopTimer(after: 10) { link.abort(.silent(seconds: 10)) })
        link.listen { [weak self] packet in
            guard let self, unopened.removeValue(forKey: link.id) != nil else { return link.abort() }
            if packet.kind != .calledBack {
                onLink?(link, packet)
            } else if let call = calls[Array(packet.body)]?.call {
                call.take(link)
            } else {
                link.close()
            }
        } onClose: { [weak self] _ in
            self?.unopened[link.id] = nil
        }
    }

    private func makeCall(to peer: Peer, completion: @escaping @EventLoop (Result<Link, NearbyError>) -> Void) -> Call {
        let call = Call(to: peer, timeLimit: 15 + board.dialDelay, completion: completion)
        calls = calls.filter { $0.value.call?.completion != nil }
        calls[call.token] = WeakCall(call: call)
        return call
    }

    private func dial(_ run: RunID, for call: Call) {
        call.dials += 1
        board.connect(to: run) { [weak call] result in
            call?.dials -= 1
            switch result {
            case .success(let link): if let call { call.take(link) } else { link.close() }
            case .failure(let error): call?.failure = error.description
            }
            if call?.reminder == nil { call?.giveUp() }
        }
    }
}
