import ShakeMatch

/// A command as the user asked for it, from the command line and the configuration file.
struct Invocation: Sendable {
    let command: Command
    var operands: [String] = []
    /// By option name. A flag holds "true" or "false".
    var settings: [String: [String]] = [:]
    /// The names of the settings that came from the configuration file.
    var configured: Set<String> = []

    func has(_ option: Option) -> Bool {
        guard let value = value(option) else { return false }
        let isSwitch = option.placeholder == nil || option.kind.isOptional
        return !isSwitch || value != "false"
    }

    func value(_ option: Option) -> String? { settings[option.name]?.last }
    func values(_ option: Option) -> [String] { settings[option.name] ?? [] }

    /// For an option whose value may be left out: nil unless one was given.
    func explicitValue(_ option: Option) -> String? {
        value(option).flatMap { ["", "true", "false"].contains($0) ? nil : $0 }
    }

    /// For an option made with `choices:`, whose value the parser has checked.
    func choice<Choice: RawRepresentable<String>>(_ option: Option) -> Choice? {
        value(option).flatMap(Choice.init(rawValue:))
    }

    func number(_ option: Option, in range: ClosedRange<Double>) throws(UsageError) -> Double? {
        guard let text = value(option) else { return nil }
        guard let number = Double(text), range.contains(number) else {
            let bounds = [range.lowerBound, range.upperBound].map { Int64(exactly: $0).map(String.init) ?? String($0) }
            throw UsageError("--\(option.name) takes a number from \(bounds[0]) to \(bounds[1]), not '\(text)'.")
        }
        return number
    }

    var wantsJSON: Bool { has(.json) }
    var dataFolder: String { value(.dataFolder) ?? DataFolder.defaultPath }

    /// A line to paste into a shell that runs `words` on the same data folder.
    func commandLine(_ words: String) -> String {
        "shakematch " + words + (value(.dataFolder).map { " --data-dir " + $0.shellQuoted } ?? "")
    }

    /// Makes a device that runs on this data folder read its card and block list again. None need be running.
    func notifyRunningDevice() {
        _ = try? ControlClient(folder: dataFolder).send(.reload)
    }
}

extension String {
    var shellQuoted: String {
        let isPlain = allSatisfy { $0.isASCII && ($0.isLetter || $0.isNumber || "-_./:=,@+".contains($0)) }
        return isPlain && !isEmpty ? self : "'" + replacing("'", with: "'\\''") + "'"
    }
}
