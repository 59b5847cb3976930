import ShakeSensors
import ShakeSystem

extension Option {
    static let device = Option(
        "device", "PATH", kind: .file, help: "Read this evdev or IIO sensor, not the best one found")
    static let stream = Option(
        "stream", "PATH", kind: .file, help: "Read motion as lines of text from a serial port, a FIFO or -")
    static let baud = Option("baud", "N", help: "The speed of the serial port (default: 115200)")
}

extension Command {
    static let sensorCommands = [DevicesCommand.command, RecordCommand.command]
}

/// Runs sensors until a signal comes or a handler ends it, and then puts their settings back.
@EventLoop
final class SensorSession {
    private var sources: [any MotionSource] = []
    private var continuation: CheckedContinuation<Void, any Error>?

    /// `begin` starts the sensors.
    func run(_ begin: @EventLoop () throws -> Void) async throws {
        try await withCheckedThrowingContinuation { continuation in
            self.continuation = continuation
            attempt {
                try Interruption.onSignal { self.end() }
                try begin()
            }
        }
    }

    /// Hands on each event of a new source, with the sensor that is attached.
    func start(path: String?, handler: @escaping @EventLoop (MotionEvent, SensorCandidate?) throws -> Void) throws {
        let source = SensorSource(path: path)
        try start(source) { [unowned source] in try handler($0, source.current) }
    }

    func start(_ source: any MotionSource, handler: @escaping @EventLoop (MotionEvent) throws -> Void) throws {
        sources.append(source)
        try source.start { event in self.attempt { try handler(event) } }
    }

    /// Ends the session if the work throws.
    func attempt(_ work: @EventLoop () throws -> Void) {
        do {
            try work()
        } catch let error as SensorError {
            end(.failure(UsageError(error.description)))
        } catch {
            end(.failure(error))
        }
    }

    func end(_ result: Result<Void, any Error> = .success(())) {
        for source in sources { source.stop() }
        continuation?.resume(with: result)
        continuation = nil
    }
}

extension Invocation {
    /// What `--stream` names, if it is given.
    func motionStream() throws(UsageError) -> MotionStream? {
        let baud = try number(.baud, in: 50...4_000_000).map { Int($0) }
        guard let path = value(.stream) else {
            if baud != nil { throw UsageError("--baud goes with --stream PATH.") }
            return nil
        }
        return MotionStream(path: path, baud: baud, reading: try recordingOptions())
    }

    /// The sensor that `--device` names, or else all that there are.
    func sensorCandidates() throws(SensorError) -> [SensorCandidate] {
        guard let path = value(.device) else { return SensorSurvey.find() }
        return [try SensorSurvey.sensor(at: path)]
    }
}
