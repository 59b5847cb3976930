import PeerLinks
import PeerLinksBroker
import ShakeSystem
import ShakeTestSupport
import Testing

/// One end of a pipe, whose chunks pile up until the test carries them across.
@EventLoop
private final class End {
    var outbox: [Chunk] = []
    var unsent: ArraySlice<UInt8> = []
    private(set) var received: [UInt8] = []
    private(set) var endings: [String?] = []
    private let isDialer: Bool
    private let gapTimeout: Double
    lazy var pipe: BrokerPipe = BrokerPipe(
        id: 7, origin: "test", isDialer: isDialer, gapTimeout: gapTimeout,
        send: { [weak self] in self?.outbox.append($0) },
        onEnd: {})

    init(isDialer: Bool, gapTimeout: Double = 1000) {
        self.isDialer = isDialer
        self.gapTimeout = gapTimeout
        pipe.start { [weak self] event in
            switch event {
            case .received(let bytes): self?.received += bytes
            case .writable: self?.write([])
            case .ended(let problem): self?.endings.append(problem)
            }
        }
    }

    func write(_ bytes: [UInt8]) {
        unsent += bytes
        unsent = unsent.dropFirst(unsent.withUnsafeBytes { pipe.write($0) })
    }

    func carry(to other: End) {
        while !outbox.isEmpty { other.pipe.receive(outbox.removeFirst()) }
    }
}

@EventLoop
struct PipeTests {
    /// No two chunks of it are alike.
    private nonisolated static let payload = (0..<300_000).map { UInt8($0 % 251) }
    private let dialer = End(isDialer: true)
    private let other = End(isDialer: false)

    @Test(arguments: 0..<10 as Range<UInt64>)
    func bytesSurviveRepeatsAndDisorder(seed: UInt64) {
        var generator = SeededGenerator(seed: seed)
        dialer.write(Self.payload)
        other.write(Array(Self.payload.dropFirst()))
        var past: [(Chunk, End)] = []
        while !dialer.outbox.isEmpty || !other.outbox.isEmpty {
            for (from, to) in [(dialer, other), (other, dialer)] {
                guard let index = from.outbox.indices.randomElement(using: &generator) else { continue }
                let chunk = from.outbox.remove(at: index)
                past.append((chunk, to))
                to.pipe.receive(chunk)
                if let (repeated, end) = past.randomElement(using: &generator) { end.pipe.receive(repeated) }
            }
        }
        #expect(other.received == Self.payload)
        #expect(dialer.received == Array(Self.payload.dropFirst()))
        #expect(dialer.endings.isEmpty && other.endings.isEmpty)
    }

    @Test func aPausedReaderStopsTheSenderAndStillGetsAllBeforeTheEnd() async throws {
        let windowBytes = Int(BrokerPipe.window) * Chunk.sizeLimit
        other.pipe.isReading = false
        dialer.write(Self.payload)
        dialer.carry(to: other)
        #expect(other.outbox.isEmpty && other.received.isEmpty)
        #expect(dialer.unsent.count == Self.payload.count - windowBytes)
        dialer.pipe.close()
        dialer.carry(to: other)
        other.pipe.isReading = true
        try await until { other.endings == [nil] }
        #expect(other.received == Array(Self.payload.prefix(windowBytes)))
    }

    @Test func aLostChunkEndsThePipeAtBothEnds() async throws {
        let other = End(isDialer: false, gapTimeout: 0.01)
        for byte: UInt8 in 1...3 { dialer.write([byte]) }
        dialer.outbox.remove(at: 1)
        dialer.carry(to: other)
        try await until { other.endings == ["the broker lost a message"] }
        other.carry(to: dialer)
        #expect(other.received == [1] && dialer.endings == [nil])
    }

    @Test func theOpeningIsRepeatedUntilAnswered() async throws {
        let dialer = End(isDialer: true, gapTimeout: 0.01)
        dialer.write([1])
        try await until { dialer.outbox.count >= 3 }
        dialer.carry(to: other)
        other.write([2])
        other.carry(to: dialer)
        try await Task.sleep(for: .milliseconds(50))
        #expect(other.received == [1] && dialer.received == [2] && dialer.outbox.isEmpty)
    }

    @Test func impossibleNumbersChangeNothing() {
        for kind in Chunk.Kind.allCases {
            other.pipe.receive(Chunk(kind, pipe: 7, number: .max, taken: 0, bytes: [9]))
            other.pipe.receive(Chunk(kind, pipe: 7, number: 0, taken: .max, bytes: [9]))
        }
        dialer.write([1, 2])
        dialer.carry(to: other)
        #expect(other.received == [1, 2] && other.endings.isEmpty)
    }
}
