import ShakeReplay
import ShakeTestSupport
import Testing

/// Replays on a virtual clock, joined by a network that loses and delays their hints.
private struct Stage {
    var replays: [String: Rendezvous] = [:]
    var starts: [String: Double] = [:]
    var random: SeededGenerator
    var loss = 0.0
    private var agenda: [(time: Double, id: String, event: Rendezvous.Event)] = []

    init(seed: UInt64 = 1) {
        random = SeededGenerator(seed: seed)
    }

    mutating func add(_ id: String, lead: Double?, readyAt time: Double) {
        replays[id] = Rendezvous(id: id, lead: lead)
        schedule(.ready, for: id, at: time)
    }

    mutating func schedule(_ event: Rendezvous.Event, for id: String, at time: Double) {
        agenda.append((time, id, event))
    }

    mutating func run(until end: Double) {
        while let next = agenda.indices.min(by: { agenda[$0].time < agenda[$1].time }), agenda[next].time <= end {
            let (now, id, event) = agenda.remove(at: next)
            for effect in replays[id]?.handle(event, at: now) ?? [] {
                switch effect {
                case .play(let start):
                    starts[id] = start
                case .wake(let time):
                    agenda.removeAll { if case .woke = $0.event { $0.id == id } else { false } }
                    schedule(.woke, for: id, at: time)
                case .announce(let hint, let to):
                    for peer in replays.keys.sorted() where peer != id && (to ?? peer) == peer {
                        guard Double.random(in: 0..<1, using: &random) >= loss else { continue }
                        schedule(.heard(hint, from: id), for: peer, at: now + .random(in: 0...0.02, using: &random))
                    }
                }
            }
        }
    }
}

struct RendezvousTests {
    @Test func firstShakesLineUpDespiteLoss() throws {
        for seed in 0..<UInt64(300) {
            var stage = Stage(seed: seed)
            stage.loss = 0.1
            let leads = [Double.random(in: 0...3, using: &stage.random), .random(in: 3.5...9, using: &stage.random)]
            let late = Double.random(in: 0...5, using: &stage.random)
            let ids = ["a", "b"].shuffled(using: &stage.random)
            stage.add(ids[0], lead: leads[0], readyAt: 0)
            stage.add(ids[1], lead: leads[1], readyAt: late)
            for (id, other) in zip(ids, ids.reversed()) { stage.schedule(.peerFound(other), for: id, at: late + 0.1) }
            stage.run(until: 30)
            let shakes = try zip(ids, leads).map { try #require(stage.starts[$0]) + $1 }
            #expect(abs(shakes[0] - shakes[1]) < 0.3, "seed \(seed)")
        }
    }

    @Test func recordingsOnOneClockStartTogether() throws {
        var stage = Stage()
        stage.add("a", lead: 1.5, readyAt: 0)
        stage.add("b", lead: 1.7, readyAt: 1)
        stage.run(until: 10)
        #expect(try abs(#require(stage.starts["a"]) - #require(stage.starts["b"])) <= 0.02)
    }

    @Test func aloneItWaitsAndBesideALiveDeviceItStarts() {
        var stage = Stage()
        stage.add("a", lead: 1, readyAt: 0)
        stage.run(until: 100)
        #expect(stage.starts.isEmpty)
        stage.schedule(.peerFound("live"), for: "a", at: 100)
        stage.run(until: 110)
        #expect(stage.starts == ["a": 106])
    }

    @Test func aRecordingWithNoShakeIsNobodysPartner() throws {
        var stage = Stage()
        stage.add("walker", lead: nil, readyAt: 0)
        stage.add("a", lead: 1, readyAt: 1)
        stage.schedule(.peerFound("walker"), for: "a", at: 1)
        stage.add("b", lead: 3, readyAt: 5)
        stage.run(until: 20)
        #expect(try #require(stage.starts["walker"]) < 2)
        #expect(try abs(#require(stage.starts["a"]) - #require(stage.starts["b"]) - 2) <= 0.02)
    }

    @Test func aReplayThatIsStillPlayingIsWaitedFor() throws {
        var stage = Stage()
        stage.add("a", lead: 1, readyAt: 0)
        stage.add("b", lead: 2, readyAt: 0)
        stage.schedule(.peerFound("b"), for: "a", at: 0)
        stage.schedule(.ready, for: "a", at: 8)
        stage.schedule(.ready, for: "b", at: 30)
        stage.run(until: 40)
        #expect(try #require(stage.starts["a"]) > 30)
    }
}
