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
    private struct News: Encodable {
        let phase: String
        let instruction: String
        let headline: String
        let detail: String
        let progress: Double?
        let prompts: [Prompt]
        let card: Int?
        let isBusy: Bool
        let takesPresses: Bool
    }

    let device: Device
    let inbox = PageInbox()
    /// What its page shows to act as this guest.
    private(set) var pass = ""
    /// The address that it joined from.
    private(set) var client: SocketAddress?
    private(set) var lastHeard = Clocks.monotonic
    var requests = Allowance(perSecond: 40, burst: 200)

    private let motion = PageMotion()
    private let neighbours: MemoryWay

    init(key: DeviceKey, at port: SharedPort, moreWays: [any MeetingWay], rules: Rules) {
        neighbours = MemoryWay(in: port.room)
        neighbours.isPresent = false
        let ways = [neighbours, SharedPortWay(at: port)] + moreWays
        device = Device(key: key, motion: motion, ways: ways, offer: nil, inbox: inbox, rules: rules)
    }

    var isPresent: Bool { neighbours.isPresent }

    /// A new document takes over, as after a reload. An exchange that is under way goes on.
    func welcome(_ profile: Profile, from client: SocketAddress?) {
        pass = randomBytes(16).hexadecimal
        self.client = client
        lastHeard = Clocks.monotonic
        device.offer = profile
        motion.restart()
    }

    func take(_ batch: MotionBatch) {
        lastHeard = Clocks.monotonic
        neighbours.isPresent = true
        motion.take(batch, at: lastHeard)
    }

    /// Its page is hidden or has gone quiet.
    func stepAway() {
        guard isPresent else { return }
        motion.restart()
        neighbours.isPresent = false
    }

    func end() {
        stepAway()
        inbox.close()
        device.end()
    }

    func news() throws -> Response {
        let status = device.status
        let news = News(
            phase: status.phase.rawValue, instruction: status.instruction.rawValue, headline: status.headline,
            detail: status.detail, progress: status.progress, prompts: status.prompts, card: inbox.waiting,
            // The cue to shake again must reach both partners on time.
            isBusy: device.isBusy || status.phase == .halfway, takesPresses: device.rules.match != .together)
        return try Response(json: news)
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
