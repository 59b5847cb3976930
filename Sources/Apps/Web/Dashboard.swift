import ShakeMatch
import ShakeSystem

/// What the owner's page shows: the devices, and the guests' code.
@EventLoop
final class Dashboard {
    struct Member {
        let host: Host
        let device: Device<Profile>
    }

    struct Snapshot: Encodable, Sendable {
        let audience: Audience
        /// On the clock of the motion's times.
        let now: Double
        let devices: [DeviceView]
        /// Nil where there is no recording to play again.
        let canPlayAgain: Bool?
        /// Nil unless phones can join.
        let poster: Poster?
        /// Where the poster is shown, if this page lists contacts and so must not go on a wall.
        let wallPath: String?
    }

    struct DeviceView: Encodable, Sendable {
        let status: Status
        /// What is wrong with the recording, such as that it holds no shake.
        let warnings: [String]
        let needsCard: Bool
        /// What the owner may give instead, while a code waits for the yes.
        let cards: [CardSummary]
        /// What to call each of their fields.
        let headings: [String: String]
        /// Rows of time, x, y and z.
        let motion: [[Double]]
    }

    private static let plotSeconds = 8.0
    /// More points than this a second would fall on the same pixels.
    private static let plotRate = 125.0

    let kiosk: Kiosk?
    var guests: GuestServer?
    /// Starts recordings that wait to be told, as the demo's do.
    var onPlayAgain: @EventLoop () -> Void = {}

    private let wallPath: String
    private var members: [Member] = []

    init(kiosk: Kiosk?, wallPath: String) {
        self.kiosk = kiosk
        self.wallPath = wallPath
    }

    /// Whether the guests' code needs a page of its own, because the main one lists contacts.
    var needsWall: Bool { guests != nil && kiosk == nil && !members.isEmpty }

    func add(_ host: Host) {
        guard let owner = host.owner else { return }
        members.append(Member(host: host, device: owner))
        kiosk?.watch(owner)
    }

    func member(_ index: Int) throws(Response) -> Member {
        guard members.indices.contains(index) else { throw .notFound }
        return members[index]
    }

    /// - Parameter cursors: For each device, the time of the last sample that the page has.
    func snapshot(for audience: Audience, since cursors: [Double]) -> Snapshot {
        let shown = audience == .wall ? [] : members
        return Snapshot(
            audience: audience, now: Clocks.monotonic,
            devices: shown.enumerated().map { view(of: $1, since: cursors.dropFirst($0).first ?? 0) },
            canPlayAgain: audience == .wall ? nil : canPlayAgain, poster: guests.flatMap { Poster(of: $0) },
            wallPath: audience == .owner && needsWall ? wallPath : nil)
    }

    func playAgain() {
        guard canPlayAgain == true else { return }
        for member in members {
            member.device.clearOutcome()
            member.host.replay?.playAgain()
        }
        onPlayAgain()
    }

    private var canPlayAgain: Bool? {
        let replays = members.compactMap(\.host.replay?.canPlayAgain)
        return replays.isEmpty ? nil : !replays.contains(false)
    }

    private func view(of member: Member, since cursor: Double) -> DeviceView {
        let device = member.device
        let isChoosing = kiosk == nil && device.status.instruction == .compareCode
        let headings = FieldDefinition.all.map { ($0.field.rawValue, $0.heading) }
        return DeviceView(
            status: kiosk?.status(of: device) ?? device.status,
            warnings: member.host.replay?.warnings.map(\.safeForTerminal) ?? [], needsCard: member.host.needsCard,
            cards: isChoosing ? member.host.cards : [],
            headings: isChoosing ? Dictionary(uniqueKeysWithValues: headings) : [:],
            motion: Self.rows(of: device.samples(since: cursor)))
    }

    private static func rows(of samples: [MotionSample]) -> [[Double]] {
        var due = (samples.last?.time ?? 0) - plotSeconds
        return samples.compactMap { sample in
            let axes = (0..<3).map { (sample.acceleration[$0] * 1000).rounded() / 1000 }
            guard sample.time >= due, axes.allSatisfy(\.isFinite) else { return nil }
            due = sample.time + 1 / plotRate
            return [sample.time] + axes
        }
    }
}
