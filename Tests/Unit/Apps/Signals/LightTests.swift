import FoundationEssentials
import ShakeSensors
import ShakeSignals
import ShakeSystem
import ShakeTestSupport
import Testing

@EventLoop
final class LightTests {
    private let root: ScratchFolder
    private var advice: [String] = []

    init() throws {
        root = try ScratchFolder()
    }

    private func folder(_ name: String) -> String { root.path + "/sys/class/leds/" + name }

    private func add(_ name: String, brightness: String = "0", trigger: String = "[none] timer") throws {
        try FileManager.default.createDirectory(atPath: folder(name), withIntermediateDirectories: true)
        for (attribute, text) in ["brightness": brightness, "max_brightness": "255", "trigger": trigger] {
            try Data((text + "\n").utf8).write(to: URL(filePath: folder(name) + "/" + attribute))
        }
    }

    private func read(_ attribute: String, of name: String) -> String? {
        let path = folder(name) + "/" + attribute
        return (try? String(contentsOfFile: path, encoding: .utf8)).map { String($0.dropLast()) }
    }

    private func light(_ name: String) -> Light {
        Light(named: name, in: DeviceTree(root: root.path)) { self.advice.append($0) }
    }

    @Test func aRhythmBeginsWithItsGap() {
        let rhythm = Rhythm(pulses: 2, length: 0.25, gap: 0.125)
        #expect(rhythm.steps.map(\.isOn) == [false, true, false, true])
        #expect(rhythm.steps.map(\.seconds) == [0.125, 0.25, 0.125, 0.25])
        #expect(rhythm.duration == 0.75)
        #expect(Rhythm.buzz.steps.map(\.isOn) == [true])
    }

    @Test func itIsGivenBackAsItWasOnceItsRhythmHasEnded() async throws {
        try add("ACT", brightness: "7", trigger: "none timer [mmc0] heartbeat")
        let light = light("ACT")
        #expect(read("brightness", of: "ACT") == "0")
        let began = Clocks.monotonic
        light.play(Rhythm(pulses: 1, length: 0.05, gap: 0))
        #expect(read("brightness", of: "ACT") == "255")
        await light.giveBack()
        #expect(Clocks.monotonic - began >= 0.05)
        #expect(read("brightness", of: "ACT") == "7")
        #expect(read("trigger", of: "ACT") == "mmc0")
        #expect(advice.isEmpty)
    }

    @Test func aRhythmGoesBeforeTheRestingState() async throws {
        try add("ACT")
        let light = light("ACT")
        light.rest(on: true)
        #expect(read("brightness", of: "ACT") == "255")
        light.play(Rhythm(pulses: 1, length: 0.01, gap: 0))
        light.rest(on: false)
        #expect(read("brightness", of: "ACT") == "255")
        try await until { read("brightness", of: "ACT") == "0" }
    }

    @Test(
        arguments: [
            ("raspberrypi,5-model-b brcm,bcm2712 ", 9, 1, "0"),
            ("raspberrypi,5-model-b brcm,bcm2712 ", 9, 0, "255"),
            ("raspberrypi,5-model-b brcm,bcm2712 ", 17, 1, "255"), ("raspberrypi,4-model-b ", 9, 1, "255"),
        ] as [(String, UInt8, UInt8, String)])
    func aPi5sOwnLightIsLitByZeroUnlessItsOwnerMendedThat(board: String, pin: UInt8, flags: UInt8, lit: String) throws {
        try add("ACT")
        let firmware = root.path + "/sys/firmware/devicetree/base"
        try FileManager.default.createDirectory(atPath: firmware + "/leds/led-act", withIntermediateDirectories: true)
        try Data(board.replacing(" ", with: "\0").utf8).write(to: URL(filePath: firmware + "/compatible"))
        try Data([0, 0, 0, 7, 0, 0, 0, pin, 0, 0, 0, flags]).write(to: URL(filePath: firmware + "/leds/led-act/gpios"))
        let light = light("ACT")
        #expect(read("brightness", of: "ACT") == (lit == "0" ? "255" : "0"))
        light.rest(on: true)
        #expect(read("brightness", of: "ACT") == lit)
    }

    @Test func aControllersLightIsFollowedToItsNewName() throws {
        try add("input3::capslock")
        let light = light("player-1")
        light.rest(on: true)
        #expect(advice == ["There is no light named player-1 at present. This machine has input3::capslock."])

        try add("input7:white:player-1", brightness: "1")
        light.rest(on: false)
        #expect(read("brightness", of: "input7:white:player-1") == "0")

        try FileManager.default.removeItem(atPath: folder("input7:white:player-1"))
        try add("input9:white:player-1")
        light.rest(on: true)
        #expect(read("brightness", of: "input9:white:player-1") == "255")
        #expect(read("brightness", of: "input3::capslock") == "0")
    }
}
