import ShakeProfiles

/// Who a device exchanges profiles with.
#if hasAttribute(nonexhaustive)
    @nonexhaustive
#endif
public enum MatchMode: String, CaseIterable, Codable, Sendable {
    /// One partner: by timing where few are near; in a crowd by a second shake, a confirmation, or moving as one.
    case pair
    /// Only a device that moved as one with this one, however few are near.
    case together
    /// Every device in this mode whose shake overlaps this one's.
    case group
}

/// What stays the same for one run of a device.
package struct MatchSettings: Sendable {
    /// The id by which peers know this run.
    package var runID: String
    /// The fingerprint of this device's key, spelled as peers see it on a link.
    package var key: String
    package var mode: MatchMode
    /// Empty for the default room.
    package var room: String
    /// Whether the user must say yes before anything is sent.
    package var confirm: Bool
    /// Past this many shakes in a minute, a device (this one too) stops being a candidate.
    package var shakesPerMinute = 12
    /// What peers give.
    package var payloadType: any Payload.Type = Profile.self
    /// How much longer than on a local network a hint may take to be heard, on the slowest way to meet.
    package var hintDelay = 0.0
    /// The same for dialling.
    package var dialDelay = 0.0

    var hasRadio: Bool { hintDelay > 0 }

    package init(runID: String, key: String, mode: MatchMode = .pair, room: String = "", confirm: Bool = false) {
        self.runID = runID
        self.key = key
        self.mode = mode
        self.room = room
        self.confirm = confirm
    }
}

/// The two primitives that the protocol borrows from whoever runs it.
package struct Cryptography {
    let sha256: ([UInt8]) -> [UInt8]
    let randomBytes: (Int) -> [UInt8]

    package init(sha256: @escaping ([UInt8]) -> [UInt8], randomBytes: @escaping (_ count: Int) -> [UInt8]) {
        self.sha256 = sha256
        self.randomBytes = randomBytes
    }
}
