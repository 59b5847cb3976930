import ShakeMatch
import ShakeSystem

/// The devices that the page shows.
@EventLoop
final class Stage {
    struct Snapshot: Encodable, Sendable {
        /// On the clock of the motion's times.
        let now: Double
        let devices: [DeviceView]
        /// Nil where there is no recording to play again.
        let canPlayAgain: Bool?
        let isKiosk: Bool
        /// Nil unless phones can join.
        let poster: Poster.View?
    }

    struct DeviceView: Encodable, Sendable {
        /// The status, under the key that it was released with.
        let progress: StatusView
        let source: String?
        /// What is wrong with the recording, such as that it holds no shake.
        let warnings: [String]
        let needsCard: Bool
        /// Rows of time, x, y and z.
        let motion: [[Double]]
    }

    private static let plotSeconds = 8.0
    /// More points than this a second would fall on the same pixels.
    private static let plotRate = 125.0

    /// Plays recordings that wait for a cue, as the demo's do.
    var conduct: @EventLoop () -> Void = {}
    var kiosk: Kiosk?
    var poster: Poster?
    private var members: [(host: Host, device: Device)] = []

    func add(_ host: Host) {
        guard let owner = host.owner else { return }
        members.append((host, owner))
        kiosk?.watch(owner)
    }

    func member(_ index: Int) throws(Response) -> (host: Host, device: Device) {
        guard members.indices.contains(index) else { throw .notFound }
        return members[index]
    }

    /// - Parameter cursors: For each device, the time of the last sample that the page has.
    func snapshot(since cursors: [Double]) -> Snapshot {
        let views = members.enumerated().map { index, member in
            let device = member.device
            return DeviceView(
                progress: StatusView(kiosk?.status(of: device) ?? device.status),
                source: device.status.motionSource?.safeForTerminal,
                warnings: device.replay?.warnings.map(\.safeForTerminal) ?? [], needsCard: member.host.needsCard,
                motion: Self.rows(of: device.samples(since: cursors.dropFirst(index).first ?? 0)))
        }
        return Snapshot(
            now: Clocks.monotonic, devices: views, canPlayAgain: canPlayAgain, isKiosk: kiosk != nil,
            poster: poster?.view)
    }

    func playAgain() {
        guard canPlayAgain == true else { return }
        for (_, device) in members {
            device.clearOutcome()
            device.replay?.playAgain()
        }
        conduct()
    }

    private var canPlayAgain: Bool? {
        let replays = members.compactMap(\.device.replay?.canPlayAgain)
        return replays.isEmpty ? nil : !replays.contains(false)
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
