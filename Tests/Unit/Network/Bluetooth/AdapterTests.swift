import FoundationEssentials
import PeerLinks
import PeerLinksBluetooth
import ShakeBus
import ShakeSystem
import ShakeTestSupport
import Testing

struct AdapterTests {
    private let system: ScratchFolder

    init() throws {
        system = try ScratchFolder()
    }

    private func adapter(powered: Bool = true, advertises: Bool = true) -> BusValue {
        let properties: [String: BusValue] = ["Powered": .bool(powered), "Address": .string("00:AA:01:00:00:00")]
        var interfaces = ["org.bluez.Adapter1": BusValue.dictionary(properties)]
        if advertises { interfaces["org.bluez.LEAdvertisingManager1"] = .dictionary([:]) }
        return .dictionary(interfaces)
    }

    private func choice(_ wanted: String?, _ adapters: BusValue...) -> Result<String, BluetoothProblem> {
        var objects = ["/org/bluez": BusValue.dictionary([:])]
        for (number, adapter) in adapters.enumerated() { objects["/org/bluez/hci\(number)"] = adapter }
        return Result { () throws(BluetoothProblem) in
            try Adapter(named: wanted, among: objects, systemFolder: system.path).name
        }
    }

    @Test func theFirstThatWorksIsTakenUnlessOneIsNamed() {
        #expect(choice(nil, adapter(), adapter()) == .success("hci0"))
        #expect(choice(nil, adapter(powered: false), adapter(advertises: false), adapter()) == .success("hci2"))
        #expect(choice("hci1", adapter(), adapter()) == .success("hci1"))
        #expect(choice("hci0", adapter(powered: false), adapter()) == .failure(.off("hci0")))
    }

    @Test func eachObstacleIsNamed() throws {
        #expect(choice(nil) == .failure(.noAdapter))
        #expect(choice("hci1") == .failure(.noAdapter))
        #expect(choice("hci1", adapter()) == .failure(.noSuchAdapter("hci1", among: ["hci0"])))
        #expect(choice(nil, adapter(advertises: false)) == .failure(.noLowEnergy("hci0")))
        #expect(choice(nil, .dictionary(["org.bluez.Adapter1": .other])) == .failure(.off("hci0")))
        let rfkill = system.path + "/hci0/rfkill3"
        try FileManager.default.createDirectory(atPath: rfkill, withIntermediateDirectories: true)
        for (file, bySwitch) in [("soft", false), ("hard", true)] {
            try "1\n".write(toFile: "\(rfkill)/\(file)", atomically: false, encoding: .utf8)
            #expect(choice(nil, adapter(powered: false)) == .failure(.blocked("hci0", bySwitch: bySwitch)))
        }
    }

    @EventLoop
    @Test(arguments: ["", "0", "hci", "hci+1", "hci01", "hci0/dev", "wlan0"])
    func aMalformedNameIsRefused(name: String) {
        #expect(throws: NetworkError.self) { try Way.bluetooth(adapter: name).open(.init(application: "a", room: "")) }
    }
}
