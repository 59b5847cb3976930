import FoundationEssentials
import Glibc
import PeerLinks
import ShakeTestSupport
import Testing

struct IdentityTests {
    @Test func digestOfTheStandardsExample() {
        let expected = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
        #expect(sha256(Array("abc".utf8)).hexadecimal == expected)
    }

    @Test(arguments: ["", "abc", "0000000000000000", "00000000000000AB", "+00000000000000a", "0123456789abcdef0"])
    func anIDHasOneSpelling(text: String) {
        #expect(RunID(text) == nil)
    }

    @Test func aSignatureHoldsOnlyForItsMessageAndItsKey() throws {
        let (key, other) = (try DeviceKey(), try DeviceKey())
        let signature = key.sign([1, 2, 3])
        #expect(sha256(key.publicKey).hexadecimal == key.fingerprint)
        #expect(DeviceKey.verify(signature: signature, of: [1, 2, 3], by: key.publicKey))
        #expect(!DeviceKey.verify(signature: signature, of: [1, 2], by: key.publicKey))
        #expect(!DeviceKey.verify(signature: [], of: [1, 2, 3], by: key.publicKey))
        for wrong in [other.publicKey, key.publicKey + [0], Array(key.publicKey.dropLast()), []] {
            #expect(!DeviceKey.verify(signature: signature, of: [1, 2, 3], by: wrong))
        }
    }

    @Test func anIDSurvivesJSON() throws {
        let id = try #require(RunID("00000000000000ab"))
        #expect(try JSONEncoder().encode(id) == Data("\"00000000000000ab\"".utf8))
        #expect(try JSONDecoder().decode(RunID.self, from: JSONEncoder().encode(id)) == id)
    }

    @Test func aStoredKeyLastsAndIsPrivate() throws {
        let folder = try ScratchFolder()
        let path = folder.path + "/key.pem"
        let first = try DeviceKey(storedAt: path)
        #expect(try FileManager.default.attributesOfItem(atPath: path)[.posixPermissions] as? UInt == 0o600)
        #expect(try DeviceKey(storedAt: path).fingerprint == first.fingerprint)
        #expect(try DeviceKey().fingerprint != first.fingerprint)
        #expect(try FileManager.default.contentsOfDirectory(atPath: folder.path) == ["key.pem"])
    }

    @Test(arguments: [0, 100])
    func aDamagedKeyIsKept(length: Int) throws {
        let folder = try ScratchFolder()
        let file = URL(filePath: folder.path + "/key.pem")
        _ = try DeviceKey(storedAt: file.path)
        let damaged = try Data(contentsOf: file).prefix(length)
        try damaged.write(to: file)
        #expect { try DeviceKey(storedAt: file.path) } throws: { "\($0)".contains(file.path) }
        #expect(try Data(contentsOf: file) == damaged)
        withExtendedLifetime(folder) {}
    }

    @Test(arguments: ["", "host", "host:", "host:65536", "host:-1", "::1:80", "[::1:80", "a b:1", "http://a:1", "a:+1"])
    func malformedAddressesAreRefused(text: String) {
        #expect(throws: NetworkError.self) { try HostAndPort(text) }
    }

    @Test(arguments: ["10.0.0.7:1", "[2001:db8::1]:65535", "[fe80::1%lo]:80"])
    func addressesPrintAsTheyAreTyped(text: String) throws {
        #expect(try HostAndPort(text).resolve(numericOnly: true).map(\.description) == [text])
    }

    @Test func onlyALinkLocalAddressKeepsItsInterface() {
        let tail = [UInt8](repeating: 1, count: 14)
        #expect(SocketAddress(bytes: [0xFE, 0x80] + tail, port: 1, interface: 3)?.scope == 3)
        #expect(SocketAddress(bytes: [0x20, 0x01] + tail, port: 1, interface: 3)?.scope == 0)
    }

    @Test func denyingAnInterfaceWins() {
        let filter = InterfaceFilter(allowed: ["wl*", "eth0"], denied: ["wlan1"])
        #expect(["wlan0", "wlan1", "eth0", "eth1"].filter(filter.allows) == ["wlan0", "eth0"])
    }
}
