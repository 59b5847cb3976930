import CShakeZlib
import FoundationEssentials
import Glibc
import PeerLinks
import ShakeProfiles

struct Request: Sendable {
    let method: String
    /// The first part of the path, which is a secret on both sites. It is empty unless more follows.
    let token: String
    /// The parts after the token.
    let path: [Substring]
    let host: String?
    let origin: String?
    let query: [String: String]
    var acceptsDeflate = false
    var body: [UInt8] = []
    /// The address that it came from, without the port.
    var client: SocketAddress?

    init(method: String, path: String, host: String?, origin: String?, query: [String: String]) {
        let parts = path.split(separator: "/", omittingEmptySubsequences: false)
        self.method = method
        token = parts.count > 2 ? String(parts[1]) : ""
        self.path = Array(parts.dropFirst(2))
        self.host = host
        self.origin = origin
        self.query = query
    }

    func checkOrigin(scheme: String) throws(Response) {
        guard origin == nil || origin == "\(scheme)://\(host ?? "")" else {
            throw Response(403, "Other sites may not use this page.")
        }
    }

    func decodedBody<Value: Decodable>() throws(Response) -> Value {
        guard let value = try? JSONDecoder().decode(Value.self, from: Data(body)) else {
            throw Response(400, "The request's body is not the JSON that was expected.")
        }
        return value
    }
}

/// It is an error too, so that a refusal can be thrown.
struct Response: Error {
    enum Body {
        case bytes([UInt8])
        /// An open file, which is closed once it has been sent.
        case file(descriptor: Int32, size: Int)
    }

    static let done = Response(200, "Done.")
    static let notFound = Response(404, "There is nothing at this address.")

    var status: UInt32 = 200
    let mediaType: String
    private(set) var body: Body
    /// Makes the browser save the body. It never holds a peer's text.
    var fileName: String?
    var location: String?
    /// Lets the browser keep it for good, and use it without asking again.
    var isCacheable = false
    /// For a document with no script, which has its styles in itself and may stand in a frame of the page.
    var isSheet = false
    private var isDeflated = false

    var headers: [(name: String, value: String)] {
        let pagePolicy = """
            default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; connect-src 'self'; \
            frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
            require-trusted-types-for 'script'
            """
        let policy = isSheet ? "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'" : pagePolicy
        return [
            ("Content-Type", mediaType), ("Content-Security-Policy", policy), ("X-Content-Type-Options", "nosniff"),
            ("Cross-Origin-Resource-Policy", "same-origin"), ("Referrer-Policy", "same-origin"),
            ("Cache-Control", isCacheable ? "private, max-age=31536000, immutable" : "no-store"),
        ] + (fileName.map { [("Content-Disposition", "attachment; filename=\"\($0)\"")] } ?? [])
            + (location.map { [("Location", $0)] } ?? []) + (isDeflated ? [("Content-Encoding", "deflate")] : [])
    }

    init(status: UInt32 = 200, mediaType: String, body: Body, fileName: String? = nil) {
        self.status = status
        self.mediaType = mediaType
        self.body = body
        self.fileName = fileName
    }

    var deflated: Response {
        guard case .bytes(let bytes) = body else { return self }
        var size = compressBound(uLong(bytes.count))
        var packed = [UInt8](repeating: 0, count: Int(size))
        guard compress(&packed, &size, bytes, uLong(bytes.count)) == Z_OK else { return self }
        var response = self
        response.body = .bytes(Array(packed[..<Int(size)]))
        response.isDeflated = true
        return response
    }

    /// For a response that won't be sent.
    func discard() {
        if case .file(let descriptor, _) = body { close(descriptor) }
    }
}

extension Response {
    init(_ status: UInt32, _ message: String) {
        self.init(status: status, mediaType: "text/plain; charset=utf-8", body: .bytes(Array(message.utf8)))
    }

    static func redirect(to path: String) -> Response {
        var response = Response(303, "The page is at \(path)")
        response.location = path
        return response
    }

    init(json value: some Encodable) throws {
        self.init(mediaType: "application/json", body: .bytes(Array(try JSONEncoder.profiles.encode(value))))
    }
}
