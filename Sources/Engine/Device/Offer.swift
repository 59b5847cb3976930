import FoundationEssentials
import PeerLinks

/// What devices swap: a card, or an app's own value.
package protocol Swappable: Sendable {
    /// What to call one in a message.
    static var noun: String { get }

    /// Reads what a peer sent, whose attachment may be missing. It throws if that is past the type's limits.
    init(_ payload: Payload) throws

    var payload: Payload { get }
    /// What the sender calls itself, if it says.
    var senderName: String? { get }
    /// Whether it is worth keeping if the attachment never comes.
    var isUsefulWithoutAttachment: Bool { get }
}

/// What a yes gives.
package struct Offer<Value: Swappable>: Sendable {
    /// With nil the device only receives.
    package var value: Value?
    /// The lasting key by which the partner will know the sender.
    package var key: DeviceKey
    /// What the owner calls it. It never leaves the device.
    package var name: String?
    /// What the status says of it, if it is the owner's card.
    var summary: CardSummary?

    package init(_ value: Value?, key: DeviceKey, name: String? = nil) {
        self.value = value
        self.key = key
        self.name = name
    }

    var disclosure: Disclosure {
        Disclosure(payload: value?.payload, name: name, publicKey: key.publicKey) { [key] in key.sign($0) }
    }
}

extension Profile: Swappable {
    package static let noun = "card"

    package init(_ payload: Payload) throws {
        self = try Wire.decode([UInt8](payload.text), limit: Payload.mostBytes)
        userImage = payload.attachment.isEmpty ? nil : payload.attachment
        try validate()
    }

    package var payload: Payload {
        var text = self
        text.userImage = nil
        // Only a number that isn't finite can fail to encode, and a card holds none.
        return Payload(text: (try? JSONEncoder.profiles.encode(text)) ?? Data(), attachment: userImage ?? Data())
    }

    package var senderName: String? { displayName }
    package var isUsefulWithoutAttachment: Bool { ProfileField.allCases.contains { !texts(of: $0).isEmpty } }
}
