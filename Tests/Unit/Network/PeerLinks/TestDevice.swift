import Glibc
import PeerLinks
import PeerLinksLAN
import ShakeSystem
import ShakeTestSupport
import Testing

/// A switchboard on loopback that keeps what it is told.
@EventLoop
final class TestDevice {
    let id = RunID.random()
    let key: DeviceKey
    let network: LocalNetwork
    private(set) var present: Set<RunID> = []
    private(set) var hints: [[UInt8]] = []
    private(set) var links: [Link] = []
    private(set) var frames: [[UInt8]] = []
    private(set) var endings: [LinkError?] = []
    private(set) var dialFailures: [String] = []
    private(set) var notices: [String] = []
    private(set) var isSettled = false
    private let protocolName: String
    private let frameLimit: Int
    private(set) lazy var board = Switchboard(
        id: id, key: key, protocolName: protocolName, frameLimit: frameLimit, ways: [network]
    ) { [weak self] in self?.note($0) }

    init(
        listen: String = "127.0.0.1:0", peers: [String] = [], room: String = "", protocolName: String = "test/1",
        frameLimit: Int = 1 << 20, handshakeTimeLimit: Double = 60
    ) throws {
        key = try DeviceKey()
        network = LocalNetwork(
            .init(serviceType: "_test._tcp", scope: room, listen: listen, peers: peers, discovery: false))
        self.protocolName = protocolName
        self.frameLimit = frameLimit
        board.handshakeTimeLimit = handshakeTimeLimit
        try board.start()
    }

    /// Two devices, of which the first has dialed the second.
    static func linkedPair(frameLimits: (Int, Int) = (1 << 20, 1 << 20)) async throws -> (TestDevice, TestDevice) {
        let second = try TestDevice(frameLimit: frameLimits.1)
        let first = try TestDevice(peers: [second.network.address], frameLimit: frameLimits.0)
        try await until { first.present == [second.id] && second.present == [first.id] }
        first.board.dial(second.id)
        try await until { first.links.count == 1 && second.links.count == 1 }
        return (first, second)
    }

    private func note(_ event: Switchboard.Event) {
        switch event {
        case .found(let peer): #expect(present.insert(peer).inserted)
        case .lost(let peer): #expect(present.remove(peer) != nil)
        case .census: isSettled = board.isSettled
        case .hint(let hint, _): hints.append(hint)
        case .dialFailed(_, let reason): dialFailures.append(reason)
        case .notice(let text): notices.append(text)
        case .linked(let link):
            links.append(link)
            link.onFrame = { [weak self] in self?.frames.append($0) }
            link.onClose = { [weak self] in self?.endings.append($0) }
        }
    }
}
