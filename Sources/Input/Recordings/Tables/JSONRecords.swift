/// Streams the records of JSON or JSON Lines: the objects at the top level, or in an array at any depth.
///
/// A record is flattened, so `{"acc": {"x": 1}}` and `{"acc": [1]}` both have the key `acc.x`. An object that holds
/// an array of objects is taken as a wrapper around them. Only one record is in memory at a time.
final class JSONRecords {
    private struct Field {
        let key: Range<Int>
        let value: Range<Int>
    }

    private struct Container {
        let isArray: Bool
        let isRecord: Bool
        /// The length of the key that leads here.
        let pathLength: Int
        var count = 0
    }

    private struct CutOff: Error {}

    private let stream: ByteStream
    private let warnings: Warnings
    /// The keys and values of the present record, end to end.
    private let text = UnsafeMutablePointer<UInt8>.allocate(capacity: RecordingLimits.longestLine)
    // These change with every byte, and the run-time check of each access would cost more than the parsing.
    @exclusivity(unchecked) private var length = 0
    @exclusivity(unchecked) private var fields: [Field] = []
    @exclusivity(unchecked) private var path: [UInt8] = []
    @exclusivity(unchecked) private var containers: [Container] = []
    @exclusivity(unchecked) private var currentLine = 1
    /// Where the present record starts.
    private(set) var line = 1

    static func recognizes(_ head: Bytes) -> Bool {
        let lines = head.split(separator: .lineFeed).map(Bytes.init(rebasing:)).drop { $0.isComment || $0.isEmptyLine }
        let marks = Array(lines.joined().lazy.filter { !$0.isBlank }.prefix(2))
        // A title such as `[Accelerometer]` is not JSON.
        guard marks.first?.is("[") == true else { return marks.first?.is("{") == true }
        return marks.allSatisfy("[{]".utf8.contains)
            || lines.first?.allSatisfy("[],.-0123456789 \r".utf8.contains) == true
    }

    init(_ stream: ByteStream, warnings: Warnings) {
        self.stream = stream
        self.warnings = warnings
    }

    deinit {
        text.deallocate()
    }

    var fractionRead: Double? { stream.fractionRead }
    var keys: [String] { fields.prefix(RecordingLimits.mostColumns).map { bytes($0.key.prefix(200)).text } }

    /// The present record's value for a key, without its quotes.
    subscript(key: [UInt8]) -> Bytes? {
        fields.first { $0.key.count == key.count && bytes($0.key).elementsEqual(key) }.map { bytes($0.value).trimmed }
    }

    /// Moves to the next record. False at the end.
    func advance() throws(RecordingProblem) -> Bool {
        do {
            while try !containers.isEmpty || peekPastBlanks() != nil {
                if try step(), !fields.isEmpty { return true }
            }
        } catch let problem as RecordingProblem {
            throw problem
        } catch {
            warnings.addCutOff(line: currentLine)
            containers = []
        }
        return false
    }

    /// Reads one member, element or closing bracket, and says whether that ended a record.
    private func step() throws -> Bool {
        guard let container = containers.last else {
            // Some loggers put comments or commas between the objects.
            if try accept("#") || accept("/") {
                while try stream.peek().first ?? .lineFeed != .lineFeed { stream.consume(1) }
            } else if try !accept(",") {
                try readValue()
            }
            return false
        }
        let closing: Unicode.Scalar = container.isArray ? "]" : "}"
        let hasComma = try container.count == 0 || accept(",")
        if try accept(closing) { return containers.removeLast().isRecord }
        guard hasComma else { throw expected("a comma or \(closing)") }
        containers[containers.count - 1].count += 1
        path.removeLast(max(0, path.count - container.pathLength))
        if !path.isEmpty { path.append(UInt8(ascii: ".")) }
        if container.isArray {
            path.append(container.count < 3 ? UInt8(ascii: "x") + UInt8(container.count) : UInt8(ascii: "_"))
        } else {
            guard try accept("\"") else { throw expected("a key in double quotes") }
            let key = try readString()
            path += bytes(key)
            length = key.lowerBound
            guard try accept(":") else { throw expected("a colon") }
        }
        try readValue()
        return false
    }

    private func readValue() throws {
        let isArray = try accept("[")
        if try isArray || accept("{") {
            guard containers.count < RecordingLimits.deepestJSON else {
                throw RecordingProblem.tooDeep(line: currentLine)
            }
            let isRecord = !isArray && containers.last?.isArray != false
            if isRecord {
                length = 0
                line = currentLine
                fields.removeAll(keepingCapacity: true)
                path.removeAll(keepingCapacity: true)
                containers = containers.contains(where: \.isRecord) ? containers.map(Self.wrapper) : containers
            }
            containers.append(Container(isArray: isArray, isRecord: isRecord, pathLength: path.count))
            return
        }
        let start = length
        for byte in path { try append(byte) }
        let key = start..<length
        let value = try accept("\"") ? try readString() : try readWord()
        // What lies outside any record, or far down a list, is of no use and must not pile up.
        if containers.contains(where: \.isRecord), containers.last?.isArray == false || path.last?.is("_") == false {
            fields.append(Field(key: key, value: value))
        } else {
            length = start
        }
    }

    private static func wrapper(_ container: Container) -> Container {
        Container(isArray: container.isArray, isRecord: false, pathLength: 0, count: container.count)
    }

    /// After the opening quote. Escapes outside `\u` keep their second character, which is right for `\/` and `\"`.
    private func readString() throws -> Range<Int> {
        let start = length
        while case let byte = try take(), byte != .quote {
            if byte == .lineFeed {
                let problem = expected("a closing quote")
                throw try peekPastBlanks() == nil ? CutOff() : problem
            }
            guard byte.is("\\") else {
                try append(byte)
                continue
            }
            let escaped = try take()
            guard escaped.is("u") else {
                try append(escaped)
                continue
            }
            let digits = String(decoding: [try take(), try take(), try take(), try take()], as: UTF8.self)
            guard let code = UInt16(digits, radix: 16) else { throw expected("four hexadecimal digits after \\u") }
            for byte in (Unicode.Scalar(code) ?? "\u{FFFD}").utf8 { try append(byte) }
        }
        return start..<length
    }

    /// A number, `true`, `null` or the like. Whoever needs its value checks it.
    private func readWord() throws -> Range<Int> {
        let start = length
        while true {
            guard let byte = try stream.peek().first else { throw CutOff() }
            guard byte.isDigit || (byte | 0x20) &- 97 < 26 || byte.is(".") || byte.is("-") || byte.is("+") else {
                break
            }
            try append(try take())
        }
        guard length > start else { throw expected("a value") }
        return start..<length
    }

    @inline(__always)
    private func append(_ byte: UInt8) throws {
        guard length < RecordingLimits.longestLine else { throw RecordingProblem.lineTooLong(line: currentLine) }
        text[length] = byte
        length &+= 1
    }

    @inline(__always)
    private func take() throws -> UInt8 {
        guard let byte = try stream.peek().first else { throw CutOff() }
        stream.consume(1)
        return byte
    }

    private func accept(_ character: Unicode.Scalar) throws -> Bool {
        guard let byte = try peekPastBlanks() else { throw CutOff() }
        if byte.is(character) { stream.consume(1) }
        return byte.is(character)
    }

    private func peekPastBlanks() throws -> UInt8? {
        while let byte = try stream.peek().first {
            if byte > .space { return byte }
            if byte == .lineFeed { currentLine += 1 }
            stream.consume(1)
        }
        return nil
    }

    private func expected(_ what: String) -> RecordingProblem { .badJSON(line: currentLine, expected: what) }

    private func bytes(_ range: Range<Int>) -> Bytes { Bytes(start: text + range.lowerBound, count: range.count) }
}
