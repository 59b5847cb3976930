/// How one channel is packed in an IIO buffer, from a description such as `le:s12/16>>4`.
package struct IIOScanType: Equatable, Sendable {
    package let bits: Int
    private let isBigEndian: Bool
    private let isSigned: Bool
    private let shift: Int
    fileprivate let bytes: Int

    package init?(_ text: String) {
        let numbers = text.dropFirst(4).split { "/>".contains($0) }.map { UInt8($0).map(Int.init) }
        guard ["le:s", "le:u", "be:s", "be:u"].contains(text.prefix(4)), numbers.count == 3,
            let bits = numbers[0], let storage = numbers[1], let shift = numbers[2],
            [8, 16, 32, 64].contains(storage), bits > 0, bits + shift <= storage
        else { return nil }
        self.bits = bits
        self.shift = shift
        bytes = storage / 8
        isBigEndian = text.hasPrefix("be")
        isSigned = text.prefix(4).last == "s"
    }

    fileprivate func value(in data: [UInt8], at offset: Int) -> Int64 {
        var word: UInt64 = 0
        for index in 0..<bytes {
            word = word << 8 | UInt64(data[offset + (isBigEndian ? index : bytes - 1 - index)])
        }
        // The bits around the value may hold anything, so it is pushed to the top and back.
        let top = word << (64 - bits - shift)
        return isSigned ? Int64(bitPattern: top) >> (64 - bits) : Int64(bitPattern: top >> (64 - bits))
    }
}

/// Where the enabled channels lie in each record of an IIO buffer.
package struct IIOScanLayout: Sendable {
    package struct Field: Sendable {
        fileprivate let type: IIOScanType
        fileprivate let offset: Int

        /// The channel's value in the record that begins at `start`.
        package func value(in data: [UInt8], recordAt start: Int) -> Int64 { type.value(in: data, at: start + offset) }
    }

    package private(set) var fields: [String: Field] = [:]
    package private(set) var recordSize = 0

    /// Channels lie in the order of their indices, each aligned to its own size, and records to the largest.
    package init(_ channels: [(name: String, index: Int, type: IIOScanType)]) {
        for (name, _, type) in channels.sorted(by: { $0.index < $1.index }) {
            align(to: type.bytes)
            fields[name] = Field(type: type, offset: recordSize)
            recordSize += type.bytes
        }
        align(to: channels.map(\.type.bytes).max() ?? 1)
    }

    private mutating func align(to size: Int) {
        recordSize = (recordSize + size - 1) / size * size
    }
}
