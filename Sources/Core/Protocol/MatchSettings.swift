/// Who a device exchanges with.
#if hasAttribute(nonexhaustive)
    @nonexhaustive
#endif
public enum MatchMode: String, CaseIterable, Codable, Sendable {
    /// One partner: the only device that shakes with this one, or the one whose number is picked.
    case pair
    /// Only a device that moved as one with this one.
    case together
    /// Every device in this mode whose shake overlaps this one's.
    case group

    /// A group never mixes with the other two.
    func meets(_ other: MatchMode) -> Bool { (self == .group) == (other == .group) }
}

/// What stays the same for one run of a device.
package struct MatchSettings: Sendable {
    /// The id by which peers know this run.
    package var runID: String
    /// The fingerprint of the key that this run shows on its links. It is not the lasting key.
    package var linkKey: String
    package var mode: MatchMode
    /// Empty for the default room.
    package var room: String
    /// Whether each yes must come from the user. If not, it is a standing one.
    package var asks: Bool
    /// Whether a partner on this same machine gets a standing yes all the same, as in a demo.
    package var trustsThisMachine = false
    /// Past this many shakes in a minute, a device (this one too) stops being a candidate.
    package var shakesPerMinute = 12

    /// Whether a false shake could give the card away, with no person or motion to stop it.
    var givesOnTimingAlone: Bool { mode != .together && (!asks || trustsThisMachine) }

    package init(runID: String, linkKey: String, mode: MatchMode = .pair, room: String = "", asks: Bool = true) {
        self.runID = runID
        self.linkKey = linkKey
        self.mode = mode
        self.room = room
        self.asks = asks
    }
}

/// How many peers are near, and how slowly the slowest of them may be heard and reached.
package struct Surroundings: Equatable, Sendable {
    package enum Size: Sendable {
        /// Exactly one, for certain, so that no rival need be waited for.
        case onePeer
        case few
        /// So many, or so unknown a number, that their shakes are no news to the user.
        case crowd
    }

    package var size: Size
    /// Seconds more than on a local network.
    package var hintDelay: Double
    package var dialDelay: Double

    package init(size: Size = .few, hintDelay: Double = 0, dialDelay: Double = 0) {
        self.size = size
        self.hintDelay = hintDelay
        self.dialDelay = dialDelay
    }
}

/// The primitives that the protocol borrows from whoever runs it.
package struct Cryptography {
    package typealias Verifier = (_ signature: [UInt8], _ message: [UInt8], _ publicKey: [UInt8]) -> Bool

    let sha256: ([UInt8]) -> [UInt8]
    let randomBytes: (Int) -> [UInt8]
    let verify: Verifier

    package init(
        sha256: @escaping ([UInt8]) -> [UInt8], randomBytes: @escaping (_ count: Int) -> [UInt8],
        verify: @escaping Verifier
    ) {
        self.sha256 = sha256
        self.randomBytes = randomBytes
        self.verify = verify
    }
}
