import PeerLinksBroker

/// `doctor`'s check of the broker: it connects as a device would, and sends one message to itself.
enum BrokerCheck {
    static let name = "broker"

    static func run(_ invocation: Invocation) async throws -> [Finding] {
        guard let settings = try BrokerOptions.settings(for: invocation) else { return [] }
        if let problem = await settings.check() {
            let fix = BrokerOptions.fix(for: problem, with: settings)
            return [Finding(name, .problem, problem.cause(at: settings.address), fix: fix)]
        }
        let works = "\(settings.address) lets this machine in and passes its messages on."
        guard settings.login != nil, !settings.address.usesTLS else { return [Finding(name, .ok, works)] }
        return [
            Finding(
                name, .warning, works + " Profiles are encrypted, but the password goes to it unencrypted.",
                fix: "Use mqtts:// if the broker offers it.")
        ]
    }
}
