import RecordingChecks

/// JSON and JSON Lines.
@_cdecl("LLVMFuzzerTestOneInput")
public func fuzz(_ data: UnsafePointer<UInt8>, _ count: Int) -> Int32 {
    let bytes = Array(UnsafeBufferPointer(start: data, count: count))
    checkRecording(Array("[{".utf8).contains(bytes.first ?? 0) ? bytes : Array("{".utf8) + bytes)
    return 0
}
