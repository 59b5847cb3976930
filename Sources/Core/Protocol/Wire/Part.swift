import FoundationEssentials

// A `part` is the one frame that isn't JSON, since base64 would make a picture take a third longer on a radio.
// It is this marker, each shake id behind its length in one byte, the offset in four, and then the bytes.
extension Frame {
    static let partMarker: UInt8 = 1

    init(part bytes: [UInt8]) throws(WireError) {
        var rest = bytes.dropFirst()
        func take(_ count: Int) throws(WireError) -> ArraySlice<UInt8> {
            guard rest.count >= count else { throw WireError("sent a \"part\" that was cut short") }
            defer { rest = rest.dropFirst(count) }
            return rest.prefix(count)
        }
        func number(ofBytes count: Int) throws(WireError) -> Int {
            try take(count).reduce(0) { $0 << 8 | Int($1) }
        }
        let shake = String(decoding: try take(try number(ofBytes: 1)), as: UTF8.self)
        let to = String(decoding: try take(try number(ofBytes: 1)), as: UTF8.self)
        let offset = try number(ofBytes: 4)
        guard Wire.isShakeID(shake), Wire.isShakeID(to), rest.count <= Wire.partBytes else {
            throw WireError("sent a bad \"part\"")
        }
        self.init(shake: shake, to: to, .part(offset: offset, bytes: Data(rest)))
    }

    func partBytes(_ part: Data, at offset: Int) -> [UInt8] {
        var bytes = [Self.partMarker]
        for id in [shake, to] {
            bytes.append(UInt8(id.utf8.count))
            bytes += id.utf8
        }
        withUnsafeBytes(of: UInt32(offset).bigEndian) { bytes += $0 }
        part.withUnsafeBytes { bytes += $0 }
        return bytes
    }
}
