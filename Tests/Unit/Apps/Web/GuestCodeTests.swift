import FoundationEssentials
import ShakeTestSupport
import Testing

@testable import PeerLinks
@testable import ShakeMatchWeb

struct GuestCodeTests {
    private func best(
        _ addresses: KeyValuePairs<String, String>, kept: String? = nil, needsWiFi: Bool = false,
        certified: String? = nil
    ) -> String? {
        let interfaces = addresses.map { name, address in
            NetworkInterface(
                name: name, isUp: true, isLoopback: name == "lo", carriesDiscovery: name != "tun0", isAllowed: true,
                addresses: [address])
        }
        return GuestCode.bestHost(among: interfaces, kept: kept, needsWiFi: needsWiFi) { $0 == certified }
    }

    @Test func theAddressIsOneThatPhonesCanReach() {
        #expect(best(["lo": "127.0.0.1", "docker0": "172.17.0.1", "tun0": "10.8.0.2", "eth0": "fe80::1%eth0"]) == nil)
        #expect(best(["wlan0": "2001:db8::1", "eth0": "10.0.0.2"], kept: "2001:db8::1") == "10.0.0.2")
        let both: KeyValuePairs = ["eth0": "10.0.0.2", "wlan0": "10.42.0.1"]
        #expect(best(both) == "10.42.0.1")
        #expect(best(both, kept: "10.42.0.1", certified: "10.0.0.2") == "10.0.0.2")
        #expect(best(both, kept: "10.0.0.2") == "10.0.0.2")
        #expect(best(both, kept: "10.0.0.2", needsWiFi: true) == "10.42.0.1")
    }

    @Test func aDamagedOrLaterFileIsReportedAndNotReplaced() throws {
        let folder = try ScratchFolder()
        #expect(try GuestCode(in: folder.path) == nil)
        let file = URL(filePath: folder.path + "/guests.json")
        let good = #"{"version": 1, "host": "::1", "port": 8443, "secret": "\#(String(repeating: "a", count: 32))"}"#
        try Data(good.utf8).write(to: file)
        #expect(try GuestCode(in: folder.path)?.url.hasPrefix("https://[::1]:8443/aaaa") == true)
        for bad in ["", good.replacing(": 1,", with: ": 2,"), good.replacing("aa", with: "")] {
            try Data(bad.utf8).write(to: file)
            #expect(throws: NetworkError.self) { try GuestCode(in: folder.path) }
        }
    }
}
