/// A rate with room for bursts: a token bucket.
struct Allowance: Sendable {
    private let perSecond: Double
    private let burst: Double
    /// When all that was spent will have been earned back.
    private var clearAt = -Double.infinity

    init(perSecond: Double, burst: Double) {
        self.perSecond = perSecond
        self.burst = burst
    }

    /// False, at no cost, if there is not enough left.
    mutating func spend(_ cost: Double = 1, at now: Double) -> Bool {
        let clearAt = max(clearAt, now) + cost / perSecond
        guard (clearAt - now) * perSecond <= burst + 1e-6 else { return false }
        self.clearAt = clearAt
        return true
    }

    fileprivate func isUntouched(at now: Double) -> Bool { clearAt <= now }
}

/// An allowance for each client.
struct Allowances<Client: Hashable> {
    private static var mostClients: Int { 4096 }

    private let fresh: Allowance
    private var clients: [Client: Allowance] = [:]

    init(each allowance: Allowance) {
        fresh = allowance
    }

    mutating func spend(_ cost: Double = 1, by client: Client, at now: Double) -> Bool {
        if clients.count >= Self.mostClients {
            clients = clients.filter { !$0.value.isUntouched(at: now) }
            if clients.count > Self.mostClients / 2 { clients = [:] }
        }
        return clients[client, default: fresh].spend(cost, at: now)
    }
}
