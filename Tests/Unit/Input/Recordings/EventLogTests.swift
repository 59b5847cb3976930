import ShakeEvdev
import ShakeRecordings
import Testing

@Suite struct EventLogTests {
    @Test func logsOfOtherDevicesAreRefused() {
        let pad = "N: Pad\nI: 0003 0001 0001 0001\n" + String(repeating: "B: 01 00 00 00 00 00 00 00 00\n", count: 4)
        #expect(problem(pad + "B: 01 00 00 00 00 00 00 01 00\nB: 03 3f\n") == .notAMotionSensor("Pad", .gamepad))
        #expect(problem("N: bma150\nI: 0018 0 0 0\nB: 03 07\n") == .noEvents("bma150"))
        #expect(problem("Event: time 1.000000, --- SYN_REPORT ---\n") == .undescribedDevice)
    }
}
