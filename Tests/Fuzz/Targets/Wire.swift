import ShakeProtocol

/// Any bytes are refused with a printable message, or give a message that can be written and read again. Taken line by
/// line as what a peer says, they never get a key or a payload out of a matcher, or into it, without its yes.
///
/// The length picks the mode, and whether the matcher asks a user who never answers. The matcher's shake is always
/// number 1000, and the seeds address it.
@_cdecl("LLVMFuzzerTestOneInput")
public func fuzz(_ data: UnsafePointer<UInt8>, _ count: Int) -> Int32 {
    let lines = UnsafeBufferPointer(start: data, count: count).split(separator: 10).map(Array.init)
    let asks = count % 7 == 0
    var matcher = Matcher(
        settings: MatchSettings(runID: "a", linkKey: "A", mode: MatchMode.allCases[count % 3], asks: asks),
        cryptography: Cryptography(sha256: { _ in zeros(32) }, randomBytes: zeros) { _, _, _ in true },
        disclosure: Disclosure(payload: Payload(text: .init([1]), attachment: .init(zeros(9))), publicKey: [1]) { _ in
            [1]
        })
    var now = 0.6
    var hasAccepted = false

    func give(_ event: Matcher.Event) {
        for effect in matcher.handle(event, at: now) {
            switch effect {
            case .send(let frame, _):
                precondition((try? Frame(bytes: frame.bytes))?.body.type == frame.body.type)
                if case .accepted = frame.body { hasAccepted = true }
                if ["accepted", "key", "payload", "part"].contains(frame.body.type) {
                    precondition(hasAccepted && !asks)
                }
            case .store(let received):
                precondition(hasAccepted)
                give(.storeFinished(request: received.request, failure: nil))
            case .readMotion:
                give(.motion((0...120).map { .init(time: Double($0) / 50, acceleration: [Double($0 % 10), 0, 1]) }))
            case .report(.mistake(_, let message)): precondition(!message.utf8.contains { $0 < 0x20 })
            default: break
            }
        }
    }

    give(.surroundingsChanged(Surroundings(size: .onePeer)))
    give(.shakeBegan(start: 0, pressed: false))
    give(.linkOpened(LinkInfo(id: 1, peer: "b", linkKey: "B")))
    for line in lines {
        if let frame = try? Frame(bytes: line) { precondition((try? Frame(bytes: frame.bytes))?.to == frame.to) }
        give(Hint(bytes: line).map { .heard($0, from: "b") } ?? Matcher.Event(bytes: line, link: 1))
        now += 0.6
        give(.woke)
    }
    give(.shakeEnded)
    for _ in 0..<6 {
        now += Wait.answer.seconds()
        give(.woke)
    }
    precondition(!matcher.isBusy)
    return 0
}

private func zeros(_ count: Int) -> [UInt8] {
    [UInt8](repeating: 0, count: count)
}
