import Dispatch
import ShakeStore
import ShakeSystem

/// Does the store's blocking work in order, off the event loop.
package struct Storage: Sendable {
    package let store: ContactStore
    private let queue = DispatchQueue(label: "shakematch.store")

    init(folder: String) throws {
        store = try ContactStore(folder: folder)
    }

    func perform<Value: Sendable>(
        _ work: @escaping @Sendable (ContactStore) throws -> Value,
        then completion: @escaping @EventLoop (Result<Value, any Error>) -> Void
    ) {
        queue.async {
            let result = Result { try work(store) }
            EventLoop.post { completion(result) }
        }
    }

    package func perform<Value: Sendable>(_ work: @escaping @Sendable (ContactStore) throws -> Value) async throws
        -> Value
    {
        try await withCheckedThrowingContinuation { continuation in
            perform(work) { continuation.resume(with: $0) }
        }
    }
}
