import FoundationEssentials
import ShakeProfiles
import ShakeTestSupport
import Testing

private func export(_ profiles: [Profile], as format: ContactExport.Format) throws -> [UInt8] {
    export(profiles.map(\.asContact), as: format)
}

private func export(_ contacts: [Contact], as format: ContactExport.Format) -> [UInt8] {
    var export = ContactExport(format: format)
    return export.opening + contacts.flatMap { export.bytes(for: $0) } + export.closing
}

private func annotated(_ profile: Profile) -> Contact {
    var contact = profile.asContact
    contact.ownNote = "Owes me \"tea\";\nask, soon"
    contact.tags = ["maps", "a;b"]
    contact.meetings = [Meeting(at: contact.receivedAt, event: "Expo; Kyōto", gave: "work")]
    return contact
}

@Suite struct ExportTests {
    @Test(arguments: [ContactExport.Format.vcard, .json]) func whatIsExportedIsImportedWhole(
        format: ContactExport.Format
    ) throws {
        for seed: UInt64 in 0..<150 {
            var generator = SeededGenerator(seed: seed)
            let profiles = (0..<2).map { _ in Profile.random(using: &generator) }
            let cards = try ImportedCard.all(in: export(profiles, as: format))
            try #require(zip(cards, profiles).flatMap { $0.profile.changes(since: $1) } == [], "seed \(seed)")
            #expect(cards.map(\.profile) == profiles, "seed \(seed)")
            #expect(cards.allSatisfy { $0.warnings.isEmpty }, "seed \(seed)")
        }
    }

    @Test(arguments: [ContactExport.Format.vcard, .json]) func ownRemarksComeBackApartFromTheCard(
        format: ContactExport.Format
    ) throws {
        for profile in [Profile(userName: "A", note: "Hello"), Profile(emails: ["a@example.org"]), Profile()] {
            let contact = annotated(profile)
            let card = try ImportedCard.all(in: export([contact], as: format))[0]
            #expect(card.profile == profile)
            #expect(card.record.ownNote == contact.ownNote && card.record.tags == contact.tags)
            #expect(card.record.meetings == contact.meetings && card.record.device == contact.device)
        }
    }

    @Test func theQuickJSONIsTheEncoders() throws {
        for seed: UInt64 in 0..<100 {
            var generator = SeededGenerator(seed: seed)
            var profile = Profile.random(using: &generator).sharing(
                Set(ProfileField.allCases.filter { _ in Bool.random(using: &generator) }))
            if seed == 0 { profile.title = "\u{1B}\u{7F}\u{9B}\u{202E}/é" }
            var contact = seed.isMultiple(of: 2) ? annotated(profile) : profile.asContact
            contact.firstMetAt = Date(clamping: .random(in: 0...2.6e11, using: &generator).rounded())
            #expect(contact.firstMetAt.timestamp == contact.firstMetAt.formatted(.iso8601))
            let expected = try JSONEncoder.profiles.encodeForDisplay(contact)
            #expect(Array(export([contact], as: .json).dropFirst().dropLast(2)) == expected, "seed \(seed)")
        }
    }

    @Test(arguments: [
        ["N:森田;花;;;", "FN:森田 花", "TEL;TYPE=CELL:+81 90 0000 0000", "EMAIL;TYPE=WORK:hana@example.org"],
        ["N:de la Vega;Inés;;Dr.;PhD", "FN:Dr. Inés de la Vega\\, PhD", "URL:https://example.org/map?at=1,2;z=3"],
        ["N:Doe;Jo;Ann,Lee;;Jr.,M.D.", "FN:Jo Doe", "item1.TEL:112", "item1.X-ABLabel:Ski hut"],
        ["BDAY:--0509", "ADR;TYPE=WORK:Box 1;Flat 2;1 Birch Lane;Oslo;;0150;Norway", "X-PHONETIC-FIRST-NAME:Meera"],
        [
            "N;SORT-AS=\"Orusen,Mira\":Olsen;Mira;;;", "ORG:Birch Works;Sales;North",
            "URL;TYPE=WORK:https://example.org",
        ],
        ["item1.TEL:113", "item1.X-ABLabel:_$!<AssistantPhone>!$_", "NICKNAME:Mi,Mimi", "ROLE:Buyer", "GENDER:F;she"],
        ["item1.ADR;TYPE=HOME:;;1 Lane;;;;", "item1.X-ABADR:no", "item2.X-ABDATE:2001-02-03", "item2.X-ABLabel:Met"],
        ["IMPP;X-SERVICE-TYPE=Skype:skype:mira", "X-SOCIALPROFILE;TYPE=twitter;X-USER=mira:http://twitter.com/mira"],
        ["TITLE:Cook", "TITLE:Driver", "ORG:A", "ORG:B;C", "KEY;TYPE=PGP;ENCODING=b:AAAA", "CATEGORIES:myContacts"],
        [
            "PHOTO;VALUE=uri:https://example.org/a", "X-Q;A=\"b:c\":one\\, two\\nthree;four",
            "BDAY;VALUE=text:in spring",
        ],
        ["N:;Morita Hana;;;", "FN:Morita Hana"], ["N:;;;;", "FN:Harbour Bakery", "ORG:Harbour Bakery"],
    ]) func aCardLeavesAsItCame(lines: [String]) throws {
        let file = (["BEGIN:VCARD", "VERSION:3.0"] + lines + ["END:VCARD"]).joined(separator: "\r\n")
        let sent = try JSONEncoder.profiles.encode(ImportedCard.all(in: Array(file.utf8))[0].profile)
        let written = try export([JSONDecoder().decode(Profile.self, from: sent)], as: .vcard)
        #expect(
            Set(String(decoding: written, as: UTF8.self).split(separator: "\r\n").map(String.init)).isSuperset(
                of: lines))
    }

    @Test func aHandleGoesOutAsALinkOrElseInTheNoteToo() throws {
        var profile = Profile(userName: "A")
        profile.set(.handles, typed: ["Mastodon: @a@example.org", "Signal: a.01"])
        let text = String(decoding: try export([profile], as: .vcard), as: UTF8.self)
        for line in [
            "item1.URL;X-USER=@a@example.org:https://example.org/@a", "item1.X-ABLabel:Mastodon",
            "item2.IMPP;X-SERVICE-TYPE=Signal:x-apple:a.01", "NOTE:Signal: a.01",
        ] { #expect(text.contains("\r\n\(line)\r\n"), "\(text)") }
    }

    @Test func outlookHasAPlaceForEverything() throws {
        var profile = Profile(userName: "森田 花", emails: ["1@x", "2@x", "3@x", "4@x"], note: "- one")
        profile.nameParts = NameParts(family: "森田", given: "花")
        profile.set(.phones, typed: ["+81 1", "work,fax: 2", "=3", "fax: 4"])
        profile.set(.addresses, typed: ["work: 1 Lane; Oslo;; 0150"])
        profile.birthday = "--05-09"
        var contact = profile.asContact
        contact.tags = ["a", "b"]
        contact.ownNote = "Tea"
        let file = export([contact], as: .outlook)
        #expect(!file.contains(UInt8(ascii: "'")) && file.firstRange(of: "\"\u{2060}- one".utf8) != nil)
        let read = try ImportedCard.all(in: file)[0]
        #expect(read.profile.labelledTexts(of: .phones) == ["+81 1 (cell)", "2 (work,fax)", "=3 (other)"])
        #expect(read.profile.addresses == profile.addresses && read.profile.nameParts == profile.nameParts)
        #expect(read.profile.note == "- one\nE-mail: 4@x\nPhone (fax): 4\nBirthday: 9 May\nMy note: Tea")
        #expect(read.record.tags == contact.tags)
    }

    @Test func ourCSVComesBack() throws {
        let whole = try vCard(
            "FN:=Mira", "N:Olsen;Mira;;Dr.;", "TEL;TYPE=Boat Phone:+47 1", "TEL:0123", "BDAY:--05-09",
            "PRONOUNS:she/her",
            "ADR;TYPE=WORK:;;A\\; B: 1\\n-C;Oslo;;0150;", "ADR:;;At: home;;;;", "IMPP:skype:mira",
            "X-Q;A=\"b:c\":1\\,2;3",
            "X-PHONETIC-LAST-NAME:おるせん", "NOTE:it's\\n- one; @two")
        let contact = annotated(whole.profile)
        let text = String(decoding: export([contact], as: .csv), as: UTF8.self)
        let read = try ImportedCard.all(in: Array(text.replacing("receivedAt", with: "Received At").utf8))[0]
        #expect(read.profile == whole.profile && read.record.device == contact.device)
        #expect(read.record.ownNote == contact.ownNote && read.record.tags == contact.tags)
        #expect(read.record.meetings.events == contact.meetings.events)
    }

    @Test func vCardLinesAreShortAndEachIsWholeUTF8() throws {
        var generator = SeededGenerator(seed: 7)
        let lines = try export((0..<50).map { _ in .random(using: &generator) }, as: .vcard).split(separator: 0x0A)
        #expect(lines.allSatisfy { $0.count <= 76 && $0.last == 0x0D && String(validating: $0, as: UTF8.self) != nil })
    }

    @Test func aCardFoldedAnywhereReadsTheSame() throws {
        for seed: UInt64 in 0..<100 {
            var generator = SeededGenerator(seed: seed)
            let profile = Profile.random(using: &generator)
            let lines = VCardWriter.card(forOwn: profile).split(separator: [0x0D, 0x0A]).map { line in
                let cut = Int.random(in: 4...60, using: &generator)
                return line.count > cut ? Array(line.prefix(cut) + [0x0A, 0x09] + line.dropFirst(cut)) : Array(line)
            }
            #expect(
                try ImportedCard.all(in: Array(lines.joined(separator: [0x0A]))).map(\.profile) == [profile],
                "seed \(seed)")
        }
    }

    @Test(arguments: ["\r", "\r\n", "\u{85}", "\u{2028}", "\u{0B}"]) func noLineEndAddsAProperty(end: String) throws {
        let card = try ImportedCard.all(in: export([Profile(userName: "a\(end)TEL:1")], as: .vcard))
        #expect(card.map(\.profile.userName) == ["a\nTEL:1"] && card[0].profile.phones.isEmpty)
    }

    @Test(arguments: [
        ("Aiko", "Aiko"), ("=1+1", "'=1+1"), ("  @SUM(A1)", "'  @SUM(A1)"), ("+1 202", "'+1 202"), ("-2", "'-2"),
        ("\u{1}=1", "'=1"), ("\t=1", "'\t'=1"), ("a;=1", "a;'=1"), ("a\n=1", "a\n'=1"), ("a;\"=1", "a;'\"\"=1"),
        ("a-b=c", "a-b=c"), ("0123", "'0123"), ("123", "123"), ("4915112345678", "'4915112345678"),
        ("say \"hi\", ok", "say \"\"hi\"\", ok"), ("＝1", "'＝1"),
    ]) func noCellIsAFormula(name: String, cell: String) throws {
        let text = String(decoding: try export([Profile(userName: name)], as: .csv), as: UTF8.self)
        #expect(text.contains("3f9a\",\"\(cell)\",,,"))
    }
}
