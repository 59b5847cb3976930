import FoundationEssentials
import ShakeMatch
import ShakePictures
import ShakeSystem

/// A guest's page as an inbox. A card waits here, in memory alone, until the phone says that it has kept it.
@EventLoop
final class PageInbox: Inbox {
    private struct NotKept: Error, CustomStringConvertible {
        let description = "The phone didn't keep the card."
    }

    /// A card as the page keeps it: with no direction overrides, and with its vCard ready for when the host has gone.
    private struct Card: Encodable {
        let device: String
        let name: String
        let rows: [CardRow]
        let picture: Data?
        let vcard: String
        let event: String?

        init(_ contact: Contact, event: String?) {
            self.event = event
            let profile = contact.profile
            device = contact.device
            name = profile.displayName
            rows = CardRow.rows(of: profile, profile.fields)
            picture = Picture.summary(of: profile.userImage) == nil ? nil : profile.userImage
            vcard = String(decoding: VCardWriter.card(for: contact), as: UTF8.self)
        }
    }

    private enum State {
        case empty
        case holding(Contact, CheckedContinuation<Void, any Error>, timeout: LoopTimer)
        case closed
    }

    /// Long enough for a reload, and shorter than the sender waits for its receipt.
    private static let timeoutSeconds = 25.0

    private var state = State.empty
    private var lastNumber = 0

    /// The number of the card that waits.
    var waiting: Int? { if case .holding(let contact, _, _) = state { contact.id } else { nil } }

    func keep(_ delivery: Delivery<Profile>) async throws -> Arrival? {
        guard case .empty = state else { throw NotKept() }
        lastNumber += 1
        let now = Date()
        let contact = Contact(
            id: lastNumber, receivedAt: now, device: delivery.key, profile: delivery.value, firstMetAt: now,
            timesMet: 1, hasNamesake: false)
        try await withCheckedThrowingContinuation { continuation in
            let timer = LoopTimer(after: Self.timeoutSeconds) { self.settle(contact.id, isKept: false) }
            state = .holding(contact, continuation, timeout: timer)
        }
        // Only the phone knows whom it has met, so the host holds on to nothing.
        return nil
    }

    func card(_ number: Int, at event: String?) throws -> Response {
        guard case .holding(let contact, _, _) = state, contact.id == number else { return .notFound }
        return try Response(json: Card(contact, event: event))
    }

    func settle(_ number: Int, isKept: Bool) {
        guard case .holding(let contact, let continuation, _) = state, contact.id == number else { return }
        state = .empty
        continuation.resume(with: isKept ? .success(()) : .failure(NotKept()))
    }

    func close() {
        if let waiting { settle(waiting, isKept: false) }
        state = .closed
    }
}
