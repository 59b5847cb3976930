import FoundationEssentials
import ShakeProfiles
import Testing

@Suite struct CardsTests {
    let aiko = Profile(userName: "Aiko", userID: "aiko", phones: ["+1 202 555 0142"])

    @Test func anAppsCardNeedsNoName() throws {
        let nameless = Profile(userID: "player-1")
        #expect(try Cards.toGive(nameless, sharing: nil).profile == nameless)
        #expect(throws: CardError.noCard) { try Cards.toGive(nil, sharing: nil) }
        #expect(try Cards.toGive(nil, sharing: []).profile == nil)
    }

    @Test func anEmptySharedFieldIsNamed() throws {
        let offer = try Cards.toGive(aiko, sharing: [.name, .emails, .image])
        #expect(offer.profile == Profile(userName: "Aiko"))
        #expect(offer.warnings == ["Your card has no image or emails to share, so it goes without."])
        #expect(try Cards.toGive(aiko, sharing: [.name, .phones]).warnings.isEmpty)
        #expect(throws: CardError.nothingToShare) { try Cards.toGive(aiko, sharing: [.emails]) }
    }

    @Test func onlyAnImportMayLackAName() throws {
        let nameless = Profile(userName: " ", emails: ["a@example.org", ""])
        #expect(throws: CardError.noName) { try Cards.edited(nameless, from: nil) }
        #expect(throws: CardError.noName) { try Cards.edited(nameless, from: aiko) }
        let imported = try Cards.imported(nameless)
        #expect(imported.warnings.count == 1 && imported.profile.emails == ["a@example.org"])
        #expect(imported.profile.userName == nil && imported.profile.userID != nil)
        #expect(try Cards.edited(imported.profile, from: imported.profile) == imported)
    }

    @Test func slipsAreDoubtedAndKept() throws {
        let fine = Profile(
            userName: "A", emails: ["a+b@example.org", "愛子@例え.jp"],
            phones: ["112", "(+49) 30/123-45", "+1 202 555 0142 ext. 7", "1-800-EXAMPLE", "+1-1234;ext=7", "０３ １２３４"])
        #expect(Cards.doubts(about: fine).isEmpty)
        let slips = Profile(
            userName: "A",
            emails: ["aiko", "a@example", "a b@example.org", "a@example..org", "a@example,org", "@x.org"],
            phones: ["call me", "12", "+1 2O2 555", "a123@example.org", "+1 202 555 0142 +1 202"])
        let card = try Cards.edited(slips, from: nil)
        #expect(card.warnings.count == 11 && card.profile.emails == slips.emails)
    }

    @Test func partsAndLabelsGoWithWhatTheyBelongTo() throws {
        var card = aiko
        card.nameParts = NameParts(given: "Aiko")
        card.set(.phones, typed: ["Mobile: 112", "tel:113"])
        #expect(card.phones == ["112", "tel:113"] && card.labels == ["112": "cell"])
        #expect(card.sharing([.id]) == Profile(userID: "aiko"))
        var handedOn = card
        handedOn.userName = "Ben"
        #expect(try Cards.edited(handedOn, from: card).profile.nameParts == nil)
    }

    @Test(arguments: [
        (ProfileField.phones, "Boat Phone: +1 202", Entry("+1 202", label: "Boat Phone")),
        (.phones, "Work Fax:112", Entry("112", label: "work,fax")), (.emails, "a@example.org", Entry("a@example.org")),
        (.links, "https://example.org:8080", Entry("https://example.org:8080")),
        (.links, "example.org:8080/a", Entry("example.org:8080/a")),
        (.links, "Blog:https://example.org", Entry("https://example.org", label: "Blog")),
        (.handles, "LINE： aiko", Entry("aiko", label: "LINE")), (.handles, "@a:example.org", Entry("@a:example.org")),
        (.title, "Lead: maps", Entry("Lead: maps")), (.reading, "たなか；あいこ", Entry(parts: ["たなか", "あいこ"])),
        (.addresses, "Work: 1 Lane; Oslo;; 0150", Entry(parts: ["1 Lane", "Oslo", "", "0150"], label: "work")),
    ]) func typedLinesAreRead(field: ProfileField, line: String, entry: Entry) {
        #expect(field.definition.entry(typed: line) == entry)
    }

    @Test func slipsOfTypingAreMended() throws {
        var card = Profile(userName: "Taro", emails: ["ｔａｒｏ＠ｅｘａｍｐｌｅ．ｊｐ"], phones: ["０９０－００００－００００"])
        card.set(.links, typed: ["example.org/taro", "X: @taro"])
        let saved = try Cards.edited(card, from: nil).profile
        #expect(saved.emails == ["taro@example.jp"] && saved.phones == ["090-0000-0000"])
        #expect(saved.links == ["https://example.org/taro"] && saved.handles == [Handle(service: "X", name: "@taro")])
    }

    @Test(
        arguments: [
            ("1990-05-09", "1990-05-09"), ("1990/5/9", "1990-05-09"), ("19900509", "1990-05-09"), ("02-29", "--02-29"),
            ("--0509", "--05-09"), ("１９９０年５月９日", "1990-05-09"), ("05/09/1990", nil), ("1990-02-30", nil), ("soon", nil),
        ] as [(String, String?)]) func aBirthdayIsADateOrIsRefused(typed: String, kept: String?)
    {
        var card = aiko
        card.birthday = typed
        #expect((try? Cards.edited(card, from: nil))?.profile.birthday == kept)
    }

    @Test func anImportedCardGivesOnlyWhatABusinessCardWould() throws {
        let whole = try vCard(
            "FN:Mira", "BDAY:1990-05-09", "ADR;TYPE=WORK;GEO=\"geo:1,2\":;;Works;;;;", "ADR;TYPE=HOME:;;Home;;;;",
            "ADR:;;Cabin;;;;", "item1.X-ABRELATEDNAMES:Jo", "item1.X-ABLabel:Spouse", "LOGO:https://example.org/l"
        ).profile
        var card = CardContents(importing: whole)
        var expected = Profile(userName: "Mira")
        expected.addresses = [PostalAddress(label: "work", street: "Works")]
        #expect(card.given == expected && card.withheld.fields == [.addresses, .birthday, .other])

        card.give([.birthday, .other])
        try card.given.validate()
        #expect(card.given.birthday == "1990-05-09" && card.given.otherProperties.map(\.value) == ["Jo"])
        #expect(card.withheld.addresses.count == 2 && card.withheld.otherProperties.map(\.name) == ["LOGO"])
        #expect(CardContents(importing: whole, over: card.given) == card, "A choice outlasts the next import")
        try card.withhold([.birthday])
        #expect(card.given.birthday == nil && card.withheld.birthday == "1990-05-09")
    }

    @Test(arguments: [
        #""name": "END", "value": "VCARD""#, #""name": "UID", "value": "x""#, #""name": "a.UID", "value": "x""#,
        #""name": "PHOTO", "value": "https://example.org""#, #""name": "X-SHAKEMATCH-NOTE", "value": "x""#,
        #""name": "X-A", "value": "=", "parameters": "ENCODING=QUOTED-PRINTABLE""#,
        #""name": "X-A", "value": "=", "parameters": "QUOTED-PRINTABLE""#,
        #""name": "X-A", "value": "x", "parameters": "A=b\nTEL=1""#, #""name": "TEL", "value": "1", "originalOf": "x""#,
    ]) func aPeerCannotSlipInAPropertyThatSteersAnAddressBook(property: String) throws {
        let card = try JSONDecoder().decode(Profile.self, from: Data(#"{"otherProperties": [{\#(property)}]}"#.utf8))
        #expect(throws: ProfileError.self) { try card.validate() }
    }
}
