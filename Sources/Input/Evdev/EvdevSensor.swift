import ShakeMotion

/// Why an input device is not taken as a motion sensor.
package enum NotAMotionSensor: Error, Equatable, Sendable, CustomStringConvertible {
    case gamepad
    case touchDevice
    case tablet
    case noAxes
    /// It has suitable axes but no sign of what they measure. Only this verdict can be overridden.
    case unmarked

    /// Completes "... is not a motion sensor: ".
    package var description: String {
        switch self {
        case .gamepad: "it is a gamepad's sticks and buttons"
        case .touchDevice: "it is a touchpad, touchscreen or pointer"
        case .tablet: "it is a drawing tablet"
        case .noAxes: "it has no axes of acceleration"
        case .unmarked: "nothing marks its axes as acceleration"
        }
    }
}

/// An evdev node that was found to be a motion sensor, and how to read it.
package struct EvdevSensor: Equatable, Sendable {
    package enum ScaleSource: Equatable, Sendable {
        case resolution
        case table
        /// `countsPerG` is a first guess, which the decoder corrects once the device has lain still.
        case gravity
        /// A two-axis sensor that states no scale: `countsPerG` is a guess, and stays one.
        case assumed
    }

    package let device: EvdevDescription
    /// The row of the quirks table, such as "DualSense".
    package let model: String?
    /// The ABS_* codes of x, y and, if there is one, z.
    package let accelerationAxes: [UInt16]
    package let countsPerG: Double
    package let scaleSource: ScaleSource
    /// The gyroscope's scale on RX, RY and RZ, if there is one.
    package let countsPerDegreePerSecond: Double?
    /// The largest count that the first axis declares.
    let fullScale: Double
    let faceAxis: FaceAxis
    private let trueRange: Double?

    package var hasGyroscope: Bool { countsPerDegreePerSecond != nil }
    /// The sensor reads from minus this to plus this many g.
    package var range: Double { trueRange ?? fullScale / countsPerG }

    /// Judges a device. With `chosenByUser`, one that is merely unmarked passes; a gamepad or the like never does.
    package init(_ device: EvdevDescription, chosenByUser: Bool = false) throws(NotAMotionSensor) {
        let quirk = EvdevQuirk.table.first { $0.fits(device) }
        if quirk == nil, let rejection = device.rejection, !(chosenByUser && rejection == .unmarked) {
            throw rejection
        }
        let codes = quirk?.axes ?? device.likelyAccelerationAxes
        let axes = codes.compactMap { device.axes[$0] }
        guard let first = axes.first else { throw .noAxes }
        self.device = device
        model = quirk?.model
        faceAxis = quirk?.faceAxis ?? .z
        trueRange = quirk?.range
        accelerationAxes = codes
        fullScale = max(abs(Double(first.minimum)), abs(Double(first.maximum)), 1)

        // Without the property, a resolution counts millimetres or radians.
        let statesScale = device.properties.contains(EvdevCode.accelerometerProperty) && codes.first == 0
        let guessed: ScaleSource = axes.count == 3 ? .gravity : .assumed
        switch quirk?.scale {
        case _ where statesScale && first.resolution > 0:
            countsPerG = Double(first.resolution)
            scaleSource = .resolution
        case .known(let counts):
            countsPerG = counts
            scaleSource = .table
        case .typical(let counts):
            countsPerG = counts
            scaleSource = guessed
        case nil:
            let reading = axes.reduce(0) { $0 + Double($1.value) * Double($1.value) }.squareRoot()
            let isGravity = guessed == .gravity && GravityEstimator.couldBeGravity(reading, fullScale: fullScale)
            // Most chips start at a range of 2 g.
            countsPerG = isGravity ? reading : fullScale / 2
            scaleSource = guessed
        }

        let rotary = EvdevCode.rotaryAxes.compactMap { device.axes[$0] }
        if rotary.count < 3 {
            countsPerDegreePerSecond = nil
        } else if statesScale && rotary[0].resolution > 0 {
            countsPerDegreePerSecond = Double(rotary[0].resolution)
        } else {
            countsPerDegreePerSecond = quirk?.countsPerDegreePerSecond
        }
    }
}

extension EvdevDescription {
    private static let wacom: UInt16 = 0x056A
    private static let mouseButtons: ClosedRange<UInt16> = 0x110...0x117
    private static let gamepadButtons: ClosedRange<UInt16> = 0x120...0x13F
    private static let penButtons: Set<UInt16> = [0x140, 0x141, 0x14B, 0x14C]
    private static let fingerTool: UInt16 = 0x145
    private static let touchButton: UInt16 = 0x14A
    private static let multitouchAxes: ClosedRange<UInt16> = 0x2F...0x3D

    fileprivate var likelyAccelerationAxes: [UInt16] {
        [EvdevCode.linearAxes, [0, 1], EvdevCode.rotaryAxes].first { $0.allSatisfy { axes[$0] != nil } } ?? []
    }

    /// Why a device that the quirks table doesn't know is no motion sensor, if it isn't.
    fileprivate var rejection: NotAMotionSensor? {
        let codes = likelyAccelerationAxes
        // Some tablets set the accelerometer property, so this comes first.
        if vendor == Self.wacom || !keys.isDisjoint(with: Self.penButtons) { return .tablet }
        if keys.contains(where: Self.gamepadButtons.contains) { return .gamepad }
        if codes.isEmpty { return .noAxes }
        if keys.contains(Self.fingerTool) || axes.keys.contains(where: Self.multitouchAxes.contains) {
            return .touchDevice
        }
        let words = name.lowercased().split { !$0.isLetter }
        let isMarked =
            properties.contains(EvdevCode.accelerometerProperty)
            || words.contains { ["accelerometer", "accel", "gsensor"].contains($0) }
        if isMarked && codes != EvdevCode.rotaryAxes { return nil }
        // A node that may not be opened shows its codes but no ranges, and gets the benefit of the doubt.
        let isSigned = codes.compactMap { axes[$0] }.allSatisfy { $0.minimum < 0 || $0.maximum == 0 }
        if keys.contains(where: Self.mouseButtons.contains) || (keys.contains(Self.touchButton) && !isSigned) {
            return .touchDevice
        }
        // udev's rule, narrowed to leave out pedals and other controllers without buttons.
        return keys.isEmpty && codes == EvdevCode.linearAxes && axes.count == 3 && isSigned ? nil : .unmarked
    }
}
