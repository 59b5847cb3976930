/// One row of the table that drives parsing, `--help`, the man page, the reference and shell completion.
struct Command: Sendable {
    /// One or two words, as typed: "run" or "profile set".
    let name: String
    /// Another way to type it: "received" for "received list".
    var alias: String?
    /// One line, with no full stop.
    let summary: String
    /// Paragraphs for `--help` and the manual, parted by blank lines.
    var details = ""
    var operands = Operands.none
    /// Besides `Option.common`. Add `.json` if the command reports.
    var options: [Option] = []
    /// Sets of options that rule each other out.
    var rivals: [[Option]] = []
    let run: @Sendable (Invocation) async throws -> ExitStatus

    var allOptions: [Option] { options + Option.common }
    var spellings: [String] { [name] + (alias.map { [$0] } ?? []) }
    var usage: String {
        ["shakematch", name, operands.names, "[options]"].filter { !$0.isEmpty }.joined(separator: " ")
    }
}

/// The words after a command that aren't options.
struct Operands: Sendable {
    /// As the usage line shows them: "FILE...".
    let names: String
    let count: ClosedRange<Int>
    let kind: ValueKind

    init(_ names: String, count: ClosedRange<Int> = 1...1, kind: ValueKind = .text) {
        self.names = names
        self.count = count
        self.kind = kind
    }

    static let none = Operands("", count: 0...0)
}

/// What a value is, for checking and completing it.
enum ValueKind: Equatable, Sendable {
    case text, file, folder
    case choice([String])
    /// A TCP port that may be left out, as in `--web [PORT]`.
    case optionalPort
    /// The same for `HOST:PORT`.
    case optionalAddress
    /// The same for a Bluetooth adapter. A configuration file may say `true` or `false` instead.
    case optionalAdapter
    /// The same for a name, which its option checks.
    case optionalName

    var isOptional: Bool { [.optionalPort, .optionalAddress, .optionalAdapter, .optionalName].contains(self) }
}

struct Option: Sendable {
    /// Without the leading hyphens.
    let name: String
    /// What the help calls the value, or nil for a flag.
    let placeholder: String?
    let kind: ValueKind
    let repeats: Bool
    /// One line, with no full stop.
    let help: String
    /// Its name means something else to other commands, so a configuration file sets it only under a heading.
    var needsSection = false

    init(_ name: String, _ placeholder: String? = nil, kind: ValueKind = .text, repeats: Bool = false, help: String) {
        self.name = name
        self.placeholder = placeholder
        self.kind = kind
        self.repeats = repeats
        self.help = help
    }

    init(_ name: String, choices: [String], help: String) {
        self.init(name, choices.joined(separator: "|"), kind: .choice(choices), help: help)
    }

    var usage: String {
        "--" + name + (placeholder.map { kind.isOptional ? " [\($0)]" : " " + $0 } ?? "")
    }

    static let json = Option("json", help: "Print JSON, for programs")
    static let dataFolder = Option(
        "data-dir", "DIR", kind: .folder, help: "Keep state here, not in $XDG_DATA_HOME/shakematch")
    static let configuration = Option(
        "config", "FILE", kind: .file, help: "Read options from this file, not $XDG_CONFIG_HOME/shakematch/config")
    static let help = Option("help", help: "Show how to use the command")
    static let common: [Option] = [.dataFolder, .configuration, .help]
}

enum ExitStatus: Int32, Sendable {
    case done = 0
    case failed = 1
    /// Wrong usage or unusable input.
    case unusable = 2
    case noExchange = 3
}

/// Ends the command with this message and status 2. Any other error ends it with its description and status 1.
struct UsageError: Error, CustomStringConvertible {
    let description: String

    init(_ description: String) {
        self.description = description
    }
}
