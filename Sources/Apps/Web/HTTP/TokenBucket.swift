/// Limits a rate, with room for bursts.
struct TokenBucket: Sendable {
    private let perSecond: Double
    private let burst: Double
    /// When the bucket will be full again.
    private var fullAt = -Double.infinity

    init(perSecond: Double, burst: Double) {
        self.perSecond = perSecond
        self.burst = burst
    }

    /// False, at no cost, if there is not enough left.
    mutating func spend(_ cost: Double = 1, at now: Double) -> Bool {
        let fullAt = max(fullAt, now) + cost / perSecond
        guard (fullAt - now) * perSecond <= burst + 1e-6 else { return false }
        self.fullAt = fullAt
        return true
    }

    fileprivate func isFull(at now: Double) -> Bool { fullAt <= now }
}

/// A bucket for each client.
struct RateLimiter<Client: Hashable> {
    private static var mostClients: Int { 4096 }

    private let fresh: TokenBucket
    private var clients: [Client: TokenBucket] = [:]

    init(each bucket: TokenBucket) {
        fresh = bucket
    }

    mutating func spend(_ cost: Double = 1, by client: Client, at now: Double) -> Bool {
        if clients.count >= Self.mostClients {
            clients = clients.filter { !$0.value.isFull(at: now) }
            if clients.count > Self.mostClients / 2 { clients = [:] }
        }
        return clients[client, default: fresh].spend(cost, at: now)
    }
}
