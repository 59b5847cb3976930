import FoundationEssentials
import ShakeProfiles
import ShakeTestSupport
import Testing

/// Reads one card. `\xNN` in a line stands for that byte.
private func card(_ version: String, _ lines: String...) throws -> ImportedCard {
    let text = (["BEGIN:VCARD", "VERSION:" + version] + lines + ["END:VCARD", ""]).joined(separator: "\r\n")
    let pieces = text.split(separator: "\\x")
    let bytes =
        Array(pieces[0].utf8)
        + pieces.dropFirst().flatMap { [UInt8($0.prefix(2), radix: 16) ?? 0] + $0.utf8.dropFirst(2) }
    let cards = try ImportedCard.all(in: bytes)
    try #require(cards.count == 1)
    return cards[0]
}

extension Profile {
    fileprivate func with(_ parts: NameParts? = nil, labels: [String: String] = [:]) -> Profile {
        var profile = self
        profile.nameParts = parts
        profile.labels = labels
        return profile
    }
}

private let jpegStart = Data([0xFF, 0xD8, 0xFF, 0xE0])

/// The cards are made up, each with the habits of the program that its test names.
@Suite struct ImportTests {
    @Test func android() throws {
        let read = try card(
            "2.1", "N;CHARSET=UTF-8;ENCODING=QUOTED-PRINTABLE:=E7=94=B0=E4=B8=AD;=E6=84=", "=9B=E5=AD=90;;;",
            "TEL;HOME:1", "TEL;CELL;PREF:2", "TEL;X-CUSTOM(CHARSET=UTF-8,ENCODING=QUOTED-PRINTABLE,=41):3",
            "TITLE;ENCODING=QUOTED-PRINTABLE:=41=", "", "PHOTO;ENCODING=BASE64;JPEG:/9j/", " 4A==", "",
            "X-ANDROID-CUSTOM:vnd.android.cursor.item/nickname;Ai;1;;;")
        let expected = Profile(userName: "田中 愛子", userImage: jpegStart, phones: ["2", "1", "3"], title: "A")
            .with(NameParts(family: "田中", given: "愛子"), labels: ["1": "home", "2": "cell", "3": "A"])
        #expect(read.profile == expected && read.leftOut == ["X-ANDROID-CUSTOM"])
        #expect(read.warnings.isEmpty)
    }

    @Test func iPhone() throws {
        let read = try card(
            "3.0", "N:;;;;", "FN:Crane\\, Ltd", "ORG:Crane\\, Ltd;", "EMAIL;type=INTERNET:b@example.org",
            "item1.EMAIL;type=INTERNET;type=pref:a@example.org", "item1.X-ABLabel:_$!<Other>!$_",
            "item2.URL;type=pref:http\\://example.org", "X-SOCIALPROFILE;type=x;x-user=a:https://example.org/a",
            "X-SOCIALPROFILE;type=other:x-apple:a",
            "PHOTO;X-ABCROP-RECTANGLE=ABClipRect_1&0&0&9&9&Zm9v==;ENCODING=b;TYPE=JPEG:/9j/4A==")
        let expected = Profile(
            userName: "Crane, Ltd", userImage: jpegStart, emails: ["a@example.org", "b@example.org"],
            links: ["http://example.org", "https://example.org/a"], organisation: "Crane, Ltd"
        ).with(labels: ["a@example.org": "other"])
        #expect(read.profile == expected)
    }

    @Test func google() throws {
        let read = try card(
            "3.0", "FN:", "N:Okafor;Ben;;Dr;", "item1.ORG:Maps;Survey", "item2.TITLE:Lead",
            "NOTE:At 9\\: \\\"tea\\\"\\nBye",
            "PHOTO:https://example.org/", " photo", "CATEGORIES:myContacts")
        #expect(
            read.profile
                == Profile(
                    userName: "Dr Ben Okafor", organisation: "Maps, Survey", title: "Lead", note: "At 9: \"tea\"\nBye"
                ).with(NameParts(family: "Okafor", given: "Ben", prefix: "Dr")))
        #expect(read.warnings.count == 1 && read.warnings[0].contains("fetched"))
    }

    @Test func outlook() throws {
        let read = try card(
            "2.1", "N;LANGUAGE=de;CHARSET=Windows-1252:M\\xFCller;J\\xF6rg",
            "ORG;CHARSET=Windows-1252:A, B \\x80;Sales",
            "NOTE;ENCODING=QUOTED-PRINTABLE:C:\\new=0D=0A=", "two=", " three=0D=0A",
            "LABEL;WORK;ENCODING=QUOTED-PRINTABLE:a=0D=0A=", "TEL:9",
            "KEY;X509;ENCODING=BASE64:", "    AAAA", "", "", "EMAIL;PREF;INTERNET:j@example.org", "ROLE:Buyer",
            "PHOTO;TYPE=JPEG;ENCODING=BASE64:", " /9j/", " 4A==", "",
            "X-MS-OL-DESIGN;CHARSET=utf-8:<card xmlns=\"http://a\"/>")
        let expected = Profile(
            userName: "Jörg Müller", userImage: jpegStart, emails: ["j@example.org"], organisation: "A, B €, Sales",
            title: "Buyer", note: "C:\\new\ntwo three"
        ).with(NameParts(family: "Müller", given: "Jörg"))
        #expect(read == ImportedCard(profile: expected, leftOut: ["postal address", "public key"]))
    }

    @Test func versionFour() throws {
        let read = try card(
            "4.0", "fn;LANGUAGE=en;X-A=\"a:b;c\":Aiko", "UID:urn:uuid:1", "TEL;VALUE=uri;PREF=2:tel:+1-2",
            "TEL;VALUE=uri;TYPE=\"work,voice\";PREF=1:tel:+1-1;ext=7", "PHOTO:https://example.org/a",
            "PHOTO:data:image/jpeg;base64\\,/9j/4A")
        #expect(
            read
                == ImportedCard(
                    profile: Profile(
                        userName: "Aiko", userID: "urn:uuid:1", userImage: jpegStart, phones: ["+1-1;ext=7", "+1-2"]
                    ).with(labels: ["+1-1;ext=7": "work"])))
    }

    @Test(arguments: [
        ("FN;CHARSET=SHIFT_JIS:\\x95\\x5C", "表"), ("FN;CHARSET=ks_c_5601-1987:\\xB1\\xE8", "김"),
        ("FN;CHARSET=windows-1251;QUOTED-PRINTABLE:=DF=ed", "Ян"), ("FN;CHARSET=windows-1255:\\xE3\\xEF", "דן"),
        ("FN;CHARSET=Windows-1252:Zoë", "Zoë"), ("FN;CHARSET=nonsense:Zoë", "Zoë"), ("FN;BASE64:Wm/Dqw==", "Zoë"),
        ("FN;CHARSET=UTF-8;ENCODING=QUOTED:Ren=C3=A9e Aubry", "Renée Aubry"),
        ("FN;QUOTED-PRINTABLE:Zo=C3=\r\n =AB", "Zoë"), ("FN;QUOTED-PRINTABLE:A=20Van=\r\n derveld", "A Vanderveld"),
        ("FN;QUOTED-PRINTABLE:Van=\r\n der=\r\n veld", "Vanderveld"),
    ]) func charsets(line: String, name: String) throws {
        #expect(try card("2.1", line) == ImportedCard(profile: Profile(userName: name)))
    }

    @Test(arguments: [("FN:Zo\\xEB", "Zoë"), ("FN;CHARSET=UTF-8:Zo\\xEB", "Zoë"), ("FN;CHARSET=UTF-8:Zoë\\x80", "Zoë")])
    func aGuessedEncodingIsReported(line: String, name: String) throws {
        let read = try card("2.1", line)
        #expect(read.profile.userName == name && read.warnings.count == 1)
    }

    @Test func whatCanOnlyBeGuessedIsNamed() throws {
        #expect(try card("3.0", "FN;ENCODING=ROT13:Mbr").warnings.joined().contains("unknown encoding ROT13"))
        #expect(try card("2.1", "FN;QUOTED-PRINTABLE:Zoe=", " Veld").warnings.joined().contains("gained a space"))
    }

    @Test func anIndentNeverEntersAnAddress() throws {
        let read = try card("2.1", "EMAIL;ENCODING=QUOTED-PRINTABLE:zoe@exam=", " ple.org")
        #expect(read == ImportedCard(profile: Profile(emails: ["zoe@example.org"])))
    }

    @Test func aSecondLabelOfOneNumberIsSaidToBeLeftOut() throws {
        let read = try card("3.0", "TEL;TYPE=work:111", "TEL;TYPE=fax:111")
        #expect(read.profile.labels == ["111": "work"] && read.leftOut == ["further labels of one address or number"])
    }

    @Test func aCompanyGoesByItsName() throws {
        let read = try card("3.0", "N:;;;;", "FN:", "ORG:Harbour Bakery", "ADR:;;;;;;", "BDAY:1990-01-01")
        #expect(read.profile == Profile(userName: "Harbour Bakery", organisation: "Harbour Bakery"))
        #expect(read.leftOut == ["birthday"])
    }

    @Test func anAssistantsCardIsNotThePersons() throws {
        let read = try card("2.1", "AGENT:", "BEGIN:VCARD", "FN:Helper", "TEL:1", "END:VCARD", "FN:Boss")
        #expect(read.profile == Profile(userName: "Boss"))
    }

    @Test(
        arguments: ["\n", "\r", "\r\n", "\r\r\n", "\n\n"],
        ["BEGIN:VCARD|FN:Zo| ë|END:VCARD", "|{\"userName\":|\"Zoë\"}|"])
    func lineEndsAndUnicodeForms(end: String, template: String) throws {
        let text = template.replacing("|", with: end)
        for marked in [text, "\u{FEFF}" + text] {
            let little = marked.utf16.flatMap { [UInt8($0 & 0xFF), UInt8($0 >> 8)] }
            let big = marked.utf16.flatMap { [UInt8($0 >> 8), UInt8($0 & 0xFF)] }
            for bytes in [Array(marked.utf8), little, big] {
                #expect(try ImportedCard.all(in: bytes) == [ImportedCard(profile: Profile(userName: "Zoë"))])
            }
        }
    }

    static let refusals = [
        ("", "empty"), ("name,email\nAiko,a@b", "no card"), ("[]", "no card"), ("BEGIN:VCARD\nFN:A", "line 1"),
        ("\nBEGIN:VCARD\nBEGIN:VCARD\nEND:VCARD", "line 2"), ("{\n\"userName\": \"a\",,}", "not valid JSON. Check"),
        (#"{"emails": "a"}"#, "\"emails\" must be a list"), (#"{"userID": 7}"#, "\"userID\" must be a text"),
        ("[1]", "must be an object"), (String(repeating: "[", count: 10_000), "not valid JSON"),
        ("BEGIN:VCARD\n" + String(repeating: "TEL:1\n", count: 1001), "over 1000"),
        ("BEGIN:VCARD\nORG:" + String(repeating: ";", count: 200_000), "far too long"),
        ("[" + String(repeating: "{},", count: 200_000) + "{}]", "over 200000 values"),
    ].map { Refusal(text: $0.0, reason: $0.1) }

    @Test(arguments: refusals) func unusableFilesAreRefused(refusal: Refusal) {
        let error = thrown(ProfileError.self) { _ = try ImportedCard.all(in: Array(refusal.text.utf8)) }
        #expect(error?.description.contains(refusal.reason) == true, "\(error?.description ?? "")")
    }

    struct Refusal: CustomTestStringConvertible {
        let text: String
        let reason: String
        var testDescription: String { reason }
    }

    @Test func jsonWarnsOfWhatItLeavesOut() throws {
        let cards = try ImportedCard.all(in: Array(#"{"userName": "A", "userImage": "*", "email": "a"}"#.utf8))
        #expect(cards.map(\.profile) == [Profile(userName: "A")])
        #expect(cards[0].warnings.count == 2)
    }
}
