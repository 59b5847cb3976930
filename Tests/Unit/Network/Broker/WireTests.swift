import PeerLinks
import PeerLinksBroker
import ShakeTestSupport
import Testing

struct WireTests {
    let aiko = RunID.random()
    let ben = RunID.random()
    let cleo = RunID.random()

    @Test(arguments: ["", "#", "+", "a/b", "+/#", "$SYS", "a\u{0}b", "会場", String(repeating: "x", count: 70_000)])
    func noRoomNameShapesATopic(room: String) {
        let levels = Topics(application: "app", room: room).topic(from: aiko, to: nil).split(separator: "/")
        #expect(levels.count == 5)
        #expect(levels[2].count == 32 && levels[2].allSatisfy(\.isHexDigit))
    }

    @Test func aTopicNamesItsSenderOnlyToThoseItIsFor() {
        let topics = Topics(application: "app", room: "hall")
        let direct = topics.topic(from: aiko, to: ben)
        #expect(topics.sender(of: direct, to: ben).map { $0 == (aiko, true) } == true)
        #expect(topics.sender(of: topics.topic(from: aiko, to: nil), to: ben).map { $0 == (aiko, false) } == true)
        #expect(topics.sender(of: direct, to: cleo) == nil)
        #expect(Topics(application: "app", room: "Hall").sender(of: direct, to: ben) == nil)
        for topic in ["", direct + "/", direct + "0", String(direct.dropLast()), topics.filter(to: nil)] {
            #expect(topics.sender(of: topic, to: ben) == nil)
        }
    }

    @Test func messagesHaveTheDocumentedBytes() {
        let zeros = [UInt8](repeating: 0, count: 7)
        let chunk: [[UInt8]] = [[4], zeros, [1], zeros, [2], zeros, [3, 9]]
        let examples: [(BrokerMessage, [UInt8])] = [
            (.probe, [1]),
            (.hint([7, 8], stamp: 258), [2, 0, 0, 0, 0, 0, 0, 1, 2, 7, 8]),
            (.chunk(Chunk(.data, pipe: 1, number: 2, taken: 3, bytes: [9])), Array(chunk.joined())),
        ]
        for (message, bytes) in examples {
            #expect(message.bytes == bytes)
            #expect(BrokerMessage(bytes) == message)
        }
    }

    @Test func oversizedAndEmptyMessagesAreRefused() {
        func chunk(_ kind: Chunk.Kind, _ count: Int) -> BrokerMessage? {
            let bytes = [UInt8](repeating: 1, count: count)
            return BrokerMessage(BrokerMessage.chunk(Chunk(kind, pipe: 1, number: 0, taken: 0, bytes: bytes)).bytes)
        }
        #expect(chunk(.data, Chunk.sizeLimit) != nil)
        #expect([chunk(.data, Chunk.sizeLimit + 1), chunk(.open, 0), chunk(.end, 1)] == [nil, nil, nil])
        let hint = [UInt8](repeating: 1, count: Switchboard.hintLimit + 1)
        #expect(BrokerMessage(BrokerMessage.hint(hint, stamp: 1).bytes) == nil)
    }

    @Test func whateverDecodesEncodesToTheSameBytes() {
        var generator = SeededGenerator(seed: 1)
        var decoded = 0
        for _ in 0..<5000 {
            let bytes = (0..<Int.random(in: 0...30, using: &generator)).map { _ in
                UInt8.random(in: 0...7, using: &generator)
            }
            guard let message = BrokerMessage(bytes) else { continue }
            #expect(message.bytes == bytes)
            decoded += 1
        }
        #expect((100..<4900).contains(decoded))
    }
}
