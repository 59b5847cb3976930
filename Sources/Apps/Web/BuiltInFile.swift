import CShakeFiles

/// The bytes of a file that is built into the program, by its path from the package's root.
package func builtInFile(_ path: String) -> [UInt8]? {
    shake_file_at(path).map { Array(UnsafeBufferPointer(start: $0.pointee.bytes, count: $0.pointee.count)) }
}

extension Response {
    private static let mediaTypes = [
        "html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml",
    ]

    /// A file from a page's folder in Pages, or from Common. The empty name is the page's index.html.
    static func file(_ name: String, ofPage page: String) -> Response {
        let name = name.isEmpty ? "index.html" : name
        let paths = [page, "Common"].map { "Sources/Apps/Web/Pages/\($0)/\(name)" }
        guard let bytes = paths.compactMap(builtInFile).first,
            let mediaType = name.split(separator: ".").last.flatMap({ mediaTypes[String($0)] })
        else { return .notFound }
        return Response(mediaType: mediaType + "; charset=utf-8", body: .bytes(bytes))
    }
}
