import FoundationEssentials
import ShakeMotion
import ShakeProfiles
import ShakeProtocol
import ShakeSimulator
import Testing

private func frame(_ rest: String) throws(WireError) -> Frame {
    try Frame(bytes: Array(#"{"v":1,"shake":"a1","to":"b2",\#(rest)}"#.utf8))
}

@Test func everyFrameSurvivesTheWire() throws {
    let token = Chance(seed: 1).bytes(32)
    let claim = ShakeClaim(id: "a1", age: 2.5, duration: 2.25, mode: .group, pressed: true)
    let largest = Profile(userName: "愛子\"\\", userImage: Data(repeating: 255, count: ProfileLimits.pictureBytes))
    let bodies: [Frame.Body] = [
        .hello(.init(claim: claim, room: "hall/[1]", confirm: true, pledge: token)), .commit(hash: token, lag: -0.125),
        .reveal(try #require(MotionTrace(samples: Chance(seed: 1).motion(), from: 0)), salt: token),
        .picked(nonce: token), .matched, .profile(Parcel(largest)), .profile(nil), .receipt, .storeFailed(.diskFull),
        .noMatch(.ambiguous), .profile(Parcel(Profile(userName: "A"), missingBytes: 9)), .progress(bytes: 8192),
        .part(offset: 70_000, bytes: Data(token)),
    ]
    for sent in bodies.map({ Frame(shake: "a1", to: "b2", $0) }) { #expect(try Frame(bytes: sent.bytes) == sent) }
}

@Test func hintsAreSpelledAsDocumented() {
    let text = #"{"age":0.6,"mode":"pair","shake":"a1","type":"shaking","v":1}"#
    #expect(Hint(ShakeClaim(id: "a1", age: 0.6)).bytes == Array(text.utf8))
    #expect(Hint(bytes: Array(text.utf8))?.claim == ShakeClaim(id: "a1", age: 0.6))
    for (old, new) in [("shaking", "replay"), ("pair", "later"), ("0.6", "-1"), ("0.6", "1e999"), (":1}", ":2}")] {
        #expect(Hint(bytes: Array(text.replacing(old, with: new).utf8)) == nil, "\(new)")
    }
}

@Test func whatALaterVersionAddsIsSkipped() throws {
    #expect(try frame(#""type":"matched","colour":{"of":[1]},"requires":[]"#).body == .matched)
    #expect(try frame(#""type":"wave""#).body == .unknown)
    #expect(try frame(#""type":"noMatch","reason":"weather""#).body == .noMatch(.declined))
}

private let badFrames = [
    (#""type":"matched","requires":["x\u001b[2J"]"#, #"requires "x[2J", which this version lacks"#),
    (#""type":"picked","nonce":"AAAA""#, #"sent a message with a bad "nonce""#),
    (#""type":"profile","profile":{},"attachment":262145"#, #"sent a message with a bad "attachment""#),
    (#""type":"progress","bytes":-1"#, #"sent a message with a bad "bytes""#),
    (#""type":"profile""#, #"sent a message without "profile""#),
    (#""type":"profile","profile":{"emails":7}"#, #"sent a message with a bad "profile""#),
    (#""type":"#, "sent something that isn't a JSON object"),
    (#""x":"# + String(repeating: "[", count: 5000), "sent JSON nested more than 16 deep"),
    (
        #""type":"profile","profile":{"userName":"\#(String(repeating: "n", count: 2000))"}"#,
        "sent a profile past the limits"
    ),
]

@Test(arguments: badFrames) func aBadFrameSaysWhatIsWrong(rest: String, message: String) {
    do {
        Issue.record("Accepted as \(try frame(rest))")
    } catch {
        #expect(error.description.hasPrefix(message), "\(error)")
    }
}
