import FoundationEssentials
import ShakeProfiles

/// Makes a photo fit to hand to a stranger: upright, small, and with nothing in it but the image.
package enum Picture {
    package static let mostFileBytes = 32 << 20
    /// A JPEG is decoded at a fraction of its size, which a PNG can't be.
    private static let mostPixels: [PictureFormat: Int] = [.jpeg: 65_000_000, .png: 26_000_000]
    /// iCloud refuses a contact whose photo is larger.
    fileprivate static let mostPreparedBytes = 224_000
    /// A picture no wider or taller than this, and within those bytes, is not compressed anew.
    private static let smallSide = 2048
    private static let scaledSide = 640
    /// A small file from a peer can claim a size that no viewer should be asked to decode.
    private static let mostShownPixels = 4096 * 4096

    /// A small picture with no metadata comes back byte for byte.
    package static func prepare(_ data: Data) throws(ProfileError) -> Data {
        guard data.count <= mostFileBytes else {
            throw ProfileError("It is over \(mostFileBytes >> 20) MiB. Scale it down first.")
        }
        let file = try PictureFile([UInt8](data))
        let limit = mostPixels[file.format] ?? 0
        guard file.width <= limit / file.height else {
            throw ProfileError(
                "It has \(file.width) × \(file.height) pixels, and a \(file.format.rawValue) may have \(limit / 1_000_000) million. Scale it down first."
            )
        }
        // Decoded even when it will be kept, since nothing else shows that it is whole.
        let pixels =
            file.format == .jpeg ? try JPEG.decode(file, sideOfAtLeast: scaledSide * 5 / 8) : try PNG.decode(file)
        let isSmall = file.bare.count <= mostPreparedBytes && max(file.width, file.height) <= smallSide
        if isSmall, file.orientation == 1 { return Data(file.bare) }
        let upright = pixels.shrunk(toFit: scaledSide).oriented(file.orientation)
        for quality: Int32 in [88, 70, 40] {
            let bytes = try JPEG.encode(upright, quality: quality)
            if bytes.count <= mostPreparedBytes { return Data(bytes) }
        }
        throw ProfileError("It doesn't compress to \(mostPreparedBytes / 1000) KB. Scale it down first.")
    }

    /// The format and size of a received picture, without decoding it, or nil if it shouldn't be shown.
    package static func summary(of data: Data?) -> (format: PictureFormat, width: Int, height: Int)? {
        guard let data, let file = try? PictureFile([UInt8](data)), file.width <= mostShownPixels / file.height else {
            return nil
        }
        return (file.format, file.width, file.height)
    }
}

extension Contact {
    /// With its picture scaled down, if an address book would refuse it as it is.
    package var withPictureForAddressBooks: Contact {
        guard let picture = profile.userImage, picture.count > Picture.mostPreparedBytes else { return self }
        var contact = self
        contact.profile.userImage = (try? Picture.prepare(picture)) ?? picture
        return contact
    }
}
