import ShakeSensors
import Testing

struct BoardTests {
    private static let pi = ["sys/firmware/devicetree/base/model": "Raspberry Pi 5 Model B Rev 1.0\0"]
    private static let chip = "sys/class/rtc/rtc0/since_epoch"

    @Test(
        arguments: [
            (pi, false, true), (pi, true, false), ([:], false, false),
            (pi.with(["run/systemd/timesync/synchronized": ""]), false, false),
            // A clock chip with no battery, and one that keeps local time.
            (pi.with([chip: "42"]), false, true), (pi.with([chip: "1800032400"]), false, false),
        ] as [([String: String], Bool, Bool)])
    func theDateIsInDoubtOnABoardThatNothingHasTold(files: [String: String], isSynchronised: Bool, doubt: Bool) throws {
        let fake = try FakeDeviceTree()
        try fake.write(files)
        #expect(Board(in: fake.tree).mayHaveWrongDate(now: 1.8e9, isSynchronised: isSynchronised) == doubt)
    }

    @Test func theModelIsAPCsOrABoards() throws {
        let fake = try FakeDeviceTree()
        #expect(Board(in: fake.tree).model == nil)
        try fake.write(["sys_vendor": "Valve", "product_name": "Jupiter"], in: "sys/class/dmi/id")
        #expect(Board(in: fake.tree).model == "Valve Jupiter")
        try fake.write(Self.pi)
        #expect(Board(in: fake.tree).model == "Raspberry Pi 5 Model B Rev 1.0")
    }
}
