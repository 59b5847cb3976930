import FoundationEssentials
import ShakeProfiles
import ShakeTestSupport
import Testing

/// Reads one card. `\xNN` in a line stands for that byte.
private func card(_ version: String, _ lines: String..., encoding: String? = nil) throws -> ImportedCard {
    let text = (["BEGIN:VCARD", "VERSION:" + version] + lines + ["END:VCARD", ""]).joined(separator: "\r\n")
    let pieces = text.split(separator: "\\x")
    let bytes =
        Array(pieces[0].utf8)
        + pieces.dropFirst().flatMap { [UInt8($0.prefix(2), radix: 16) ?? 0] + $0.utf8.dropFirst(2) }
    let cards = try ImportedCard.all(in: bytes, encoding: encoding)
    try #require(cards.count == 1)
    return cards[0]
}

extension Profile {
    fileprivate func with(_ parts: NameParts? = nil, labels: [String: String] = [:], department: String? = nil)
        -> Profile
    {
        var profile = self
        profile.department = department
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
        #expect(
            read.profile.without([.other]) == expected
                && read.profile.otherProperties.map(\.name) == ["X-ANDROID-CUSTOM"])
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
            links: ["http://example.org"], organisation: "Crane, Ltd"
        ).with(labels: ["a@example.org": "other"])
        #expect(read.profile.without([.other, .handles]) == expected)
        #expect(read.profile.labelledTexts(of: .handles) == ["a (x)", "a (other)"])
    }

    @Test func google() throws {
        let read = try card(
            "3.0", "FN:", "N:Okafor;Ben;;Dr;", "item1.ORG:Maps;Survey", "item2.TITLE:Lead",
            "NOTE:At 9\\: \\\"tea\\\"\\nBye",
            "PHOTO:https://example.org/", " photo", "CATEGORIES:myContacts")
        #expect(
            read.profile.without([.other])
                == Profile(
                    userName: "Dr Ben Okafor", organisation: "Maps", title: "Lead", note: "At 9: \"tea\"\nBye"
                ).with(NameParts(family: "Okafor", given: "Ben", prefix: "Dr"), department: "Survey"))
        #expect(read.profile.labelledTexts(of: .other) == ["https://example.org/photo (PHOTO)"])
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
            userName: "Jörg Müller", userImage: jpegStart, emails: ["j@example.org"], organisation: "A, B €",
            title: "Buyer", note: "C:\\new\ntwo three"
        ).with(NameParts(family: "Müller", given: "Jörg"), department: "Sales")
        #expect(read.profile.without([.other]) == expected && read.warnings.isEmpty)
        #expect(read.profile.shown(.other).map(\.label) == ["LABEL", "KEY", "X-MS-OL-DESIGN"])
    }

    @Test func versionFour() throws {
        let read = try card(
            "4.0", "fn;LANGUAGE=en;X-A=\"a:b;c\":Aiko", "UID:urn:uuid:1", "TEL;VALUE=uri;PREF=2:tel:+1-2",
            "TEL;VALUE=uri;TYPE=\"work,voice\";PREF=1:tel:+1-1;ext=7", "PHOTO:https://example.org/a",
            "PHOTO:data:image/jpeg;base64\\,/9j/4A")
        let expected = Profile(
            userName: "Aiko", userID: "urn:uuid:1", userImage: jpegStart, phones: ["+1-1;ext=7", "+1-2"])
        #expect(read.profile.without([.other]) == expected.with(labels: ["+1-1;ext=7": "work"]))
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

    @Test(arguments: ["FN:Zo\\xEB", "FN;CHARSET=UTF-8:Zo\\xEB", "FN;QUOTED-PRINTABLE:Zo=EB"])
    func anEncodingIsNeverGuessed(line: String) throws {
        let error = thrown(ProfileError.self) { _ = try card("2.1", line) }
        #expect(error?.description.contains("Line 3") == true && error?.description.contains("--encoding") == true)
        #expect(try card("2.1", line, encoding: "windows-1252").profile.userName == "Zoë")
    }

    @Test func aNamedEncodingIsOnlyForFilesThatAreNotUnicode() throws {
        let read = try card(
            "2.1", "N:\\x90\\x58;\\x95\\x5C", "SOUND;X-IRMC-N:\\xD3\\xD8;\\xCA\\xC5;;;", encoding: "shift_jis")
        #expect(read.profile.userName == "森 表" && read.profile.reading == NameParts(family: "ﾓﾘ", given: "ﾊﾅ"))
        #expect(try card("3.0", "FN:森", encoding: "shift_jis").profile.userName == "森")
        #expect(throws: ProfileError.self) { try card("3.0", "FN:A", encoding: "nonsense") }
    }

    @Test func aStrayByteInLabelledTextIsReported() throws {
        let read = try card("2.1", "FN;CHARSET=UTF-8:Zoë\\x80")
        #expect(read.profile.userName == "Zoë" && read.warnings.count == 1)
    }

    @Test func whatCanOnlyBeGuessedIsNamed() throws {
        #expect(try card("3.0", "FN;ENCODING=ROT13:Mbr").warnings.joined().contains("unknown encoding ROT13"))
        #expect(try card("2.1", "FN;QUOTED-PRINTABLE:Zoe=", " Veld").warnings.joined().contains("gained a space"))
    }

    @Test func anIndentNeverEntersAnAddress() throws {
        let read = try card("2.1", "EMAIL;ENCODING=QUOTED-PRINTABLE:zoe@exam=", " ple.org")
        #expect(read == ImportedCard(profile: Profile(emails: ["zoe@example.org"])))
    }

    @Test(arguments: [
        (["TEL;TYPE=FAX:1", "TEL;TYPE=VOICE:1"], "fax,voice"), (["TEL;TYPE=work:1", "TEL;TYPE=home:1"], "work,home"),
        (["TEL;TYPE=Boat Phone:1"], "Boat Phone"), (["TEL;TYPE=\"Summer House\":1"], "Summer House"),
        (["TEL;X-Cabin:1"], "Cabin"), (["a.TEL:1", "a.X-ABLabel:_$!<AssistantPhone>!$_"], "assistant"),
    ]) func labelsAreKeptAsTheyWereWritten(lines: [String], label: String) throws {
        #expect(
            try card("3.0", lines.joined(separator: "\r\n")).profile
                == Profile(phones: ["1"]).with(labels: ["1": label]))
    }

    @Test func anAddressLosesTheNameBeforeIt() throws {
        #expect(try card("3.0", "EMAIL:\"Mira\" <mira@example.org>").profile.emails == ["mira@example.org"])
    }

    @Test func aCompanyGoesByItsName() throws {
        let read = try card("3.0", "N:;;;;", "FN:", "ORG:Harbour Bakery", "ADR:;;;;;;")
        #expect(read.profile == Profile(userName: "Harbour Bakery", organisation: "Harbour Bakery"))
    }

    @Test(arguments: ["AGENT:", ""]) func aCardInsideACardIsNotThePersons(opening: String) throws {
        let read = try card("2.1", opening, "BEGIN:VCARD", "FN:Helper", "TEL:1", "END:VCARD", "FN:Boss")
        #expect(read.profile.without([.other]) == Profile(userName: "Boss"))
        #expect(read.profile.labelledTexts(of: .other) == ["BEGIN:VCARD\nFN:Helper\nTEL:1\nEND:VCARD (AGENT)"])
    }

    @Test(arguments: [
        """
        First Name,Last Name,Organization Name,E-mail 1 - Label,E-mail 1 - Value,Phone 1 - Label,Phone 1 - Value,Labels
        Mira,Olsen,"Birch, Works",* Work,mira@example.org,Mobile,+47 1 ::: +47 2,* myContacts
        """,
        """
        sep=;
        Title;First Name;Last Name;Company;Job Title;E-mail Address;E-mail Type;Mobile Phone;Other Phone;Birthday;Private
        ;;;;
        ;Mira;Olsen;Birch, Works;;mira@example.org;SMTP;+47 1;+47 2;0/0/00;False
        """,
        """
        Notes:
        "Some addresses may be missing."

        First Name\tLast Name\tEmail Address\tCompany\tPhone\tPhone 2
        Mira\tOlsen\tmira@example.org\tBirch, Works\t+47 1\t+47 2
        """,
        "MECARD:N:Olsen,Mira;TEL:+47 1;TEL:+47 2;EMAIL:mira@example.org;ORG:Birch\\, Works;;",
    ]) func otherFormatsGiveTheSameCard(file: String) throws {
        var cards = try ImportedCard.all(in: Array(file.utf8))
        cards[0].profile.labels = [:]
        let expected = Profile(
            userName: "Mira Olsen", emails: ["mira@example.org"], phones: ["+47 1", "+47 2"],
            organisation: "Birch, Works")
        #expect(cards == [ImportedCard(profile: expected.with(NameParts(family: "Olsen", given: "Mira")))])
    }

    @Test func aTableKeepsEveryColumn() throws {
        let file = """
            Name,Address 1 - Label,Address 1 - Formatted,Address 1 - City,Home Address,Relation 1 - Label,Relation 1 - Value,Shoe,Birthday
            A,Work,"x\ny",Oslo,1 Lane,Spouse,Jo,42,5/9/1990
            B,,,,,,,,5/19/1990
            """
        let cards = try ImportedCard.all(in: Array(file.utf8))
        #expect(cards[0].profile.labelledTexts(of: .addresses) == ["Oslo (work)", "1 Lane (home)"])
        #expect(cards[0].profile.labelledTexts(of: .other) == ["42 (Shoe)", "Jo (Spouse)", "5/9/1990 (Birthday)"])
        #expect(cards[0].warnings.count == 1 && cards.map(\.profile.birthday) == [nil, "1990-05-19"])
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
        ("", "empty"), ("x,y\n1,2", "no card"), ("name,email\n\"Aiko,a@b", "never closed"),
        ("name,email\nA,B,a@b", "Line 2 has 3"), ("[]", "no card"), ("BEGIN:VCARD\nFN:A", "line 1"),
        ("\nBEGIN:VCARD\nBEGIN:VCARD\nEND:VCARD", "line 2"), ("{\n\"userName\": \"a\",,}", "not valid JSON. Check"),
        (#"{"emails": "a"}"#, "\"emails\" must be a list"), (#"{"userID": 7}"#, "\"userID\" must be a text"),
        ("[1]", "must be an object"), ("{\"a\":" + String(repeating: "[", count: 10_000) + "}", "not valid JSON"),
        ("[{}", "not valid JSON"),
        ("BEGIN:VCARD\n" + String(repeating: "TEL:1\n", count: 10_001) + "END:VCARD", "over 10000"),
        ("{\"a\":[" + String(repeating: "1,", count: 200_000) + "1]}", "over 200000 values"),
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
