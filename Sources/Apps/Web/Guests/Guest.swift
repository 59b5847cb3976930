import FoundationEssentials
import PeerLinks
import PeerLinksLAN
import ShakeGuests
import ShakeMatch
import ShakeSensors
import ShakeSystem

/// One phone, as a device like any other: its page is the sensor and the inbox, and shows the device's status.
@EventLoop
final class Guest {
    /// The device's status, with one more key beside its own.
    private struct Report: Encodable, Equatable {
        private enum CodingKeys: CodingKey { case card }

        let status: Status
        /// The number of the card that waits to be fetched.
        let card: Int?

        func encode(to encoder: any Encoder) throws {
            try status.encode(to: encoder)
            var container = encoder.container(keyedBy: CodingKeys.self)
            try container.encodeIfPresent(card, forKey: .card)
        }
    }

    let device: Device<Profile>
    let inbox = PageInbox()
    /// The token in the paths of this guest's requests.
    private(set) var pass = ""
    /// The address that it joined from.
    private(set) var client: SocketAddress?
    private(set) var lastHeard = Clocks.monotonic
    var requests = TokenBucket(perSecond: 40, burst: 200)

    private let motion = PageMotion()
    private let neighbours: MemoryWay
    /// Most requests find nothing new, and encoding JSON would be half of their cost.
    private var lastReport: (report: Report, response: Response)?

    init(key: DeviceKey, at port: SharedPort, options: DeviceOptions) throws {
        neighbours = MemoryWay(in: port.room)
        neighbours.isPresent = false
        // A standing yes is for a card's owner to give, so none of the host's holds for a guest.
        var options = options
        options.confirm = true
        options.noConfirm = false
        options.isInHand = true
        if options.match == .together { options.match = .pair }
        let ways = try [neighbours, SharedPortWay(at: port)] + options.ways.map { try $0.open(options.place()) }
        device = try Device(offer: Offer(nil, key: key), motion: motion, ways: ways, inbox: inbox, options: options)
    }

    var isPresent: Bool { neighbours.isPresent }

    /// A newly loaded page takes over with a new pass. An exchange that is under way goes on.
    func startVisit(with profile: Profile, from client: SocketAddress?) {
        pass = randomBytes(16).hexadecimal
        self.client = client
        lastHeard = Clocks.monotonic
        device.offer.value = profile
        motion.restart()
    }

    func take(_ batch: MotionBatch) {
        lastHeard = Clocks.monotonic
        neighbours.isPresent = true
        motion.take(batch, at: lastHeard)
    }

    /// Its page is hidden, closed or silent. Nobody can answer on it, so a partner is told at once.
    func markAway() {
        guard isPresent else { return }
        device.cancel()
        motion.restart()
        neighbours.isPresent = false
    }

    func end() {
        markAway()
        inbox.close()
        device.end()
    }

    func report() throws -> Response {
        var status = device.status
        // The page lists no peers, and its headline depends only on whether there are any.
        status.peers = status.peers.isEmpty ? [:] : ["anyone": .notShaking]
        status.names = [:]
        let report = Report(status: status, card: inbox.waiting)
        if let lastReport, lastReport.report == report { return lastReport.response }
        let response = try Response(json: report)
        lastReport = (report, response)
        return response
    }
}

/// A guest's page as a source of motion.
@EventLoop
private final class PageMotion: MotionSource {
    private var clock = PageClock()
    private var deliver: (@EventLoop (MotionEvent) -> Void)?

    func start(_ deliver: @escaping @EventLoop (MotionEvent) -> Void) {
        self.deliver = deliver
    }

    func stop() {
        deliver = nil
    }

    func take(_ batch: MotionBatch, at now: Double) {
        let samples = clock.samples(of: batch, arrivingAt: now)
        if !samples.isEmpty { deliver?(.samples(samples)) } else if clock.isSilent(at: now) { deliver?(.silent) }
    }

    func restart() {
        clock.restart()
        deliver?(.silent)
    }
}
