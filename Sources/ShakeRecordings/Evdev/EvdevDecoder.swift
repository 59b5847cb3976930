import ShakeMotion

/// Turns a motion sensor's events into samples, whose times always rise.
package struct EvdevDecoder: Sendable {
    private let sensor: EvdevSensor
    /// The latest count on each of ABS_X to ABS_RZ.
    private var counts = SIMD8<Double>.zero
    private var timestamp: UInt32?
    private var clock = SensorClock()
    private var gauge: GravityGauge?
    private var frameIsIncomplete = false

    /// The scale in use. It changes at most once, if it has to come from gravity.
    package private(set) var countsPerG: Double

    package init(_ sensor: EvdevSensor) {
        self.sensor = sensor
        countsPerG = sensor.countsPerG
        for (code, axis) in sensor.device.axes where code < 6 { counts[Int(code)] = Double(axis.value) }
        if sensor.scaleSource == .gravity { gauge = GravityGauge(fullScale: sensor.fullScale) }
    }

    /// Takes the next event, and returns a sample if it ends a frame.
    ///
    /// After SYN_DROPPED, pass on the events that restore the state (libevdev's sync events) like any others.
    package mutating func decode(_ event: EvdevEvent) -> MotionSample? {
        switch (event.type, event.code) {
        case (EvdevCode.absolute, 0..<6):
            counts[Int(event.code)] = Double(event.value)
        case (EvdevCode.miscellaneous, EvdevCode.timestamp):
            timestamp = UInt32(bitPattern: event.value)
        case (EvdevCode.synchronization, EvdevCode.dropped):
            frameIsIncomplete = true
        case (EvdevCode.synchronization, EvdevCode.report):
            defer { (timestamp, frameIsIncomplete) = (nil, false) }
            if !frameIsIncomplete { return sample(at: clock.time(ofFrameAt: event.time, stamped: timestamp)) }
        default:
            break
        }
        return nil
    }

    private mutating func sample(at time: Double) -> MotionSample {
        var reading = SIMD3<Double>.zero
        for (axis, code) in sensor.accelerationAxes.enumerated() { reading[axis] = counts[Int(code)] }
        if let gravity = gauge?.gravity(after: reading, at: time) {
            countsPerG = gravity
            gauge = nil
        }
        let rotationRate = sensor.countsPerDegreePerSecond.map {
            SIMD3(counts[3], counts[4], counts[5]) * (radiansPerDegree / $0)
        }
        return MotionSample(time: time, acceleration: reading / countsPerG, rotationRate: rotationRate)
    }
}

/// Spaces frames by the sensor's own clock, which is even, while following the event clock, which is right.
private struct SensorClock {
    /// Further apart than this, the sensor's clock has been reset or has stood still.
    private static let largestDisagreement = 0.5
    /// A smaller disagreement fades over about this many seconds: slowly enough to even out radio packets.
    private static let settlingTime = 0.5

    private var previousTime = -Double.infinity
    private var previousStamp: UInt32?

    mutating func time(ofFrameAt eventTime: Double, stamped stamp: UInt32?) -> Double {
        var time = eventTime
        if let stamp, let previousStamp, stamp != previousStamp {
            let step = Double(stamp &- previousStamp) / 1e6
            let disagreement = eventTime - (previousTime + step)
            if abs(disagreement) < Self.largestDisagreement {
                time = previousTime + step + disagreement * min(1, step / Self.settlingTime)
            }
        }
        previousStamp = stamp
        // Two microseconds stay apart in a recording, which rounds to one.
        previousTime = max(time, previousTime + 2e-6)
        return previousTime
    }
}

/// Measures gravity in a sensor's own counts, from the first stretch in which it lies still.
struct GravityGauge {
    private static let restSeconds = 0.4
    private static let tolerance = 0.06

    private let fullScale: Double
    private var rest: (reading: SIMD3<Double>, since: Double)?

    init(fullScale: Double) {
        self.fullScale = fullScale
    }

    /// No sensor in use has a range above 32 g, so a smaller reading is a fall, or a driver that hasn't started.
    static func couldBeGravity(_ counts: Double, fullScale: Double) -> Bool {
        counts >= fullScale / 40
    }

    mutating func gravity(after reading: SIMD3<Double>, at time: Double) -> Double? {
        if let rest, Self.couldBeGravity(rest.reading.length, fullScale: fullScale) {
            // A still device may send nothing, so the time up to this reading counts whatever the reading is.
            if time - rest.since >= Self.restSeconds { return rest.reading.length }
            if (reading - rest.reading).length <= Self.tolerance * rest.reading.length { return nil }
        }
        rest = (reading, time)
        return nil
    }
}
