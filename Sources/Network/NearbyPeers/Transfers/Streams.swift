import FoundationEssentials
import ShakeSystem

/// The writing end of a stream, for one task at a time. One that you let go of before ``finish()`` is cancelled.
public struct OutgoingStream: Sendable {
    private let transfer: Transfer
    private let lifetime: Lifetime

    init(_ transfer: Transfer, session: Lifetime) {
        self.transfer = transfer
        lifetime = Lifetime { withExtendedLifetime(session) { transfer.cancel() } }
    }

    /// Sends bytes, waiting while the reader is behind. Cancelling the task cancels the stream.
    public func write(_ data: Data) async throws(NearbyError) {
        var rest = data[...]
        while !rest.isEmpty {
            try await transfer.write(Packet(.data, rest.prefix(Packet.bodyLimit)))
            rest = rest.dropFirst(Packet.bodyLimit)
        }
    }

    /// Ends the stream, and returns once every byte has reached the peer.
    public func finish() async throws(NearbyError) {
        try await transfer.finish()
    }

    /// Breaks the stream off. The reader gets an error in place of the end.
    public func cancel() {
        EventLoop.post { transfer.cancel() }
    }
}

/// The reading end of a stream: its bytes in order, in pieces of any size. One that you let go of is cancelled.
///
/// It ends only if the writer finished; otherwise it throws. The writer waits while you don't read.
public struct IncomingStream: AsyncSequence, Sendable {
    private let transfer: Transfer
    private let lifetime: Lifetime

    init(_ transfer: Transfer) {
        self.transfer = transfer
        lifetime = Lifetime { transfer.cancel() }
    }

    /// Who writes it.
    public var sender: Peer { transfer.peer }
    /// The sender's name for it: any text of up to 255 bytes.
    public var name: String { transfer.offer.name }

    /// Stops reading. The writer gets an error.
    public func cancel() {
        EventLoop.post { transfer.cancel() }
    }

    /// Reads an ``IncomingStream``.
    public struct AsyncIterator: AsyncIteratorProtocol {
        let stream: IncomingStream

        public mutating func next() async throws(NearbyError) -> Data? {
            let packets = try await stream.transfer.read()
            return packets.isEmpty ? nil : packets.reduce(into: Data()) { $0.append(contentsOf: $1.body) }
        }
    }

    public func makeAsyncIterator() -> AsyncIterator {
        AsyncIterator(stream: self)
    }
}
