import ShakeSystem

/// Things that happen, in order, for one task to read with `for await`.
///
/// Events wait until they are read. The sequence ends when its source is closed or the reading task is cancelled, and
/// it keeps its source alive.
public struct Events<Element: Sendable>: AsyncSequence, Sendable {
    let queue: EventQueue<Element>
    let source: Lifetime

    /// Reads ``Events``.
    public struct AsyncIterator: AsyncIteratorProtocol {
        let events: Events

        public mutating func next() async -> Element? {
            await events.queue.next()
        }
    }

    public func makeAsyncIterator() -> AsyncIterator {
        AsyncIterator(events: self)
    }
}

/// Events that wait for the application. Nothing is dropped here: sources hold back while it is full.
@EventLoop
final class EventQueue<Element: Sendable> {
    /// Called when `isFull` has changed.
    var onPressure: (@EventLoop () -> Void)?
    private(set) var isFull = false

    private let changed = Condition()
    private var arriving: [(event: Element, bytes: Int)] = []
    /// Oldest last.
    private var leaving: [(event: Element, bytes: Int)] = []
    private var bytes = 0
    private var isFinished = false

    private var count: Int { arriving.count + leaving.count }

    func append(_ event: Element, bytes size: Int = 0) {
        guard !isFinished else { return }
        arriving.append((event, size))
        bytes += size
        changed.signal()
        if !isFull, count >= 4096 || bytes >= 8 << 20 { setFull(true) }
    }

    func finish() {
        isFinished = true
        onPressure = nil
        changed.signal()
    }

    func next() async -> Element? {
        try? await changed.wait { count > 0 || isFinished }
        guard !Task.isCancelled else { return nil }
        if leaving.isEmpty {
            leaving = arriving.reversed()
            arriving = []
        }
        guard let next = leaving.popLast() else { return nil }
        bytes -= next.bytes
        if isFull, count < 2048, bytes < 4 << 20 { setFull(false) }
        return next.event
    }

    private func setFull(_ newValue: Bool) {
        isFull = newValue
        onPressure?()
    }
}
