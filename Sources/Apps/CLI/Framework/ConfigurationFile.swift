import Glibc
import ShakeMatch
import ShakeSystem
import ShakeText

/// Options that stand in a file: `name = value` lines, for every command that has the option, or under a `[command]`
/// heading for that one alone. The command line wins over a section, and a section over the lines above all sections.
struct ConfigurationFile {
    static let sizeLimit = 65_536
    static let version = "1"

    private let command: Command
    private var section: Command?
    private var general: [String: [String]] = [:]
    private var specific: [String: [String]] = [:]

    static func path(for invocation: Invocation) -> String {
        invocation.value(.configuration) ?? baseFolder("XDG_CONFIG_HOME", otherwise: ".config") + "/shakematch/config"
    }

    static func apply(to invocation: inout Invocation) throws(UsageError) {
        let path = path(for: invocation)
        guard invocation.has(.configuration) || access(path, F_OK) == 0 else { return }
        var file = ConfigurationFile(command: invocation.command)
        let lines = try text(of: path).split(omittingEmptySubsequences: false, whereSeparator: \.isNewline)
        for (index, line) in lines.enumerated() {
            do {
                try file.read(withoutComment(line).trimmed)
            } catch {
                throw UsageError("\(path), line \(index + 1): \(error)")
            }
        }
        let typed = Set(invocation.settings.keys)
        for source in [file.specific, file.general] {
            let overruled = invocation.command.rivals.filter { $0.contains(where: invocation.has) }.joined().map(\.name)
            invocation.settings.merge(source.filter { !overruled.contains($0.key) }) { first, _ in first }
        }
        invocation.configured = Set(invocation.settings.keys).subtracting(typed)
    }

    private static func text(of path: String) throws(UsageError) -> String {
        let bytes: [UInt8]
        do {
            let descriptor = try systemCall("read \(path)") { open(path, O_RDONLY | O_CLOEXEC) }
            defer { close(descriptor) }
            bytes = try readToEnd(descriptor, limit: sizeLimit, action: "read \(path)")
        } catch {
            throw UsageError(error.description)
        }
        guard let text = Charset.decode(bytes, from: Charset.wideEncoding(of: bytes) ?? "UTF-8"), !text.utf8.contains(0)
        else {
            throw UsageError("\(path) is not UTF-8 text. Save it as that.")
        }
        return String(text.unicodeScalars.drop { $0 == "\u{FEFF}" })
    }

    private mutating func read(_ line: String) throws(UsageError) {
        guard !line.isEmpty else { return }
        if line.hasPrefix("["), line.hasSuffix("]") {
            let (named, rest) = try Parser.command(
                in: line.dropFirst().dropLast().split(separator: " ").map(String.init))
            guard rest.isEmpty else { throw UsageError("\(line) names no command.") }
            section = named
            return
        }
        let name = String(String(line.prefix { $0 != "=" }).trimmed.lowercased().drop { $0 == "-" })
        let given = line.firstIndex(of: "=").map { unquoted(String(line[$0...].dropFirst()).trimmed) }
        if name == "version" {
            guard given == Self.version else { throw UsageError("this program reads version \(Self.version) alone.") }
            return
        }
        let option = try option(named: name)
        guard given != nil || option.placeholder == nil || option.kind.isOptional else {
            throw UsageError("write it as `\(name) = \(option.placeholder ?? "")`.")
        }
        let value = try Parser.checked(
            option.placeholder == nil ? given?.lowercased() ?? "true" : given ?? "", for: option)
        if section?.name == command.name {
            specific[name, default: []].append(value)
        } else if section == nil, command.allOptions.contains(where: { $0.name == name && !$0.needsSection }) {
            general[name, default: []].append(value)
        }
    }

    private func option(named name: String) throws(UsageError) -> Option {
        if let section { return try Parser.option(named: name, of: section) }
        let known = command.allOptions + Command.all.flatMap(\.options)
        if let option = known.first(where: { $0.name == name }) { return option }
        let hint = suggestion(for: name, among: known.map(\.name)) ?? "Lines look like `room = attic`."
        throw UsageError("there is no option '\(name)'. \(hint)")
    }
}

/// As in a shell, a comment begins with a `#` at the start of a word, outside quotes.
private func withoutComment(_ line: Substring) -> String {
    var quote: Character?
    var kept = ""
    for character in line {
        if quote == nil, character == "#", kept.last?.isWhitespace ?? true { break }
        if character == quote {
            quote = nil
        } else if quote == nil, "\"'".contains(character), kept.last?.isLetter != true {
            quote = character
        }
        kept.append(character)
    }
    return kept
}

/// Takes off quotes that enclose the whole value, and leaves those that belong to a shell command.
private func unquoted(_ text: String) -> String {
    let inner = text.dropFirst().dropLast()
    guard text.count >= 2, let quote = text.first, "\"'".contains(quote), text.last == quote, !inner.contains(quote)
    else { return text }
    return String(inner)
}
