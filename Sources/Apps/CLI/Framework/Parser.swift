/// Turns the words of a command line into an `Invocation`.
enum Parser {
    /// The command that the first words name, and the words that follow it.
    static func command(in words: [String]) throws(UsageError) -> (Command, rest: [String]) {
        let words = withSecondWordInPlace(words)
        for count in [2, 1] where words.count >= count {
            let name = words.prefix(count).joined(separator: " ")
            if let command = Command.all.first(where: { $0.spellings.contains(name) }) {
                return (command, Array(words.dropFirst(count)))
            }
        }
        let first = words.first ?? ""
        let family = Command.family(first).map(\.name)
        if family.isEmpty {
            let hint = suggestion(for: first, among: Command.firstWords) ?? "See `shakematch --help`."
            throw UsageError(
                first.hasPrefix("-")
                    ? "Name a command first, then its options. See `shakematch --help`."
                    : "There is no command '\(first)'. \(hint)")
        }
        let typed = words.prefix(2).joined(separator: " ")
        let hint = words.count > 1 ? suggestion(for: typed, among: family) : nil
        throw UsageError("'\(typed)' is not a whole command. " + (hint ?? "Use \(family.joined(separator: ", "))."))
    }

    static func parse(_ words: [String], for command: Command) throws(UsageError) -> Invocation {
        var invocation = Invocation(command: command)
        var words = words[...]
        while let word = words.popFirst() {
            if word == "--" {
                invocation.operands += words
                break
            }
            guard word.hasPrefix("-"), word != "-" else {
                invocation.operands.append(word)
                continue
            }
            let name = word == "-h" ? "help" : String(word.drop { $0 == "-" }.prefix { $0 != "=" })
            let option = try option(named: name, of: command)
            let attached = word.firstIndex(of: "=").map { String(word[$0...].dropFirst()) }
            let given = if let attached { attached } else { try takeValue(of: option, from: &words) }
            let value = try checked(given, for: option)
            guard option.repeats || option.placeholder == nil || !invocation.has(option) else {
                throw UsageError("--\(name) was given twice; it takes one value.")
            }
            invocation.settings[name, default: []].append(value)
        }
        if !invocation.has(.help) { try checkOperands(of: invocation) }
        return invocation
    }

    static func option(named name: String, of command: Command) throws(UsageError) -> Option {
        if let option = command.allOptions.first(where: { $0.name == name }) { return option }
        let hint = suggestion(for: "--" + name, among: command.allOptions.map { "--" + $0.name })
        throw UsageError(
            "`\(command.name)` has no option --\(name). " + (hint ?? "See `shakematch \(command.name) --help`."))
    }

    static func checked(_ value: String, for option: Option) throws(UsageError) -> String {
        switch option.kind {
        case .choice(let choices):
            try require(value, among: choices, for: "--" + option.name)
        case .file where value.isEmpty, .folder where value.isEmpty:
            throw UsageError("--\(option.name) needs a path, and this one is empty.")
        case .optionalPort where !value.isEmpty && UInt16(value) == nil:
            throw UsageError("--\(option.name) takes a port from 0 to 65535, not '\(value)'.")
        case .optionalAdapter where !["", "true", "false"].contains(value):
            guard value.hasPrefix("hci"), UInt16(value.dropFirst(3)).map({ "hci\($0)" }) == value else {
                throw UsageError("--\(option.name) takes an adapter such as hci0, or nothing, not '\(value)'.")
            }
        default:
            if option.placeholder == nil { try require(value, among: ["true", "false"], for: "--" + option.name) }
        }
        return value
    }

    /// Lets options stand between a command's two words, as in `received --json list`.
    private static func withSecondWordInPlace(_ words: [String]) -> [String] {
        guard let first = words.first else { return words }
        let family = Command.family(first)
        let valued = family.flatMap(\.allOptions).filter { $0.placeholder != nil }.map { "--" + $0.name }
        var index = 1
        while index < words.count, words[index].hasPrefix("--") { index += valued.contains(words[index]) ? 2 : 1 }
        guard index < words.count, family.contains(where: { $0.name == first + " " + words[index] }) else {
            return words
        }
        return [first, words[index]] + words[1..<index] + words[(index + 1)...]
    }

    static func checkRivals(of invocation: Invocation) throws(UsageError) {
        for given in invocation.command.rivals.map({ $0.filter(invocation.has) }) where given.count > 1 {
            throw UsageError(given.map { "--" + $0.name }.joined(separator: " and ") + " rule each other out.")
        }
    }

    private static func takeValue(of option: Option, from words: inout ArraySlice<String>) throws(UsageError) -> String
    {
        guard option.placeholder != nil else { return "true" }
        if option.kind == .optionalPort {
            return words.first.flatMap { Int($0) } == nil ? "" : words.removeFirst()
        }
        if option.kind.isOptional, words.first?.hasPrefix("-") != false { return "" }
        guard let value = words.popFirst(), !value.hasPrefix("--") else {
            throw UsageError("--\(option.name) needs a value: \(option.usage).")
        }
        return value
    }

    private static func require(_ value: String, among choices: [String], for what: String) throws(UsageError) {
        guard !choices.contains(value) else { return }
        let hint = suggestion(for: value, among: choices).map { " " + $0 } ?? ""
        throw UsageError("\(what) takes one of \(choices.joined(separator: ", ")); not '\(value)'.\(hint)")
    }

    private static func checkOperands(of invocation: Invocation) throws(UsageError) {
        let command = invocation.command
        let wanted = command.operands.count
        if invocation.operands.count < wanted.lowerBound {
            throw UsageError("`\(command.name)` needs more words.\nUsage: \(command.usage)")
        }
        if invocation.operands.count > wanted.upperBound {
            let extra = invocation.operands[wanted.upperBound]
            let siblings = command.alias.map { Command.family($0).map(\.name) } ?? []
            let hint = suggestion(for: "\(command.alias ?? "") \(extra)", among: siblings).map { " " + $0 } ?? ""
            throw UsageError("`\(command.name)` has no use for '\(extra)'.\(hint)\nUsage: \(command.usage)")
        }
        if case .choice(let choices) = command.operands.kind {
            for operand in invocation.operands { try require(operand, among: choices, for: "`\(command.name)`") }
        }
    }
}
