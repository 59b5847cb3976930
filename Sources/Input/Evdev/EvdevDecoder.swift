import ShakeMotion

/// Turns a motion sensor's events into samples, whose times always rise.
package struct EvdevDecoder: Sendable {
    private let sensor: EvdevSensor
    /// The latest count on each of ABS_X to ABS_RZ.
    private var counts = SIMD8<Double>.zero
    private var timestamp: UInt32?
    private var clock = SensorClock()
    private var gravityEstimator: GravityEstimator?
    private var frameIsIncomplete = false

    /// The scale in use. It changes at most once, if it has to come from gravity.
    package private(set) var countsPerG: Double

    package init(_ sensor: EvdevSensor) {
        self.sensor = sensor
        countsPerG = sensor.countsPerG
        for (code, axis) in sensor.device.axes where code < 6 { counts[Int(code)] = Double(axis.value) }
        if sensor.scaleSource == .gravity { gravityEstimator = GravityEstimator(fullScale: sensor.fullScale) }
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
            defer {
                timestamp = nil
                frameIsIncomplete = false
            }
            if !frameIsIncomplete { return sample(at: clock.time(ofFrameAt: event.time, stamped: timestamp)) }
        default:
            break
        }
        return nil
    }

    private mutating func sample(at time: Double) -> MotionSample {
        var reading = SIMD3<Double>.zero
        for (axis, code) in sensor.accelerationAxes.enumerated() { reading[axis] = counts[Int(code)] }
        if let gravity = gravityEstimator?.gravity(after: reading, at: time) {
            countsPerG = gravity
            gravityEstimator = nil
        }
        let rotationRate = sensor.countsPerDegreePerSecond.map {
            SIMD3(counts[3], counts[4], counts[5]) * (radiansPerDegree / $0)
        }
        var sample = MotionSample(time: time, acceleration: reading / countsPerG, rotationRate: rotationRate)
        sample.faceAxis = sensor.faceAxis
        return sample
    }
}
