import FoundationEssentials
import ShakeMatch
import Testing

@testable import ShakeMatchCLI

@Suite struct NarratorTests {
    let plain = Style(usesColour: false)

    @Test func theFirstOfTwoShakesIsNoFailure() {
        var narrator = Narrator(style: plain, howToAnswer: "")
        let status = Status(phase: .halfway)
        #expect(narrator.lines(for: .noMatch(.shakeAgain), with: status, device: nil) == [])
        #expect(narrator.lines(for: status, device: nil).first?.hasPrefix("~ Step 1 of 2.") == true)
    }

    @Test func aStatusIsToldOnceForEachShake() {
        var narrator = Narrator(style: plain, howToAnswer: "")
        let status = Status(phase: .noMatch)
        #expect(narrator.lines(for: status, device: nil).count == 1)
        #expect(narrator.lines(for: status, device: nil) == [])
        _ = narrator.lines(for: .shakeBegan, with: status, device: nil)
        #expect(narrator.lines(for: status, device: nil).count == 1)
    }

    @Test func progressTakesFourLines() {
        var narrator = Narrator(style: plain, howToAnswer: "")
        let lines = (0..<20).flatMap {
            narrator.lines(for: Status(phase: .matched, progress: Double($0) / 20), device: nil)
        }
        #expect(lines.count == 4 && lines.last?.contains("75%") == true)
    }

    @Test func aPeerGoesByItsNameOnceItHasGivenOne() {
        var narrator = Narrator(style: plain, howToAnswer: "")
        var status = Status()
        let sent = DeviceEvent.state(.sent, peer: "0123456789abcdef")
        #expect(narrator.lines(for: sent, with: status, device: nil) == ["> Device 012345 has your profile."])
        status.names["0123456789abcdef"] = "Ben"
        #expect(narrator.lines(for: sent, with: status, device: nil) == ["> Ben has your profile."])
    }

    @Test func aRecordHasTheReleasedKeys() throws {
        let contact = Contact(profile: Profile())
        let record = EventRecord(TimedEvent(event: .received(contact, peer: "ab", isNew: true), time: 5), device: nil)
        let json = String(decoding: try JSONEncoder.profiles.encode(record), as: UTF8.self)
        #expect(json == #"{"event":"received","id":\#(contact.id),"new":true,"peer":"ab","time":5,"userName":null}"#)
    }
}
