import PeerLinks
import PeerLinksBluetooth
import PeerLinksLAN
import ShakeMatch
import ShakeSystem

/// What is known about the network: from the running device, or else from a short scan of our own.
struct NetworkSurvey: Sendable {
    /// Enough for a port check to start and to time out.
    private static let timeLimit = 8.0
    /// Enough for the radio's longest scan.
    private static let bluetoothTimeLimit = 14.0
    /// What mDNS takes to answer a first question, with time to spare.
    private static let shortestScan = 1.5

    let report: NetworkReport
    /// The status of the device that runs on the data folder, whether or not the report is its own.
    let running: HostReport?
    /// A scan of our own is invisible to others, so it can't tell whether they can connect to this machine.
    private let isFromRunningDevice: Bool

    /// A scan of our own covers `ways` as well as the local network.
    init(_ invocation: Invocation, ways: [Way] = []) async throws {
        let client = ControlClient(folder: invocation.dataFolder)
        do {
            running = try client.report()
        } catch is ControlClient.NotRunning {
            running = nil
        }
        var wanted = invocation.networkOptions.networkConfiguration()
        let radio = BluetoothOption.ways(for: invocation, isObserver: true)
        if let first = running?.network, let actual = first.configuration, Self.covers(actual, invocation),
            radio.isEmpty || first.bluetooth != nil, ways.isEmpty || first.broker != nil
        {
            isFromRunningDevice = true
            report = try await Self.poll {
                try client.report().network ?? first
            } until: { report, _ in
                report.isSettled && !report.isChecking && report.hasAllChecks
                    && !report.peers.contains { $0.awaitsCallBack }
            }
            return
        }
        isFromRunningDevice = false
        wanted.isObserver = true
        if running != nil { wanted.listen = nil }
        var seen = try await Self.scan(wanted, ways + radio)
        seen.peers.removeAll { [running] in $0.id == running?.network?.id }
        report = seen
    }

    /// A running device's radio is silent, and may not know yet that it would be refused. So this tries its adapter.
    @EventLoop
    func triedBluetooth() async throws -> NetworkReport.Bluetooth? {
        guard isFromRunningDevice, let adapter = report.bluetooth?.adapter else { return report.bluetooth }
        let way = try BluetoothWay(adapter: adapter, in: .init(application: "", room: ""), isObserver: true)
        return try await Self.observe([way]) { report, _ in
            report.bluetooth?.adapter != nil || report.bluetooth?.problem != nil
        }.bluetooth
    }

    /// Nil if nothing stands in the way of an exchange with the peer.
    func diagnosis(of peer: NetworkReport.Peer) -> Diagnosis? {
        let ownPort = isFromRunningDevice ? report.address.flatMap { try? HostAndPort($0).port } : nil
        guard let problem = Diagnosis(peer, ownPort: ownPort) else { return nil }
        guard !isFromRunningDevice, [.dropped, .refused].contains(peer.outbound) else { return problem }
        let first = "One firewall alone does no harm, so first ask again while `run` is going here."
        return Diagnosis(cause: problem.cause, fix: "\(first) \(problem.fix)")
    }

    /// Whether the running device has every network option that this command was given.
    private static func covers(_ actual: LocalNetwork.Configuration, _ invocation: Invocation) -> Bool {
        let wanted = invocation.networkOptions
        return [
            (NetworkOptions.room, wanted.room == actual.scope), (NetworkOptions.listen, wanted.listen == actual.listen),
            (NetworkOptions.peer, wanted.peers.allSatisfy(actual.peers.contains)),
            (NetworkOptions.noDiscovery, !actual.discovery),
            (NetworkOptions.interface, wanted.allowedInterfaces == actual.allowedInterfaces),
            (NetworkOptions.denyInterface, wanted.deniedInterfaces == actual.deniedInterfaces),
        ].allSatisfy { option, agrees in agrees || !invocation.has(option) }
    }

    @EventLoop
    private static func scan(
        _ configuration: LocalNetwork.Configuration, _ ways: [Way]
    ) async throws -> NetworkReport {
        let place = Way.Place(application: "shakematch", room: configuration.scope)
        return try await observe([LocalNetwork(configuration)] + ways.map { try $0.open(place) }) { report, elapsed in
            let hasListened =
                elapsed > (report.avahi == .running || !report.isComplete ? shortestScan : 0.3)
                && report.avahi != .starting
            return hasListened && report.hasAllChecks && (report.bluetooth == nil || report.isSettled)
        }
    }

    @EventLoop
    private static func observe(
        _ ways: [any MeetingWay], until isEnough: @Sendable (NetworkReport, _ elapsed: Double) -> Bool
    ) async throws -> NetworkReport {
        let board = Switchboard(
            id: .random(for: ways), key: try DeviceKey(), protocolName: "survey", frameLimit: 0, ways: ways
        ) { _ in }
        board.acceptsLinks = false
        try board.start()
        let report = try await poll({ await board.report() }, until: isEnough)
        await board.stop()
        return report
    }

    private static func poll(
        _ fetch: @Sendable () async throws -> NetworkReport,
        until isEnough: @Sendable (NetworkReport, _ elapsed: Double) -> Bool
    ) async throws -> NetworkReport {
        let start = Clocks.monotonic
        while true {
            let report = try await fetch()
            let elapsed = Clocks.monotonic - start
            let limit = report.bluetooth == nil ? timeLimit : bluetoothTimeLimit
            if elapsed > limit || isEnough(report, elapsed) { return report }
            try await Task.sleep(for: .milliseconds(100))
        }
    }
}

extension NetworkReport {
    fileprivate var hasAllChecks: Bool {
        !peers.contains { !$0.addresses.isEmpty && $0.outbound == .untested }
            && !silentAddresses.contains { $0.isResolved && $0.outbound == .untested }
    }
}

extension NetworkReport.Peer {
    fileprivate var awaitsCallBack: Bool { answers && !addresses.isEmpty && inbound == .untested }
}
