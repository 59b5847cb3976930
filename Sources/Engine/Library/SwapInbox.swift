import FoundationEssentials
import ShakeSystem

/// An app's value with its JSON, which is all of its payload.
struct AppValue<Value: Codable & Sendable>: Swappable {
    static var noun: String { "item" }

    let value: Value
    let payload: Payload
    var senderName: String? { nil }
    var isUsefulWithoutAttachment: Bool { false }

    init(giving value: Value) throws(ShakeError) {
        self.value = value
        do {
            payload = Payload(text: try JSONEncoder().encode(value))
        } catch {
            throw .invalidArgument("Cannot write the value to give as JSON: \(error)")
        }
        guard payload.text.count > Payload.mostBytes else { return }
        throw .invalidArgument(
            "The value has \(payload.text.count) bytes as JSON, but \(Payload.mostBytes) are allowed. Make it smaller.")
    }

    init(_ payload: Payload) throws {
        guard let value = try? JSONDecoder().decode(Value.self, from: payload.text) else {
            throw Refusal(description: "It isn't a \(Value.self). Do both run the same version?")
        }
        self.value = value
        self.payload = payload
    }
}

private struct Refusal: Error, CustomStringConvertible {
    let description: String
}

/// Keeps an app's values in memory until it has read them.
@EventLoop
final class SwapInbox<Item: Codable & Sendable>: Inbox {
    typealias Exchange = ShakeSwap<Item>.Exchange

    /// How many wait to be read where the app keeps the values itself, and may never read them here.
    private static var recent: Int { 64 }

    private let keepOwnWay: (@Sendable (Item) async throws -> Void)?
    /// By peer, the values whose exchange isn't over yet.
    private var arrived: [String: [Item]] = [:]
    private var unread: [Exchange] = []
    private var hasEnded = false
    /// Each is finished to wake a reader.
    private var readers: [UUID: AsyncStream<Void>.Continuation] = [:]

    nonisolated init(keep: (@Sendable (Item) async throws -> Void)?) {
        keepOwnWay = keep
    }

    /// A new stream each time, since a cancelled read ends a stream for good.
    nonisolated var exchanges: AsyncStream<Exchange> { AsyncStream { await self.next() } }

    func follow(_ device: Device<AppValue<Item>>) {
        device.onEvent { [weak self] timed in
            if case .finished(let peer, let gave, let got) = timed.event {
                self?.finish(with: peer, gave: gave, got: got)
            }
        }
        device.onStop { [self] in
            hasEnded = true
            wakeReaders()
        }
    }

    func keep(_ delivery: Delivery<AppValue<Item>>) async throws -> Arrival? {
        guard !isFull else { throw Refusal(description: "Refused a value, since earlier ones wait to be read.") }
        try await keepOwnWay?(delivery.value.value)
        arrived[delivery.peer, default: []].append(delivery.value.value)
        return nil
    }

    private var isFull: Bool { keepOwnWay == nil && unread.count >= Streams.eventBacklog }

    private func finish(with peer: String, gave: Bool, got: Bool) {
        let value = got ? arrived[peer]?.removeFirst() : nil
        if arrived[peer]?.isEmpty == true { arrived[peer] = nil }
        guard value != nil || !isFull else { return }
        unread.append(Exchange(peer: peer, received: value, isDelivered: gave))
        if keepOwnWay != nil, unread.count > Self.recent { unread.removeFirst() }
        wakeReaders()
    }

    private func next() async -> Exchange? {
        let reader = UUID()
        defer { readers[reader] = nil }
        while unread.isEmpty, !hasEnded, !Task.isCancelled {
            let waiting = AsyncStream.makeStream(of: Void.self)
            readers[reader] = waiting.continuation
            for await _ in waiting.stream {}
        }
        return unread.isEmpty || Task.isCancelled ? nil : unread.removeFirst()
    }

    private func wakeReaders() {
        for reader in readers.values { reader.finish() }
    }
}
