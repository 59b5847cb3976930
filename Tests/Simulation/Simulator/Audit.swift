import ShakeProfiles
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
    private var latestOnAir: [String: String] = [:]
    private var shakesOnAir = 0
    private var names: [[String]: String] = [:]
    /// The match whose frame is being handled.
    private var current: Direction?

    func fail(_ failure: String) {
        failures.append(failure)
    }

    /// A radio's ids are one byte, so they come round again, and other devices have the same.
    func noteOnAir(_ shake: String, of device: Device) {
        guard latestOnAir.updateValue(shake, forKey: device.key) != shake else { return }
        shakesOnAir += 1
        names[[device.key, shake]] = "radio \(shakesOnAir)"
    }

    private func direction(of frame: Frame, from sender: Device, to receiver: Device) -> Direction {
        Direction(
            from: names[[sender.key, frame.shake]] ?? frame.shake, to: names[[receiver.key, frame.to]] ?? frame.to)
    }

    func noteSent(_ bytes: [UInt8], by sender: Device, to receiver: Device) -> Frame? {
        guard let frame = try? Frame(bytes: bytes) else {
            fail("\(sender.runID) sent an unreadable frame")
            return nil
        }
        let out = direction(of: frame, from: sender, to: receiver)
        if frame.body == .matched { matchedSent.insert(out) }
        guard frame.body.type == "profile" || frame.body.type == "part" else { return frame }
        if !matchedSent.contains(out) || !matchedReceived.contains(Direction(from: out.to, to: out.from)) {
            fail("\(sender.runID) sent a profile without a mutual match")
        }
        if sender.settings.mode != .group, (partners.updateValue(out.to, forKey: out.from) ?? out.to) != out.to {
            fail("\(sender.runID) gave its profile to two partners for one shake")
        }
        return frame
    }

    func noteReceived(_ frame: Frame, from sender: Device, by receiver: Device) {
        current = direction(of: frame, from: sender, to: receiver)
        if frame.body == .matched, let current { matchedReceived.insert(current) }
    }

    /// Returns the check to run when the store has committed.
    func noteStoreRequest(_ delivery: Delivery, from sender: Device?, by device: Device) -> () -> Void {
        var expected = sender?.profile
        if !delivery.parcel.isWhole { expected?.userImage = nil }
        if delivery.parcel.payload as? Profile != expected {
            fail("\(device.runID) got a card other than the one sent")
        }
        guard delivery.parcel.isWhole else { return {} }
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
