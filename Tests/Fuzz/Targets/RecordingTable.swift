import RecordingChecks

/// Delimited text, in UTF-8 or UTF-16.
@_cdecl("LLVMFuzzerTestOneInput")
public func fuzz(_ data: UnsafePointer<UInt8>, _ count: Int) -> Int32 {
    let bytes = Array(UnsafeBufferPointer(start: data, count: count))
    checkRecording(bytes)
    return 0
}
