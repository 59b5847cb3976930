/// Draws digits in blocks, five lines high, to be read across a table.
enum LargeDigits {
    private static let font = [
        "### .#. ### ### #.# ### ### ### ### ###",
        "#.# ##. ..# ..# #.# #.. #.. ..# #.# #.#",
        "#.# .#. ### ### ### ### ### ..# ### ###",
        "#.# .#. #.. ..# ..# ..# #.# ..# #.# ..#",
        "### ### ### ### ..# ### ### ..# ### ###",
    ].map { $0.split(separator: " ") }

    /// Lines of equal width with a margin all round, or nil if they don't fit. Whatever is not a digit leaves a gap.
    static func lines(for text: String, within columns: Int) -> [String]? {
        let rows = font.map { glyphs in
            "." + text.map { $0.wholeNumberValue.map { glyphs[$0 % 10] } ?? "." }.joined(separator: ".") + "."
        }
        // A cell is about twice as high as it is wide, so two make a square.
        let scale = min(columns / rows[0].count, 2)
        guard scale > 0 else { return nil }
        let margin = String(repeating: ".", count: rows[0].count)
        return ([margin] + rows + [margin]).map { row in
            row.map { String(repeating: $0 == "#" ? "█" : " ", count: scale) }.joined()
        }
    }
}
