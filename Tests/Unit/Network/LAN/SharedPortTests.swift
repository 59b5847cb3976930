import Glibc
import PeerLinks
import ShakeSystem
import ShakeTestSupport
import Testing

@testable import PeerLinksLAN

/// A started way that keeps what it is told.
@EventLoop
private final class Listener {
    let id: RunID
    let way: any MeetingWay
    private(set) var present: Set<RunID> = []
    private(set) var hints: [(bytes: [UInt8], sender: RunID)] = []
    private(set) var received: [UInt8] = []

    init(_ way: any MeetingWay, as id: RunID = .random()) throws {
        self.id = id
        self.way = way
        try way.start(as: id) { [weak self] in self?.note($0) }
    }

    /// Dials a peer and writes to it.
    func send(_ bytes: [UInt8], to peer: RunID) throws -> any BytePipe {
        let pipe = try #require(way.routes(to: peer).first).open()
        var rest = bytes[...]
        let write = { @EventLoop in rest.removeFirst(rest.withUnsafeBytes { pipe.write($0) }) }
        pipe.start { if case .writable = $0 { write() } }
        write()
        return pipe
    }

    private func note(_ event: WayEvent) {
        switch event {
        case .found(let peer): #expect(present.insert(peer).inserted)
        case .lost(let peer): #expect(present.remove(peer) != nil)
        case .hint(let bytes, let sender): hints.append((bytes, sender))
        case .accepted(let pipe): pipe.start { if case .received(let bytes) = $0 { self.received += bytes } }
        default: break
        }
    }
}

@EventLoop
struct SharedPortTests {
    private typealias Guest = (inside: Listener, outside: Listener)

    private func configuration(peers: [String] = []) -> LANConfiguration {
        LANConfiguration(serviceType: "_test._tcp", listen: "127.0.0.1:0", peers: peers, discovery: false)
    }

    private func host(guests count: Int, peers: [String] = []) throws -> [Guest] {
        let port = SharedPort(configuration(peers: peers))
        return try (0..<count).map { _ in
            let inside = try Listener(MemoryWay(in: port.room))
            return (inside, try Listener(SharedPortWay(at: port), as: inside.id))
        }
    }

    private func stop(_ guests: some Sequence<Guest>) async {
        for guest in guests {
            await guest.inside.way.stop()
            await guest.outside.way.stop()
        }
    }

    @Test func anOutsiderHearsAndReachesEachOf250Guests() async throws {
        let guests = try host(guests: 250)
        let device = try Listener(LocalNetwork(configuration(peers: [guests[0].outside.way.address])))
        try await until { device.present.count == Headcount.crowd }
        try await until { guests.allSatisfy { $0.outside.present == [device.id] } }
        for guest in guests { guest.outside.way.announce([1], to: nil) }
        try await until { device.hints.count == guests.count }
        #expect(device.hints.map(\.sender) == guests.map(\.outside.id))

        for (number, guest) in guests.enumerated() {
            device.way.announce([UInt8(number)], to: guest.outside.id)
            let pipe = try device.send([UInt8(number), 7], to: guest.outside.id)
            defer { pipe.close() }
            if number % 50 == 49 { try await until { !guest.outside.received.isEmpty } }
        }
        try await until { guests.allSatisfy { !$0.outside.received.isEmpty && !$0.outside.hints.isEmpty } }
        #expect(guests.map(\.outside.received) == (0..<250).map { [$0, 7] })
        #expect(guests.map { $0.outside.hints.map(\.bytes) } == (0..<250).map { [[$0]] })
        await stop(guests)
        try await until { device.present.isEmpty }
        await device.way.stop()
    }

    @Test func guestsOfTwoHostsMeetAndAreSparedRepeats() async throws {
        let here = try host(guests: 20)
        let there = try host(guests: 20, peers: [here[0].outside.way.address])
        try await until { (here + there).allSatisfy { $0.outside.present.count == Headcount.crowd } }
        for hint: UInt8 in [10, 11, 12, 20] { here[19].outside.way.announce(inSeries: hint / 10) { [hint] } }
        try await until { there[0].outside.hints.last?.bytes == [20] }
        #expect(there.allSatisfy { $0.outside.hints.map(\.bytes) == [[10], [20]] })
        let pipe = try there[19].outside.send([5], to: here[19].outside.id)
        try await until { here[19].outside.received == [5] }
        pipe.close()
        await stop(here + there)
    }

    @Test func aHintBetweenGuestsIsMadeWhenItIsDelivered() async throws {
        let guests = try host(guests: 2)
        var age: UInt8 = 0
        EventLoop.post { age = 9 }
        guests[0].inside.way.announce(inSeries: 1) { [age] }
        try await until { !guests[1].inside.hints.isEmpty }
        #expect(guests[1].inside.hints.map(\.bytes) == [[9]])
        await stop(guests)
    }

    @Test func aCrowdsHintsHoldUpNoOtherWork() async throws {
        let guests = try host(guests: 100)
        for series: UInt8 in [1, 2] {
            for guest in guests[1...] { guest.inside.way.announce(inSeries: series) { [series] } }
        }
        var heardByThen = 0
        EventLoop.post { heardByThen = guests[0].inside.hints.count }
        try await until { guests[0].inside.hints.count == 99 }
        #expect((1...10).contains(heardByThen) && guests[0].inside.hints.allSatisfy { $0.bytes == [2] })
        await stop(guests)
    }

    @Test func thePortOutlivesTheDeviceThatOpenedItAndCountsThoseWhoRemain() async throws {
        let guests = try host(guests: 20)
        let device = try Listener(LocalNetwork(configuration(peers: [guests[0].outside.way.address])))
        try await until { device.present.count == Headcount.crowd }
        await stop(guests[..<18])
        try await until { device.present == Set(guests[18...].map(\.inside.id)) }
        #expect(guests[19].inside.present == [guests[18].inside.id])
        await stop(guests[18...])
        await device.way.stop()
    }

    @Test func aFloodOfConnectionsCrowdsOutOnlyItsOwn() throws {
        let connections = IncomingConnections(limit: 4) { _, pipe in pipe.close() }
        var farEnds: [Int32] = []
        for host: UInt8 in [1, 2, 2, 2, 2, 2, 2] {
            var pair: [Int32] = [0, 0]
            try #require(socketpair(AF_UNIX, Int32(SOCK_STREAM.rawValue | SOCK_NONBLOCK.rawValue), 0, &pair) == 0)
            let address = try #require(SocketAddress(bytes: [10, 0, 0, host], port: 1))
            connections.add(TCPPipe(accepted: pair[0], from: address))
            farEnds.append(pair[1])
        }
        var byte: UInt8 = 0
        #expect(farEnds.map { read($0, &byte, 1) == 0 } == [false, true, true, true, false, false, false])
        connections.closeAll()
        for end in farEnds { close(end) }
    }
}
