import ShakeSystem

/// Keeps out other sites, and other users of this machine.
///
/// The token is the first part of every path. A cookie wouldn't do: browsers send it to every port of a host.
struct Gate {
    let token = randomBytes(16).hexadecimal
    let ticket = Ticket()

    /// The parts of the path after the token.
    func route(of request: Request) throws(Response) -> [String] {
        // A site that points its own name at 127.0.0.1 still sends that name. The port may differ, behind `ssh -L`.
        guard let host = request.host, isLoopback(host) else {
            throw Response(403, "The page answers only at 127.0.0.1 and localhost.")
        }
        guard request.origin == nil || request.origin == "http://" + host else {
            throw Response(403, "Other sites may not use this page.")
        }
        let parts = request.path.split(separator: "/", omittingEmptySubsequences: false).map(String.init)
        if parts.count > 2, ticket.admits(parts[1]) { throw .redirect(to: "/\(token)/") }
        guard parts.count > 2, parts[1].isSameSecret(as: token) else {
            throw Response(403, "Open the whole address that shakematch printed. It changes with every run.")
        }
        return Array(parts.dropFirst(2))
    }

    private func isLoopback(_ host: String) -> Bool {
        ["127.0.0.1", "localhost", "[::1]"].contains { name in
            host == name || (host.hasPrefix(name + ":") && UInt16(host.dropFirst(name.count + 1)) != nil)
        }
    }
}

extension String {
    /// Takes the same time wherever the two differ.
    func isSameSecret(as other: String) -> Bool {
        utf8.count == other.utf8.count && zip(utf8, other.utf8).reduce(0) { $0 | ($1.0 ^ $1.1) } == 0
    }
}
