import ShakeMatch

/// The command table as a man page and as Docs/commands.md.
enum Reference {
    static let noMatchReasons = NoMatchReason.allCases.map { "`\($0.rawValue)`" }.joined(separator: ", ")

    private static var commands: [Topic] {
        Command.all.map { command in
            let alias = command.alias.map { " Plain `\($0)` does the same." } ?? ""
            return Topic(
                title: command.name, prose: "    \(command.usage)\n\n\(command.summary).\(alias)\n\n\(command.details)",
                terms: command.options.map { ($0.usage, $0.help) })
        }
    }

    static var markdown: String {
        let head = "# Commands\n\n<!-- `make reference` writes this page from the command table. -->"
        return ([head] + commands.map(markdown) + Topic.general.map(markdown)).joined(separator: "\n\n")
    }

    static var manPage: String {
        let head = """
            .TH SHAKEMATCH 1 "" "shakematch \(Program.version)" "User Commands"
            .ad l
            .nh
            .SH NAME
            shakematch \\- \(roff(Program.summary.lowercased()))
            .SH SYNOPSIS
            .B shakematch
            .IR COMMAND " [" options ]
            .SH COMMANDS
            """
        let sections =
            commands.map { ".SS \($0.title)\n" + roff($0) }
            + Topic.general.map { ".SH \($0.title.uppercased())\n" + roff($0) }
        return ([head] + sections).joined(separator: "\n")
    }

    private static func markdown(_ topic: Topic) -> String {
        let prose = topic.prose.split(separator: "\n\n").map { paragraph in
            paragraph.hasPrefix(" ") ? String(paragraph) : Help.wrapped(paragraph, to: 120).joined(separator: "\n")
        }
        let rows = topic.terms.map {
            "| " + ["`\($0)`", $1].map { $0.replacing("|", with: "\\|") }.joined(separator: " | ") + " |"
        }
        let table = (["| \(topic.heading.0) | \(topic.heading.1) |", "|---|---|"] + rows).joined(separator: "\n")
        return (["## " + topic.title] + prose + (rows.isEmpty ? [] : [table])).joined(separator: "\n\n")
    }

    private static func roff(_ topic: Topic) -> String {
        let prose = topic.prose.split(separator: "\n\n").map { paragraph in
            paragraph.hasPrefix(" ")
                ? ".nf\n\(roff(String(paragraph)))\n.fi" : roff(paragraph.split(separator: "\n").joined(separator: " "))
        }
        return ([prose.joined(separator: "\n.PP\n")] + topic.terms.map { ".TP\n\\fB\(roff($0))\\fR\n\(roff($1))" })
            .joined(separator: "\n")
    }

    /// Escapes the text, and sets what stands between backticks in bold.
    private static func roff(_ text: String) -> String {
        let escaped = text.replacing("\\", with: "\\e").replacing("-", with: "\\-").replacing("'", with: "\\(aq")
        let parts = escaped.split(separator: "`", omittingEmptySubsequences: false).enumerated()
        return (text.hasPrefix(".") ? "\\&" : "") + parts.map { $0 % 2 == 1 ? "\\fB\($1)\\fR" : String($1) }.joined()
    }
}
