import PeerLinks
import PeerLinksBroker
import ShakeTestSupport
import Testing

struct SettingsTests {
    @Test(arguments: [
        ("mqtt://hall.example", "mqtt://hall.example:1883"), ("MQTTS://hall.example/", "mqtts://hall.example:8883"),
        ("mqtt://10.0.0.1:99", "mqtt://10.0.0.1:99"), ("mqtts://[::1]", "mqtts://[::1]:8883"),
        ("mqtt://[fe80::1%eth0]:7", "mqtt://[fe80::1%eth0]:7"),
    ])
    func addressesAreRead(text: String, meaning: String) throws {
        #expect(try BrokerAddress(text).description == meaning)
    }

    @Test(arguments: [
        "", "hall", "http://hall", "mqtt:/hall", "mqtt://", "mqtt://:1883", "mqtt://hall:0", "mqtt://hall:65536",
        "mqtt://hall:", "mqtt://::1", "mqtt://hall/secret", "mqtt://guest:secret@hall", "mqtt://hall?password=secret",
    ])
    func badAddressesAreRefusedWithoutBeingShown(text: String) {
        #expect { try BrokerAddress(text) } throws: {
            ($0 as? NetworkError)?.isBadInput == true && !"\($0)".contains("secret")
        }
    }

    @Test func aLoginFileIsOneLine() {
        for text in ["guest:secret", "guest:a: b\r\n", "\u{FEFF}gäst:\n"] {
            #expect(BrokerLogin(fileContents: Array(text.utf8)) != nil)
        }
        for text in ["", "guest", ":secret", "guest:a\nother:b", "guest:a\u{0}b"] {
            #expect(BrokerLogin(fileContents: Array(text.utf8)) == nil)
        }
        #expect(BrokerLogin(fileContents: [0x61, 0x3A, 0xFF]) == nil)
    }

    @Test func settingsNeverPrintTheLogin() throws {
        let login = try #require(BrokerLogin(user: "guest", password: "secret"))
        let settings = try BrokerSettings(
            address: BrokerAddress("mqtt://hall"), topics: Topics(application: "app", room: ""),
            login: login)
        var text = "\(settings) \(String(reflecting: settings))"
        dump(settings, to: &text)
        #expect(text.contains("hall") && !text.contains("secret") && !text.contains("guest"))
    }

    @Test func waitsDoubleUpToALimitAndAreSpread() {
        var (backoff, generator) = (Backoff(), SeededGenerator(seed: 2))
        let waits = (0..<50).map { _ in backoff.next(using: &generator) }
        for (wait, ceiling) in zip(waits, [0.5, 1, 2, 4, 8] + Array(repeating: 10, count: 45)) {
            #expect((ceiling / 2...ceiling).contains(wait))
        }
        #expect(Set(waits).count == waits.count)
    }
}
