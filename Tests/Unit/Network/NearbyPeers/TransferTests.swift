import FoundationEssentials
import Glibc
import NearbyPeers
import ShakeSystem
import ShakeTestSupport
import Testing

@MainActor
final class TransferTests {
    private let aiko: TestPeer
    private let ben: TestPeer
    private let (outbox, inbox): (ScratchFolder, ScratchFolder)
    private var source: URL { URL(filePath: outbox.path + "/a photo.jpg") }
    private var destination: URL { URL(filePath: inbox.path + "/saved") }
    private var saved: [String] { (try? FileManager.default.contentsOfDirectory(atPath: inbox.path)) ?? ["?"] }

    init() async throws {
        (aiko, ben) = try await TestPeer.pair()
        (outbox, inbox) = (try ScratchFolder(), try ScratchFolder())
    }

    private func offer(
        _ data: Data, named name: String? = nil, progress: @escaping @Sendable (TransferProgress) -> Void = { _ in }
    ) async throws -> (Task<Void, any Error>, IncomingResource) {
        try data.write(to: source)
        let sending = Task {
            try await aiko.session.sendResource(at: source, named: name, to: ben.peer, progress: progress)
        }
        try await until { !ben.resources.isEmpty }
        return (sending, ben.resources.removeFirst())
    }

    /// A transfer that stands still after its first bytes, until the gate is opened.
    private func heldTransfer() async throws -> (Task<Void, any Error>, Task<Void, any Error>, gate: Locked<Bool>) {
        let (gate, hasBegun) = (Locked(false), Locked(false))
        let (sending, resource) = try await offer(pattern(2 << 20)) { progress in
            while progress.completedBytes > 0, !gate.withLock({ $0 }) { usleep(5000) }
        }
        let saving = Task {
            try await resource.save(to: destination) { progress in
                hasBegun.withLock { $0 = progress.completedBytes > 0 }
            }
        }
        try await until { hasBegun.withLock { $0 } }
        return (sending, saving, gate)
    }

    @Test(arguments: [0, 1, 262_144, 3_000_001]) func aFileArrivesWithProgressOnBothSides(size: Int) async throws {
        let (data, steps) = (pattern(size), Locked<[[Int64]]>([[], []]))
        let (sending, resource) = try await offer(data) { step in steps.withLock { $0[0].append(step.completedBytes) } }
        #expect(resource.name == "a photo.jpg" && resource.size == size && resource.sender == aiko.peer)
        try await resource.save(to: destination) { step in steps.withLock { $0[1].append(step.completedBytes) } }
        try await sending.value
        #expect(try Data(contentsOf: destination) == data && saved == ["saved"])
        for side in steps.withLock({ $0 }) {
            #expect(side.first == 0 && side.last == Int64(size) && side == side.sorted())
            #expect(size < 3_000_000 || side.count > 2)
        }
    }

    @Test(arguments: ["../escape", "/tmp/escape", "a\0b", ""]) func aNameIsOnlyText(name: String) async throws {
        let (sending, resource) = try await offer(pattern(10), named: name)
        try await resource.save(to: destination)
        try await sending.value
        #expect(resource.name == name && saved == ["saved"])
    }

    @Test func decliningTellsTheSender() async throws {
        let (sending, resource) = try await offer(pattern(10))
        resource.decline()
        #expect(await failure { try await sending.value } == .declined)
        let (ignored, _) = try await offer(pattern(10))
        #expect(await failure { try await ignored.value } == .declined)
    }

    @Test(arguments: [true, false]) func eitherSideCancelsAndNothingIsLeft(senderCancels: Bool) async throws {
        let (sending, saving, gate) = try await heldTransfer()
        let (cancelled, other) = senderCancels ? (sending, saving) : (saving, sending)
        cancelled.cancel()
        if !senderCancels { _ = await saving.result }
        gate.withLock { $0 = true }
        #expect(await failure { try await cancelled.value } == .cancelled)
        #expect(await failure { try await other.value } == .cancelledByPeer)
        #expect(saved == [])
    }

    @Test func messagesPassAStalledFileAndADisconnectionLeavesNoPiece() async throws {
        let (sending, saving, gate) = try await heldTransfer()
        try await aiko.session.send("still here")
        try await until { ben.texts == ["still here"] }
        #expect(!saved.contains("saved"))
        await aiko.session.disconnect()
        #expect(await failure { try await saving.value } != nil)
        gate.withLock { $0 = true }
        #expect(await failure { try await sending.value } == .notConnected(ben.peer))
        #expect(saved == [])
    }

    @Test func aFileThatChangesOnTheWayIsNotDelivered() async throws {
        let (sending, saving, gate) = try await heldTransfer()
        truncate(source.path, 1 << 20)
        gate.withLock { $0 = true }
        #expect(await failure { try await sending.value }?.description.contains("changed") == true)
        #expect(await failure { try await saving.value } == .peerFileFailed)
        #expect(saved == [])
    }

    @Test func aFileIsReplacedOnlyWhenAskedAndABadPlaceCanBeCorrected() async throws {
        try Data("old".utf8).write(to: destination)
        let (sending, resource) = try await offer(Data("new".utf8))
        for bad in [destination, destination.appending(path: "below"), URL(filePath: inbox.path)] {
            #expect(await failure { try await resource.save(to: bad) }?.description.hasPrefix("Cannot save") == true)
        }
        #expect(try Data(contentsOf: destination) == Data("old".utf8))
        try await resource.save(to: destination, replacing: true)
        try await sending.value
        #expect(try Data(contentsOf: destination) == Data("new".utf8) && saved == ["saved"])
    }

    @Test func onlyARegularFileCanBeSent() async throws {
        mkfifo(outbox.path + "/pipe", 0o600)
        let web = try #require(URL(string: "https://example.invalid/"))
        for bad in [source, URL(filePath: outbox.path), URL(filePath: outbox.path + "/pipe"), web] {
            let error = await failure { try await aiko.session.sendResource(at: bad, to: ben.peer) }
            #expect(error?.description.hasPrefix("Cannot") == true)
        }
    }

    @Test func manyFilesAtOnceWaitTheirTurn() async throws {
        try pattern(1000).write(to: source)
        let sending = (0..<70).map { _ in Task { try await ben.session.sendResource(at: source, to: aiko.peer) } }
        try await until { aiko.resources.count == 32 }
        for _ in sending {
            try await until { !aiko.resources.isEmpty }
            aiko.resources.removeFirst().decline()
        }
        for task in sending { #expect(await failure { try await task.value } == .declined) }
    }

    @Test(arguments: [true, false]) func aStreamHasBackPressureAndHoldsUpNoMessage(fromInviter: Bool) async throws {
        let (writer, reader) = fromInviter ? (aiko, ben) : (ben, aiko)
        let stream = try await writer.session.openStream(named: "音声", to: reader.peer)
        let piece = pattern(1 << 20)
        var written = 0
        let writing = Task {
            while written < 48 {
                try await stream.write(piece)
                written += 1
            }
            try await stream.finish()
        }
        try await until { written > 0 && !reader.streams.isEmpty }
        try await Task.sleep(for: .milliseconds(300))
        try await writer.session.send("past the stream")
        try await until { reader.texts == ["past the stream"] }
        #expect(written < 48 && reader.streams[0].name == "音声" && reader.streams[0].sender == writer.peer)
        var received = Data()
        for try await data in reader.streams[0] { received += data }
        try await writing.value
        let isWhole = received == (0..<48).reduce(into: Data()) { all, _ in all += piece }
        #expect(isWhole)
    }

    @Test func aFinishedStreamCanBeReadAfterItsWriterHasLeft() async throws {
        let stream = try await aiko.session.openStream(named: "", to: ben.peer)
        try await stream.write(Data("last words".utf8))
        try await stream.finish()
        #expect(await failure { try await stream.write(Data([1])) }?.isInvalidArgument == true)
        await aiko.session.close()
        try await until { ben.connected.isEmpty }
        #expect(try await ben.streams[0].reduce(Data()) { @Sendable in $0 + $1 } == Data("last words".utf8))
    }

    @Test func aCancelledStreamNeverLooksFinished() async throws {
        let first = try await aiko.session.openStream(named: "first", to: ben.peer)
        let second = try await aiko.session.openStream(named: "second", to: ben.peer)
        try await until { ben.streams.count == 2 }
        first.cancel()
        #expect(await failure { for try await _ in ben.streams[0] {} } == .cancelledByPeer)
        ben.streams = []
        #expect(await failure { while true { try await second.write(Data([1])) } } == .cancelledByPeer)
    }
}
