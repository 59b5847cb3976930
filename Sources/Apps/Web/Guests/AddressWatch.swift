/// Decides when the guests' code must move to another of this machine's addresses. A move spoils every printed code.
struct AddressWatch {
    enum Step: Equatable {
        case stay
        /// The code's address has just gone, and may come back.
        case wait
        case move(to: String)
    }

    /// How long Wi-Fi may be down before the code moves to an address that was there all along, such as a cable's.
    static let graceSeconds = 300.0

    private var lastSeen: (time: Double, addresses: Set<String>)?
    private var isWaiting = false

    /// - Parameter best: Where a new code would lead; nil if it may not move.
    mutating func step(from current: String, best: String?, among all: Set<String>, at now: Double) -> Step {
        if all.contains(current) {
            lastSeen = (now, all)
            isWaiting = false
        } else if let lastSeen,
            best.map({ lastSeen.addresses.contains($0) && now - lastSeen.time < Self.graceSeconds }) ?? true
        {
            defer { isWaiting = true }
            return isWaiting ? .stay : .wait
        }
        return best.flatMap { $0 == current ? nil : .move(to: $0) } ?? .stay
    }
}
