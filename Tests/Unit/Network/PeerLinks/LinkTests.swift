import PeerLinks
import ShakeSystem
import ShakeTestSupport
import Testing

@EventLoop
struct LinkTests {
    @Test func bothEndsKnowEachOtherAndShareASecret() async throws {
        let (a, b) = try await TestDevice.linkedPair()
        let (out, back) = (a.links[0], b.links[0])
        #expect(out.peer == b.id && back.peer == a.id)
        #expect(out.isDialer && !back.isDialer)
        #expect(out.fingerprint == b.key.fingerprint && back.fingerprint == a.key.fingerprint)
        #expect(out.exportedSecret(label: "x", count: 32) == back.exportedSecret(label: "x", count: 32))
        #expect(out.exportedSecret(label: "x", count: 32) != out.exportedSecret(label: "y", count: 32))
        #expect(a.isSettled)
    }

    @Test func framesOfEverySizeArriveInOrderBeforeTheClose() async throws {
        let (a, b) = try await TestDevice.linkedPair()
        var random = SeededGenerator(seed: 1)
        let pattern = (0..<251).map { _ in UInt8.random(in: 0...255, using: &random) }
        let source = Array(repeatElement(pattern, count: 4200).joined())
        let sizes = [0, 1, 16379, 16380, 16381, 0, 147_452, 147_453, 1 << 20, 5, 1 << 20]
        let frames = sizes.enumerated().map { Array(source[$0..<$0 + $1]) }
        for frame in frames { a.links[0].send(frame) }
        a.links[0].close()
        try await until { a.endings.count == 1 && b.endings.count == 1 }
        #expect(b.frames.map(\.count) == sizes)
        #expect(b.frames.elementsEqual(frames))
        #expect(a.endings == [nil] && b.endings == [nil])
    }

    @Test func whenBothEndsCloseNeitherWaitsForTheOther() async throws {
        let (a, b) = try await TestDevice.linkedPair()
        for link in a.links + b.links {
            link.send([1])
            link.close()
        }
        // Stopping cuts off whatever still lingers, and that would show as an error.
        await a.board.stop()
        try await until { a.endings.count == 1 && b.endings.count == 1 }
        #expect(a.endings == [nil] && b.endings == [nil])
    }

    @Test func aPausedReaderHoldsTheSenderBack() async throws {
        let (a, b) = try await TestDevice.linkedPair()
        b.links[0].isReadingPaused = true
        let frame = [UInt8](repeating: 7, count: 1 << 19)
        var sent = 0
        while a.links[0].queuedBytes < 1 << 20 {
            a.links[0].send(frame)
            sent += 1
            await Task.yield()
            try #require(sent < 200)
        }
        #expect(b.frames.isEmpty)
        b.links[0].isReadingPaused = false
        try await until { b.frames.count == sent }
    }

    /// A sender that heard only of an empty queue would wait for ever on a peer that took a part and then froze.
    @Test func aSenderHearsOfEveryStepThatItsQueueShrinks() async throws {
        let (a, b) = try await TestDevice.linkedPair()
        let link = a.links[0]
        var queueSizes: [Int] = []
        link.onProgress = { queueSizes.append(link.queuedBytes) }
        link.queueLimit = 64 << 20
        for _ in 0..<48 { link.send([UInt8](repeating: 7, count: 1 << 20)) }
        try await until { b.frames.count == 48 }
        #expect(queueSizes.count > 1 && queueSizes.last == 0)
        #expect(queueSizes == queueSizes.sorted(by: >))
    }

    @Test func aPeerThatNeverReadsCostsOnlyTheQueueLimit() async throws {
        let (a, b) = try await TestDevice.linkedPair()
        b.links[0].isReadingPaused = true
        for _ in 0..<64 { a.links[0].send([UInt8](repeating: 0, count: 1 << 20)) }
        try await until { a.endings == [.notReading] }
    }

    @Test func anOversizedFrameEndsTheLinkWithANotice() async throws {
        let (a, b) = try await TestDevice.linkedPair(frameLimits: (1000, 100))
        a.links[0].send([UInt8](repeating: 0, count: 101))
        try await until { b.endings == [.oversized(bytes: 101, limit: 100)] && a.endings.count == 1 }
        #expect(b.frames.isEmpty)
        #expect(b.notices.contains { $0.contains("too large") })
    }

    @Test func aLinkThatIsCutIsNotTakenForAFinishedOne() async throws {
        let (a, b) = try await TestDevice.linkedPair()
        a.links[0].abort()
        try await until { b.endings.count == 1 }
        #expect(b.endings[0] != nil)
    }

    @Test func stoppingFlushesAndSaysGoodbye() async throws {
        let (a, b) = try await TestDevice.linkedPair()
        a.board.announce([9])
        a.links[0].send([1, 2, 3])
        await a.board.stop()
        try await until { b.present.isEmpty && b.endings == [nil] }
        #expect(b.frames == [[1, 2, 3]] && b.hints == [[9]])
    }

    @Test func anotherProtocolIsRefusedByName() async throws {
        let b = try TestDevice(protocolName: "test/2")
        let a = try TestDevice()
        a.network.introduce(b.id, at: [b.network.address])
        a.board.dial(b.id)
        try await until { a.dialFailures.count == 1 }
        #expect(a.dialFailures[0].contains("another version"))
        #expect(b.links.isEmpty)
    }

    @Test func addressesThatAreDeadOursOrAStrangersAreSkipped() async throws {
        let (a, b, stranger) = (try TestDevice(), try TestDevice(), try TestDevice())
        let gone = try TestDevice(listen: "127.0.0.2:0")
        let dead = gone.network.address
        await gone.board.stop()
        a.network.introduce(b.id, at: [dead, a.network.address, stranger.network.address, b.network.address])
        for _ in 0..<4 { a.board.dial(b.id) }
        try await until { a.links.count == 1 && b.links.count == 1 }
        #expect(a.links[0].fingerprint == b.key.fingerprint)
        #expect(stranger.links.isEmpty && a.notices.isEmpty)
    }

    @Test func aDeviceThatAcceptsNoLinksCanStillDial() async throws {
        let (a, b) = try await TestDevice.linkedPair()
        b.board.acceptsLinks = false
        a.board.dial(b.id)
        b.board.dial(a.id)
        try await until { a.dialFailures.count == 1 && b.links.count == 2 }
        #expect(b.notices.contains { $0.contains("not expecting anyone") })
        a.board.dial(.random())
        try await until { a.dialFailures.last == "no address is known for it" }
    }

    @Test(arguments: ["127.0.0.1:0", "[::1]:0"])
    func oneFixedAddressMakesBothSidesKnown(listen: String) async throws {
        let b = try TestDevice(listen: listen)
        let a = try TestDevice(listen: listen, peers: [b.network.address])
        try await until { a.board.report().peers.map(\.inbound) == [.open] }
        #expect(b.board.report().peers.map(\.addresses) == [[a.network.address]])
        #expect(b.board.report().peers.map(\.outbound) == [.open])
    }

    @Test func aPortInUseIsNamed() throws {
        let holder = try TestDevice()
        let address = holder.network.address
        #expect { try TestDevice(listen: address) } throws: { "\($0)".contains("\(address): address already in use") }
    }
}
