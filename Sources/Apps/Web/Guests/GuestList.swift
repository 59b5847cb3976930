import PeerLinks
import PeerLinksLAN
import ShakeGuests
import ShakeMatch
import ShakeSystem

/// The phones that have joined a host.
@EventLoop
package final class GuestList {
    struct Limits {
        var guests = 250
        /// A page reports each second. After this much silence it no longer counts as present.
        var silence = 4.0
        /// After this much, the guest and its card are forgotten.
        var absence = 60.0
    }

    /// How many exchanges guests have taken part in.
    package private(set) var exchanges = 0
    var limits = Limits()

    private let port: SharedPort
    private let options: DeviceOptions
    private let start: @EventLoop (Device<Profile>) async throws -> Void
    private var byKey: [String: Guest] = [:]
    private var byPass: [String: Guest] = [:]
    private lazy var timer = LoopTimer { [weak self] in self?.sweep() }

    /// - Parameters:
    ///   - options: The host's. Each guest opens their `ways`, such as a broker, for itself.
    ///   - start: Starts a guest's device.
    package init(
        at port: SharedPort, options: DeviceOptions,
        start: @escaping @EventLoop (Device<Profile>) async throws -> Void
    ) {
        self.port = port
        self.options = options
        self.start = start
    }

    package var presentCount: Int { byKey.values.count { $0.isPresent } }

    subscript(pass pass: String) -> Guest? { byPass[pass] }

    func join(_ request: JoinRequest, from client: SocketAddress?) throws -> Guest {
        let key = try DeviceKey(seed: Array(request.secret.utf8))
        let guest = try byKey[key.fingerprint] ?? add(key, from: client)
        byPass[guest.pass] = nil
        guest.startVisit(with: request.profile, from: client)
        byPass[guest.pass] = guest
        if timer.deadline == nil { timer.fire(after: limits.silence / 4) }
        return guest
    }

    func remove(_ guest: Guest) {
        byKey = byKey.filter { $0.value !== guest }
        byPass[guest.pass] = nil
        guest.end()
    }

    package func removeAll() {
        for guest in byKey.values { remove(guest) }
    }

    private func add(_ key: DeviceKey, from client: SocketAddress?) throws -> Guest {
        if byKey.count >= limits.guests { remove(try guestToEvict(for: client)) }
        let guest = try Guest(key: key, at: port, options: options)
        byKey[key.fingerprint] = guest
        guest.device.onEvent { [weak self, id = guest.device.id] in self?.count($0.event, of: id) }
        Task {
            guard byPass[guest.pass] != nil else { return }
            do { try await start(guest.device) } catch { remove(guest) }
        }
        return guest
    }

    /// A guest who has left, or else the longest silent one at an address that has more guests than the newcomer's.
    private func guestToEvict(for client: SocketAddress?) throws(Response) -> Guest {
        let crowds = Dictionary(grouping: byKey.values, by: \.client)
        let share = (crowds[client]?.count ?? 0) + 1
        let greedy = crowds.values.filter { $0.count > share }.max { $0.count < $1.count }
        let gone = byKey.values.filter { !$0.device.isBusy && Clocks.monotonic - $0.lastHeard > limits.silence }
        guard let guest = (gone.isEmpty ? greedy : gone)?.min(by: { $0.lastHeard < $1.lastHeard }) else {
            throw Response(503, "This host is full. You’re in as soon as one leaves.")
        }
        return guest
    }

    private func count(_ event: DeviceEvent, of id: RunID) {
        guard case .finished(let peer, let gave, let got) = event, gave || got else { return }
        // Two guests both report their exchange.
        if id.text < peer || !byKey.values.contains(where: { $0.device.id.text == peer }) { exchanges += 1 }
    }

    private func sweep() {
        let now = Clocks.monotonic
        for guest in byKey.values where now - guest.lastHeard > limits.silence {
            if now - guest.lastHeard > limits.absence { remove(guest) } else { guest.markAway() }
        }
        if !byKey.isEmpty { timer.fire(after: limits.silence / 4) }
    }
}
