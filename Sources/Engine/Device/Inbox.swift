import ShakeSystem

/// Keeps what arrives. Its return is the receipt.
@EventLoop
package protocol Inbox: AnyObject, Sendable {
    /// Returns once the payload is safe, and throws if it isn't. Calls come one at a time, and must end in good time.
    ///
    /// - Parameter exchange: Names the meeting. A slow payload comes twice under it: first without its attachment.
    /// - Returns: The contact that it became, if it is a card.
    func keep(_ delivery: Delivery, exchange: String) async throws -> Arrival?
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
