import Glibc
import PeerLinks
import ShakeMatch
import ShakeMatchWeb
import ShakeSystem

/// `doctor`'s check that a printed code still leads here. It says nothing where guests were never hosted.
enum GuestCheck {
    private static let name = "guests"

    static func run(_ invocation: Invocation) async throws -> [Finding] {
        do {
            return try GuestCode(in: invocation.dataFolder).map { [check($0, invocation)] } ?? []
        } catch {
            return [Finding(name, .problem, "\(error)")]
        }
    }

    private static func check(_ code: GuestCode, _ invocation: Invocation) -> Finding {
        let found = (try? HostAndPort(code.authority))?.resolve(numericOnly: false) ?? []
        guard let address = found.first(where: { NetworkInterface.name(holding: $0) != nil }) else {
            return Finding(
                name, .warning, "The guests' code leads to \(code.host), which is not this machine's address now.",
                fix: "Join that network again, or host anew and print the new code.")
        }
        guard !address.isLoopback else {
            return Finding(
                name, .warning, "The guests' code leads to \(code.host), which no phone can reach.",
                fix: "Join a network or start a hotspot, and host with no address for --guests.")
        }
        let firewall: Redactable =
            "If phones can't open the page, allow TCP port \(code.port) in this machine's firewall."
        let isHosting = (try? ControlClient(folder: invocation.dataFolder).report())?.guests != nil
        switch (isListenedOn(address), isHosting) {
        case (true, true): return Finding(name, .ok, "\(code.authority) is open for guests. \(firewall)")
        case (false, _): return Finding(name, .ok, "No guests are hosted now, and \(code.authority) is free for them.")
        case (true, false):
            return Finding(
                name, .problem, "Another program has the guests' port, \(code.port).",
                fix: "Stop it, or give --guests another port, which changes the code.")
        }
    }

    private static func isListenedOn(_ address: SocketAddress) -> Bool {
        let probe = socket(address.family, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
        defer { close(probe) }
        var reuse: Int32 = 1
        setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &reuse, socklen_t(MemoryLayout<Int32>.size))
        return address.withSockaddr(family: address.family) { bind(probe, $0, $1) != 0 && errno == EADDRINUSE }
    }
}
