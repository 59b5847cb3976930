/// When to dial one peer. Either end may be the only one that can, so both do, the lower run id first.
struct Dialer {
    private let peer: String
    private let stagger: Double
    private var next: Double
    private var failures = 0

    init(peer: String, _ context: Context) {
        self.peer = peer
        stagger = context.settings.runID < peer ? 0 : Timing.dialStagger
        next = context.now + stagger
    }

    mutating func retry(at now: Double) {
        failures += 1
        next = now + stagger + min(1, 0.1 * Double(failures))
    }

    /// Returns whether it was time to.
    @discardableResult
    mutating func dial(notBefore time: Double = -.infinity, _ context: inout Context) -> Bool {
        guard context.reached(max(next, time + stagger)) else { return false }
        context.effects.append(.dial(peer: peer))
        next = context.now + Timing.dialAnswer + context.settings.dialDelay
        context.wake(at: next)
        return true
    }
}
