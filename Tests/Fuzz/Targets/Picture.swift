import FoundationEssentials
import ShakePictures

/// A peer's picture is only ever walked, never decoded, so the walk is what must stand any bytes.
@_cdecl("LLVMFuzzerTestOneInput")
public func fuzz(_ data: UnsafePointer<UInt8>, _ count: Int) -> Int32 {
    let bytes = Data(bytes: data, count: count)
    // Larger ones are as safe, but too slow to decode thousands of times.
    guard let summary = Picture.summary(of: bytes), summary.width * summary.height < 100_000,
        let prepared = try? Picture.prepare(bytes)
    else { return 0 }
    precondition((try? Picture.prepare(prepared)) == prepared, "A prepared picture changed when prepared again")
    return 0
}
