import FoundationEssentials
import ShakeProfiles
import ShakeTestSupport
import Testing

private func json(_ value: some Encodable) throws -> String {
    String(decoding: try JSONEncoder.profiles.encodeForDisplay(value), as: UTF8.self)
}

@Suite struct ProfileTests {
    @Test func theFirstThreeKeysAreAlwaysWritten() throws {
        #expect(try json(Profile(title: "")) == #"{"userID":null,"userImage":null,"userName":null}"#)
    }

    @Test func everyFieldHasItsRow() {
        #expect(FieldDefinition.all.map(\.field) == ProfileField.allCases)
        var generator = SeededGenerator(seed: 2)
        let filled = (0..<10).flatMap { _ in Profile.random(using: &generator).fields }
        #expect(Set(filled + [.nameParts]) == Set(ProfileField.allCases), "The round trips would miss one")
    }

    @Test func unknownKeysAreSkipped() throws {
        let text = #"{"userName": "Aiko", "shoes": {"a": [1]}, "emails": null}"#
        #expect(try JSONDecoder().decode(Profile.self, from: Data(text.utf8)) == Profile(userName: "Aiko"))
    }

    @Test(arguments: ["aiko", "ben"]) func theSamplesHoldTheirPictures(name: String) throws {
        let file = { try Data(contentsOf: URL(filePath: projectPath("Samples/Profiles/\(name).\($0 as String)"))) }
        let profile = try JSONDecoder().decode(Profile.self, from: file("json"))
        try profile.validate()
        #expect(try profile.userID == name && profile.userImage == file("png"))
    }

    @Test func theLargestProfileFitsItsJSONLimit() throws {
        let escapes = String(repeating: "\u{1}", count: ProfileLimits.card.fieldBytes)
        var profile = Profile(
            userImage: Data(repeating: 0xFF, count: ProfileLimits.pictureBytes),
            emails: Array(repeating: escapes, count: ProfileLimits.card.allTextBytes / ProfileLimits.card.fieldBytes))
        try profile.validate()
        #expect(try JSONEncoder.profiles.encode(profile).count < ProfileLimits.jsonBytes)
        profile.title = "x"
        #expect(throws: ProfileError.self) { try profile.validate() }
    }

    @Test(arguments: [
        Profile(userImage: Data(count: ProfileLimits.pictureBytes + 1)),
        Profile(userName: String(repeating: "é", count: 513)),
        Profile(links: Array(repeating: "x", count: 51)),
        Profile(note: String(repeating: "x", count: ProfileLimits.card.noteBytes + 1)),
    ]) func eachLimitHolds(profile: Profile) {
        #expect(throws: ProfileError.self) { try profile.validate() }
    }

    @Test func onlyChosenFieldsAreShared() throws {
        var generator = SeededGenerator(seed: 1)
        let profile = Profile.random(using: &generator)
        #expect(profile.sharing(Set(ProfileField.allCases)) == profile)
        #expect(profile.sharing([]) == Profile())
        let fields = try ProfileField.parse(list: "userName, email")
        var expected = Profile(userName: profile.userName, emails: profile.emails)
        expected.nameParts = profile.nameParts
        expected.labels = profile.labels.filter { profile.emails.contains($0.key) }
        #expect(profile.sharing(fields) == expected)
        #expect(throws: ProfileError.self) { try ProfileField.parse(list: "name,shoes") }
    }

    @Test func jsonForDisplayEscapesWhatSteersATerminal() throws {
        #expect(try json(["\u{9B}é\u{202E}\u{7F}"]) == #"["\u009bé\u202e\u007f"]"#)
    }

    @Test(arguments: [
        ("a\u{1B}[2Jb\u{9B}\u{7}", "a[2Jb"), ("evil\u{202E}gpj.exe\u{2066}", "evilgpj.exe"),
        ("a\r\nb\u{2028}c", "a b c"),
        ("👩‍👩‍👧 می‌خواهم 田中 🏴󠁧󠁢󠁳󠁣󠁴󠁿", "👩‍👩‍👧 می‌خواهم 田中 🏴󠁧󠁢󠁳󠁣󠁴󠁿"),
    ]) func textIsMadeSafe(text: String, safe: String) {
        #expect(text.safeForTerminal == safe)
    }

    @Test(arguments: [("abc", 3), ("田中", 4), ("e\u{301}", 1), ("👩‍👩‍👧", 2), ("❤️", 2), ("🇯🇵", 2), ("한글", 4), ("ｱ", 1)])
    func widthsAreInColumns(text: String, width: Int) {
        #expect(text.displayWidth == width)
    }

    @Test func textIsCutAndFolded() {
        #expect("田中あいこ".truncated(toWidth: 6) == "田中…")
        #expect("  JOSÉ\u{200B}  Łukasz Straße Ｂen Иван".folded == "jose lukasz strasse ben иван")
        #expect("ﾀﾞﾅｶ　タナカ 한글".folded == "だなか たなか 한글")
    }

    @Test(arguments: [("Dr. Aiko M. Tanaka Jr.", "AT"), ("田中", "田"), ("🎉 ben", "B"), ("", "?")])
    func initialsStandForAName(name: String, initials: String) {
        #expect(Profile(userName: name).initials == initials)
    }
}
