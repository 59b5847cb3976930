import ShakeGuests
import ShakeMotion
import ShakeTestSupport
import Testing

struct PageClockTests {
    /// Six samples that end at `time` on the page's clock.
    private func batch(endingAt time: Double) -> MotionBatch {
        let samples = (0..<6).map { MotionSample(time: time - Double(5 - $0) / 60, acceleration: [0, 0, 1]) }
        return MotionBatch(sentAt: time, samples: samples)
    }

    @Test(arguments: 1...5 as ClosedRange<UInt64>)
    func jitterAndDriftDoNotMoveSamples(seed: UInt64) {
        var random = SeededGenerator(seed: seed)
        var clock = PageClock()
        var arrival = 0.0
        for step in 0..<3000 {
            let sent = 5000 + Double(step) / 10
            let isStalled = Int.random(in: 0..<4, using: &random) == 0
            arrival = max(arrival, sent + .random(in: 0.003...(isStalled ? 0.4 : 0.05), using: &random))
            let samples = clock.samples(of: batch(endingAt: (sent - 4990) * 1.0001), arrivingAt: arrival)
            guard step >= 50 else { continue }
            #expect(samples.count >= 5 && abs((samples.last?.time ?? 0) - sent) < 0.02, "step \(step)")
        }
    }

    @Test func aClockThatStoodStillIsFollowed() {
        var clock = PageClock()
        var last: MotionSample?
        for step in 0...200 {
            let now = Double(step) / 10
            last = clock.samples(of: batch(endingAt: step < 50 ? now : now - 2), arrivingAt: now).last
        }
        #expect(abs((last?.time ?? 0) - 20) < 1e-9)
    }

    @Test func aNewDocumentIsTimedRightAtOnce() {
        var clock = PageClock()
        _ = clock.samples(of: batch(endingAt: 60), arrivingAt: 100)
        clock.restart()
        #expect(clock.samples(of: batch(endingAt: 0.5), arrivingAt: 101).last?.time == 101)
    }

    @Test func aLyingPageGetsNoMoreThanRealTime() {
        var random = SeededGenerator(seed: 1)
        var clock = PageClock()
        var times: [Double] = []
        for step in 1...100 {
            let now = Double(step) / 10
            let sent = Double(step) * 1000
            let claims = (0..<256).map { _ in sent + .random(in: -4...0.5, using: &random) }.sorted()
            let batch = MotionBatch(sentAt: sent, samples: claims.map { MotionSample(time: $0, acceleration: .one) })
            times += clock.samples(of: batch, arrivingAt: now).map(\.time)
            #expect(times.last ?? 0 <= now)
        }
        #expect(times.count > 100 && times.count <= 13 * 250 && times == times.sorted())
    }
}
