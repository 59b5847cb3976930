import PeerLinks
import ShakeMatch
import ShakeSensors
import ShakeSystem
import ShakeTestSupport

/// Devices on parts in memory.
@EventLoop
final class Party {
    /// Keeps cards in memory, unless it is told to fail or to wait.
    final class Shelf: Inbox {
        struct Broken: Error {}

        var cards: [Profile] = []
        var isBroken = false
        var isHeld = false
        var calls = 0

        func keep(_ delivery: Delivery, exchange: String) async throws -> Arrival? {
            calls += 1
            try await until { !isHeld }
            guard !isBroken, let card = delivery.parcel.payload as? Profile else { throw Broken() }
            cards.append(card)
            return Arrival(contact: Contact(profile: card), isNew: true)
        }
    }

    @EventLoop
    final class Member {
        let device: Device
        let shelf = Shelf()
        private(set) var events: [String] = []
        private(set) var statuses: [Status] = []

        init(giving card: Profile?, motion: (any MotionSource)?, in room: MemoryRoom, by rules: Rules) throws {
            device = Device(
                key: try DeviceKey(), motion: motion, ways: [MemoryWay(in: room)], offer: card, inbox: shelf,
                rules: rules)
            device.onEvent { [weak self] in self?.events.append(String("\($0.event)".prefix { $0 != "(" })) }
            device.onStatus { [weak self] in self?.statuses.append($0) }
        }

        var status: Status { device.status }

        /// The phases that were published, each once for as long as it lasted.
        var phases: [Status.Phase] {
            statuses.map(\.phase).reduce(into: []) { if $0.last != $1 { $0.append($1) } }
        }
    }

    private let room = MemoryRoom()
    private var members: [Member] = []

    nonisolated init() {}

    func join(
        _ name: String?, card: Profile? = nil, motion: (any MotionSource)? = nil,
        _ change: (inout Rules) -> Void = { _ in }
    ) async throws -> Member {
        var rules = Rules()
        change(&rules)
        let member = try Member(giving: card ?? name.map { Profile(userName: $0) }, motion: motion, in: room, by: rules)
        members.append(member)
        try await member.device.start()
        return member
    }

    /// Shakes these at one moment, once everyone has found everyone.
    func shake(_ shakers: Member..., seconds: Double = 0.2) async throws {
        let present = members.filter { !$0.device.isPaused }
        try await until { present.allSatisfy { $0.status.peers.count == present.count - 1 } }
        for shaker in shakers { shaker.device.shake(seconds: seconds) }
    }

    func end() async {
        for member in members { await member.device.stop() }
    }
}
