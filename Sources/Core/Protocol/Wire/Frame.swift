import FoundationEssentials
import ShakeMotion

/// One message inside a link. It names both shakes, so that one that comes late can't touch a later match.
package struct Frame: Equatable, Sendable {
    package enum Body: Equatable, Sendable {
        case hello(Hello)
        /// `lag` is the receiver's start minus the sender's, as the sender heard it: too large by the network's delay.
        case commit(hash: [UInt8], lag: Double)
        case reveal(MotionTrace, salt: [UInt8])
        case stance(Stance)
        case nonce([UInt8])
        case accepted(Acceptance)
        case key(KeyProof)
        /// The sender has the receiver's key, and doesn't block it.
        case matched
        /// What follows in parts. Nil from a device that gives nothing.
        case payload(Size?)
        case part(offset: Int, bytes: Data)
        /// How much of the receiver's payload the sender has.
        case progress(bytes: Int)
        case receipt
        case storeFailed(StoreFailure)
        case noMatch(NoMatchReason)
        /// A type from a later version, to be skipped.
        case unknown

        package var type: String {
            switch self {
            case .hello: "hello"
            case .commit: "commit"
            case .reveal: "reveal"
            case .stance(.proposed): "proposed"
            case .stance(.unsure): "unsure"
            case .stance(.picked): "picked"
            case .nonce: "nonce"
            case .accepted: "accepted"
            case .key: "key"
            case .matched: "matched"
            case .payload: "payload"
            case .part: "part"
            case .progress: "progress"
            case .receipt: "receipt"
            case .storeFailed: "storeFailed"
            case .noMatch: "noMatch"
            case .stance(.none), .unknown: "unknown"
            }
        }
    }

    package struct Hello: Equatable, Sendable {
        package var claim: ShakeClaim
        package var room: String
        /// Whether the sender's user is asked, and so needs the code on both screens.
        package var asks: Bool
        /// The hash of the nonce that goes into the code.
        package var pledge: [UInt8]

        package init(claim: ShakeClaim, room: String, asks: Bool, pledge: [UInt8]) {
            self.claim = claim
            self.room = room
            self.asks = asks
            self.pledge = pledge
        }
    }

    /// The sender's yes.
    package struct Acceptance: Equatable, Sendable {
        /// Whether it would see the receiver's key before it shows its own.
        let wantsKeyFirst: Bool

        package init(wantsKeyFirst: Bool = false) {
            self.wantsKeyFirst = wantsKeyFirst
        }
    }

    /// The sender's lasting key, and its signature over the pairing.
    package struct KeyProof: Equatable, Sendable {
        package let publicKey: [UInt8]
        let signature: [UInt8]

        package init(publicKey: [UInt8], signature: [UInt8]) {
            self.publicKey = publicKey
            self.signature = signature
        }
    }

    /// The bytes of a payload.
    package struct Size: Equatable, Sendable {
        let text: Int
        let attachment: Int

        package init(text: Int, attachment: Int = 0) {
            self.text = text
            self.attachment = attachment
        }

        package init(of payload: Payload) {
            self.init(text: payload.text.count, attachment: payload.attachment.count)
        }

        var total: Int { text + attachment }
    }

    /// The number of the sender's shake.
    package var shake: Int
    /// The number of the receiver's.
    package var to: Int
    package var body: Body

    package init(shake: Int, to: Int, _ body: Body) {
        self.shake = shake
        self.to = to
        self.body = body
    }

    package init(bytes: [UInt8]) throws(WireError) {
        if bytes.first == Self.partMarker {
            try self.init(part: bytes)
        } else {
            self = try Wire.decode(bytes, limit: Wire.frameBytes)
        }
    }

    package var bytes: [UInt8] {
        if case .part(let offset, let part) = body { partBytes(part, at: offset) } else { Wire.encode(self) }
    }
}
