import ShakeMatch
import ShakeSensors

/// `doctor`'s checks of what a device needs before it meets anybody.
enum DeviceChecks {
    @Sendable static func sensor(_ invocation: Invocation) -> [Finding] {
        // A running device holds an IIO sensor for itself, which would look like a fault from here.
        if !invocation.has(.device),
            let source = try? ControlClient(folder: invocation.dataFolder).report().status?.motionSource
        {
            return [Finding("sensor", .ok, "The running device reads motion from \(source.safeForTerminal).")]
        }
        let candidates: [SensorCandidate]
        do throws(SensorError) {
            candidates = try invocation.sensorCandidates()
        } catch {
            return [Finding("sensor", .problem, error.cause, fix: error.fix)]
        }
        if candidates.isEmpty, let withdrawn = SensorSurvey.withdrawnSensor(among: candidates) {
            return [Finding("sensor", .warning, withdrawn.cause, fix: withdrawn.fix)]
        }
        guard !candidates.isEmpty else {
            return [
                Finding(
                    "sensor", .warning, "No motion sensor is connected.",
                    fix: "Connect a game controller that has one, or shake by command with "
                        + "`\(invocation.commandLine("shake"))`.")
            ]
        }
        let status: Finding.Status = candidates.contains(where: \.isReadable) ? .warning : .problem
        return candidates.map { sensor in
            if let problem = sensor.problem { return Finding("sensor", status, problem.cause, fix: problem.fix) }
            let use = sensor.isChosen ? "will be used" : "can be chosen with --device"
            return Finding("sensor", .ok, "\(sensor.name) at \(sensor.path) \(public: use).")
        }
    }

    /// It reports only a doubt.
    @Sendable static func clock(_ invocation: Invocation) -> [Finding] {
        guard Board().mayHaveWrongDate() else { return [] }
        return [
            Finding(
                "clock", .warning,
                "This board has no clock and has not had the time from a network, so meetings may get a wrong date.",
                fix: "Check `date`. To set it, join a network for a moment, or use `sudo date --set`.")
        ]
    }

    @Sendable static func profile(_ invocation: Invocation) -> [Finding] {
        do {
            if let profile = try OwnProfile.stored(invocation)?.given {
                return [Finding("profile", .ok, "You give the card of \(profile.displayName).")]
            }
        } catch {
            return [Finding("profile", .problem, "\(error)")]
        }
        // A device that runs with no card was told only to receive.
        let isRunning = (try? ControlClient(folder: invocation.dataFolder).report()) != nil
        return [
            Finding(
                "profile", isRunning ? .warning : .problem, "You have no card to give.",
                fix: "Set one with `\(invocation.commandLine("profile set --name 'Your Name'"))`.")
        ]
    }
}
