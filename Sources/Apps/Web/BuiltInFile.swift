import CShakeFiles

/// The paths of the files that are built into the program, from the package's root.
let builtInPaths =
    (0...).lazy.map { shake_file_at($0).path }.prefix { $0 != nil }.compactMap { $0 }
    .map { String(cString: $0) } as [String]

package func builtInFile(_ path: String) -> [UInt8]? {
    builtInPaths.firstIndex(of: path).map(shake_file_at).map {
        Array(UnsafeBufferPointer(start: $0.bytes, count: $0.count))
    }
}
