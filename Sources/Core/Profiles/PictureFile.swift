import FoundationEssentials

/// A JPEG's segments or a PNG's chunks, walked without decoding to learn the size and to leave the metadata behind.
///
/// It needs no codec, so that every sender can use it and a library's user links none.
package struct PictureFile {
    private static let exifMark = Array("Exif\0\0".utf8)
    private static let imageChunks: Set = [
        "IHDR", "PLTE", "IDAT", "IEND", "tRNS", "gAMA", "cHRM", "sRGB", "sBIT", "bKGD", "pHYs",
    ]

    package let format: PictureFormat
    /// At least 1.
    package private(set) var width = 0
    package private(set) var height = 0
    /// Exif's number for how the camera was held, from 1 (upright) to 8.
    package private(set) var orientation = 1
    /// The file with only the parts that make up the image.
    package private(set) var bare: [UInt8] = []

    package init(_ bytes: [UInt8]) throws(ProfileError) {
        guard let format = PictureFormat(of: bytes) else {
            let isHEIC = bytes.dropFirst(4).starts(with: "ftyp".utf8)
            throw ProfileError(
                bytes.isEmpty
                    ? "It is empty."
                    : "It is \(isHEIC ? "HEIC or AVIF, " : "")not a JPEG or PNG. Convert it to one of those.")
        }
        self.format = format
        let isWhole = format == .jpeg ? readSegments(of: bytes) : readChunks(of: bytes)
        guard isWhole, width > 0, height > 0 else { throw .damaged(format, "cut short or garbled") }
    }

    /// The same image with no location, camera or comment. A JPEG keeps its orientation, and so stays upright.
    package static func withoutMetadata(_ picture: Data) throws(ProfileError) -> Data {
        let file = try PictureFile([UInt8](picture))
        guard file.format == .jpeg, file.orientation != 1 else { return Data(file.bare) }
        let header: [UInt8] = [0x4D, 0x4D, 0, 42, 0, 0, 0, 8]
        let oneTag: [UInt8] = [0, 1, 0x01, 0x12, 0, 3, 0, 0, 0, 1, 0, UInt8(file.orientation), 0, 0, 0, 0, 0, 0]
        let block = exifMark + header + oneTag
        var bytes = file.bare
        bytes.insert(contentsOf: [0xFF, 0xE1, 0, UInt8(block.count + 2)] + block, at: 2)
        return Data(bytes)
    }

    private mutating func readSegments(of bytes: [UInt8]) -> Bool {
        bare = Array(bytes.prefix(2))
        var rest = bytes.dropFirst(2)
        var isInScan = false
        while true {
            // In compressed data, FF is followed by 00 or by a restart marker; anything else begins a segment.
            var marker = rest.startIndex
            while true {
                guard let next = bytes[marker...].firstIndex(of: 0xFF), next + 1 < bytes.count else { return false }
                marker = next + 1
                if bytes[marker] != 0, bytes[marker] != 0xFF, !(0xD0...0xD7).contains(bytes[marker]) { break }
            }
            // Anywhere but after a scan's header, bytes between segments are no part of the image.
            if isInScan { bare += rest[..<(marker - 1)] }
            rest = bytes[(marker - 1)...]
            let kind = bytes[marker]
            isInScan = kind == 0xDA
            // What follows the end, such as a second picture or a video, goes too.
            if kind == 0xD9 {
                bare += rest.prefix(2)
                return true
            }
            let length = rest.number(at: 2, bytes: 2)
            guard length >= 2, length <= rest.count - 2 else { return false }
            if keepsSegment(kind, body: rest.dropFirst(4).prefix(length - 2)) { bare += rest.prefix(length + 2) }
            rest = rest.dropFirst(length + 2)
        }
    }

    private mutating func keepsSegment(_ kind: UInt8, body: ArraySlice<UInt8>) -> Bool {
        switch kind {
        case 0xC0...0xC3, 0xC5...0xC7, 0xC9...0xCB, 0xCD...0xCF:
            // A decoder believes the first frame header, so the limits must too.
            if width == 0 { (height, width) = (body.number(at: 1, bytes: 2), body.number(at: 3, bytes: 2)) }
            return true
        // These two, at their plain length, only say how the colours are stored.
        case 0xE0: return body.starts(with: "JFIF\0".utf8) && body.count == 14
        case 0xEE: return body.starts(with: "Adobe".utf8) && body.count == 12
        case 0xE1...0xEF, 0xFE:
            if body.starts(with: Self.exifMark) { readOrientation(from: body) }
            return false
        default: return true
        }
    }

    private mutating func readChunks(of bytes: [UInt8]) -> Bool {
        bare = Array(bytes.prefix(8))
        var rest = bytes.dropFirst(8)
        while rest.count >= 12 {
            let length = rest.number(at: 0, bytes: 4)
            guard length <= rest.count - 12 else { return false }
            let name = String(decoding: rest.dropFirst(4).prefix(4), as: UTF8.self)
            let body = rest.dropFirst(8).prefix(length)
            if name == "IHDR", width == 0 {
                width = body.number(at: 0, bytes: 4)
                height = body.number(at: 4, bytes: 4)
            }
            if name == "eXIf" { readOrientation(from: body) }
            if Self.imageChunks.contains(name) { bare += rest.prefix(length + 12) }
            if name == "IEND" { return true }
            rest = rest.dropFirst(length + 12)
        }
        return false
    }

    /// An Exif block is a TIFF header and a directory of 12-byte tags, in the byte order that the header names.
    private mutating func readOrientation(from block: ArraySlice<UInt8>) {
        let tiff = block.dropFirst(block.starts(with: Self.exifMark) ? Self.exifMark.count : 0)
        let number = { (offset: Int, count: Int) in
            let bytes = tiff.dropFirst(offset).prefix(count)
            return (tiff.first == UInt8(ascii: "I") ? bytes.reversed()[...] : bytes).number(at: 0, bytes: count)
        }
        let directory = min(number(4, 4), tiff.count)
        let tags = (0..<min(number(directory, 2), tiff.count / 12)).lazy.map { directory + 2 + 12 * $0 }
        guard let tag = tags.first(where: { number($0, 2) == 0x0112 }), (1...8).contains(number(tag + 8, 2)) else {
            return
        }
        orientation = number(tag + 8, 2)
    }
}

extension ArraySlice<UInt8> {
    /// A big-endian number, of which the bytes past the end are left out.
    fileprivate func number(at offset: Int, bytes: Int) -> Int {
        Int(clamping: dropFirst(offset).prefix(bytes).reduce(0 as UInt32) { $0 << 8 | UInt32($1) })
    }
}

extension ProfileError {
    package static func damaged(_ format: PictureFormat, _ detail: String) -> ProfileError {
        ProfileError("The \(format.rawValue) is damaged (\(detail)).")
    }
}
