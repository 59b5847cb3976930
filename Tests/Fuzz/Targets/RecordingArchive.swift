import RecordingChecks

/// Gzip and zip.
@_cdecl("LLVMFuzzerTestOneInput")
public func fuzz(_ data: UnsafePointer<UInt8>, _ count: Int) -> Int32 {
    let bytes = Array(UnsafeBufferPointer(start: data, count: count))
    // Tells the fuzzer not to keep an input that is neither.
    guard bytes.starts(with: [0x1F, 0x8B]) || bytes.starts(with: "PK".utf8) else { return -1 }
    checkRecording(bytes)
    return 0
}
