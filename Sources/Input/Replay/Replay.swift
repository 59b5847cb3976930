import Glibc
import ShakeMotion
import ShakeRecordings
import ShakeSystem

/// A recording to play, and how.
package struct Replay: Sendable {
    package enum Recording: Sendable {
        /// A path, or "-" for standard input.
        case file(String)
        case bytes([UInt8], name: String)
    }

    package enum Start: Equatable, Sendable {
        /// Once a peer is there, lined up with it if that replays too.
        case withPeers
        case at(unixSeconds: Double)
        /// Whenever `ReplayDirector.play(from:)` says.
        case onCue
    }

    package var recording: Recording
    package var loops: Bool
    package var start = Start.withPeers
    package var reading = RecordingOptions()

    package init(recording: Recording, loops: Bool = false) {
        self.recording = recording
        self.loops = loops
    }
}

/// A recording that has been read through once, so that a fault in it shows before the device starts.
package struct SurveyedRecording: Sendable {
    /// Standard input can't be read twice, so it is held in memory.
    static let standardInputLimit = 64 << 20

    let name: String
    let open: @Sendable () throws -> RecordingReader
    let warnings: [String]
    private(set) var firstShake: Shake?
    private(set) var lastShake: Shake?
    /// From the start of one loop to the next. A recording with shakes is followed by enough rest to keep it well under
    /// the limits on shaking too long and too often.
    private(set) var period = 0.0

    package init(_ replay: Replay, sensitivity: Sensitivity) throws {
        switch replay.recording {
        case .file(let path) where path != "-" && !Self.isPipe(path):
            name = path
            open = { @Sendable in try RecordingReader(path: path, options: replay.reading) }
        case .file(let path):
            let bytes = try Self.readPipe(path)
            name = path == "-" ? "standard input" : path
            open = { @Sendable [name] in try RecordingReader(bytes: bytes, name: name, options: replay.reading) }
        case .bytes(let bytes, let name):
            self.name = name
            open = { @Sendable in try RecordingReader(bytes: bytes, name: name, options: replay.reading) }
        }
        let reader = try open()
        var detector = ShakeDetector(sensitivity: sensitivity)
        var count = 0
        var duration = 0.0
        var first: Shake?
        var last: Shake?
        var restedPeriod = 0.0
        func note(_ event: ShakeEvent?) {
            guard case .ended(let shake) = event else { return }
            first = first ?? shake
            last = shake
            restedPeriod += max(8, 2 * (shake.end - shake.start))
        }
        while let sample = try reader.next() {
            count += 1
            duration = sample.time
            note(detector.add(sample))
        }
        note(detector.finish())
        firstShake = first
        lastShake = last
        period = max(duration + duration / Double(max(count - 1, 1)), restedPeriod, 0.1)
        warnings = reader.warnings + (first == nil ? ["\(name) holds no shake, so it will match nobody."] : [])
    }

    private static func isPipe(_ path: String) -> Bool {
        var status = stat()
        return stat(path, &status) == 0 && status.st_mode & S_IFMT == S_IFIFO
    }

    private static func readPipe(_ path: String) throws(SystemError) -> [UInt8] {
        let action = "read \(path == "-" ? "standard input" : path)"
        let descriptor = try systemCall(action) { path == "-" ? dup(STDIN_FILENO) : Glibc.open(path, O_RDONLY) }
        defer { close(descriptor) }
        return try readToEnd(descriptor, limit: standardInputLimit, action: action)
    }
}
