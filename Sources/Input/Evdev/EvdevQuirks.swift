import ShakeMotion

/// What a driver doesn't say about its sensor, or didn't in older kernels and logs.
struct EvdevQuirk: Sendable {
    enum Scale {
        /// Counts in one g, from the driver's source.
        case known(Double)
        /// A typical figure, to use until gravity has been measured.
        case typical(Double)
    }

    let model: String
    /// The device's name ends with one of these.
    let names: [String]
    var vendor: UInt16?
    var products: [UInt16] = []
    var axes = EvdevCode.linearAxes
    let scale: Scale
    var countsPerDegreePerSecond: Double?
    var faceAxis = FaceAxis.z
    /// In g, where the driver declares more than it lets the chip read.
    var range: Double?

    private static let sony: UInt16 = 0x054C

    /// The first row that fits is taken.
    static let table: [EvdevQuirk] = [
        .init(model: "Sixaxis", names: [" Motion Sensors"], vendor: sony, products: [0x0268], scale: .known(113)),
        .init(
            model: "DualSense", names: [" Motion Sensors"], vendor: sony, products: [0x0CE6, 0x0DF2],
            scale: .known(8192), countsPerDegreePerSecond: 1024, faceAxis: .y),
        .init(
            model: "DualShock 4", names: [" Motion Sensors"], vendor: sony, scale: .known(8192),
            countsPerDegreePerSecond: 1024, faceAxis: .y),
        .init(
            model: "Joy-Con or Pro Controller", names: [" (IMU)", " IMU"], vendor: 0x057E, scale: .known(4096),
            countsPerDegreePerSecond: 14247),
        .init(
            model: "Steam Deck", names: ["Steam Deck Motion Sensors"], scale: .known(16384),
            countsPerDegreePerSecond: 16, faceAxis: .y),
        .init(
            model: "Wii Remote", names: ["Nintendo Wii Remote Accelerometer"], axes: EvdevCode.rotaryAxes,
            scale: .typical(100)),
        .init(model: "lis3lv02d", names: ["ST LIS3LV02DL Accelerometer"], scale: .known(1000)),
        .init(model: "ADXL34x", names: ["ADXL34x accelerometer"], scale: .known(256), range: 2),
        .init(model: "mma8450", names: ["mma8450"], scale: .known(1024)),
        .init(model: "bma150", names: ["bma150"], scale: .known(256)),
        // These two subtract a rest position, so gravity can't correct the figure.
        .init(model: "applesmc", names: ["applesmc"], axes: [0, 1], scale: .typical(256)),
        .init(model: "hdaps", names: ["hdaps"], axes: [0, 1], scale: .typical(256)),
    ]

    func fits(_ device: EvdevDescription) -> Bool {
        names.contains { device.name.hasSuffix($0) } && (vendor ?? device.vendor) == device.vendor
            && (products.isEmpty || products.contains(device.product)) && axes.allSatisfy { device.axes[$0] != nil }
    }
}

extension FaceAxis {
    /// That of a model in the quirks table. Phones, Joy-Cons and boards lie face up along z.
    package init(ofModel model: String) {
        self = EvdevQuirk.table.first { $0.model == model }?.faceAxis ?? .z
    }
}
