import CShakeZlib

/// Asks zlib for the largest window and the gzip wrapper.
private let gzipWindowBits: Int32 = 15 + 16

/// Unpacks a gzip file of one member or many.
final class GzipSource: ByteSource {
    static let signature: [UInt8] = [0x1F, 0x8B]

    private let packed: ByteStream
    /// zlib keeps the address, so this must not move.
    private let state = UnsafeMutablePointer<z_stream>.allocate(capacity: 1)
    private var isBetweenMembers = false
    private var packedCount: UInt64 = 0
    private var unpackedCount: UInt64 = 0

    init(_ packed: ByteStream) {
        self.packed = packed
        state.initialize(to: z_stream())
        // If this fails, so does the first `inflate`.
        inflateInit2_(state, gzipWindowBits, ZLIB_VERSION, Int32(MemoryLayout<z_stream>.size))
    }

    deinit {
        inflateEnd(state)
        state.deallocate()
    }

    var fractionRead: Double? { packed.fractionRead }

    func read(into buffer: UnsafeMutableRawBufferPointer) throws(RecordingProblem) -> Int {
        while true {
            let input = try packed.peek(atLeast: Self.signature.count)
            if isBetweenMembers {
                // Like gzip itself, ignore padding after the last member.
                guard input.starts(with: Self.signature) else { return 0 }
                inflateReset(state)
            }
            state.pointee.next_in = UnsafeMutablePointer(mutating: input.baseAddress)
            state.pointee.avail_in = uInt(input.count)
            state.pointee.next_out = buffer.baseAddress?.assumingMemoryBound(to: UInt8.self)
            state.pointee.avail_out = uInt(buffer.count)
            let status = inflate(state, Z_NO_FLUSH)
            guard status == Z_OK || status == Z_STREAM_END else {
                throw .damagedArchive(state.pointee.msg.map { String(cString: $0) } ?? "it is cut off")
            }
            isBetweenMembers = status == Z_STREAM_END
            let used = input.count - Int(state.pointee.avail_in)
            let made = buffer.count - Int(state.pointee.avail_out)
            packed.consume(used)
            packedCount += UInt64(used)
            unpackedCount += UInt64(made)
            try RecordingLimits.checkUnpacked(unpackedCount, from: packedCount)
            if made > 0 { return made }
        }
    }
}

/// The bytes as one whole gzip member, or nil if memory ran out. Members may follow one another in a file.
package func gzipped(_ bytes: [UInt8]) -> [UInt8]? {
    var state = z_stream()
    return withUnsafeMutablePointer(to: &state) { state in
        let status = deflateInit2_(
            state, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzipWindowBits, 8, Z_DEFAULT_STRATEGY, ZLIB_VERSION,
            Int32(MemoryLayout<z_stream>.size))
        guard status == Z_OK else { return nil }
        defer { deflateEnd(state) }
        return bytes.withUnsafeBufferPointer { input in
            [UInt8](unsafeUninitializedCapacity: Int(deflateBound(state, uLong(input.count)))) { output, count in
                state.pointee.next_in = UnsafeMutablePointer(mutating: input.baseAddress)
                state.pointee.avail_in = uInt(input.count)
                state.pointee.next_out = output.baseAddress
                state.pointee.avail_out = uInt(output.count)
                // With room for the bound, one call always finishes.
                deflate(state, Z_FINISH)
                count = Int(state.pointee.total_out)
            }
        }
    }
}
