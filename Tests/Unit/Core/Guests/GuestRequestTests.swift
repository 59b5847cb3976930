import FoundationEssentials
import ShakeGuests
import ShakeMotion
import ShakeProfiles
import Testing

struct GuestRequestTests {
    private func bytes(_ numbers: [Double]) -> [UInt8] {
        numbers.flatMap { withUnsafeBytes(of: $0.bitPattern.littleEndian, Array.init) }
    }

    private func route(_ method: String, _ path: String) -> GuestRoute? {
        GuestRoute(method: method, path: path.split(separator: "/", omittingEmptySubsequences: false))
    }

    private func complaint(_ json: String) -> String? {
        do {
            _ = try GuestCard.checked(json: Array(json.utf8))
            return nil
        } catch {
            return error.description
        }
    }

    @Test func impossibleSamplesAreLeftOut() throws {
        let rows: [[Double]] = [
            [9], [1, 0, 0, 1, 1, 2, 3], [2, 0, 1, 0, .nan, .nan, .nan], [3, .nan, 0, 0, 0, 0, 0],
            [4, 1e300, 0, 0, 0, 0, 0], [.infinity, 0, 0, 1, 0, 0, 0],
        ]
        let good = [
            MotionSample(time: 1, acceleration: [0, 0, 1], rotationRate: [1, 2, 3]),
            MotionSample(time: 2, acceleration: [0, 1, 0]),
        ]
        #expect(try MotionBatch(bytes: bytes(rows.flatMap { $0 })) == MotionBatch(sentAt: 9, samples: good))
    }

    @Test func misshapenMotionIsRefused() {
        let tooMany = [Double](repeating: 0, count: 1 + 257 * 7)
        for body in [[], [1], bytes([1, 2]), bytes([.nan]), bytes([1e300]), bytes(tooMany)] {
            #expect(throws: RequestError.self) { try MotionBatch(bytes: body) }
        }
    }

    @Test func routes() {
        #expect(route("GET", "") == .file(""))
        #expect(route("POST", "visits/p/cards/3/lost") == .visit(pass: "p", .settle(card: 3, isKept: false)))
        for path in ["visits/p", "visits/p/cards/x", "visits/p/cards/1/other", "join/more", "devices/0/contacts"] {
            #expect(route("POST", path) == nil)
        }
        #expect(route("GET", "visits/p/end") == nil && route("GET", "../Owner/page.js") == nil)
    }

    @Test func cardsAreChecked() {
        let large = Data([0xFF, 0xD8, 0xFF] + repeatElement(0, count: 65_534)).base64EncodedString()
        #expect(complaint(#"{"userName": "Aiko", "emails": [""]}"#) == nil)
        #expect(complaint(#"{"userName": " "}"#) == "Your card needs a name.")
        #expect(complaint(#"{"userName": "A", "userImage": "\#(large)"}"#)?.contains("64 KiB") == true)
        #expect(complaint(#"{"userName": "A", "userImage": "PHN2Zz4="}"#)?.contains("JPEG or PNG") == true)
        #expect(complaint(String(repeating: "[", count: 100_000))?.contains("not the JSON") == true)
    }

    @Test func aShortSecretIsRefused() {
        #expect(throws: RequestError.self) {
            try JoinRequest(json: Array(#"{"secret": "ab", "profile": {"userName": "A"}}"#.utf8))
        }
    }

    @Test func aYesMustNameItsCode() throws {
        #expect(throws: RequestError.self) { try PageAnswer(json: Array(#"{"accept": true}"#.utf8)) }
        #expect(try PageAnswer(json: Array(#"{"accept": true, "code": "012345"}"#.utf8)).code == "012345")
        #expect(try !PageAnswer(json: Array(#"{"accept": false}"#.utf8)).accept)
    }

    private func checked(_ fields: String) throws -> GuestCard.Checked {
        try GuestCard.checked(json: Array(#"{"userName": "Taro", \#(fields)}"#.utf8))
    }

    @Test func slipsOfTypingAreMended() throws {
        let card = try checked(
            #""emails": ["ｔａｒｏ＠ｅｘａｍｐｌｅ．ｊｐ"], "phones": ["０９０－００００－００００"], "links": ["example.org/taro", "X: @taro"]"#)
        #expect(card.profile.emails == ["taro@example.jp"] && card.profile.phones == ["090-0000-0000"])
        #expect(card.profile.links == ["https://example.org/taro"] && card.doubts.isEmpty)
        #expect(card.profile.handles == [Handle(service: "X", name: "@taro")])
        let other = try checked(#""emails": ["a@example。jp"], "phones": ["090ー0000", "٠٥٥ ١٢٣"], "birthday": "٠٥-٠٩""#)
        #expect(other.profile.emails == ["a@example.jp"] && other.profile.phones == ["090-0000", "055 123"])
        #expect(other.profile.birthday == "--05-09")
    }

    @Test func whatIsRightStaysAsItIs() throws {
        let links = ["https://example.jp/wiki/モーニング娘。", "https://example.jp/Ａ（株）"]
        let card = try checked(#""links": \#(links), "phones": ["+1 202 555 0142 ext: 1234"]"#).profile
        #expect(card.links == links && card.phones == ["+1 202 555 0142 ext: 1234"] && card.labels.isEmpty)
        #expect(try checked(#""links": ["ｈｔｔｐｓ：／／ｅｘ．ｊｐ／ａ"]"#).profile.links == ["https://ex.jp/a"])
    }

    @Test func whatCannotBeMendedIsDoubtedAndKept() throws {
        let card = try checked(#""emails": ["taro", "a@example.jp"], "phones": ["soon"], "links": ["@taro"]"#)
        #expect(card.doubts == ["emails": ["taro"], "phones": ["soon"], "links": ["@taro"]])
        #expect(card.profile.emails == ["taro", "a@example.jp"])
        #expect(complaint(#"{"userName": "A", "birthday": "5/9/90"}"#)?.contains("1990-05-09") == true)
    }

    @Test func whatAFileWillNotGiveIsSetApart() throws {
        let lines = ["FN:Aiko", "BDAY:--0509", "ADR;TYPE=home:;;1 Lane;;;;", "ADR;TYPE=work:;;2 Mill;;;;", "X-PET:cat"]
        let file = (["BEGIN:VCARD"] + lines + ["LOGO:https://example.org/a", "END:VCARD"]).joined(separator: "\n")
        let card = try GuestCard.imported(Array(file.utf8))
        #expect(card.profile.fields == [.name, .addresses] && card.profile.addresses.map(\.street) == ["2 Mill"])
        #expect(card.withheld.birthday == "--05-09" && card.withheld.addresses.map(\.street) == ["1 Lane"])
        #expect(card.withheld.otherProperties.map(\.name) == ["X-PET"] && card.leftOut == ["LOGO"])
    }

    @Test func anAddressBookIsNotTakenForOnesOwnCard() throws {
        let card = "BEGIN:VCARD\r\nVERSION:3.0\r\nFN:Aiko\r\nEND:VCARD\r\n"
        #expect(try GuestCard.imported(Array(card.utf8)).profile.userName == "Aiko")
        #expect(throws: RequestError("That file holds several cards. Export only your own.")) {
            try GuestCard.imported(Array((card + card).utf8))
        }
    }
}
