import Dispatch
import FoundationEssentials
import ShakeStore
import ShakeSystem

/// The store as a device's inbox. It does the blocking work in order, off the event loop.
package final class Storage: Inbox {
    package nonisolated let store: ContactStore
    private nonisolated let queue = DispatchQueue(label: "shakematch.store")

    nonisolated init(folder: String) throws {
        store = try ContactStore(folder: folder, holdsFolder: true)
    }

    package func keep(_ delivery: Delivery<Profile>) async throws -> Arrival? {
        let kept = try await perform {
            try $0.receive(
                delivery.value, from: delivery.key, exchange: delivery.exchange, at: Date(), gave: delivery.inReturnFor)
        }
        return Arrival(contact: kept.contact, isNew: kept.isNew)
    }

    package func perform<Value: Sendable>(_ work: @escaping @Sendable (ContactStore) throws -> Value) async throws
        -> Value
    {
        try await withCheckedThrowingContinuation { continuation in
            queue.async { continuation.resume(with: Result { try work(self.store) }) }
        }
    }
}

extension StoreError: InboxError {
    var failure: StoreFailure { reason == .diskFull ? .diskFull : .other }
}
