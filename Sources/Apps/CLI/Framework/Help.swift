/// The text of `--help`.
enum Help {
    static func overview(of commands: [Command], style: Style) -> String {
        """
        \(Program.summary).

        \(style("Usage:", .bold)) shakematch COMMAND [options]

        \(columns(commands.map { ($0.name, $0.summary) }, style: style))

        Start with `shakematch demo`. Every command takes --help.
        """
    }

    static func text(for command: Command, style: Style) -> String {
        let details = command.details.split(separator: "\n\n").map { paragraph in
            // An indented paragraph is an example, and keeps its lines.
            paragraph.hasPrefix(" ") ? String(paragraph) : wrapped(paragraph, to: width).joined(separator: "\n")
        }
        let options = columns(command.allOptions.map { ($0.usage, $0.help) }, style: style)
        return ([command.summary + ".", style("Usage:", .bold) + " " + command.usage] + details + [options])
            .joined(separator: "\n\n")
    }

    private static var width: Int { min(max(Console.output.columns ?? 100, 60), 100) }

    private static func columns(_ rows: [(String, String)], style: Style) -> String {
        let indent = min(rows.map(\.0.count).max() ?? 0, 24) + 4
        let margin = "\n" + String(repeating: " ", count: indent)
        return rows.map { name, text in
            let gap = indent - 2 - name.count
            return "  " + style(name, .cyan) + (gap >= 2 ? String(repeating: " ", count: gap) : margin)
                + wrapped(text[...], to: width - indent).joined(separator: margin)
        }.joined(separator: "\n")
    }

    static func wrapped(_ text: Substring, to width: Int) -> [String] {
        text.split(whereSeparator: \.isWhitespace).reduce(into: []) { lines, word in
            if let last = lines.last, last.count + 1 + word.count <= width {
                lines[lines.count - 1] += " " + word
            } else {
                lines.append(String(word))
            }
        }
    }
}
