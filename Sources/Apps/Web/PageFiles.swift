import PeerLinks
import ShakeSystem

/// The files in the folder Pages. Each page has its own, and shares those in Common and Languages.
enum PageFiles: String {
    case owner = "Owner"
    case guest = "Guest"

    static let folder = "Sources/Apps/Web/Pages/"
    /// It changes with any file. Phones keep the guests' page for good, and compare this with their own.
    static let version = sha256(builtInPaths.filter { $0.hasPrefix(folder) }.flatMap { builtInFile($0) ?? [] })
        .prefix(6).map { $0 }.hexadecimal

    private static let mediaTypes = [
        "html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml",
        "json": "application/json",
    ]

    /// The empty name is the page's index.html.
    func response(for name: String) -> Response {
        let name = name.isEmpty ? "index.html" : name
        let paths = [rawValue, "Common", "Languages"].lazy.map { "\(Self.folder)\($0)/\(name)" }
        guard var bytes = paths.compactMap(builtInFile).first,
            let mediaType = name.split(separator: ".").last.flatMap({ Self.mediaTypes[String($0)] })
        else { return .notFound }
        if mediaType == "text/html" { bytes.replace("{version}".utf8, with: Self.version.utf8) }
        return Response(mediaType: mediaType + "; charset=utf-8", body: .bytes(bytes))
    }
}
