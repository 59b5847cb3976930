import ShakeMatch
import ShakeSystem

/// The devices that the page shows, and what each is doing.
@EventLoop
final class Stage {
    struct Snapshot: Encodable, Sendable {
        struct Device: Encodable, Sendable {
            let progress: Progress
            let source: String?
            /// Rows of time, x, y and z.
            let motion: [[Double]]
        }

        /// On the clock of the motion's times.
        let now: Double
        let devices: [Device]
        /// Nil where there is no recording to play again.
        let canPlayAgain: Bool?
    }

    private static let plotSeconds = 8.0
    /// More points than this a second would fall on the same pixels.
    private static let plotRate = 125.0

    private var devices: [(engine: Engine, progress: Progress)] = []

    func add(_ engine: Engine) {
        let index = devices.count
        devices.append((engine, Progress()))
        engine.observe { [weak self] timed in
            guard let self else { return }
            let awaitsAnswer = devices[index].engine.awaitsAnswer
            devices[index].progress.take(timed.event, at: Clocks.monotonic, awaitsAnswer: awaitsAnswer)
        }
    }

    func engine(_ index: Int) throws(Response) -> Engine {
        guard devices.indices.contains(index) else { throw .notFound }
        return devices[index].engine
    }

    /// - Parameter cursors: For each device, the time of the last sample that the page has.
    func snapshot(since cursors: [Double]) -> Snapshot {
        let now = Clocks.monotonic
        let views = devices.indices.map { index in
            let engine = devices[index].engine
            devices[index].progress.refresh(at: now, awaitsAnswer: engine.awaitsAnswer, isBusy: engine.isBusy)
            return Snapshot.Device(
                progress: devices[index].progress, source: engine.motionSourceName?.safeForTerminal,
                motion: Self.rows(of: engine.motion(since: cursors.dropFirst(index).first ?? 0)))
        }
        let replays = devices.compactMap(\.engine.canPlayAgain)
        return Snapshot(now: now, devices: views, canPlayAgain: replays.isEmpty ? nil : !replays.contains(false))
    }

    func playAgain() {
        for device in devices { device.engine.playAgain() }
    }

    func answer(on index: Int, peer: String, accept: Bool) throws(Response) {
        let engine = try engine(index)
        devices[index].progress.answered(peer: peer, accept: accept)
        engine.answer(accept: accept, peer: peer)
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
