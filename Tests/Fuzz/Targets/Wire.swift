import ShakeProfiles
import ShakeProtocol

/// Any bytes are refused with a printable message, or give a message that can be written and read again. Taken line by
/// line as what a peer says, they never get a profile out of a matcher, or into it, that hasn't said `matched`.
///
/// The length picks the mode. The matcher's shake id is always 000000000000, and the seeds address it.
@_cdecl("LLVMFuzzerTestOneInput")
public func fuzz(_ data: UnsafePointer<UInt8>, _ count: Int) -> Int32 {
    let lines = UnsafeBufferPointer(start: data, count: count).split(separator: 10).map(Array.init)
    var matcher = Matcher(
        settings: MatchSettings(runID: "a", key: "A", mode: MatchMode.allCases[count % 3], confirm: count % 7 == 0),
        cryptography: Cryptography(sha256: { _ in zeros(32) }, randomBytes: zeros))
    var now = 0.6
    var hasAgreed = false

    func give(_ event: Matcher.Event) {
        for effect in matcher.handle(event, at: now) {
            switch effect {
            case .send(let bytes, _):
                guard let frame = try? Frame(bytes: bytes) else { preconditionFailure("sent an unreadable frame") }
                if frame.body == .matched { hasAgreed = true }
                if case .profile = frame.body { precondition(hasAgreed) }
            case .store(let delivery):
                precondition(hasAgreed)
                give(.storeFinished(request: delivery.request, failure: nil))
            case .readMotion:
                give(.motion((0...120).map { .init(time: Double($0) / 50, acceleration: [Double($0 % 10), 0, 1]) }))
            case .report(.mistake(_, let message)): precondition(!message.utf8.contains { $0 < 0x20 })
            default: break
            }
        }
    }

    give(.offerChanged(Profile(userName: "A", userImage: .init(zeros(9)))))
    give(.census(settled: true, complete: true))
    give(.peerFound("b"))
    give(.shakeBegan(start: 0, pressed: false))
    give(.linkOpened(LinkInfo(id: 1, peer: "b", key: "B", isDialer: true, secret: zeros(32))))
    for line in lines {
        if let frame = try? Frame(bytes: line) { precondition((try? Frame(bytes: frame.bytes))?.to == frame.to) }
        give(Hint(bytes: line).map { .heard($0, from: "b") } ?? .received(link: 1, bytes: line))
        now += 0.6
        give(.woke)
    }
    give(.shakeEnded)
    for _ in 0..<4 {
        now += Timing.answer
        give(.woke)
    }
    precondition(!matcher.isBusy)
    return 0
}

private func zeros(_ count: Int) -> [UInt8] {
    [UInt8](repeating: 0, count: count)
}
