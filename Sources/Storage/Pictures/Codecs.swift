import CShakeJPEG
import CShakePNG
import ShakeProfiles

/// libturbojpeg.
enum JPEG {
    /// Some phones' files draw these warnings, and show perfectly.
    private static let harmlessWarnings = ["Invalid SOS parameters", "extraneous bytes", "unknown JFIF revision"]

    /// Decodes at the smallest of an eighth, a quarter, a half and full size whose longer side is at least `side`.
    static func decode(_ file: PictureFile, sideOfAtLeast side: Int) throws(ProfileError) -> Pixels {
        let handle = tjInitDecompress()
        defer { tjDestroy(handle) }
        let divisor = [8, 4, 2].first { max(file.width, file.height) / $0 >= side } ?? 1
        var pixels = Pixels(width: (file.width + divisor - 1) / divisor, height: (file.height + divisor - 1) / divisor)
        var width = Int32(0)
        var height = Int32(0)
        var sampling = Int32(0)
        var colours = Int32(0)
        // It fails on unusual sampling that decodes well, so only the decoder's verdict counts.
        tjDecompressHeader3(handle, file.bare, UInt(file.bare.count), &width, &height, &sampling, &colours)
        let isInk = colours == TJCS_CMYK.rawValue || colours == TJCS_YCCK.rawValue
        var decoded = isInk ? [UInt8](repeating: 0, count: pixels.width * pixels.height * 4) : pixels.bytes
        let status = tjDecompress2(
            handle, file.bare, UInt(file.bare.count), &decoded, Int32(pixels.width), 0, Int32(pixels.height),
            (isInk ? TJPF_CMYK : TJPF_RGB).rawValue, TJFLAG_LIMITSCANS)
        if status != 0 {
            let message = String(cString: tjGetErrorStr2(handle))
            guard harmlessWarnings.contains(where: { message.contains($0) }) else { throw .damaged(.jpeg, message) }
        }
        // JPEG stores inks inverted, so a colour is its ink's value dimmed by the black's.
        pixels.bytes =
            isInk
            ? pixels.bytes.indices.map { UInt8(Int(decoded[$0 / 3 * 4 + $0 % 3]) * Int(decoded[$0 / 3 * 4 + 3]) / 255) }
            : decoded
        return pixels
    }

    static func encode(_ pixels: Pixels, quality: Int32) throws(ProfileError) -> [UInt8] {
        let handle = tjInitCompress()
        var output = UnsafeMutablePointer<UInt8>?.none
        var count = UInt(0)
        defer {
            tjFree(output)
            tjDestroy(handle)
        }
        let status = tjCompress2(
            handle, pixels.bytes, Int32(pixels.width), 0, Int32(pixels.height), TJPF_RGB.rawValue, &output, &count,
            Int32(TJSAMP_420.rawValue), quality, 0)
        guard status == 0 else {
            throw ProfileError("It could not be compressed (\(String(cString: tjGetErrorStr2(handle)))).")
        }
        return Array(UnsafeBufferPointer(start: output, count: Int(count)))
    }
}

/// libpng's simplified interface, which needs no `longjmp`.
enum PNG {
    /// Whatever is transparent becomes white.
    static func decode(_ file: PictureFile) throws(ProfileError) -> Pixels {
        // libpng keeps the address of both the record and the file between its two calls.
        let image = UnsafeMutablePointer<png_image>.allocate(capacity: 1)
        image.initialize(to: png_image())
        defer {
            png_image_free(image)
            image.deallocate()
        }
        image.pointee.version = png_uint_32(PNG_IMAGE_VERSION)
        var pixels = Pixels(width: file.width, height: file.height)
        let succeeded = file.bare.withUnsafeBytes { bytes in
            guard png_image_begin_read_from_memory(image, bytes.baseAddress, bytes.count) != 0,
                image.pointee.width == file.width, image.pointee.height == file.height
            else { return false }
            image.pointee.format = shake_png_format_rgb
            image.pointee.flags |= png_uint_32(PNG_IMAGE_FLAG_16BIT_sRGB)
            var white = png_color(red: 255, green: 255, blue: 255)
            return png_image_finish_read(image, &white, &pixels.bytes, 0, nil) != 0
        }
        guard succeeded else { throw .damaged(.png, String(cString: shake_png_message(image))) }
        return pixels
    }
}
