import ShakeProtocol

/// Watches the wire and the disks from outside, for what must never happen.
package final class Audit {
    /// One direction of one match.
    private struct Direction: Hashable {
        var from: String
        var to: String
    }

    package private(set) var failures: [String] = []
    private var matchedSent: Set<Direction> = []
    private var matchedReceived: Set<Direction> = []
    private var stored: Set<Direction> = []
    private var partners: [String: String] = [:]
    /// The match whose frame is being handled.
    private var current: Direction?

    func fail(_ failure: String) {
        failures.append(failure)
    }

    func noteSent(_ bytes: [UInt8], by sender: Device) -> Frame? {
        guard let frame = try? Frame(bytes: bytes) else {
            fail("\(sender.runID) sent an unreadable frame")
            return nil
        }
        let out = Direction(from: frame.shake, to: frame.to)
        if frame.body == .matched { matchedSent.insert(out) }
        guard case .profile = frame.body else { return frame }
        if !matchedSent.contains(out) || !matchedReceived.contains(Direction(from: frame.to, to: frame.shake)) {
            fail("\(sender.runID) sent a profile without a mutual match")
        }
        if sender.settings.mode != .group, (partners.updateValue(frame.to, forKey: frame.shake) ?? frame.to) != frame.to
        {
            fail("\(sender.runID) gave its profile to two partners for one shake")
        }
        return frame
    }

    func noteReceived(_ frame: Frame) {
        current = Direction(from: frame.shake, to: frame.to)
        if frame.body == .matched, let current { matchedReceived.insert(current) }
    }

    /// Returns the check to run when the store has committed.
    func noteStoreRequest(by device: Device) -> () -> Void {
        let direction = current
        return { [self] in
            if direction.map({ stored.insert($0).inserted }) != true { fail("\(device.runID) stored a contact twice") }
        }
    }

    func noteReport(_ report: Matcher.Report, by device: Device) {
        switch report {
        case .state(_, .sent):
            if current.map({ stored.contains(Direction(from: $0.to, to: $0.from)) }) != true {
                fail("\(device.runID) said `sent`, but the profile isn't on the peer's disk")
            }
        case .mistake(_, let message) where !message.contains("said nothing"):
            fail("\(device.runID) blamed an honest peer: \(message)")
        default: break
        }
    }
}
