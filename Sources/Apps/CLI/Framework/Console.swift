import FoundationEssentials
import Glibc
import ShakeMatch
import ShakeSystem

/// Standard output for results, standard error for progress and errors. Writes are unbuffered and whole.
struct Console: Sendable {
    static let output = Console(descriptor: STDOUT_FILENO)
    static let errors = Console(descriptor: STDERR_FILENO)

    let descriptor: Int32

    var isTerminal: Bool { isatty(descriptor) == 1 }

    var style: Style {
        Style(usesColour: isTerminal && environmentValue("NO_COLOR") == nil && environmentValue("TERM") != "dumb")
    }

    /// The terminal's width, or nil in a pipe.
    var columns: Int? {
        var size = winsize()
        return ioctl(descriptor, UInt(TIOCGWINSZ), &size) == 0 && size.ws_col > 0 ? Int(size.ws_col) : nil
    }

    /// Throws if the disk is full or the reader has gone; `main` ends quietly on the latter.
    func write(_ bytes: [UInt8]) throws(SystemError) {
        try writeAll(bytes, to: descriptor, action: "write the output")
    }

    func line(_ text: String = "") throws(SystemError) {
        try write(Array(text.utf8) + [0x0A])
    }

    /// One value as one line of JSON.
    func json(_ value: some Encodable) throws {
        let encoder = JSONEncoder()
        encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
        encoder.dateEncodingStrategy = .iso8601
        try write(encoder.encodeForDisplay(value) + [0x0A])
    }

    /// A line on standard error, where a failure to write has nobody left to be reported to.
    static func note(_ text: String) {
        try? errors.line(text)
    }
}

/// Colours text on a terminal and leaves it plain in a pipe.
struct Style: Sendable {
    enum Look: Int, Sendable {
        case bold = 1
        case dim = 2
        case red = 31
        case green = 32
        case yellow = 33
        case blue = 34
        case magenta = 35
        case cyan = 36
    }

    let usesColour: Bool

    /// White text on a colour that is given as `#rrggbb`.
    func callAsFunction(_ text: String, on colour: String) -> String {
        guard usesColour, let rgb = Int(colour.dropFirst(), radix: 16) else { return text }
        return "\u{1B}[1;38;2;255;255;255;48;2;\(rgb >> 16);\(rgb >> 8 & 0xFF);\(rgb & 0xFF)m" + text + "\u{1B}[0m"
    }

    /// `style("matched", .bold, .green)`
    func callAsFunction(_ text: String, _ looks: Look...) -> String {
        guard usesColour else { return text }
        return "\u{1B}[" + looks.map { String($0.rawValue) }.joined(separator: ";") + "m" + text + "\u{1B}[0m"
    }
}
