import FoundationEssentials
import ShakeProfiles
import ShakeTestSupport
import Testing

private func export(_ profiles: [Profile], as format: ContactExport.Format) throws -> [UInt8] {
    var export = ContactExport(format: format)
    return try export.opening + profiles.flatMap { try export.bytes(for: $0.asContact) } + export.closing
}

@Suite struct ExportTests {
    @Test(arguments: [ContactExport.Format.vcard, .json]) func whatIsExportedIsImportedWhole(
        format: ContactExport.Format
    ) throws {
        for seed: UInt64 in 0..<150 {
            var generator = SeededGenerator(seed: seed)
            let profiles = (0..<2).map { _ in Profile.random(using: &generator) }
            let cards = try ImportedCard.all(in: export(profiles, as: format))
            #expect(cards.map(\.profile) == profiles, "seed \(seed)")
            #expect(cards.allSatisfy { $0.warnings.isEmpty }, "seed \(seed)")
        }
    }

    @Test func vCardLinesAreShortAndEachIsWholeUTF8() throws {
        var generator = SeededGenerator(seed: 7)
        let lines = try export((0..<50).map { _ in .random(using: &generator) }, as: .vcard).split(separator: 0x0A)
        #expect(lines.allSatisfy { $0.count <= 76 && $0.last == 0x0D && String(validating: $0, as: UTF8.self) != nil })
    }

    @Test func aCardFoldedAnywhereReadsTheSame() throws {
        for seed: UInt64 in 0..<100 {
            var generator = SeededGenerator(seed: seed)
            let profile = Profile.random(using: &generator)
            let lines = VCardWriter.card(forOwn: profile).split(separator: [0x0D, 0x0A]).map { line in
                let cut = Int.random(in: 4...60, using: &generator)
                return line.count > cut ? Array(line.prefix(cut) + [0x0A, 0x09] + line.dropFirst(cut)) : Array(line)
            }
            #expect(
                try ImportedCard.all(in: Array(lines.joined(separator: [0x0A]))).map(\.profile) == [profile],
                "seed \(seed)")
        }
    }

    @Test(arguments: ["\r", "\r\n", "\u{85}", "\u{2028}", "\u{0B}"]) func noLineEndAddsAProperty(end: String) throws {
        let card = try ImportedCard.all(in: export([Profile(userName: "a\(end)TEL:1")], as: .vcard))
        #expect(card.map(\.profile.userName) == ["a\nTEL:1"] && card[0].profile.phones.isEmpty)
    }

    @Test(arguments: [
        ("Aiko", "Aiko"), ("=1+1", "'=1+1"), ("  @SUM(A1)", "'  @SUM(A1)"), ("+1 202", "'+1 202"), ("-2", "'-2"),
        ("\u{1}=1", "'=1"), ("\t=1", "'\t'=1"), ("a;=1", "a;'=1"), ("a\n=1", "a\n'=1"), ("a;\"=1", "a;'\"\"=1"),
        ("a-b=c", "a-b=c"), ("0123", "'0123"), ("123", "123"), ("4915112345678", "'4915112345678"),
        ("say \"hi\", ok", "say \"\"hi\"\", ok"), ("＝1", "'＝1"),
    ]) func noCellIsAFormula(name: String, cell: String) throws {
        let text = String(decoding: try export([Profile(userName: name)], as: .csv), as: UTF8.self)
        #expect(text.hasSuffix("\"3f9a\",\"\(cell)\",,,,,,,\r\n"))
    }
}
