import FoundationEssentials
import ShakeMotion
import ShakeProtocol
import ShakeSimulator
import Testing

private func frame(_ rest: String) throws(WireError) -> Frame {
    try Frame(bytes: Array(#"{"v":2,"shake":1234,"to":5678,\#(rest)}"#.utf8))
}

@Test func everyFrameSurvivesTheWire() throws {
    let token = Chance(seed: 1).bytes(32)
    let claim = ShakeClaim(number: 1234, age: 2.5, duration: 2.25, mode: .group, pressed: true)
    let bodies: [Frame.Body] = [
        .hello(.init(claim: claim, room: "hall/[1]", asks: true, pledge: token)), .commit(hash: token, lag: -0.125),
        .reveal(try #require(MotionTrace(samples: Chance(seed: 1).motion(), from: 0)), salt: token),
        .stance(.proposed), .stance(.unsure), .stance(.picked), .nonce(token), .accepted(.init(wantsKeyFirst: true)),
        .key(.init(publicKey: [1, 2], signature: [3])), .matched,
        .payload(.init(text: 1, attachment: Payload.mostBytes)),
        .payload(nil), .part(offset: 70_000, bytes: Data(token)), .progress(bytes: 8192), .receipt,
        .storeFailed(.diskFull),
    ]
    for body in bodies + NoMatchReason.allCases.map(Frame.Body.noMatch) {
        let sent = Frame(shake: 1234, to: 9999, body)
        #expect(try Frame(bytes: sent.bytes) == sent)
    }
}

@Test func hintsAreSpelledAsDocumented() {
    let hints: [(Hint, [UInt8])] = [
        (.shake(ShakeClaim(number: 4821, age: 0.75)), [0xFF, 0x52, 0xD5, 0x00, 0x4B]),
        (
            .shake(ShakeClaim(number: 1000, age: 3, duration: 2.5, mode: .group, pressed: true)),
            [25, 0xC3, 0xE8, 0x81, 0x2C]
        ),
        (.callBack(number: 9999), [0xFF, 0x67, 0x0F, 0xC0, 0x00]),
    ]
    for (hint, bytes) in hints { #expect(hint.bytes == bytes && Hint(bytes: bytes) == hint) }
    #expect(Hint(bytes: [0xFF, 0x43, 0xE7, 0, 0]) == nil && Hint(bytes: [0xFF, 0x52, 0xD5, 0]) == nil)
}

@Test func theHintsOfVersionOneAreKnownAsSuch() {
    #expect(Hint(bytes: Array(#"{"age":0.6,"mode":"pair","shake":"a1","type":"shaking","v":1}"#.utf8)) == .older)
    #expect(Hint(bytes: [0x07, 0x00, 0x4B, 0xFF, 0xFF]) == .older)
    #expect(Hint(bytes: Array(#"{"version":1,"type":"replay","phase":"ready"}"#.utf8)) == nil)
}

@Test func whatALaterVersionAddsIsSkipped() throws {
    #expect(try frame(#""type":"matched","colour":{"of":[1]},"requires":[]"#).body == .matched)
    #expect(try frame(#""type":"wave""#).body == .unknown)
    #expect(try frame(#""type":"noMatch","reason":"weather""#).body == .noMatch(.declined))
}

private let badFrames = [
    (#""type":"matched","requires":["x\u001b[2J"]"#, #"requires "x[2J", which this version lacks"#),
    (#""type":"nonce","nonce":"AAAA""#, #"sent a message with a bad "nonce""#),
    (#""type":"payload","text":1,"attachment":262145"#, #"sent a message with a bad "attachment""#),
    (#""type":"payload","text":0"#, #"sent a message with a bad "text""#),
    (#""type":"progress","bytes":-1"#, #"sent a message with a bad "bytes""#),
    (#""type":"key","key":"AAAA""#, #"sent a message without "signature""#),
    (#""type":"#, "sent something that isn't a JSON object"),
    (#""x":"# + String(repeating: "[", count: 5000), "sent JSON nested more than 16 deep"),
]

@Test(arguments: badFrames) func aBadFrameSaysWhatIsWrong(rest: String, message: String) {
    do {
        Issue.record("Accepted as \(try frame(rest))")
    } catch {
        #expect(error.description.hasPrefix(message), "\(error)")
    }
}
