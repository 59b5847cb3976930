import ShakeMotion
import ShakeRecordings

/// A board's bytes, arriving in pieces, give finite samples and printable notices.
@_cdecl("LLVMFuzzerTestOneInput")
public func fuzz(_ data: UnsafePointer<UInt8>, _ count: Int) -> Int32 {
    let bytes = Array(UnsafeBufferPointer(start: data, count: count))
    var reader = LiveReader(options: count % 4 == 0 ? .init(unit: .g) : .init())
    var detector = ShakeDetector()
    var now = 0.0
    for start in stride(from: 0, to: count, by: 24) {
        now += Double(bytes[start] % 16) / 20
        for sample in reader.read(bytes[start..<min(count, start + 24)], at: now) {
            precondition((sample.time + sample.acceleration.sum()).isFinite)
            _ = detector.add(sample)
        }
    }
    precondition(!reader.takeNotices().joined().utf8.contains { $0 < 0x20 })
    return 0
}
