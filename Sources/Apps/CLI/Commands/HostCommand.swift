import ShakeMatch

enum HostCommand {
    private static let confirm = Option("confirm", help: "Changes nothing, since guests are always asked")

    static let command = Command(
        name: "host", summary: "Let phones join from their browsers, by a QR code",
        details: """
            Each phone that scans the code becomes a device. It exchanges with the other phones, and with devices on \
            the network or the broker. The host needs no card or sensor of its own, and keeps nobody's card. To take \
            part yourself, use `run --guests`. Each guest is asked before their card is sent, whatever the options.

            The address, the port, the certificate and the code's secret are kept in the data folder, so a printed \
            code goes on working. With --json, the event `guests` has the code's `url`.

            The poster fits A4 and Letter, and is written again if the code changes. The pages follow each browser's \
            language.
            """,
        options: GuestOptions.all + [.sensitivity, ConsentOptions.match, confirm] + NetworkOptions.all
            + BrokerOptions.all + [RunCommand.timeout, Session.web, GuestOptions.kiosk, .json], run: run)

    private static func run(_ invocation: Invocation) async throws -> ExitStatus {
        var options = invocation.networkOptions
        options.hasOwner = false
        options.sensitivity = invocation.choice(.sensitivity) ?? .normal
        options.match = invocation.choice(ConsentOptions.match) ?? .pair
        options.ways = try BrokerOptions.ways(for: invocation, match: options.match)
        let limit = try invocation.number(RunCommand.timeout, in: 0...1e9)
        let hosting = try await Hosting(invocation, options: options)
        let host: Host
        do {
            host = try await Session.host(options)
        } catch let error as DataFolder.InUse {
            throw UsageError("\(error) Stop it, start it with --guests, or give this host another --data-dir.")
        }
        let session = await Session(invocation, timeLimit: limit)
        try await session.start(host)
        try await hosting.start(on: host, in: session)
        return try await session.finish()
    }
}
