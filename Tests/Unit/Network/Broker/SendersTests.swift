import PeerLinks
import PeerLinksBroker
import Testing

private final class Listener {
    var senders = Senders()
    let peer = RunID.random()

    func hears(sentAt time: Double, at now: Double, from sender: RunID? = nil) -> Bool {
        senders.admit(hintFrom: sender ?? peer, stamp: UInt64(time * 1e6), at: now)
    }
}

struct SendersTests {
    private let listener = Listener()

    @Test(arguments: [0, 0.5, 1.99, 2, 2.01, 60])
    func aRepeatIsDroppedWheneverItComes(delay: Double) {
        #expect(listener.hears(sentAt: 5, at: 1000))
        #expect(!listener.hears(sentAt: 5, at: 1000 + delay))
    }

    @Test func aLateHintIsDroppedButOneOutOfOrderIsNot() {
        #expect(listener.hears(sentAt: 5, at: 1000))
        #expect(listener.hears(sentAt: 4.9, at: 1000.1))
        #expect(!listener.hears(sentAt: 6, at: 1004))
        #expect(listener.hears(sentAt: 9, at: 1004.1))
    }

    @Test func aSlowClockIsNeverTakenForLateness() {
        #expect((0..<3000).allSatisfy { listener.hears(sentAt: Double($0) * 29.99, at: Double($0) * 30) })
    }

    @Test func aStampFromTheFutureIsForgotten() {
        let isAdmitted = listener.senders.admit(hintFrom: listener.peer, stamp: .max, at: 0)
        #expect(isAdmitted)
        #expect(!listener.hears(sentAt: 100, at: 100))
        #expect(listener.hears(sentAt: 121, at: 121))
    }

    @Test func oneSenderCannotCrowdOutAnother() {
        #expect((0..<500).count { listener.hears(sentAt: Double($0) / 1000, at: 1) } == Senders.hintLimit)
        #expect(listener.hears(sentAt: 0, at: 1, from: .random()))
        #expect(listener.hears(sentAt: 3, at: 3.5))
    }

    @Test func theTableIsBoundedAndKeepsTheNewest() {
        let ids = (0..<3 * Senders.capacity).map { _ in RunID.random() }
        for (index, id) in ids.enumerated() { listener.senders.note(id, at: Double(index) / 1000) }
        #expect(listener.senders.heard(since: 0).count <= Senders.capacity)
        #expect(ids.suffix(Senders.capacity / 2).allSatisfy { listener.senders.knows($0, at: 13) })
        #expect(!ids.contains { listener.senders.knows($0, at: 13 + Senders.retentionSeconds) })
    }
}
