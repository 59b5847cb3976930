import CShakeOpenSSL
import FoundationEssentials
import ShakeProfiles
import ShakeSystem

extension Database {
    /// Reads a profile from a row that starts with its text and its picture.
    func profile(in row: Row) throws -> Profile {
        var profile = try profile(fromJSON: row.bytes(0))
        profile.userImage = row.blob(1)
        return profile
    }

    func profile(fromJSON bytes: UnsafeRawBufferPointer) throws -> Profile {
        var plain = PlainProfileReader(bytes)
        guard let profile = plain.profile() ?? (try? JSONDecoder().decode(Profile.self, from: Data(bytes))) else {
            throw refusal(.damaged("a card in it is unreadable"))
        }
        return profile
    }
}

extension Profile {
    /// Its JSON without the picture, which is stored apart.
    func storedText() throws -> String {
        var text = self
        text.userImage = nil
        return String(decoding: try JSONEncoder.profiles.encode(text), as: UTF8.self)
    }
}

/// The first half of SHA-256, in hexadecimal.
func digest(of bytes: some ContiguousBytes) -> String {
    // By default OpenSSL would free its state at exit, while the event loop may still use it.
    OPENSSL_init_crypto(UInt64(OPENSSL_INIT_NO_ATEXIT), nil)
    var digest = [UInt8](repeating: 0, count: Int(SHA256_DIGEST_LENGTH))
    _ = bytes.withUnsafeBytes { SHA256($0.baseAddress?.assumingMemoryBound(to: UInt8.self), $0.count, &digest) }
    return digest.prefix(16).hexadecimal
}
