import PeerLinksBroker
import ShakeMatch
import ShakeSystem

/// `doctor`'s check of the broker that the options name, or else of the one that the running device uses.
enum BrokerCheck {
    private static let name = "broker"

    /// The local network's findings, then the broker's. Where a broker works, devices needn't see each other.
    static func withLocalNetwork(_ invocation: Invocation) async throws -> [Finding] {
        let settings = try BrokerOptions.settings(for: invocation)
        async let local = NetworkChecks.run(invocation)
        let found = if let settings { await connect(with: settings) } else { askRunningDevice(invocation) }
        guard let found else { return try await local }
        return try await local.map { finding in
            let isBypassed = found.status != .problem && ["avahi", "peers"].contains(finding.check)
            guard isBypassed, finding.status == .problem else { return finding }
            return Finding(finding.check, .warning, finding.detail + " The broker makes up for it.", fix: finding.fix)
        } + [found]
    }

    private static func connect(with settings: BrokerSettings) async -> Finding {
        if let problem = await settings.check() {
            let fix = BrokerOptions.fix(for: problem, with: settings)
            return Finding(name, .problem, "\(problem.cause(at: settings.address))", fix: fix)
        }
        let works: Redactable = "\(settings.address) lets this machine in and passes its messages on."
        guard settings.login != nil, !settings.address.usesTLS else { return Finding(name, .ok, works) }
        return Finding(
            name, .warning, works + " Cards are encrypted, but the password goes to it unencrypted.",
            fix: "Use mqtts:// if the broker offers it.")
    }

    private static func askRunningDevice(_ invocation: Invocation) -> Finding? {
        let report = try? ControlClient(folder: invocation.dataFolder).report()
        return report?.network?.broker.map {
            Finding(name, $0.isConnected ? .ok : .problem, "\($0.detail)", fix: $0.fix)
        }
    }
}
