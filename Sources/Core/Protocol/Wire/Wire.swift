import FoundationEssentials
import ShakeProfiles

/// A message that breaks the protocol. The text completes a sentence that begins "The peer".
package struct WireError: Error, Equatable, CustomStringConvertible {
    package let description: String

    init(_ description: String) {
        self.description = description
    }
}

/// What hints and frames share: JSON, a version, and limits.
package enum Wire {
    package static let version = 1
    package static let hintBytes = 1000
    /// For any frame but a profile.
    package static let smallFrameBytes = 16 * 1024
    package static let frameBytes = ProfileLimits.jsonBytes + 1024
    package static let nesting = 16
    /// On one link, counted from this device's latest shake.
    package static let framesPerShake = 64
    /// The same once we have said `matched`: room for an attachment's parts, and for the answers to ours.
    static let framesPerExchange = framesPerShake + 4 * attachmentBytes / partBytes
    package static let attachmentBytes = ProfileLimits.pictureBytes
    /// Small enough to cross a radio well within `Timing.stall`.
    package static let partBytes = 8 * 1024
    /// The most of an attachment that is sent ahead of the receiver's count, so that other frames don't queue for long.
    static let windowBytes = 4 * partBytes

    private static let notJSON = WireError("sent something that isn't a JSON object")

    enum Key: CodingKey {
        case v, type, requires, shake, to, age, duration, mode, pressed, callBack
        case room, confirm, pledge, hash, lag, motion, salt, nonce, profile, reason
        case features, attachment, bytes
    }

    static func encode(_ message: some Encodable) -> [UInt8] {
        // Only a number that isn't finite can fail to encode, and the matcher lets none in.
        (try? [UInt8](JSONEncoder.profiles.encode(message))) ?? []
    }

    static func isShakeID(_ id: String) -> Bool {
        let isPlain = id.utf8.allSatisfy { (0x30...0x39).contains($0) || (0x61...0x7A).contains($0) }
        return isPlain && (1...32).contains(id.utf8.count)
    }

    /// Checks the limits before `parse` sees the bytes, and puts its errors into words.
    static func decode<Message>(_ bytes: [UInt8], limit: Int, parse: (Data) throws -> Message) throws(WireError)
        -> Message
    {
        guard bytes.count <= limit else {
            throw WireError("sent a message of \(bytes.count) bytes, where \(limit) are allowed")
        }
        guard try depth(of: bytes) <= nesting else { throw WireError("sent JSON nested more than \(nesting) deep") }
        do {
            return try parse(Data(bytes))
        } catch let error as WireError {
            throw error
        } catch DecodingError.keyNotFound(let key, _) {
            throw WireError("sent a message without \"\(key.stringValue)\"")
        } catch DecodingError.typeMismatch(_, let place), DecodingError.valueNotFound(_, let place),
            DecodingError.dataCorrupted(let place)
        {
            guard let key = place.codingPath.first else { throw notJSON }
            throw WireError("sent a message with a bad \"\(key.stringValue)\"")
        } catch {
            throw notJSON
        }
    }

    /// Counted before parsing, since the parser recurses.
    private static func depth(of bytes: [UInt8]) throws(WireError) -> Int {
        var depth = 0
        var deepest = 0
        var index = 0
        var inString = false
        while index < bytes.count, deepest <= nesting {
            let byte = bytes[index]
            // With a zero byte, the parser would take this for UTF-16, in which the count means nothing.
            guard byte != 0 else { throw notJSON }
            if byte == 0x22 {
                inString.toggle()
            } else if inString {
                if byte == 0x5C { index += 1 }
            } else if byte == 0x5B || byte == 0x7B {
                depth += 1
                deepest = max(deepest, depth)
            } else if byte == 0x5D || byte == 0x7D {
                depth -= 1
            }
            index += 1
        }
        return deepest
    }
}

extension KeyedDecodingContainer<Wire.Key> {
    /// Throws unless the message is of our version and insists on no feature; ours are all optional.
    func checkVersion() throws {
        let version = try decode(Int.self, forKey: .v)
        guard version == Wire.version else {
            throw WireError("speaks version \(version) of the protocol, and this program version \(Wire.version)")
        }
        if let feature = try decodeIfPresent([String].self, forKey: .requires)?.first {
            let name = String(feature.unicodeScalars.prefix(40)).safeForTerminal
            throw WireError("requires \"\(name)\", which this version lacks")
        }
    }

    func shakeID(_ key: Key) throws -> String {
        let id = try decode(String.self, forKey: key)
        guard Wire.isShakeID(id) else { throw bad(key) }
        return id
    }

    func byteCount(_ key: Key) throws -> Int {
        let count = try decode(Int.self, forKey: key)
        guard (0...Wire.attachmentBytes).contains(count) else { throw bad(key) }
        return count
    }

    func seconds(_ key: Key, in range: ClosedRange<Double> = 0...86400) throws -> Double {
        let seconds = try decode(Double.self, forKey: key)
        guard range.contains(seconds) else { throw bad(key) }
        return seconds
    }

    /// A hash, a salt or a nonce.
    func token(_ key: Key) throws -> [UInt8] {
        let data = try decode(Data.self, forKey: key)
        guard data.count == Commitments.tokenBytes else { throw bad(key) }
        return [UInt8](data)
    }

    func flag(_ key: Key) throws -> Bool {
        try decodeIfPresent(Bool.self, forKey: key) ?? false
    }

    private func bad(_ key: Key) -> WireError {
        WireError("sent a message with a bad \"\(key.stringValue)\"")
    }
}

extension KeyedEncodingContainer<Wire.Key> {
    mutating func encode(seconds: Double, forKey key: Key) throws {
        try encode((seconds * 10000).rounded() / 10000, forKey: key)
    }
}
