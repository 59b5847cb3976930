import FoundationEssentials

/// A message that breaks the protocol. The text completes a sentence that begins "The peer".
package struct WireError: Error, Equatable, CustomStringConvertible {
    package let description: String

    init(_ description: String) {
        self.description = description
    }
}

/// The protocol's version and limits, and how its JSON is read.
package enum Wire {
    package static let version = 2
    package static let frameBytes = 16 * 1024
    package static let nesting = 16
    /// On one link, counted from this device's latest shake: room for a payload's parts, and for the answers to ours.
    package static let framesPerShake = 256
    /// Small enough to cross the slowest way well within `Wait.reply`.
    package static let partBytes = 8 * 1024
    /// The most of a payload that is sent ahead of the receiver's count, so that other frames don't queue for long.
    static let windowBytes = 4 * partBytes

    private static let notJSON = WireError("sent something that isn't a JSON object")

    enum Key: CodingKey {
        case v, type, requires, shake, to, age, duration, mode, pressed, room, asks, pledge
        case hash, lag, motion, salt, nonce, keyFirst, key, signature, text, attachment, bytes, reason
    }

    static func encode(_ message: some Encodable) -> [UInt8] {
        let encoder = JSONEncoder()
        encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
        // Only a number that isn't finite can fail to encode, and the matcher lets none in.
        return (try? [UInt8](encoder.encode(message))) ?? []
    }

    /// Checks the limits before the parser sees the bytes, and puts its errors into words.
    package static func decode<Message: Decodable>(_ bytes: [UInt8], limit: Int) throws(WireError) -> Message {
        guard bytes.count <= limit else {
            throw WireError("sent a message of \(bytes.count) bytes, where \(limit) are allowed")
        }
        guard try depth(of: bytes) <= nesting else { throw WireError("sent JSON nested more than \(nesting) deep") }
        do {
            return try JSONDecoder().decode(Message.self, from: Data(bytes))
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
            let name = String(decoding: feature.utf8.filter { (0x20..<0x7F).contains($0) }.prefix(40), as: UTF8.self)
            throw WireError("requires \"\(name)\", which this version lacks")
        }
    }

    func integer(_ key: Key, in range: ClosedRange<Int>) throws -> Int {
        let integer = try decode(Int.self, forKey: key)
        guard range.contains(integer) else { throw bad(key) }
        return integer
    }

    func seconds(_ key: Key, in range: ClosedRange<Double> = 0...86400) throws -> Double {
        let seconds = try decode(Double.self, forKey: key)
        guard range.contains(seconds) else { throw bad(key) }
        return seconds
    }

    /// By default a hash, a salt or a nonce.
    func bytes(_ key: Key, count: ClosedRange<Int> = Commitments.tokenBytes...Commitments.tokenBytes) throws -> [UInt8]
    {
        let data = try decode(Data.self, forKey: key)
        guard count.contains(data.count) else { throw bad(key) }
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
