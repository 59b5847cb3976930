import Glibc
import ShakeSystem
import Testing

@EventLoop
struct EventLoopTests {
    @Test func timersFireInOrderAndOnlyAsLastSet() async {
        var fired: [String] = []
        var timers: [LoopTimer] = []
        await withCheckedContinuation { done in
            let now = Clocks.monotonic
            timers = ["late", "early", "cancelled"].map { name in LoopTimer { fired.append(name) } }
            timers[0].fire(at: now)
            timers[0].fire(at: now + 0.02)
            timers[1].fire(at: now + 0.01)
            timers[2].fire(at: now)
            timers[2].cancel()
            _ = LoopTimer(after: 0) { fired.append("released") }
            timers.append(LoopTimer(after: 0.03) { done.resume() })
        }
        #expect(fired == ["early", "late"])
        #expect(timers.allSatisfy { $0.deadline == nil })
    }

    @Test func postedWorkKeepsItsOrder() async {
        var order: [Int] = []
        await withCheckedContinuation { done in
            for number in 0..<1000 { EventLoop.post { order.append(number) } }
            EventLoop.post { done.resume() }
        }
        #expect(order == Array(0..<1000))
    }

    @Test func aBacklogOfPostedWorkLetsTimersIn() async {
        var order: [Int] = []
        let timer = LoopTimer { order.append(-1) }
        await withCheckedContinuation { done in
            EventLoop.post { timer.fire(after: 0) }
            for number in 0..<10 {
                EventLoop.post {
                    usleep(8000)
                    order.append(number)
                }
            }
            EventLoop.post { done.resume() }
        }
        #expect(order.prefix(5).contains(-1) && order.filter { $0 >= 0 } == Array(0..<10))
    }

    @Test func aWatchReportsAReadableDescriptor() async throws {
        var ends: [Int32] = [0, 0]
        pipe(&ends)
        defer { for end in ends { close(end) } }
        let (stream, continuation) = AsyncStream.makeStream(
            of: DescriptorWatch.Readiness.self, bufferingPolicy: .bufferingNewest(1))
        let watch = try DescriptorWatch(ends[0]) { continuation.yield($0) }
        defer { watch.cancel() }
        try writeAll([1], to: ends[1], action: "write to a pipe")
        #expect(await stream.first { @Sendable _ in true } == .readable)
    }
}
