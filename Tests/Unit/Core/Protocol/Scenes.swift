import ShakeProtocol
import ShakeSimulator
import Testing

extension World {
    func add(_ count: Int, _ mode: MatchMode = .pair, asks: Bool = false) -> [Device] {
        (0..<count).map { _ in add(mode, asks: asks) }
    }

    /// Shakes two devices in one hand.
    func shakeAsOne(_ a: Device, _ b: Device, at start: Double) {
        let motion = chance.motion()
        shake(a, at: start, for: 3, motion: motion)
        shake(b, at: start, for: 3, motion: motion, misjudged: 0.08)
    }

    /// Answers the one code on each screen, and gives the news a moment to spread.
    func answer(_ accept: Bool, on devices: Device..., sourceLocation: SourceLocation = #_sourceLocation) {
        for device in devices {
            #expect(device.prompts.count == 1, sourceLocation: sourceLocation)
            let code = device.prompts.first?.code ?? ""
            give(accept ? .accepted(code: code, giving: nil) : .declined(code: code), to: device)
        }
        run(until: now + 0.2)
    }

    func pick(_ other: Device, on device: Device) {
        give(.picked(number: other.choice?.number ?? ""), to: device)
        run(until: now + 0.2)
    }

    /// Lists the types of the frames that are sent from now on, by sender.
    func eavesdrop() -> (Device) -> [String] {
        var frames: [(sender: Device, type: String)] = []
        breaksLink = { sender, frame in
            frames.append((sender, frame.body.type))
            return false
        }
        return { device in frames.filter { $0.sender === device }.map(\.type) }
    }

    /// Runs to the end, and expects the audit to be clean.
    func settle(sourceLocation: SourceLocation = #_sourceLocation) {
        finish(by: now + 400)
        #expect(audit.failures == [], sourceLocation: sourceLocation)
    }

    var cardsStored: Int { devices.reduce(0) { $0 + $1.disk.count } }
}

extension Device {
    func hasOnlyMet(_ other: Device) -> Bool {
        senders == [other.key] && other.senders == [key] && disk.first?.payload == other.payload
    }

    func time(of report: Matcher.Report) -> Double? {
        reports.first { $0.report == report }?.time
    }

    var states: [PeerState] {
        reports.compactMap { if case .state(_, let state) = $0.report { state } else { nil } }
    }

    /// All that were ever shown.
    var codes: [String] {
        reports.compactMap { if case .confirm(let prompt) = $0.report { prompt.code } else { nil } }
    }
}
