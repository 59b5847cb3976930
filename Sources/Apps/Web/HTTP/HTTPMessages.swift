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
    let body: Body
    /// Makes the browser save the body. It never holds a peer's text.
    var fileName: String?
    var location: String?

    var headers: [(name: String, value: String)] {
        let policy = """
            default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; \
            base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'
            """
        return [
            ("Content-Type", mediaType), ("Content-Security-Policy", policy), ("X-Content-Type-Options", "nosniff"),
            ("Cross-Origin-Resource-Policy", "same-origin"), ("Referrer-Policy", "same-origin"),
            ("Cache-Control", "no-store"),
        ] + (fileName.map { [("Content-Disposition", "attachment; filename=\"\($0)\"")] } ?? [])
            + (location.map { [("Location", $0)] } ?? [])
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
