import FoundationEssentials

// A `part` is the one frame that isn't JSON, since base64 would make a picture take a third longer on a slow way.
// It is this marker, each shake's number in two bytes, the offset in four, and then the bytes.
extension Frame {
    static let partMarker: UInt8 = 1
    private static let partHeaderBytes = 9

    init(part bytes: [UInt8]) throws(WireError) {
        let rest = bytes.dropFirst(Self.partHeaderBytes)
        guard (1...Wire.partBytes).contains(rest.count) else { throw WireError("sent a bad \"part\"") }
        let number = { (range: Range<Int>) in bytes[range].reduce(0) { $0 << 8 | Int($1) } }
        self.init(shake: number(1..<3), to: number(3..<5), .part(offset: number(5..<9), bytes: Data(rest)))
    }

    func partBytes(_ part: Data, at offset: Int) -> [UInt8] {
        var bytes = [Self.partMarker]
        for number in [shake, to] { withUnsafeBytes(of: UInt16(number).bigEndian) { bytes += $0 } }
        withUnsafeBytes(of: UInt32(offset).bigEndian) { bytes += $0 }
        part.withUnsafeBytes { bytes += $0 }
        return bytes
    }
}
