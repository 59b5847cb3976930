import ShakeProtocol
import ShakeSimulator
import Testing

extension World {
    func add(_ count: Int, _ mode: MatchMode = .pair) -> [Device] {
        (0..<count).map { _ in add(mode) }
    }

    /// Shakes two devices in one hand.
    func shakeAsOne(_ a: Device, _ b: Device, at start: Double) {
        let motion = chance.motion()
        shake(a, at: start, for: 3, motion: motion)
        shake(b, at: start, for: 3, motion: motion, misjudged: 0.08)
    }

    /// Runs to the end, and expects the audit to be clean.
    func settle(sourceLocation: SourceLocation = #_sourceLocation) {
        finish(by: now + 400)
        #expect(audit.failures == [], sourceLocation: sourceLocation)
    }

    var profilesStored: Int { devices.reduce(0) { $0 + $1.disk.count } }
}

extension Device {
    func hasOnlyMet(_ other: Device) -> Bool {
        senders == [other.key] && other.senders == [key] && disk.first?.profile == other.profile
    }

    func time(of report: Matcher.Report) -> Double? {
        reports.first { $0.report == report }?.time
    }

    var states: [PeerState] {
        reports.compactMap { if case .state(_, let state) = $0.report { state } else { nil } }
    }

    var codes: [String] {
        reports.compactMap { if case .confirm(_, let code, _) = $0.report { code } else { nil } }
    }
}
