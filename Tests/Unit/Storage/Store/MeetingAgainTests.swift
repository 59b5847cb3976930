import FoundationEssentials
import ShakeProfiles
import ShakeTestSupport
import Testing

@testable import ShakeStore

/// A store in a folder of its own, in which each meeting comes ten seconds after the last.
final class Book {
    static let key = String(repeating: "a", count: 64)

    let scratch: ScratchFolder
    let store: ContactStore
    private var meetings = 0

    init() throws {
        scratch = try ScratchFolder()
        store = try ContactStore(folder: scratch.path)
    }

    @discardableResult
    func meet(_ card: Profile, from device: String = key, textFirst: Bool = false) throws -> (
        contact: Contact, isNew: Bool
    ) {
        meetings += 1
        let receive = { [self] in
            try store.receive($0, from: device, exchange: "\(meetings)", at: at(Double(meetings * 10)))
        }
        if textFirst { _ = try receive(card.sharing(Set(ProfileField.allCases).subtracting([.image]))) }
        return try receive(card)
    }

    func everyone() throws -> [Contact] { try store.contacts(ContactQuery(withMeetings: true)) }

    func export(_ format: ContactExport.Format) throws -> [UInt8] {
        var export = ContactExport(format: format)
        return try export.opening + everyone().flatMap { export.bytes(for: $0) } + export.closing
    }

    func `import`(_ file: [UInt8]) throws -> ImportSummary {
        var importing = try ContactImport(into: store, at: at(1000)) { _, _, _ in }
        try CardFile(file).forEachCard { try importing.add($0) }
        return try importing.finish()
    }
}

@Suite struct MeetingAgainTests {
    let book: Book
    let aiko = Profile(
        userName: "Aiko", userID: "badge", userImage: Data([1]), emails: ["aiko@example.org"], phones: ["112"])

    init() throws { book = try Book() }

    @Test(arguments: [[.name], [.id], [.name, .id], [.phones]] as [Set<ProfileField>])
    func sharingLessErasesNothing(fields: Set<ProfileField>) throws {
        try book.meet(aiko)
        let again = try book.meet(aiko.sharing(fields))
        #expect(!again.isNew && again.contact.profile == aiko && again.contact.timesMet == 2)
        #expect(try book.store.history(of: 1).map(\.profile) == [aiko, aiko.sharing(fields)])
    }

    @Test func sharingMoreFillsTheSameContactUnderTheSameUID() throws {
        let first = try book.meet(aiko.sharing([.name])).contact
        let second = try book.meet(aiko).contact
        #expect(second.id == first.id && second.profile == aiko && second.uid == first.uid)
    }

    @Test func anotherNameOrIDIsAnotherPerson() throws {
        let cards = [aiko, Profile(userName: "Ben\0", userID: "badge"), Profile(userName: "Aiko", userID: "a\0b")]
        for card in cards { #expect(try book.meet(card).isNew) }
        for card in cards { #expect(try !book.meet(card).isNew) }
        #expect(try book.everyone().map(\.profile) == cards)
        #expect(try Set(book.everyone().map(\.uid)).count == 3)
        #expect(try book.meet(Profile(userID: "badge", title: "Lead")).contact.id == 2, "The badge's latest wearer")
    }

    @Test func whatACardGivesWinsAndTheChangeIsKept() throws {
        let moved = Profile(userName: "AIKO", userImage: Data([2]), emails: ["new@example.org"])
        for card in [aiko, aiko, moved, moved, aiko] { try book.meet(card) }
        let history = try book.store.history(of: 1)
        #expect(history.map(\.profile) == [aiko, moved, aiko] && history.map(\.at) == [at(10), at(30), at(50)])
        let expected = ["name: Aiko → AIKO", "e-mail: aiko@example.org → new@example.org", "picture changed"]
        #expect(history[1].changes.map(\.sentence) == expected)
    }

    @Test func theHistoryIsBounded() throws {
        let card = { (number: Int) in Profile(userName: "A", userImage: Data([UInt8(number)]), title: "\(number)") }
        for number in 0..<30 { try book.meet(card(number)) }
        #expect(try book.store.history(of: 1).map(\.profile) == ([0] + Array(11..<30)).map(card))
        #expect(try book.store.read { try $0.integer("SELECT count(*) FROM old_pictures") } == 19)
    }

    @Test(arguments: 0..<4 as Range<UInt64>) func aCardInTwoStepsIsStoredAsInOne(seed: UInt64) throws {
        let slow = try Book()
        var generator = SeededGenerator(seed: seed)
        for _ in 0..<12 {
            let card = Profile(
                userName: ["A", "A", "B"].randomElement(using: &generator),
                userImage: Data([.random(in: 1...2, using: &generator)]),
                title: ["x", "y", nil].randomElement(using: &generator) ?? nil)
            #expect(try slow.meet(card, textFirst: true) == book.meet(card))
        }
        #expect(try slow.everyone() == book.everyone())
        for id in 1...2 { #expect(try slow.store.history(of: id) == book.store.history(of: id)) }
    }

    @Test func onlyTheSameCardCompletesAMeeting() throws {
        try book.meet(aiko.sharing([.name]))
        let other = try book.store.receive(aiko, from: Book.key, exchange: "1", at: at(20))
        #expect(other.contact.profile == aiko.sharing([.name]) && other.contact.timesMet == 1)
    }

    @Test func aMergedContactKeepsBothAndIsMetAsEither() throws {
        let work = Profile(userName: "Dr. Tanaka", userID: "work", userImage: Data([2]), emails: ["t@example.org"])
        try book.meet(aiko)
        try book.meet(work, from: "B")
        try book.store.setNote("one", on: 1)
        try book.store.setNote("two", on: 2)
        try book.store.changeTags(on: 2) { _ in ["maps"] }
        let uid = try book.everyone()[0].uid
        let merged = try book.store.merge(2, into: 1)
        #expect(merged.profile.userName == "Dr. Tanaka" && merged.profile.phones == ["112"] && merged.uid == uid)
        #expect(merged.ownNote == "one\ntwo" && merged.tags == ["maps"] && merged.timesMet == 2)
        #expect(try book.store.history(of: 1).prefix(2).map(\.profile) == [aiko, work])

        var moved = aiko
        moved.emails = ["new@example.org"]
        #expect(try book.meet(moved).contact.profile.emails == ["new@example.org", "t@example.org"])
        #expect(try book.meet(work, from: "B").contact.profile.emails == ["t@example.org", "new@example.org"])
        #expect(try book.everyone().map(\.meetings.count) == [4])
        #expect(throws: ProfileError.self) { try book.store.merge(1, into: 1) }
    }

    @Test func mergingKeepsBothNotesThePartsOfTheNameAndEveryKey() throws {
        var first = Profile(userName: "Aiko Tanaka", note: "Maps")
        first.nameParts = NameParts(family: "Tanaka", given: "Aiko")
        try book.meet(first)
        try book.meet(Profile(userName: "Dr. Tanaka", note: "Tides"), from: "B")
        let merged = try book.store.merge(2, into: 1).profile
        #expect(merged.note == "Tides\nMaps" && merged.nameParts == first.nameParts)
        #expect(try book.store.devices(of: 1) == ["B", Book.key])
        first.note = "Charts"
        #expect(try book.meet(first).contact.profile.note == "Charts\nTides")
    }

    @Test func whatAnEditAddsOutlastsAMeeting() throws {
        try book.meet(aiko)
        var edited = aiko
        edited.phones.append("113")
        edited.userImage = nil
        edited.department = "Maps"
        try book.store.editCard(of: 1, from: aiko, to: edited, at: at(15))
        #expect(try book.everyone()[0].profile == edited && book.store.history(of: 1).map(\.profile) == [aiko, edited])
        let again = try book.meet(Profile(userName: "Aiko", phones: ["114"])).contact.profile
        #expect(again.phones == ["114", "113"] && again.department == "Maps")
    }

    @Test func aMeetingRecordsWhichCardWasGiven() throws {
        try book.store.receive(aiko, from: Book.key, exchange: "x", at: at(1), gave: "work")
        try book.meet(aiko)
        #expect(try book.everyone()[0].meetings.map(\.gave) == ["work", nil])
    }

    @Test func mergingKeepsThePictureThatLoses() throws {
        try book.meet(Profile(userName: "A", userImage: Data([1])))
        try book.meet(Profile(userName: "A", userImage: Data([2])), from: "B")
        try book.store.merge(1, into: 2)
        #expect(try book.store.history(of: 2).map(\.profile.userImage) == [Data([1]), Data([2])])
    }

    @Test func remarksAreSearchedAndOutlastAMeeting() throws {
        try book.store.setCurrentEvent("Expo Kyōto")
        try book.meet(aiko)
        try book.store.setCurrentEvent(nil)
        try book.store.setNote("Owes me tea", on: 1)
        try book.store.changeTags(on: 1) { _ in ["#VIP, vip", "maps"] }
        try book.meet(aiko)
        try book.meet(Profile(userName: "Vipul"), from: "B")
        let found = { (words: String) in try book.store.contacts(ContactQuery(search: words)).map(\.id) }
        #expect(try found("kyoto TEA maps") == [1] && found("#vip") == [1] && found("vip") == [1, 2])
        #expect(try book.store.nameMeetings("Dinner", with: [], since: at(20)) == 2)
        #expect(try book.store.nameMeetings("Taxi", with: [2], since: nil) == 1)
        #expect(try book.everyone().map(\.meetings.events) == [["Expo Kyōto", "Dinner"], ["Taxi"]])
        #expect(try found("dinner") == [1] && book.everyone()[0].tags == ["VIP", "maps"])
    }
}
