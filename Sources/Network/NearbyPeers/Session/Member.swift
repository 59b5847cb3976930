import FoundationEssentials
import PeerLinks
import PeerLinksLAN
import ShakeSystem

/// A connected peer, and the link that carries its messages.
@EventLoop
final class Member {
    /// Senders wait while more than this is queued.
    private static let highWater = 512 << 10
    /// A peer that takes nothing for this long is dropped, so that it can't hold up messages to everyone for ever.
    private static let stallLimit = 30.0

    let peer: Peer
    let link: Link
    let memberInfo: MemberInfo
    let checkCode: String
    /// The largest message that it takes.
    let messageLimit: Int
    let joinedAt = Clocks.monotonic
    /// The ids of the members that introduced it to us.
    var introducers: Set<String>
    /// Nil while it is connected.
    private(set) var ending: NearbyError?
    /// Whether it was this side that said goodbye.
    private(set) var wasClosedHere = false

    private weak var session: SessionCore?
    private let datagrams: DatagramChannel
    private let changed = Condition()
    private var isLinkClosed = false
    private var partialMessage = Data()
    /// The size of the link's queue at the last check, plus what has been added since.
    private var queuedIfStalled = 0
    private var lastProgress = 0.0
    private lazy var stallTimer = LoopTimer { [weak self] in self?.checkForStall() }

    init(_ terms: Negotiation.Terms, by negotiation: Negotiation, introducers: Set<String>, in session: SessionCore) {
        peer = terms.peer
        checkCode = terms.checkCode
        messageLimit = terms.hello.messageLimit
        link = negotiation.link
        self.introducers = introducers
        self.session = session
        var addresses = terms.hello.addresses
        if var seen = (link.pipe as? TCPPipe)?.remote {
            // The address from which it reached us is the likeliest to work for others.
            if !link.isDialer { seen.port = addresses.first.flatMap { try? HostAndPort($0).port } ?? 0 }
            addresses.insert(seen.description, at: seen.isLoopback ? addresses.count : 0)
        }
        memberInfo = MemberInfo(
            id: peer.id, name: peer.displayName, run: link.peer, addresses: MemberInfo.portable(addresses))
        datagrams = DatagramChannel(beside: link, key: session.identity.key, isClient: negotiation.isCaller)
        link.onProgress = { self.changed.signal() }
        link.listen {
            self.receive($0)
        } onClose: { error in
            self.isLinkClosed = true
            self.end(error)
            self.changed.signal()
        }
    }

    func enqueue(_ message: Data) {
        // Senders pace themselves, so the link's limit is only for what the peer can provoke.
        link.queueLimit = link.queuedBytes + message.count + (4 << 20)
        var rest = message[...]
        repeat {
            let packet = Packet(rest.count > Packet.bodyLimit ? .messagePart : .message, rest.prefix(Packet.bodyLimit))
            link.send(packet)
            queuedIfStalled += 4 + packet.bytes.count
            rest = rest.dropFirst(Packet.bodyLimit)
        } while !rest.isEmpty
        if stallTimer.deadline == nil { watchForStall() }
    }

    func waitForRoom() async throws(NearbyError) {
        try await changed.wait { link.queuedBytes <= Self.highWater || ending != nil }
        if let ending { throw ending }
    }

    func refreshRoutes() {
        session?.refreshRoutes(to: memberInfo)
    }

    func prepareDatagrams() {
        datagrams.begin()
    }

    func sendUnreliably(_ message: Data) async {
        await datagrams.waitUntilReady()
        guard ending == nil, let session else { return }
        let takesDatagrams =
            session.connector.present.contains(memberInfo.run) && !session.board.isSlow(memberInfo.run)
        if takesDatagrams, let records = datagrams.seal(Array(message)) {
            for record in records { session.board.announce([HintKind.dtls.rawValue] + record, to: memberInfo.run) }
        } else if link.queuedBytes == 0 {
            enqueue(message)
        }
    }

    func receive(datagram: [UInt8]) {
        guard let session, !session.events.isFull, let message = datagrams.open(datagram),
            message.count <= session.options.maximumMessageSize
        else { return }
        deliver(Data(message), by: .unreliable)
    }

    /// Says goodbye, after what is queued.
    func leave(willReturn: Bool) {
        link.send(Packet(.leave, [willReturn ? 1 : 0]))
        wasClosedHere = true
        end(.notConnected(peer))
    }

    func waitUntilClosed(before deadline: Double) async {
        try? await changed.wait(before: deadline) { isLinkClosed }
    }

    func end(_ error: NearbyError) {
        guard ending == nil else { return }
        ending = error
        partialMessage = Data()
        link.close()
        stallTimer.cancel()
        changed.signal()
        session?.remove(self, because: error)
    }

    private func receive(_ packet: Packet) {
        guard let session else { return }
        switch packet.kind {
        case .message, .messagePart:
            guard partialMessage.count + packet.body.count <= session.options.maximumMessageSize else {
                return end(.connectionLost("it sent a message over the limit"))
            }
            partialMessage.append(contentsOf: packet.body)
            guard packet.kind == .message else { return }
            deliver(partialMessage, by: .reliable)
            partialMessage = Data()
        case .introduce:
            guard let list = packet.json([MemberInfo].self) else { return end(.brokeProtocol) }
            session.meet(list, introducedBy: self)
        case .callBack:
            refreshRoutes()
            session.connector.callBack(memberInfo.run, token: Array(packet.body), isMember: true)
        case .dtls:
            datagrams.continueHandshake(with: Array(packet.body))
        case .leave:
            if packet.body.first == 1 { session.expectReturn(of: peer) }
            end(.notConnected(peer))
        case .refuse:
            // It gave up just as we agreed.
            end(.notConnected(peer))
        case nil:
            break
        default:
            end(.brokeProtocol)
        }
    }

    private func deliver(_ data: Data, by delivery: Message.Delivery) {
        session?.events.append(.message(Message(sender: peer, data: data, delivery: delivery)), bytes: data.count)
    }

    private func watchForStall() {
        queuedIfStalled = link.queuedBytes
        lastProgress = Clocks.monotonic
        if queuedIfStalled > Self.highWater { stallTimer.fire(after: 2) }
    }

    private func checkForStall() {
        guard link.queuedBytes >= queuedIfStalled else { return watchForStall() }
        if Clocks.monotonic - lastProgress < Self.stallLimit {
            stallTimer.fire(after: 2)
        } else {
            link.abort(.notReading)
        }
    }
}
