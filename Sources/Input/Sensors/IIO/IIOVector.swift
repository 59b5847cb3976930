/// The x, y and z channels of one quantity on an IIO device, and how their raw values become our units.
struct IIOVector: Sendable {
    enum Quantity: String, Sendable {
        case acceleration = "accel"
        case rotationRate = "anglvel"
    }

    private static let standardGravity = 9.80665

    let quantity: Quantity
    /// Such as `in_accel_x`. A two-axis sensor has two.
    let channels: [String]
    private(set) var scale = SIMD3<Double>.zero
    private var offset = SIMD3<Double>.zero
    private let mounting: [SIMD3<Double>]?

    /// Nil if the device doesn't measure the quantity. udev's matrix corrects firmware, so it wins over the driver's.
    init?(_ quantity: Quantity, of device: SysfsFolder, udevMatrix: String?) {
        let prefix = "in_" + quantity.rawValue
        self.quantity = quantity
        channels = ["_x", "_y", "_z"].map { prefix + $0 }.prefix {
            device.has($0 + "_raw") || device.has("scan_elements/\($0)_en")
        }
        guard channels.count >= 2 else { return nil }
        let matrices = [udevMatrix] + [prefix + "_", "in_", ""].map { device[$0 + "mount_matrix"] }
        mounting = matrices.lazy.compactMap { $0.flatMap(Self.rows) }.first
        for (axis, channel) in channels.enumerated() {
            // An attribute may belong to one axis, to the quantity or to the whole device.
            func attribute(_ name: String) -> Double? {
                [channel + "_", prefix + "_", "in_", ""].lazy.compactMap { device.number($0 + name) }.first
            }
            scale[axis] = (attribute("scale") ?? 1) / (quantity == .acceleration ? Self.standardGravity : 1)
            offset[axis] = attribute("offset") ?? 0
        }
    }

    /// In g, or in radians a second, along the axes of the device that the chip is built into.
    func converted(_ raw: SIMD3<Double>) -> SIMD3<Double> {
        let value = (raw + offset) * scale
        guard let rows = mounting else { return value }
        return SIMD3((rows[0] * value).sum(), (rows[1] * value).sum(), (rows[2] * value).sum())
    }

    /// Reads `a, b, c; d, e, f; g, h, i`. Some firmware gives zeros, which would hide all motion.
    private static func rows(of text: String) -> [SIMD3<Double>]? {
        let entries = text.split { ",; ".contains($0) }.compactMap { Double($0) }
        guard entries.count == 9 else { return nil }
        let rows = [0, 3, 6].map { SIMD3(entries[$0..<$0 + 3]) }
        return rows.allSatisfy { (0.5...2).contains(($0 * $0).sum()) } ? rows : nil
    }
}
