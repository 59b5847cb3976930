import PeerLinks
import ShakeSystem

/// Keeps track of who can connect to whom, so that a problem is known before anybody shakes.
@EventLoop
final class Reachability {
    /// Fixed peers that were given by name, and whether the last look-up failed.
    var isUnresolved: [HostAndPort: Bool] = [:]

    private let peerPorts: PortChecker<RunID>
    private let targetPorts = PortChecker<Presence.Source> { _, _ in }
    private var refreshedAt = -Double.infinity
    private var reported: Set<String> = []

    init(onOutcome: @escaping @EventLoop (RunID, _ isOpen: Bool) -> Void) {
        peerPorts = PortChecker { onOutcome($0, $1 == .open) }
    }

    /// Starts the checks that are due.
    func check(_ presence: Presence) {
        let now = Clocks.monotonic
        // A target gets a moment to answer first.
        let silent = presence.silentTargets.filter { now - $0.value.since > 0.5 }
        targetPorts.check(Set(silent.keys), at: now) { silent[$0]?.addresses ?? [] }
        let asking = presence.peers.compactMap { $0.value.theirFlags.contains(.checkMyPort) ? $0.key : nil }
        peerPorts.check(Set(asking), at: now) { presence.peers[$0]?.paths.prefix(1).map(\.path.remote) ?? [] }
    }

    /// Checks everything again, since firewalls change, and returns true; but not more often than every ten seconds.
    func refresh(_ presence: Presence) -> Bool {
        let now = Clocks.monotonic
        guard now - refreshedAt > 10 else { return false }
        refreshedAt = now
        for peer in presence.peers.keys { invalidate(peer) }
        for source in presence.targets.keys { targetPorts.invalidate(source, at: now) }
        check(presence)
        return true
    }

    func invalidate(_ peer: RunID) {
        peerPorts.invalidate(peer, at: Clocks.monotonic)
    }

    func forget(_ peer: RunID) {
        peerPorts.forget(peer)
    }

    func stop() {
        peerPorts.check([], at: 0) { _ in [] }
        targetPorts.check([], at: 0) { _ in [] }
    }

    func describe(_ presence: Presence, in report: inout NetworkReport) {
        // Where we can't connect, the verdict depends on the peer's own check, which takes as long as ours.
        let isWaiting = peerPorts.isBusy || targetPorts.isBusy || peerPorts.hasFailures
        report.isChecking = isWaiting && Clocks.monotonic - refreshedAt < 6
        for (id, state) in presence.peers {
            var peer = NetworkReport.Peer(id: id, way: "lan")
            peer.addresses = presence.paths(to: id).map(\.remote.description)
            peer.outbound = peerPorts.outcome(for: id)
            if state.theirFlags.contains(.yourPortIsOpen) { peer.inbound = .open }
            if state.theirFlags.contains(.yourPortIsClosed) { peer.inbound = .dropped }
            report.add(peer)
        }
        describeSilence(presence, in: &report)
    }

    /// Each problem comes once, until it has gone away.
    func newProblems(_ presence: Presence, ownPort: UInt16) -> [Diagnosis] {
        var report = NetworkReport(id: presence.id)
        if peerPorts.hasFailures { describe(presence, in: &report) } else { describeSilence(presence, in: &report) }
        var problems: [String: Diagnosis] = [:]
        for peer in report.peers where peer.outbound != .untested {
            problems[peer.id.text] = Diagnosis(peer, ownPort: ownPort)
        }
        for silent in report.silentAddresses where !silent.isResolved || silent.outbound != .untested {
            // A refusal is no news: the other device has not been started yet.
            if silent.outbound != .refused { problems[silent.address] = Diagnosis(silent) }
        }
        defer { reported = Set(problems.keys) }
        return problems.filter { !reported.contains($0.key) }.map(\.value)
    }

    private func describeSilence(_ presence: Presence, in report: inout NetworkReport) {
        var listed: Set<RunID> = []
        for (source, target) in presence.silentTargets {
            let outcome = targetPorts.outcome(for: source)
            if case .fixed(let address) = source {
                report.silentAddresses.append(.init(address: address.description, isResolved: true, outbound: outcome))
            } else if let id = target.peer, listed.insert(id).inserted {
                var peer = NetworkReport.Peer(id: id, way: "lan")
                peer.addresses = target.addresses.map(\.description)
                peer.answers = false
                peer.outbound = outcome
                // A default route swallows what is meant for a foreign subnet, just as a firewall would.
                let routable = target.addresses.filter { !$0.isLinkLocal }
                if outcome.hasFailed, !routable.isEmpty, !routable.contains(where: NetworkInterface.isNeighbour) {
                    peer.outbound = .noRoute
                }
                report.add(peer)
            }
        }
        for case (let address, true) in isUnresolved {
            report.silentAddresses.append(.init(address: address.description, isResolved: false, outbound: .untested))
        }
        report.silentAddresses.sort { $0.address < $1.address }
    }
}
