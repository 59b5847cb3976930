import FoundationEssentials
import ShakePictures
import ShakeProfiles
import ShakeTestSupport
import Testing

/// The end-to-end tests check real photos' orientation and metadata against Pillow.
@Suite struct PictureTests {
    let png: Data
    let jpeg: Data

    init() throws {
        png = try Data(contentsOf: URL(filePath: projectPath("Samples/Profiles/aiko.png")))
        // An Exif chunk that says "upside down" makes the picture come back as a JPEG.
        let exif: [UInt8] =
            Array("MM".utf8) + [0, 42, 0, 0, 0, 8, 0, 1, 1, 0x12, 0, 3, 0, 0, 0, 1, 0, 3, 0, 0, 0, 0, 0, 0]
        jpeg = try Picture.prepare(png.inserting(chunk: "eXIf", exif))
    }

    @Test func aSmallBarePictureStaysByteForByte() throws {
        #expect(PictureFormat(of: jpeg) == .jpeg)
        #expect(try Picture.prepare(png) == png && Picture.prepare(jpeg) == jpeg)
    }

    @Test func metadataGoesWithoutCompressingAnew() throws {
        let secret = Array("51.5N 0.1W".utf8)
        #expect(try Picture.prepare(png.inserting(chunk: "tEXt", secret) + secret) == png)
        #expect(try Picture.prepare(jpeg.prefix(20) + secret + jpeg.dropFirst(20)) == jpeg)
        for marker: UInt8 in [0xE0, 0xE1, 0xE2, 0xED, 0xFE] {
            let segment = [0xFF, marker, 0, UInt8(secret.count + 2)] + secret
            #expect(try Picture.prepare(jpeg.prefix(2) + segment + jpeg.dropFirst(2) + secret) == jpeg)
            #expect(try Picture.prepare(jpeg.dropLast(2) + segment + jpeg.suffix(2)) == jpeg)
        }
    }

    @Test func aLibrarysCardGoesUprightAndWithoutItsLocation() throws {
        let tags: [UInt8] = [0x49, 0x49, 42, 0, 8, 0, 0, 0, 1, 0, 0x12, 1, 3, 0, 1, 0, 0, 0, 6, 0, 0, 0, 0, 0, 0, 0]
        let exif = Array("Exif\0\0".utf8) + tags + "51.5N".utf8
        let photo = jpeg.prefix(2) + [0xFF, 0xE1, 0, UInt8(exif.count + 2)] + exif + jpeg.dropFirst(2)
        let given = try #require(try Cards.toGive(Profile(userImage: photo), sharing: nil).profile?.userImage)
        let file = try PictureFile(Array(given))
        #expect(given.firstRange(of: Data("51.5N".utf8)) == nil && file.orientation == 6 && file.bare == Array(jpeg))

        let heic = try Cards.toGive(Profile(userName: "A", userImage: Data("....ftypheic".utf8)), sharing: nil)
        #expect(heic.profile == Profile(userName: "A") && heic.warnings.count == 1)
    }

    @Test(arguments: [[0, 0, 0x80, 0], [0xFF, 0xFF, 0xFF, 0xFF]] as [[UInt8]]) func aHugeSizeIsRefusedBeforeDecoding(
        side: [UInt8]
    ) {
        let bomb = png.replacingBytes(16..<24, with: side + side)
        let error = thrown(ProfileError.self) { _ = try Picture.prepare(bomb) }
        #expect(error?.description.contains("pixels") == true)
        #expect(Picture.summary(of: bomb) == nil)
    }

    @Test func aPictureThatIsCutShortIsRefused() {
        for whole in [png, jpeg] {
            for count in stride(from: 0, to: whole.count, by: 211) {
                #expect(throws: ProfileError.self) { try Picture.prepare(whole.prefix(count)) }
            }
        }
    }

    @Test func aGarbledPictureIsRefusedOrComesOutWhole() {
        var generator = SeededGenerator(seed: 3)
        for round in 0..<200 {
            var bytes = round.isMultiple(of: 2) ? png : jpeg
            bytes[Int.random(in: 0..<700, using: &generator)] = .random(in: 0...255, using: &generator)
            if let prepared = try? Picture.prepare(bytes) {
                #expect(Picture.summary(of: prepared) != nil, "round \(round)")
            }
        }
    }
}

extension Data {
    /// After a PNG's header. The checksum is wrong, which doesn't matter in a chunk that is dropped.
    fileprivate func inserting(chunk name: String, _ body: [UInt8]) -> Data {
        let chunk: [UInt8] = [0, 0, 0, UInt8(body.count)] + Array(name.utf8) + body + [0, 0, 0, 0]
        return replacingBytes(33..<33, with: chunk)
    }

    fileprivate func replacingBytes(_ range: Range<Int>, with bytes: [UInt8]) -> Data {
        var copy = Data(self)
        copy.replaceSubrange(range, with: bytes)
        return copy
    }
}
