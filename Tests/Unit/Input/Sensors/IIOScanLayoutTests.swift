import ShakeSensors
import ShakeTestSupport
import Testing

struct IIOScanLayoutTests {
    @Test(arguments: ["", "le:s16/16", "xe:s16/16>>0", "le:s0/16>>0", "le:s16/16>>1", "le:s12/24>>0", "le:s16/16X2>>0"])
    func refusesABadType(text: String) {
        #expect(IIOScanType(text) == nil)
    }

    @Test func alignsEachChannelAndTheRecord() throws {
        let (short, long) = (try #require(IIOScanType("le:s16/16>>0")), try #require(IIOScanType("le:s64/64>>0")))
        let layout = IIOScanLayout([("time", 7, long), ("x", 0, short), ("z", 2, short), ("y", 1, short)])
        #expect(layout.recordSize == 16)
        let record: [UInt8] = [1, 0, 2, 0, 0xFD, 0xFF, 0xAA, 0xAA, 4, 0, 0, 0, 0, 0, 0, 0]
        #expect(["x", "y", "z", "time"].map { layout.fields[$0]?.value(in: record, recordAt: 0) } == [1, 2, -3, 4])
        #expect(IIOScanLayout([("time", 0, long), ("x", 1, short)]).recordSize == 16)
    }

    @Test(arguments: 0..<20 as Range<UInt64>)
    func findsAnyValueAmongStrayBits(seed: UInt64) throws {
        var random = SeededGenerator(seed: seed)
        for _ in 0..<50 {
            let storage = 8 << Int.random(in: 0...3, using: &random)
            let bits = Int.random(in: 1...min(storage, 62), using: &random)
            let shift = Int.random(in: 0...storage - bits, using: &random)
            let (isSigned, isBigEndian) = (Bool.random(using: &random), Bool.random(using: &random))
            let value = Int64.random(in: 0..<1 << bits, using: &random) - (isSigned ? 1 << (bits - 1) : 0)
            let mask: UInt64 = (1 << bits - 1) << shift
            let word = random.next() & ~mask | UInt64(bitPattern: value) << shift & mask
            let bytes = (0..<storage / 8).map { UInt8(truncatingIfNeeded: word >> (8 * $0)) }
            let text = "\(isBigEndian ? "be" : "le"):\(isSigned ? "s" : "u")\(bits)/\(storage)>>\(shift)"
            let field = IIOScanLayout([("x", 0, try #require(IIOScanType(text)))]).fields["x"]
            #expect(field?.value(in: isBigEndian ? bytes.reversed() : bytes, recordAt: 0) == value, "\(text)")
        }
    }
}
