import ShakeMotion
import ShakeProtocol

/// Devices that are only carried about. Each plays recordings to a real detector, and nobody answers a question.
package final class CarriedRoom {
    /// When the devices listen at `high`.
    package enum Listening: String, CaseIterable, Sendable {
        case never, whenLikely, inHand
    }

    private struct Carrier {
        let device: Device
        var detector = ShakeDetector()
        /// What is left of its recording, and the true time at which that began.
        var samples: ArraySlice<MotionSample> = []
        var origin = 0.0
    }

    /// Seconds of motion that a device is given at a time.
    private static let step = 0.1

    package let world: World
    package private(set) var shakes = 0
    /// The shakes that led to a code or a choice.
    package private(set) var questions = 0
    private let recordings: [[MotionSample]]
    private let listening: Listening
    /// Apart from the world's, so that every kind of listening meets the same motion.
    private let chance: Chance
    private var carriers: [Carrier] = []
    private var asked: Set<String> = []

    /// Each recording's times count from zero, and none is empty.
    package init(seed: UInt64, devices: Int, listening: Listening, recordings: [[MotionSample]]) {
        world = World(seed: seed)
        world.faults.loss = 0.05
        chance = Chance(seed: seed)
        self.recordings = recordings
        self.listening = listening
        // They come in one by one, so that no two play the same recording in step.
        carriers = (0..<devices).map { _ in Carrier(device: world.add(asks: true), origin: chance.number(in: 0...60)) }
        world.onReport = { [unowned self] in note($1, on: $0) }
    }

    package func run(seconds: Double) {
        for time in stride(from: Self.step, through: seconds, by: Self.step) {
            world.run(until: time)
            for index in carriers.indices { play(&carriers[index]) }
        }
    }

    private func play(_ carrier: inout Carrier) {
        let device = carrier.device
        if carrier.samples.isEmpty {
            pass(carrier.detector.finish(), to: device)
            carrier.samples = chance.pick(recordings)[...]
            carrier.origin = max(carrier.origin, world.now)
        }
        carrier.detector.adapts = listening != .never && device.matcher.toleratesFalseShakes
        carrier.detector.expectedShake = listening == .inHand ? -.infinity ... .infinity : device.matcher.expectedShake
        while var sample = carrier.samples.first, carrier.origin + sample.time <= world.now {
            carrier.samples.removeFirst()
            sample.time = device.clock(at: carrier.origin + sample.time)
            pass(carrier.detector.add(sample), to: device)
        }
    }

    private func pass(_ event: ShakeEvent?, to device: Device) {
        guard let event else { return }
        guard case .began(let start, _) = event else { return world.give(.shakeEnded, to: device) }
        shakes += 1
        world.give(.shakeBegan(start: start, pressed: false), to: device)
    }

    private func note(_ report: Matcher.Report, on device: Device) {
        switch report {
        case .attemptStarted: asked.remove(device.name)
        case .confirm, .choose: if asked.insert(device.name).inserted { questions += 1 }
        default: break
        }
    }
}
