import ShakeSystem

/// Keeps what arrives. Its return is the receipt.
@EventLoop
package protocol Inbox<Value>: AnyObject, Sendable {
    associatedtype Value: Swappable

    /// Returns once the value is safe, and throws if it isn't. Calls come one at a time, and must end in good time.
    ///
    /// - Returns: The contact that it became, if it is a card.
    func keep(_ delivery: Delivery<Value>) async throws -> Arrival?
}

/// A value that a peer has given.
package struct Delivery<Value: Swappable>: Sendable {
    package let value: Value
    /// False if its attachment is still to come. It then comes again, whole, under the same `exchange`.
    package let isWhole: Bool
    /// Names the meeting.
    package let exchange: String
    package let peer: String
    /// The fingerprint of the sender's lasting key.
    package let key: String
    /// The name of the offer that this device gave in return.
    package let inReturnFor: String?
}

/// A card that has been kept.
package struct Arrival: Equatable, Sendable {
    package let contact: Contact
    /// False for someone met before.
    package let isNew: Bool

    package init(contact: Contact, isNew: Bool) {
        self.contact = contact
        self.isNew = isNew
    }
}

/// An inbox's error that the sender may be told more about than "it failed".
protocol InboxError: Error {
    var failure: StoreFailure { get }
}
