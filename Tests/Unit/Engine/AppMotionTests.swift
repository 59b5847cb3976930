import Glibc
import ShakeMatch
import Testing

/// An app's samples are timed as they arrive, so this keeps real time.
@Suite(.timeLimit(.minutes(2)))
struct AppMotionTests {
    @Test func theAppsOwnMotionMakesAShakeAndItsEndStopsTheDevice() async throws {
        let (samples, sensor) = AsyncStream.makeStream(of: MotionSample.self)
        var options = DeviceOptions()
        options.localNetwork = false
        options.motion = .samples(samples)
        let swap = try await ShakeSwap("tea", app: "gifts", consent: .noConfirm, options: options)
        let start = ContinuousClock.now
        for step in 0..<150 {
            let time = Double(step) / 50
            try await Task.sleep(until: start + .seconds(time))
            let stroke = time < 1 ? 0 : 2.6 * sin(2 * .pi * 4.5 * time)
            sensor.yield(MotionSample(time: 1.7e9 + time, acceleration: [stroke, 0.3, 0.95]))
        }
        sensor.finish()
        var shakes = 0
        for await case .shakeBegan in swap.events { shakes += 1 }
        #expect(shakes >= 1)
    }
}
