import FoundationEssentials

/// What one device gives another. The matcher carries it and never looks inside.
package struct Payload: Equatable, Sendable {
    /// The limit for each of the two.
    package static let mostBytes = 256 * 1024

    /// It crosses first, and may be worth keeping even if the attachment never comes.
    package var text: Data
    /// The bulky part, such as a picture.
    package var attachment: Data

    package init(text: Data, attachment: Data = Data()) {
        self.text = text
        self.attachment = attachment
    }
}

/// All that a yes lets leave this device.
package struct Disclosure: Sendable {
    /// Nil gives nothing but the key.
    let payload: Payload?
    /// What the owner calls it. It never leaves, and comes back with what was received in return.
    let name: String?
    /// The lasting key, as a DER SubjectPublicKeyInfo.
    let publicKey: [UInt8]
    let sign: @Sendable ([UInt8]) -> [UInt8]

    package init(
        payload: Payload?, name: String? = nil, publicKey: [UInt8], sign: @escaping @Sendable ([UInt8]) -> [UInt8]
    ) {
        self.payload = payload
        self.name = name
        self.publicKey = publicKey
        self.sign = sign
    }
}

/// A peer's payload, for the inbox. A slow one comes twice under one `request`: first only its text, and then whole.
package struct ReceivedPayload: Equatable, Sendable {
    package let request: Int
    package let peer: String
    /// The fingerprint of the sender's lasting key.
    package let key: String
    /// The name of what this device gave in return.
    package let inReturnFor: String?
    package var payload: Payload
    package var isWhole: Bool
}
