import FoundationEssentials
import Glibc
import ShakeProfiles
import ShakeSystem
import ShakeTestSupport
import Testing

@testable import ShakeStore

private func vCards(_ cards: [String]...) -> [UInt8] {
    Array(cards.flatMap { ["BEGIN:VCARD", "VERSION:3.0"] + $0 + ["END:VCARD"] }.joined(separator: "\r\n").utf8)
}

private func files(in folder: String) throws -> [String: Data] {
    let names = try FileManager.default.contentsOfDirectory(atPath: folder)
    return Dictionary(
        uniqueKeysWithValues: names.map { ($0, FileManager.default.contents(atPath: folder + "/" + $0) ?? Data()) })
}

/// Contacts on their way into and out of a store: imports, the folder of cards, and backups.
@Suite struct TransferringTests {
    let book: Book
    let aiko = Profile(userName: "Aiko", userID: "badge", userImage: Data([0xFF, 0xD8, 0xFF]), note: "Hello")

    init() throws {
        book = try Book()
        try book.store.setCurrentEvent("Expo")
        for card in [aiko, aiko, aiko, Profile(userName: "Ben", userID: "badge")] { try book.meet(card) }
        try book.meet(Profile(phones: ["112"]), from: String(repeating: "b", count: 64))
        try book.store.setNote("Tea", on: 1)
        try book.store.changeTags(on: 1) { _ in ["maps"] }
    }

    @Test func ourJSONMovesEverything() throws {
        let other = try Book()
        #expect(try other.import(book.export(.json)) == ImportSummary(added: 3))
        #expect(try other.everyone() == book.everyone())
        #expect(try !other.meet(aiko).isNew)
    }

    @Test(arguments: [ContactExport.Format.json, .vcard]) func importingAgainChangesNothing(
        format: ContactExport.Format
    )
        throws
    {
        _ = try book.import(vCards(["FN:Cleo"], ["FN:Dev", "UID:7"]))
        let file = try book.export(format)
        let other = try Book()
        #expect(try other.import(file) == ImportSummary(added: 5))
        #expect(try other.everyone().map(\.profile) == book.everyone().map(\.profile))
        try other.store.setNote("Changed since", on: 1)
        for book in [book, other] {
            let before = try book.everyone()
            #expect(try book.import(file) == ImportSummary(unchanged: 5) && book.everyone() == before)
        }
    }

    @Test func anOlderFileOnlyFillsGaps() throws {
        let older = try book.export(.json)
        let other = try Book()
        try other.store.receive(Profile(userName: "Aiko", note: "Newer"), from: Book.key, exchange: "1", at: at(500))
        #expect(try other.import(older) == ImportSummary(added: 2, updated: 1))
        let contact = try #require(try other.store.contact(1))
        #expect(contact.profile.note == "Newer" && contact.profile.userImage == aiko.userImage)
        #expect(contact.timesMet == 4 && contact.firstMetAt == at(10) && contact.receivedAt == at(500))
    }

    @Test func namesakesStayApartAndOnePersonsCardsJoin() throws {
        let other = try Book()
        let file = vCards(
            ["FN:Jo Smith", "TEL:1-11"], ["FN:Jo Smith", "TEL:222"],
            ["FN:Jo Smith", "TEL:111", "EMAIL:jo@example.org"],
            ["FN:Al Smith", "TEL:111"])
        #expect(try other.import(file) == ImportSummary(added: 3, updated: 1, mayBeOne: [[1, 2]]))
        #expect(try other.import(file) == ImportSummary(unchanged: 4))
        try other.store.delete(2)
        #expect(try other.import(file) == ImportSummary(added: 1, unchanged: 3, mayBeOne: [[1, 4]]))
    }

    @Test func namesakesOnOneTelephoneStayApartByTheirMailboxes() throws {
        let file = vCards(
            ["FN:Jo", "TEL:111", "EMAIL:senior@example.org"], ["FN:Jo", "TEL:111", "EMAIL:jr@example.org"])
        #expect(try Book().import(file).added == 2)
    }

    @Test func namesakesOnOneSwitchboardStayApartInEveryFormat() throws {
        let other = try Book()
        for number in 1...25 {
            _ = try other.import(vCards(["FN:Reception", "TEL;TYPE=WORK:100", "NOTE:Desk \(number)"]))
        }
        #expect(try other.everyone().map(\.profile.note) == (1...25).map { "Desk \($0)" })
        for format in [ContactExport.Format.vcard, .json, .csv] {
            #expect(try other.import(other.export(format)) == ImportSummary(unchanged: 25), "\(format)")
        }
    }

    @Test func aLaterFileUpdatesWhomAMailboxNames() throws {
        let cards = ["Cook", "Driver"].map { ["FN:Jo", "EMAIL:jo@example.org", "TITLE:" + $0] }
        #expect(try Book().import(vCards(cards[0], cards[1])).added == 2, "In one file they are two people")
        let other = try Book()
        #expect(try cards.map { try other.import(vCards($0)).added } == [1, 0])
        #expect(try other.store.history(of: 1).map(\.profile.title) == ["Cook", "Driver"])
    }

    @Test(arguments: [false, true]) func theLaterRevisionWinsAndTheOtherIsKept(isReversed: Bool) throws {
        let cards = [("20260601T000000Z", "Director"), ("2019-01-01", "Intern")].map {
            ["FN:Mira", "UID:m1", "REV:" + $0, "TITLE:" + $1, "NOTE:As " + $1]
        }
        let other = try Book()
        for card in isReversed ? cards.reversed() : cards { _ = try other.import(vCards(card)) }
        let contact = try other.everyone()[0]
        #expect(contact.profile.title == "Director" && contact.profile.note == "As Director\nAs Intern")
        #expect(try Set(other.store.history(of: 1).map(\.profile.title)) == ["Director", "Intern"])
        #expect(contact.uid == "m1" && contact.revision.timestamp == "2026-06-01T00:00:00Z")
    }

    @Test func longListsAreJoinedWhole() throws {
        let other = try Book()
        for part in ["a", "b"] {
            _ = try other.import(vCards(["FN:Jo", "UID:1"] + (1...40).map { "EMAIL:\(part)\($0)@x" }))
        }
        #expect(try other.everyone().map(\.profile.emails.count) == [80])
    }

    @Test func aFileThatClaimsAKeyOverrulesNothingThatWasGivenInPerson() throws {
        try book.meet(Profile(userName: "Aiko", phones: ["112"], title: "Lead"))
        let claim = ["FN:Aiko", "UID:" + Book.key, "REV:2099-01-01T00:00:00Z", "TITLE:Forged", "TEL:666"]
        #expect(try book.import(vCards(claim)) == ImportSummary(updated: 1))
        let card = try #require(try book.store.contact(1)).profile
        #expect(card.title == "Lead" && card.phones == ["112", "666"])
    }

    @Test func oneCardPastALimitCostsOnlyThatCard() throws {
        let file = vCards(
            ["FN:A"], ["FN:B"] + (0...1000).map { "TEL:\($0)" }, [],
            ["FN:C", "TITLE:" + String(repeating: "x", count: 2000)])
        #expect(try Book().import(file) == ImportSummary(added: 2, skipped: 2))
    }

    @Test(arguments: [ContactExport.Format.vcard, .csv]) func meetingsWithoutAnEventComeBack(
        format: ContactExport.Format
    ) throws {
        try book.store.setCurrentEvent(nil)
        for _ in 0..<2 { try book.meet(aiko) }
        let other = try Book()
        _ = try other.import(book.export(format))
        #expect(try other.everyone().map(\.meetings) == book.everyone().map(\.meetings))
        #expect(try other.everyone().map(\.timesMet) == [1, 1, 5])
    }

    @Test func aDeviceStoresACardInTheMiddleOfAnImport() throws {
        var importing = try ContactImport(into: ContactStore(folder: book.scratch.path), at: at(1)) { _, _, _ in }
        for number in 0..<2001 { try importing.add(ImportedCard(profile: Profile(userName: "\(number)"))) }
        #expect(try book.meet(Profile(userName: "Cleo")).contact.id == 2004)
        #expect(try importing.finish().added == 2001)
    }

    @Test func cardsWithoutAnIDGetUIDsThatNoOtherStoreGives() throws {
        let uids = try ["FN:Al", "FN:Bo"].map { name in
            let other = try Book()
            _ = try other.import(vCards([name]))
            return try other.store.contact(1)?.uid
        }
        #expect(uids[0] != uids[1])
    }

    @Test(arguments: [
        #""device": "me""#, #""timesMet": -1"#, #""receivedAt": "May""#, #""tags": "a""#, #""meetings": [{}]"#,
    ])
    func aBadFileChangesNothing(fault: String) throws {
        let before = try book.everyone()
        let file = #"[{"userName": "Fine"}, {"profile": {"userName": "Bad"}, \#(fault)}]"#
        #expect(throws: ProfileError.self) { try book.import(Array(file.utf8)) }
        #expect(try book.everyone() == before)
    }

    private func exportFolder(_ contacts: [Contact]) throws -> CardFolder.Summary {
        var folder = try CardFolder(path: book.scratch.path + "/cards", of: book.store)
        for contact in contacts { try folder.add(contact) }
        return try folder.finish()
    }

    @Test func theFolderFollowsTheStoreAndSparesWhatIsNotOurs() throws {
        let path = book.scratch.path + "/cards"
        #expect(try exportFolder(book.everyone()) == CardFolder.Summary(written: 3))
        let bens = try #require(try files(in: path).first { $0.value.firstRange(of: Data("FN:Ben".utf8)) != nil })
        let foreign = [
            "mine.vcf": bens.value, "shakematch-1.vcf": Data(vCards(["FN:Other"])),
            bens.key: Data(String(decoding: bens.value, as: UTF8.self).replacing("FN:Ben", with: "FN:Bob").utf8),
        ]
        for (name, bytes) in foreign { try bytes.write(to: URL(filePath: path + "/" + name)) }
        #expect(try exportFolder(book.everyone()) == CardFolder.Summary(unchanged: 2, edited: [bens.key]))
        #expect(try exportFolder([]) == CardFolder.Summary())

        try book.store.setNote("Coffee", on: 1)
        for id in [2, 3] { try book.store.delete(id) }
        #expect(try exportFolder(book.everyone()) == CardFolder.Summary(written: 1, removed: 1))
        let left = try files(in: path)
        #expect(left.count == 4 && foreign.allSatisfy { left[$0.key] == $0.value })
    }

    private func backUp() throws -> String {
        let path = book.scratch.path + "/backup?#%41"
        try DraftFile.save([], to: path, replacing: false)
        let secrets = [DataFiles.key: Array("key".utf8), "../outside": [1]]
        #expect(try Backup.write(book.store, secrets: secrets, to: path, named: path).contacts == 3)
        return path
    }

    @Test func restoringSetsAStaleLogAsideWithItsStore() throws {
        let backup = try backUp()
        // As a crash leaves it: the latest contact is in the log alone.
        let crashed = try Book()
        let reader = try ContactStore.existing(folder: crashed.scratch.path)
        try crashed.meet(Profile(userName: "Latest"))
        let folder = try ScratchFolder()
        for name in [DataFiles.store, DataFiles.store + "-wal"] {
            try FileManager.default.copyItem(
                atPath: crashed.scratch.path + "/" + name, toPath: folder.path + "/" + name)
        }
        withExtendedLifetime(reader) {}
        #expect(try Database.openReadOnly(Database.path(in: folder.path)).integer("SELECT count(*) FROM contacts") == 1)

        let aside = try #require(try Backup.restore(backup, into: folder.path) { _ in true }.setAside)
        #expect(try ContactStore(folder: folder.path).contacts(ContactQuery(withMeetings: true)) == book.everyone())
        #expect(try files(in: folder.path)[DataFiles.key] == Data("key".utf8))
        #expect(try files(in: folder.path)["outside"] == nil)
        #expect(try ContactStore(folder: aside).contacts().map(\.profile.userName) == ["Latest"])
    }

    @Test func restoringWhatWasSetAsideUndoesARestore() throws {
        let folder = try ScratchFolder()
        try ContactStore(folder: folder.path).receive(aiko, from: Book.key, exchange: "1", at: at(1))
        try DraftFile.save(Array("mine".utf8), to: folder.path + "/" + DataFiles.key, replacing: false)
        let aside = try #require(try Backup.restore(backUp(), into: folder.path) { _ in true }.setAside)
        #expect(try Backup.restore(aside, into: folder.path) { _ in true }.contents.contacts == 1)
        #expect(try Backup.secrets(in: folder.path) == [DataFiles.key: Array("mine".utf8)])
    }

    @Test(arguments: 0...3) func aRestoreThatWasKilledIsCompleted(afterMoves count: Int) throws {
        let other = try Book()
        let folder = other.scratch.path
        let source = folder + "/" + Backup.unpacked
        try DraftFile.save(Array("mine".utf8), to: folder + "/" + DataFiles.key, replacing: false)
        _ = try Backup.restore(backUp(), into: source) { _ in true }
        mkdir(source + "/replaced", 0o700)
        let moves = [DataFiles.key, DataFiles.store].flatMap {
            [($0, folder, source + "/replaced"), ($0, source, folder)]
        }
        for (name, from, to) in moves.prefix(count) { #expect(rename(from + "/" + name, to + "/" + name) == 0) }

        #expect(try ContactStore.existing(folder: folder)?.count() == 3)
        #expect(try Backup.secrets(in: folder) == [DataFiles.key: Array("key".utf8)])
        let aside = try #require(try files(in: folder).keys.first { $0.hasPrefix("replaced-") })
        #expect(try Set(files(in: folder + "/" + aside).keys) == [DataFiles.key, DataFiles.store])
    }

    @Test func aBackupCarriesTheCardsKeys() throws {
        try book.store.addOwnCard(named: "work")
        let backup = try backUp()
        let folder = try ScratchFolder()
        _ = try Backup.restore(backup, into: folder.path) { _ in true }
        #expect(try ContactStore(folder: folder.path).ownCards() == book.store.ownCards())
        #expect(DataFiles.isBackup(backup) && !DataFiles.isBackup(Database.path(in: folder.path)))
    }

    @Test(arguments: ["empty", "cut", "page", "text", "key"]) func aBadBackupChangesNothing(fault: String) throws {
        let backup = URL(filePath: try backUp())
        var bytes = try Data(contentsOf: backup)
        switch fault {
        case "empty": bytes = Data()
        case "cut": bytes = bytes.dropLast(4096)
        case "page": bytes.replaceSubrange(12288..<16384, with: Data(repeating: 0xAA, count: 4096))
        case "text": bytes = Data(vCards(["FN:A"]))
        default: break
        }
        try bytes.write(to: backup)
        let other = try Book()
        let before = try files(in: other.scratch.path)
        #expect(throws: Backup.Unusable.self) {
            try Backup.restore(backup.path, into: other.scratch.path) { _ in fault != "key" }
        }
        #expect(try files(in: other.scratch.path) == before)
    }
}
