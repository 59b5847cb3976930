import FoundationEssentials
import ShakeProfiles
import Testing

@Suite struct CardsTests {
    let aiko = Profile(userName: "Aiko", userID: "aiko", phones: ["+1 202 555 0142"])

    @Test func anExplicitProfileGoesFirstAndNeedsNoName() throws {
        let nameless = Profile(userID: "player-1")
        #expect(try Cards.offer(nameless, sharing: nil) { aiko }.profile == nameless)
        #expect(try Cards.offer(nil, sharing: nil) { aiko }.profile == aiko)
        #expect(throws: CardError.noCard) { try Cards.offer(nil, sharing: nil) }
        #expect(try Cards.offer(nil, sharing: []).profile == nil)
    }

    @Test func anEmptySharedFieldIsNamed() throws {
        let offer = try Cards.offer(aiko, sharing: [.name, .emails, .image])
        #expect(offer.profile == Profile(userName: "Aiko"))
        #expect(offer.warnings == ["Your profile has no image or emails to share, so it goes without."])
        #expect(try Cards.offer(aiko, sharing: [.name, .phones]).warnings.isEmpty)
        #expect(throws: CardError.nothingToShare) { try Cards.offer(aiko, sharing: [.emails]) }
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
        card.setList(\.phones, typed: ["Mobile: 112", "tel:113"])
        #expect(card.phones == ["112", "tel:113"] && card.labels == ["112": "cell"])
        #expect(card.sharing([.id]) == Profile(userID: "aiko"))
        var handedOn = card
        handedOn.userName = "Ben"
        #expect(try Cards.edited(handedOn, from: card).profile.nameParts == nil)
    }

    @Test func aPeersSlipInTheNewKeysCostsOnlyThem() throws {
        let json = #"{"userName": "A", "phones": ["1"], "nameParts": 7, "labels": {"1": "work", "2": "stray"}}"#
        let card = try JSONDecoder().decode(Profile.self, from: Data(json.utf8))
        #expect(card.userName == "A" && card.nameParts == nil && card.labels == ["1": "work"])
    }
}
