import ShakeSensors
import ShakeSystem

extension Option {
    static let device = Option(
        "device", "PATH", kind: .file, help: "Read this evdev or IIO sensor, not the best one found")
}

extension Command {
    static let sensorCommands = [DevicesCommand.command, RecordCommand.command]
}

/// Runs sensors until a signal comes or a handler ends it, and then puts their settings back.
@EventLoop
final class SensorSession {
    private var sources: [SensorSource] = []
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
        sources.append(source)
        try source.start { [unowned source] event in self.attempt { try handler(event, source.current) } }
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
    /// The sensor that `--device` names, or else all that there are.
    func sensorCandidates() throws(SensorError) -> [SensorCandidate] {
        guard let path = value(.device) else { return SensorSurvey.find() }
        return [try SensorSurvey.sensor(at: path)]
    }
}
