/// The two kinds of picture that a profile may hold, told by their first bytes and never by a name.
package enum PictureFormat: String, Sendable {
    case jpeg = "JPEG"
    case png = "PNG"

    package init?(of bytes: some Sequence<UInt8>) {
        if bytes.starts(with: [0xFF, 0xD8, 0xFF]) {
            self = .jpeg
        } else if bytes.starts(with: [0x89, 0x50, 0x4E, 0x47, 0x0D, 0x0A, 0x1A, 0x0A]) {
            self = .png
        } else {
            return nil
        }
    }

    package var mediaType: String { "image/" + rawValue.lowercased() }
    package var fileExtension: String { self == .jpeg ? "jpg" : "png" }
}
