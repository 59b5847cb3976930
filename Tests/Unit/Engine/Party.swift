import PeerLinks
import ShakeMatch
import ShakeSensors
import ShakeSystem

/// Devices on parts in memory, under virtual time.
@EventLoop
final class Party {
    /// Keeps cards in memory, unless it is told to fail or to wait.
    final class Shelf: Inbox {
        struct Broken: Error {}

        var deliveries: [Delivery<Profile>] = []
        var isBroken = false
        var gate: Latch?
        var calls = 0

        var cards: [Profile] { deliveries.map(\.value) }

        func keep(_ delivery: Delivery<Profile>) async throws -> Arrival? {
            calls += 1
            await gate?.wait(atMost: 600)
            guard !isBroken else { throw Broken() }
            deliveries.append(delivery)
            return Arrival(contact: Contact(profile: delivery.value), isNew: true)
        }
    }

    @EventLoop
    final class Member {
        let device: Device<Profile>
        let shelf = Shelf()
        private(set) var events: [String] = []
        private(set) var statuses: [Status] = []

        init(giving card: Profile?, motion: (any MotionSource)?, in room: MemoryRoom, options: DeviceOptions) throws {
            device = try Device(
                offer: Offer(card, key: DeviceKey()), motion: motion, ways: [MemoryWay(in: room)], inbox: shelf,
                options: options)
            device.onEvent { [weak self] in self?.events.append(String("\($0.event)".prefix { $0 != "(" })) }
            device.onStatus { [weak self] in self?.statuses.append($0) }
        }

        var status: Status { device.status }

        /// The phases that were published, each once for as long as it lasted.
        var phases: [Status.Phase] {
            statuses.map(\.phase).reduce(into: []) { if $0.last != $1 { $0.append($1) } }
        }
    }

    let clock = VirtualClock()
    private let room = MemoryRoom()
    private var members: [Member] = []

    nonisolated init() {}

    /// The device has a standing yes unless it `asks`, which is otherwise the default.
    func join(
        _ name: String?, card: Profile? = nil, motion: (any MotionSource)? = nil, asks: Bool = false,
        adjust: (inout DeviceOptions) -> Void = { _ in }
    ) async throws
        -> Member
    {
        var options = DeviceOptions()
        adjust(&options)
        options.clock = clock
        if !asks { options.noConfirm = true }
        let card = card ?? name.map { Profile(userName: $0) }
        let member = try Member(giving: card, motion: motion, in: room, options: options)
        members.append(member)
        try await member.device.start()
        return member
    }

    /// Shakes these at one moment, once everyone has found everyone.
    func shake(_ shakers: Member..., seconds: Double = 0.2) async throws {
        try await clock.run(for: 0.01)
        for shaker in shakers { shaker.device.shake(seconds: seconds) }
    }

    func until(file: String = #fileID, line: Int = #line, _ condition: () -> Bool) async throws {
        try await clock.run(until: condition, file: file, line: line)
    }

    func end() async {
        for member in members { await member.device.stop() }
    }
}
