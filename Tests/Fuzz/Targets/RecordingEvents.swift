import RecordingChecks

/// The logs of evemu-record and evtest.
@_cdecl("LLVMFuzzerTestOneInput")
public func fuzz(_ data: UnsafePointer<UInt8>, _ count: Int) -> Int32 {
    let bytes = Array(UnsafeBufferPointer(start: data, count: count))
    checkRecording(Array("# EVEMU 1.3\n".utf8) + bytes)
    return 0
}
