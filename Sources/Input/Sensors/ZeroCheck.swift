import ShakeRecordings

/// Notices a board that prints only zeros, as one does whose chip is asleep or not wired. Zeros show no unit, so this
/// reads the lines by itself, until the first that holds anything else.
struct ZeroCheck {
    private var reader: LiveReader?
    /// Whether there have been readings, and all were zero.
    private(set) var isAllZeros = false

    init(options: RecordingOptions) {
        reader = LiveReader(options: RecordingOptions(unit: .g, rate: options.rate, columns: options.columns))
    }

    mutating func add(_ bytes: [UInt8], at now: Double) {
        guard let samples = reader?.read(bytes, at: now), !samples.isEmpty else { return }
        isAllZeros = samples.allSatisfy { $0.acceleration == .zero }
        if !isAllZeros { reader = nil }
    }
}
