import PeerLinks
import PeerLinksLAN
import ShakeTestSupport
import Testing

/// Devices joined by a simulated network, with no socket and no waiting.
private struct World {
    var devices: [SocketAddress: Presence] = [:]
    var present: [SocketAddress: Set<RunID>] = [:]
    var lossCount = 0
    var datagramCount = 0
    var hints: [[UInt8]] = []
    var loss = 0.0
    var now = 0.0
    var random: SeededGenerator

    init(seed: UInt64 = 0) {
        random = SeededGenerator(seed: seed)
    }

    /// Starts a device, in place of any that is at its address.
    mutating func add(host: UInt8, port: UInt16 = 1, room: UInt64 = 0, observer: Bool = false, shared: Bool = false)
        throws -> SocketAddress
    {
        let address = try #require(SocketAddress(bytes: [10, 0, 0, host], port: port))
        devices[address] = Presence(id: .random(), scope: room, isObserver: observer, isShared: shared)
        present[address] = []
        return address
    }

    mutating func point(_ device: SocketAddress, at other: SocketAddress) throws {
        let source = Presence.Source.fixed(try HostAndPort(other.description))
        run(devices[device]?.follow(source, to: nil, at: [other], now: now), from: device)
    }

    mutating func pass(seconds: Int) {
        for _ in 0..<seconds {
            now += 1
            for address in devices.keys.sorted(by: { $0.description < $1.description }) {
                run(devices[address]?.tick(at: now), from: address)
            }
        }
    }

    mutating func run(_ effects: [Presence.Effect]?, from origin: SocketAddress) {
        var queue = (effects ?? []).map { (origin, $0) }[...]
        while let (device, effect) = queue.popFirst() {
            switch effect {
            case .found(let peer):
                #expect(present[device]?.insert(peer).inserted == true)
            case .lost(let peer):
                #expect(present[device]?.remove(peer) == peer)
                lossCount += 1
            case .hint(let hint, _, _, _):
                hints.append(hint)
            case .checkPort:
                break
            case .send(let datagram, let path):
                datagramCount += 1
                guard Double.random(in: 0..<1, using: &random) >= loss, let copy = Datagram(datagram.bytes) else {
                    break
                }
                let answers = devices[path.remote]?.receive(copy, along: DatagramPath(remote: device), at: now)
                queue += (answers ?? []).map { (path.remote, $0) }
            }
        }
    }

    func sees(_ device: SocketAddress, only others: SocketAddress...) -> Bool {
        present[device] == Set(others.compactMap { devices[$0]?.id })
    }
}

struct PresenceTests {
    private var world = World()
    private let a: SocketAddress
    private let b: SocketAddress

    init() throws {
        (a, b) = (try world.add(host: 1), try world.add(host: 2))
        try world.point(a, at: b)
    }

    @Test mutating func oneGreetingIntroducesBothAndTheHeartbeatIsSlow() {
        #expect(world.sees(a, only: b) && world.sees(b, only: a))
        #expect(world.datagramCount == 3)
        world.pass(seconds: 80)
        #expect(world.datagramCount == 33 && world.lossCount == 0)
    }

    @Test(arguments: 1...10 as ClosedRange<UInt64>)
    mutating func heavyLossIsNotTakenForAbsence(seed: UInt64) {
        (world.random, world.loss) = (SeededGenerator(seed: seed), 0.2)
        world.pass(seconds: 900)
        #expect(world.lossCount == 0)
        world.devices[b] = nil
        world.pass(seconds: 23)
        #expect(world.present[a] == [])
    }

    @Test mutating func aRestartOnTheSamePortReplacesTheOldRun() throws {
        _ = try world.add(host: 2)
        try world.point(b, at: a)
        #expect(world.sees(a, only: b) && world.lossCount == 1)
    }

    @Test mutating func aRestartedPeerThatDoesNotKnowUsIsFoundAgain() throws {
        world.run(world.devices[b]?.sayGoodbye(), from: b)
        _ = try world.add(host: 2)
        world.pass(seconds: 1)
        #expect(world.sees(a, only: b) && world.sees(b, only: a))
    }

    @Test mutating func anObserverAndAnotherRoomAreNotCounted() throws {
        let (observer, outsider) = (try world.add(host: 3, observer: true), try world.add(host: 4, room: 1))
        for device in [observer, outsider] { try world.point(device, at: a) }
        world.pass(seconds: 30)
        #expect(world.sees(a, only: b) && world.sees(observer, only: a) && world.sees(outsider))
    }

    @Test mutating func aGoodbyeCountsOnlyFromThePeersOwnAddress() throws {
        let goodbye = world.devices[b]?.sayGoodbye()
        world.run(goodbye, from: try world.add(host: 9))
        #expect(world.sees(a, only: b))
        world.run(goodbye, from: b)
        #expect(world.sees(a))
    }

    @Test mutating func strangersWhoNeverAnswerLeaveNoTrace() throws {
        guard case .send(var datagram, let path)? = world.devices[b]?.announce([1], to: nil).first else {
            Issue.record("There is no hint to copy")
            return
        }
        for kind in [Datagram.Kind.hello, .welcome, .thanks, .goodbye, .hint] {
            (datagram.kind, datagram.sender, datagram.echo) = (kind, .random(), .random(in: 0 ... .max))
            world.run([.send(datagram, path)], from: b.with(port: 99))
        }
        #expect(world.sees(a, only: b) && world.hints.isEmpty)
    }

    @Test mutating func aHostThatPlaysManyDevicesCrowdsOutOnlyItself() throws {
        for port in 1...UInt16(Presence.peerLimitPerHost + 20) {
            try world.point(world.add(host: 9, port: port), at: a)
        }
        let latecomer = try world.add(host: 3)
        try world.point(latecomer, at: a)
        #expect(world.present[a]?.count == Presence.peerLimitPerHost + 2)
        for honest in [b, latecomer] { world.run(world.devices[honest]?.announce([7], to: nil), from: honest) }
        #expect(world.hints == [[7], [7]])
    }

    @Test mutating func aSharedPortCountsAsTheDevicesThatItLists() throws {
        let host = try world.add(host: 3, shared: true)
        let guests = (0..<3).map { _ in RunID.random() }
        world.run(world.devices[b]?.sayGoodbye(), from: b)
        world.devices[b] = nil
        try world.point(host, at: a)
        #expect(world.present[a] == [] && world.sees(host, only: a))
        world.run(world.devices[host]?.list(guests), from: host)
        #expect(world.present[a] == Set(guests))
        // This list is lost, and the next heartbeat makes up for it.
        _ = world.devices[host]?.list([guests[1]])
        world.pass(seconds: 10)
        #expect(world.present[a] == [guests[1]])
        world.devices[host] = nil
        world.pass(seconds: 23)
        #expect(world.present[a] == [])
    }

    @Test mutating func aFloodFromASharedPortHidesNoOtherDevice() throws {
        let (honest, flooder) = (try world.add(host: 3, shared: true), try world.add(host: 4, shared: true))
        for port in [honest, flooder] { try world.point(port, at: a) }
        let (guest, single) = (RunID.random(), try #require(world.devices[b]?.id))
        world.run(world.devices[honest]?.announce([1], from: guest, to: nil), from: honest)
        let invented = (0..<2000).map { _ in RunID.random() }
        for id in invented + [guest] {
            world.run(world.devices[flooder]?.announce([2], from: id, to: nil), from: flooder)
        }
        for list in [[single] + invented.prefix(100), []] {
            world.run(world.devices[flooder]?.list(list), from: flooder)
            #expect(world.present[a]?.count == max(min(list.count, Headcount.crowd), 1))
        }
        let listener = try #require(world.devices[a])
        #expect(world.sees(a, only: b))
        #expect(listener.addresses(of: guest).contains { $0.address == honest && $0.isShared })
        #expect(invented.count { !listener.addresses(of: $0).isEmpty } <= 512)
    }

    @Test func cutAndOversizedDatagramsAreRefused() throws {
        guard case .send(let datagram, _)? = world.devices[a]?.announce([], to: nil).first else {
            Issue.record("There is no hint to cut")
            return
        }
        for length in 0..<datagram.bytes.count { #expect(Datagram(Array(datagram.bytes.prefix(length))) == nil) }
        let full = datagram.bytes + [UInt8](repeating: 0, count: Switchboard.hintLimit)
        #expect(Datagram(full)?.bytes == full)
        #expect(Datagram(full + [0]) == nil)
    }
}
