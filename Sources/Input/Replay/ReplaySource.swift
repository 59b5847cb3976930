import ShakeMotion
import ShakeRecordings
import ShakeSensors
import ShakeSystem

/// Plays a recording in real time, once each time that it is told to, and reports `finished` after each.
@EventLoop
final class ReplaySource: MotionSource {
    /// Samples are handed on in batches at most this often. Waking costs more than the samples do.
    private static let batchSeconds = 0.02
    /// A pause this long in the recording counts as a sensor falling silent.
    private static let silenceSeconds = 0.5
    /// Samples that are later than this when the playing starts are passed over.
    private static let catchUpSeconds = 1.0

    private let name: String
    private let open: () throws -> RecordingReader
    private var deliver: (@EventLoop (MotionEvent) -> Void)?
    private var reader: RecordingReader?
    private var upcoming: MotionSample?
    private var origin = 0.0
    private var earliest = 0.0
    private lazy var timer = LoopTimer { [weak self] in self?.deliverWhatIsDue() }

    init(name: String, open: @escaping () throws -> RecordingReader) {
        self.name = name
        self.open = open
    }

    func start(_ deliver: @escaping @EventLoop (MotionEvent) -> Void) {
        self.deliver = deliver
        deliver(.attached(name: name))
    }

    func stop() {
        timer.cancel()
        deliver = nil
        reader = nil
    }

    /// Plays from the top, so that the first sample falls on this moment of `Clocks.monotonic`.
    func play(from origin: Double) {
        guard deliver != nil else { return }
        self.origin = origin
        earliest = Clocks.monotonic - Self.catchUpSeconds
        reader = nil
        upcoming = nil
        timer.fire(at: origin)
    }

    private func deliverWhatIsDue() {
        let now = Clocks.monotonic
        var batch: [MotionSample] = []
        do {
            if reader == nil {
                reader = try open()
                upcoming = try reader?.next()
            }
            while var sample = upcoming, origin + sample.time <= now, batch.count < 4096 {
                sample.time += origin
                if sample.time >= earliest { batch.append(sample) }
                upcoming = try reader?.next()
            }
        } catch {
            upcoming = nil
            deliver?(.notice("\(error)"))
        }
        if !batch.isEmpty { deliver?(.samples(batch)) }
        guard let next = upcoming.map({ origin + $0.time }) else {
            reader = nil
            deliver?(.finished)
            return
        }
        if next - now > Self.silenceSeconds { deliver?(.silent) }
        if deliver != nil { timer.fire(at: max(next, now + Self.batchSeconds)) }
    }
}
