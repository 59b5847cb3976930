import FoundationEssentials
import ShakeTestSupport
import Testing

@testable import ShakeMatchWeb

struct CertificateTests {
    @Test(arguments: ["192.168.1.7", "2001:db8::7", "party.example.org"])
    func aMadeCertificateIsForItsHostAndWithinApplesLimit(host: String) throws {
        let made = try ServerCertificate(selfSignedFor: host)
        #expect(made.hasMatchingKey && made.covers(host) && !made.covers("192.168.1.8"))
        #expect(made.isValid(forDays: 800) && !made.isValid(forDays: 824))
        #expect(made.name == (host.hasSuffix("org") ? host : nil))
    }

    @Test(arguments: ["localhost", "LOCALHOST.localdomain", "app.localhost", "ip6-localhost"])
    func aNameThatMeansThePhoneItselfNeverGoesIntoTheCode(name: String) throws {
        #expect(try ServerCertificate(selfSignedFor: name).name == nil)
    }

    @Test func filesThatDoNotBelongTogetherAreNamed() throws {
        let folder = try ScratchFolder()
        let made = try ServerCertificate(selfSignedFor: "party.example.org")
        let other = try ServerCertificate(selfSignedFor: "party.example.org")
        let windowsChain = "\u{FEFF}" + made.chain.replacing("\n", with: "\r\n")
        for (name, text) in ["chain": made.chain, "key": made.key, "other": other.key, "windows": windowsChain] {
            try Data(text.utf8).write(to: URL(filePath: folder.path + "/" + name))
        }
        func outcome(_ chain: String, _ key: String) -> String? {
            do {
                return try ServerCertificate(chainFile: folder.path + "/" + chain, keyFile: folder.path + "/" + key)
                    .name
            } catch {
                return error.description
            }
        }
        #expect(outcome("chain", "key") == "party.example.org")
        #expect(outcome("windows", "key") == "party.example.org")
        #expect(outcome("key", "chain")?.contains("holds none in PEM") == true)
        #expect(outcome("chain", "other")?.contains("not the certificate's private key") == true)
        #expect(outcome("chain", "absent")?.contains("no such file") == true)
    }
}
