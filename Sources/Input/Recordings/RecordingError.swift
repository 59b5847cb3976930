import ShakeEvdev
import ShakeSystem

/// A recording that can't be read: which, why, and what to try.
package struct RecordingError: Error, Equatable, CustomStringConvertible {
    package let file: String
    package let problem: RecordingProblem

    package var description: String { "Cannot read \(file): \(problem)" }
}

package enum RecordingProblem: Error, Equatable, CustomStringConvertible {
    case system(SystemError)
    case badOptions
    case empty
    case noSamples
    case unsupported(String)
    case newerFormat
    case damagedArchive(String)
    case unpacksTooLarge
    case tooManyEntries
    case nothingInArchive
    case nothingInJSON
    case lineTooLong(line: Int)
    case tooDeep(line: Int)
    case badJSON(line: Int, expected: String)
    case preambleTooLong
    case noHeader
    case noAcceleration(columns: [String])
    case otherSensor(String)
    case noAccelerometerRows(column: String, sensors: [String])
    case noSuchColumns([String])
    case needsRate
    case needsUnit
    case allZeros
    case needsCounts
    case unsignedCounts
    case firstColumnIsNoTime
    case badEdgeImpulse(String)
    case badCell(line: Int, column: Int?, name: String, text: String, expected: String)
    case tooManyCells(line: Int, found: Int, expected: Int)
    case thousandsMarks
    case timeRunsBackwards
    case timeStandsStill
    case tooLong
    case undescribedDevice
    case notAMotionSensor(String, NotAMotionSensor)
    case noEvents(String)
    case badEvent(line: Int, text: String)

    package var description: String {
        switch self {
        case .system(let error): "\(error.reason)."
        case .badOptions: "--rate takes 0.001 to 1000000 samples a second, and --columns takes T,X,Y,Z or X,Y,Z."
        case .empty: "it is empty."
        case .noSamples: "it holds no samples."
        case .unsupported(let kind): "it is \(kind). Export the recording as CSV or JSON, plain, gzipped or in a zip."
        case .newerFormat: "it was recorded by a later version of shakematch. Upgrade to read it."
        case .damagedArchive(let reason): "the archive is damaged (\(reason)). Copy or export it again."
        case .unpacksTooLarge:
            "it unpacks past the limit of \(RecordingLimits.largestUnpacked >> 30) GiB, or of "
                + "\(RecordingLimits.highestPackingRatio) times its size. If you trust it, unpack it first."
        case .tooManyEntries:
            "the archive holds more than the limit of \(RecordingLimits.mostArchiveEntries) files. Unpack it first."
        case .nothingInArchive: "no file in the archive holds acceleration. Export with the accelerometer turned on."
        case .nothingInJSON:
            #"it holds no samples. Each should be an object such as {"time": 0, "x": 0, "y": 0, "z": 1}."#
        case .lineTooLong(let line):
            "line \(line) is too long: the limit for a line or a JSON record is \(RecordingLimits.longestLine) bytes."
        case .tooDeep(let line):
            "line \(line): the JSON is nested deeper than the limit of \(RecordingLimits.deepestJSON) levels."
        case .badJSON(let line, let expected): "line \(line) is not valid JSON: expected \(expected)."
        case .preambleTooLong:
            "it has no row of numbers in its first \(RecordingLimits.longestPreamble) lines, which is the limit. "
                + "Delete the lines above the header."
        case .noHeader: "no row names its columns. Give their numbers with --columns T,X,Y,Z, such as 1,2,3,4."
        case .noAcceleration(let columns):
            "found no x, y and z of acceleration\(Self.among(columns)). Name them with --columns T,X,Y,Z."
        case .otherSensor(let sensor): "it holds \(sensor) readings, not acceleration. Give the accelerometer's file."
        case .noAccelerometerRows(let column, let sensors):
            "its column \"\(column.excerpt)\" names each row's sensor, and none as an accelerometer"
                + "\(Self.among(sensors)). Keep only the accelerometer's rows."
        case .noSuchColumns(let columns):
            "it lacks some of the columns that --columns names\(Self.among(columns)). Check their names or numbers."
        case .needsRate: "it has no column of times. Give the samples a second with --rate HZ."
        case .allZeros:
            "its readings are all zero, as a sensor's are while it is asleep or not wired. Wake it, and record again."
        case .needsUnit:
            "it names no known unit of acceleration, and gravity doesn't show one. Give --unit g, mg or m/s2, "
                + "or for raw counts --counts PER_G[,ZERO]."
        case .needsCounts:
            "its numbers seem to be counts around an offset, as an analogue sensor gives. Say how many make a g and "
                + "what 0 g reads, as in --counts 102,512. If they are not counts, give --unit."
        case .unsignedCounts:
            "its numbers seem to be 16-bit counts that have lost their sign, so that -1 reads 65535. "
                + "Have the board print them as int16_t."
        case .firstColumnIsNoTime:
            "the numbers that were taken for its times don't rise. Give the numbers of its columns with --columns X,Y,Z."
        case .badEdgeImpulse(let reason): "it is in Edge Impulse's format, but \(reason). Export it again, or as CSV."
        case .badCell(let line, let column, let name, let text, let expected):
            "line \(line), column \(column.map { "\($0) (\(name.excerpt))" } ?? name.excerpt): "
                + (text.isEmpty ? "\(expected) is missing." : "\"\(text.excerpt)\" is not \(expected).")
                + " Correct or delete that row."
        case .tooManyCells(let line, let found, let expected):
            "line \(line) has \(found) cells where \(expected) are expected. "
                + "If its numbers have decimal commas, separate the cells with semicolons."
        case .thousandsMarks:
            "its numbers seem to have thousands marks, and 1,000 could be 1 or 1000. Save it without them."
        case .timeRunsBackwards: "its times keep running backwards. Sort the rows by time, or give --rate HZ."
        case .timeStandsStill: "its times don't advance. Give the samples a second with --rate HZ."
        case .tooLong: "its times span more than 30 years. Check the time column, or give --rate HZ."
        case .undescribedDevice: "the log doesn't describe its device. Keep the lines that come before the events."
        case .notAMotionSensor(let name, let reason):
            "\"\(name.excerpt)\" is not a motion sensor: \(reason). `shakematch devices` lists the ones that are."
        case .noEvents(let name):
            "it describes the motion sensor \"\(name.excerpt)\" but holds no samples. Record while the device moves."
        case .badEvent(let line, let text):
            "line \(line): \"\(text.excerpt)\" is not an input event. Correct or delete that line."
        }
    }

    private static func among(_ columns: [String]) -> String {
        let names = columns.prefix(8).map { "\"\($0.excerpt)\"" } + (columns.count > 8 ? ["..."] : [])
        return columns.isEmpty ? "" : " (it has \(names.joined(separator: ", ")))"
    }
}

/// What was assumed or repaired while reading, as sentences for the user.
final class Warnings {
    private static let most = 20
    private(set) var all: [String] = []

    func add(_ warning: String) {
        if all.count < Self.most, !all.contains(warning) { all.append(warning) }
    }

    func addCutOff(line: Int) {
        add("The end (line \(line)) is incomplete and was left out.")
    }
}

extension String {
    /// Text from a file, made short and safe for a terminal.
    var excerpt: String { unicodeScalars.count > 60 ? printable(first: 60) + "..." : printable(first: 60) }

    /// The first characters, with any that could steer a terminal or break a line shown as `?`.
    package func printable(first count: Int) -> String {
        let hidden: [Unicode.GeneralCategory] = [.control, .format, .lineSeparator, .paragraphSeparator, .unassigned]
        let scalars = unicodeScalars.prefix(count).map { hidden.contains($0.properties.generalCategory) ? "?" : $0 }
        return String(UnicodeScalarView(scalars))
    }
}
