/// Decides when the guests' code must move to another of this machine's addresses. A move spoils every printed code.
struct AddressWatch {
    enum Step: Equatable {
        case stay
        /// The code's address has just gone, and may come back.
        case wait
        case move(to: String)
    }

    /// Seconds for which Wi-Fi may drop before the code falls back on a cable that was there all along.
    static let patience = 300.0

    private var lastSeen: (time: Double, beside: Set<String>)?
    private var isWaiting = false

    /// - Parameter best: Where a new code would lead; nil if it may not move.
    mutating func step(from current: String, best: String?, among all: Set<String>, at now: Double) -> Step {
        if all.contains(current) {
            lastSeen = (now, all)
            isWaiting = false
        } else if let lastSeen,
            best.map({ lastSeen.beside.contains($0) && now - lastSeen.time < Self.patience }) ?? true
        {
            defer { isWaiting = true }
            return isWaiting ? .stay : .wait
        }
        return best.flatMap { $0 == current ? nil : .move(to: $0) } ?? .stay
    }
}
