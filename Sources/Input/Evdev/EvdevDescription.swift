/// The numbers of the kernel's input protocol that motion sensors use (linux/input-event-codes.h).
package enum EvdevCode {
    package static let synchronization: UInt16 = 0
    package static let key: UInt16 = 1
    package static let absolute: UInt16 = 3
    package static let miscellaneous: UInt16 = 4

    package static let report: UInt16 = 0
    package static let dropped: UInt16 = 3
    package static let timestamp: UInt16 = 5
    package static let accelerometerProperty: UInt16 = 6

    /// ABS_X, ABS_Y and ABS_Z.
    package static let linearAxes: [UInt16] = [0, 1, 2]
    /// ABS_RX, ABS_RY and ABS_RZ.
    package static let rotaryAxes: [UInt16] = [3, 4, 5]
}

/// One `input_event`, from a live device or from a log.
package struct EvdevEvent: Equatable, Sendable {
    package var type: UInt16
    package var code: UInt16
    package var value: Int32
    /// Seconds, on the clock that samples are wanted on.
    package var time: Double

    package init(type: UInt16, code: UInt16, value: Int32, time: Double) {
        self.type = type
        self.code = code
        self.value = value
        self.time = time
    }
}

/// What an evdev node says about itself.
package struct EvdevDescription: Equatable, Sendable {
    package struct Axis: Equatable, Sendable {
        package var minimum: Int32
        package var maximum: Int32
        package var resolution: Int32
        /// The reading when the device was opened. The kernel sends an axis again only when it changes.
        package var value: Int32

        package init(minimum: Int32 = 0, maximum: Int32 = 0, resolution: Int32 = 0, value: Int32 = 0) {
            self.minimum = minimum
            self.maximum = maximum
            self.resolution = resolution
            self.value = value
        }
    }

    package var name: String
    package var bus: UInt16
    package var vendor: UInt16
    package var product: UInt16
    /// The INPUT_PROP_* numbers that are set.
    package var properties: Set<UInt16>
    /// By ABS_* code.
    package var axes: [UInt16: Axis]
    /// The KEY_* and BTN_* codes.
    package var keys: Set<UInt16>
    /// Whether it sends MSC_TIMESTAMP.
    package var hasTimestamp: Bool

    package init(
        name: String = "", bus: UInt16 = 0, vendor: UInt16 = 0, product: UInt16 = 0, properties: Set<UInt16> = [],
        axes: [UInt16: Axis] = [:], keys: Set<UInt16> = [], hasTimestamp: Bool = false
    ) {
        self.name = name
        self.bus = bus
        self.vendor = vendor
        self.product = product
        self.properties = properties
        self.axes = axes
        self.keys = keys
        self.hasTimestamp = hasTimestamp
    }
}
