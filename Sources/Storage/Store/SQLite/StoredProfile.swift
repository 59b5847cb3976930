import CShakeOpenSSL
import FoundationEssentials
import ShakeProfiles
import ShakeSystem

extension Database {
    /// Reads a profile from a row that starts with its text and its picture.
    func profile(in row: Row) throws -> Profile {
        var plain = PlainProfileReader(row.bytes(0))
        guard var profile = plain.profile() ?? (try? JSONDecoder().decode(Profile.self, from: Data(row.bytes(0))))
        else {
            throw refusal(.damaged("a profile in it is unreadable"))
        }
        profile.userImage = row.blob(1)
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

/// A short cut for listing many contacts, where `JSONDecoder` alone would take more time than all the rest.
///
/// It reads only what `storedText` writes for texts that need no escape, and gives nil for anything else.
struct PlainProfileReader {
    private let bytes: UnsafeRawBufferPointer
    private var position = 0

    init(_ bytes: UnsafeRawBufferPointer) {
        self.bytes = bytes
    }

    mutating func profile() -> Profile? {
        var profile = Profile()
        guard skip("{") else { return nil }
        repeat {
            guard let key = text(), skip(":"), skipNull() || read(key, into: &profile) else { return nil }
        } while skip(",")
        return skip("}") && position == bytes.count ? profile : nil
    }

    private mutating func read(_ key: String, into profile: inout Profile) -> Bool {
        if skip("[") {
            guard let list = list() else { return false }
            switch key {
            case "emails": profile.emails = list
            case "phones": profile.phones = list
            case "links": profile.links = list
            default: return false
            }
        } else if skip("{") {
            guard let object = object() else { return false }
            switch key {
            case "labels": profile.labels = object
            case "nameParts":
                profile.nameParts = NameParts(
                    family: object["family"], given: object["given"], middle: object["middle"],
                    prefix: object["prefix"], suffix: object["suffix"])
            default: return false
            }
        } else {
            guard let text = text() else { return false }
            switch key {
            case "userName": profile.userName = text
            case "userID": profile.userID = text
            case "title": profile.title = text
            case "organisation": profile.organisation = text
            case "note": profile.note = text
            default: return false
            }
        }
        return true
    }

    private mutating func list() -> [String]? {
        var list: [String] = []
        repeat {
            guard let text = text() else { return nil }
            list.append(text)
        } while skip(",")
        return skip("]") ? list : nil
    }

    private mutating func object() -> [String: String]? {
        var object: [String: String] = [:]
        repeat {
            guard let key = text(), skip(":"), let text = text() else { return nil }
            object[key] = text
        } while skip(",")
        return skip("}") ? object : nil
    }

    private mutating func text() -> String? {
        guard skip("\"") else { return nil }
        let start = position
        while position < bytes.count, bytes[position] != UInt8(ascii: "\""), bytes[position] != UInt8(ascii: "\\") {
            position += 1
        }
        let text = UnsafeRawBufferPointer(rebasing: bytes[start..<position])
        return skip("\"") ? String(decoding: text, as: UTF8.self) : nil
    }

    private mutating func skipNull() -> Bool {
        guard bytes[position...].starts(with: "null".utf8) else { return false }
        position += 4
        return true
    }

    private mutating func skip(_ mark: Unicode.Scalar) -> Bool {
        guard position < bytes.count, bytes[position] == UInt8(ascii: mark) else { return false }
        position += 1
        return true
    }
}
