/// When to dial one peer. Either end may be the only one that can, so both do, the lower run id first.
struct Dialer {
    private let peer: String
    private let stagger: Double
    private var next: Double
    private var isDialling = false
    private var failures = 0

    init(peer: String, _ context: Context) {
        self.peer = peer
        stagger = context.settings.runID < peer ? 0 : Timing.dialStagger
        next = context.now + stagger
    }

    /// The peer doesn't know yet that it was picked, so it won't dial first.
    mutating func hurry(at now: Double) {
        if !isDialling { next = now }
    }

    mutating func retry(at now: Double) {
        isDialling = false
        failures += 1
        next = now + stagger + min(1, 0.1 * Double(failures))
    }

    /// Returns whether it was time to.
    @discardableResult
    mutating func dial(notBefore time: Double = -.infinity, _ context: inout Context) -> Bool {
        guard context.reached(max(next, time + stagger)) else { return false }
        context.effects.append(.dial(peer: peer))
        isDialling = true
        next = context.now + context.seconds(of: .dial)
        context.wake(at: next)
        return true
    }
}
