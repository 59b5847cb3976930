import ShakeGuests
import ShakeMotion
import ShakeProfiles

/// A line with a method and a path, and then a body. Whatever is taken is within the limits.
@_cdecl("LLVMFuzzerTestOneInput")
public func fuzz(_ data: UnsafePointer<UInt8>, _ count: Int) -> Int32 {
    let bytes = UnsafeBufferPointer(start: data, count: count)
    let line = bytes.prefix { $0 != 0x0A }
    let body = Array(bytes.dropFirst(line.count + 1))
    let words = String(decoding: line, as: UTF8.self).split(separator: "/", omittingEmptySubsequences: false)
    switch GuestRoute(method: String(words[0]), path: Array(words.dropFirst())) {
    case .check: check(try? GuestCard.checked(json: body).profile)
    case .join: check((try? JoinRequest(json: body))?.profile)
    case .importCard: _ = try? GuestCard.imported(body)
    case .visit(_, .answer): _ = try? PageAnswer(json: body)
    case .visit(_, .pick): _ = try? PagePick(json: body)
    case .visit(_, .motion): play(body)
    default: break
    }
    return 0
}

private func check(_ card: Profile?) {
    guard let card else { return }
    precondition(card.userName != nil && (try? card.validate()) != nil, "A bad card was taken")
}

/// Takes the bytes as batches of up to four samples, a tenth of a second apart.
private func play(_ bytes: [UInt8]) {
    let size = 8 + 4 * 56
    var clock = PageClock()
    var detector = ShakeDetector()
    var last = -Double.infinity
    for start in stride(from: 0, to: bytes.count, by: size) {
        guard let batch = try? MotionBatch(bytes: Array(bytes[start...].prefix(size))) else { continue }
        let now = 1000 + Double(start / size) / 10
        for sample in clock.samples(of: batch, arrivingAt: now) {
            precondition(sample.time > last && sample.time <= now, "A sample is out of order, or in the future")
            last = sample.time
            _ = detector.add(sample)
        }
    }
}
