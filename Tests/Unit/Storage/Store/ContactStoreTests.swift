import CShakeSQLite
import FoundationEssentials
import Glibc
import ShakeProfiles
import ShakeTestSupport
import Testing

@testable import ShakeStore

func at(_ seconds: Double) -> Date { Date(timeIntervalSince1970: seconds) }

@Suite struct ContactStoreTests {
    let scratch: ScratchFolder
    let aiko = Profile(userName: "Aiko Tanaka", userID: "aiko", userImage: Data([1, 2]), phones: ["+1 202-555"])

    init() throws { scratch = try ScratchFolder() }

    var folder: String { scratch.path + "/a/b" }
    var file: String { folder + "/contacts.sqlite" }

    @Test func readingMakesNothingAndWritingIsPrivate() throws {
        #expect(try ContactStore.existing(folder: folder) == nil)
        #expect(access(scratch.path + "/a", F_OK) != 0)
        let store = try ContactStore(folder: folder)
        try store.setOwnProfile(aiko)
        let reader = try ContactStore.existing(folder: folder)
        for path in [folder, file, file + "-wal", file + "-shm"] {
            var status = stat()
            #expect(stat(path, &status) == 0 && status.st_mode & 0o077 == 0, "\(path)")
        }
        #expect(try reader?.ownProfile() == aiko)
    }

    @Test func aRepeatedExchangeChangesNothing() throws {
        let first = try ContactStore(folder: folder).receive(aiko, from: "A", exchange: "1", at: at(10))
        let store = try ContactStore(folder: folder)
        let again = try store.receive(Profile(userID: "other"), from: "A", exchange: "1", at: at(20))
        #expect(again.contact == first.contact && !again.isNew)
        #expect(try store.contacts() == [first.contact])
    }

    @Test func anotherDeviceNeverOverwritesAndIsFlagged() throws {
        let store = try ContactStore(folder: folder)
        try store.receive(aiko, from: "A", exchange: "1", at: at(10))
        let copy = try store.receive(
            Profile(userName: "aiko  tanaka\u{200B}", userID: "aiko"), from: "B", exchange: "1", at: at(20))
        #expect(copy.isNew && copy.contact.hasNamesake)
        #expect(try store.contact(1)?.profile == aiko && store.contact(1)?.hasNamesake == true)
        #expect(try store.delete(2) && !store.delete(2))
        #expect(try store.contact(1)?.hasNamesake == false)
        #expect(try store.receive(aiko, from: "C", exchange: "1", at: at(30)).contact.id == 3)
    }

    @Test func searchAndSince() throws {
        let store = try ContactStore(folder: folder)
        try store.receive(
            Profile(userName: "José", organisation: "Карты", note: "100%"), from: "B", exchange: "1", at: at(20))
        try store.receive(aiko, from: "A", exchange: "1", at: at(10))
        let ids = { (query: ContactQuery) in try store.contacts(query).map(\.id) }
        #expect(try ids(ContactQuery()) == [2, 1])
        for (search, found) in [("jose КАРТ", [1]), ("%", [1]), ("_", []), ("202555", [2]), ("aiko jose", [])] {
            #expect(try ids(ContactQuery(search: search)) == found, "\(search)")
        }
        #expect(try ids(ContactQuery(search: String(repeating: "a ", count: 5000))) == [])
        #expect(try ids(ContactQuery(since: at(20))) == [1] && ids(ContactQuery(latest: 1)) == [1])
        #expect(try store.contacts(ContactQuery(withPictures: false)).allSatisfy { $0.profile.userImage == nil })
    }

    @Test(
        arguments: [
            ("田中愛子", [1]), ("タナカ", [1]), ("ﾀﾅｶｱｲｺ", [1]), ("0312345678", [1]), ("03 1234 5678", [1]),
            ("oslo 0150", [1]),
            ("github", [1]), ("山田 太郎", [2]), ("+81 90 1111 2222", [2]), ("+81 80 1111 2222", []), ("ｙａｍａ", [2]),
        ] as [(String, [Int])]) func searchIgnoresHowANameOrNumberIsWritten(search: String, found: [Int]) throws
    {
        let store = try ContactStore(folder: folder)
        var first = Profile(userName: "田中 愛子", phones: ["+81 3 1234 5678"])
        first.set(.reading, typed: ["たなか; あいこ"])
        first.set(.addresses, typed: ["1 Lane; Oslo;; 0150"])
        first.set(.handles, typed: ["GitHub: aiko"])
        let second = Profile(userName: "山田太郎", emails: ["yamada@example.jp"], phones: ["090-1111-2222"])
        for card in [first, second] { try store.receive(card, from: "A", exchange: card.displayName, at: at(1)) }
        #expect(try store.contacts(ContactQuery(search: search)).map(\.id) == found)
    }

    @Test func aNameFindsItsContacts() throws {
        let store = try ContactStore(folder: folder)
        for name in ["Ben", "Ben Okafor", "Benita Okafor"] {
            try store.receive(Profile(userName: name, note: "Aiko"), from: name, exchange: "1", at: at(1))
        }
        for (name, found) in [("ben", [1]), ("okafor", [2, 3]), ("BENITA", [3]), ("beni", []), ("aiko", []), ("", [])] {
            #expect(try store.contacts(named: name).map(\.id) == found, "\(name)")
        }
    }

    @Test func onlyANewCardHasAKeyOfItsOwn() throws {
        let store = try ContactStore(folder: folder)
        for name in ["work", "private"] { try store.addOwnCard(named: name) }
        let seeds = try store.ownCards().map(\.keySeed)
        #expect(seeds.map { $0?.count } == [nil, 32, 32] && seeds[1] != seeds[2])
    }

    @Test func undoingAnImportLosesNothingEither() throws {
        let store = try ContactStore(folder: folder)
        #expect(throws: ProfileError.self) { try store.undoReplacement() }
        let cards = [aiko, Profile(userName: "B"), Profile(userName: "C")].map {
            CardContents(given: $0, withheld: Profile(note: $0.userName))
        }
        for card in cards { try store.replaceOwnCard(with: card) }
        for expected in [cards[1], cards[0], cards[2]] {
            try store.undoReplacement()
            #expect(try store.ownCard().contents == expected)
        }
    }

    @Test func aDeletedCardLeavesNoTrace() throws {
        let store = try ContactStore(folder: folder)
        try store.receive(aiko, from: "A", exchange: "1", at: at(10))
        try store.receive(Profile(userID: "aiko", title: "Tanaka's own"), from: "A", exchange: "2", at: at(20))
        try store.setNote("Tanaka", on: 1)
        try store.delete(1)
        #expect(try FileManager.default.contentsOfDirectory(atPath: folder) == ["contacts.sqlite"])
        #expect(try Array(Data(contentsOf: URL(filePath: file))).firstRange(of: Array("Tanaka".utf8)) == nil)
        #expect(try store.count() == 0)
    }

    @Test func aDeletedStoreTakesNoCardAndAReplacedOneDoes() throws {
        let store = try ContactStore(folder: folder)
        try store.block(device: "B")
        let earlier = try Data(contentsOf: URL(filePath: file))
        try store.receive(aiko, from: "A", exchange: "1", at: at(10))
        #expect(try store.count() == 1)

        // In place, as `cp` does it.
        try earlier.write(to: URL(filePath: file))
        try store.receive(Profile(userName: "Ben"), from: "C", exchange: "2", at: at(20))
        #expect(try store.contacts().map(\.profile.userName) == ["Ben"])

        unlink(file)
        #expect(throws: StoreError(path: file, reason: .gone)) {
            try store.receive(aiko, from: "A", exchange: "3", at: at(30))
        }
        #expect(try FileManager.default.contentsOfDirectory(atPath: folder).isEmpty)
    }

    @Test func severalOwnCards() throws {
        let store = try ContactStore(folder: folder)
        try store.setOwnProfile(aiko)
        try store.addOwnCard(named: "Work")
        #expect(try store.ownProfile() == nil)
        try store.setOwnProfile(Profile(userName: "Dr. Tanaka"))
        for refused in ["work", " ", String(repeating: "x", count: 129)] {
            #expect(throws: ProfileError.self) { try store.addOwnCard(named: refused) }
        }
        #expect(throws: ProfileError.self) { try store.deleteOwnCard(named: "work") }
        #expect(throws: ProfileError.self) { try store.useOwnCard(named: "private") }
        #expect(try store.ownCards().map(\.profile?.userName) == ["Aiko Tanaka", "Dr. Tanaka"])
        try store.useOwnCard(named: "MAIN")
        try store.deleteOwnCard(named: "work")
        #expect(try store.ownProfile() == aiko && store.ownCards().map(\.name) == ["main"])
    }

    @Test func blockingLasts() throws {
        try ContactStore(folder: folder).block(device: "A")
        let store = try ContactStore(folder: folder)
        try store.block(device: "A")
        #expect(try store.blockedDevices() == ["A"])
        #expect(try store.unblock(device: "A") && !store.unblock(device: "A"))
    }

    @Test func manyConnectionsMakeAndFillOneStore() async throws {
        try await withThrowingTaskGroup(of: Void.self) { [folder, aiko] group in
            for writer in 0..<6 {
                group.addTask {
                    let store = try ContactStore(folder: folder)
                    for round in 0..<5 { try store.receive(aiko, from: "A", exchange: "\(writer)-\(round)", at: at(1)) }
                }
            }
            try await group.waitForAll()
        }
        #expect(try ContactStore(folder: folder).contacts().map(\.timesMet) == [30])
    }

    @Test func aSlowReaderDoesNotHoldUpAWriter() throws {
        let reader = try ContactStore(folder: folder)
        let writer = try ContactStore(folder: folder)
        try writer.receive(aiko, from: "A", exchange: "1", at: at(1))
        try reader.forEachContact { _ in try writer.receive(aiko, from: "B", exchange: "1", at: at(2)) }
        #expect(try reader.count() == 2)
    }

    @Test(arguments: ["newer", "foreign", "garbage", "cut", "page"]) func anUnusableStoreIsRefusedUntouched(
        fault: String
    ) throws {
        try ContactStore(folder: folder).receive(aiko, from: "A", exchange: "1", at: at(1))
        var database: OpaquePointer?
        sqlite3_open(file, &database)
        sqlite3_exec(
            database, ["newer": "PRAGMA user_version = 99", "foreign": "PRAGMA application_id = 1"][fault] ?? "", nil,
            nil, nil)
        sqlite3_close(database)
        var bytes = try Data(contentsOf: URL(filePath: file))
        if fault == "garbage" { bytes = Data("not a database at all".utf8) }
        if fault == "cut" { bytes = bytes.prefix(bytes.count / 2) }
        if fault == "page" { bytes.replaceSubrange(8192..<12288, with: Data(repeating: 0xAA, count: 4096)) }
        try bytes.write(to: URL(filePath: file))
        #expect {
            try ContactStore(folder: folder)
        } throws: {
            "\($0)".contains(fault == "newer" ? "a newer shakematch" : "damaged")
        }
        #expect(try Data(contentsOf: URL(filePath: file)) == bytes)
        #expect(try FileManager.default.contentsOfDirectory(atPath: folder) == ["contacts.sqlite"])
    }
}
