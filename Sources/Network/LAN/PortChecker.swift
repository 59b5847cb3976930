import Glibc
import PeerLinks
import ShakeSystem

/// Finds out, before anybody shakes, whether a peer's TCP port can be reached: it connects and hangs up.
@EventLoop
final class PortChecker<Subject: Hashable & Sendable> {
    private struct Record {
        var outcome = NetworkReport.PortCheck.untested
        var failures = 0
        var time = 0.0
        var due = 0.0
        var pipes: [TCPPipe] = []
        var timer: LoopTimer?
    }

    /// Longer than the three seconds after which the kernel gives up on ARP, which tells isolation from a firewall.
    private let timeLimit = 4.5
    private let concurrencyLimit = 64
    private var records: [Subject: Record] = [:]
    private let onOutcome: @EventLoop (Subject, NetworkReport.PortCheck) -> Void

    init(onOutcome: @escaping @EventLoop (Subject, NetworkReport.PortCheck) -> Void) {
        self.onOutcome = onOutcome
    }

    func outcome(for subject: Subject) -> NetworkReport.PortCheck {
        records[subject]?.outcome ?? .untested
    }

    /// Checks those of the subjects that are due, and forgets all others.
    func check(_ subjects: Set<Subject>, at now: Double, addresses: (Subject) -> [SocketAddress]) {
        for subject in records.keys where !subjects.contains(subject) { forget(subject) }
        var running = records.values.reduce(0) { $0 + $1.pipes.count }
        for subject in subjects where running < concurrencyLimit && records[subject]?.due ?? 0 <= now {
            let pipes = addresses(subject).prefix(4).map { TCPPipe(connectingTo: $0) }
            guard !pipes.isEmpty else { continue }
            running += pipes.count
            records[subject, default: Record()].pipes = pipes
            records[subject]?.due = .infinity
            records[subject]?.timer = LoopTimer(after: timeLimit) { [weak self] in self?.diagnose(subject) }
            for pipe in pipes { pipe.start { [weak self] in self?.handle($0, of: subject) } }
        }
    }

    var isBusy: Bool { records.values.contains { !$0.pipes.isEmpty } }
    var hasFailures: Bool { records.values.contains { $0.outcome.hasFailed } }

    /// Makes an outcome due for another check, unless it is only seconds old.
    func invalidate(_ subject: Subject, at now: Double) {
        guard let record = records[subject], record.pipes.isEmpty, now - record.time > 2 else { return }
        records[subject]?.due = 0
    }

    func forget(_ subject: Subject) {
        for pipe in records.removeValue(forKey: subject)?.pipes ?? [] { pipe.close() }
    }

    private func handle(_ event: PipeEvent, of subject: Subject) {
        guard case .ended(_?) = event else { return finish(subject, .open) }
        if records[subject]?.pipes.allSatisfy({ $0.failure != nil }) == true { diagnose(subject) }
    }

    private func diagnose(_ subject: Subject) {
        let pipes = records[subject]?.pipes ?? []
        // IPv6 finds neighbours by multicast, so under isolation a link-local address seems to be there, and hangs.
        let routable = pipes.filter { !$0.remote.isLinkLocal }
        let telling = routable.isEmpty ? pipes : routable
        let codes = telling.map(\.failure)
        if codes.contains(ECONNRESET) { return finish(subject, .open) }
        // A firewall's "prohibited" comes as EACCES over IPv6, and over IPv4 as if nobody had answered ARP.
        let isProhibited = telling.contains { $0.failure == EHOSTUNREACH && answersARP($0.remote) }
        if isProhibited || codes.contains(EACCES) || codes.contains(ECONNREFUSED) { return finish(subject, .refused) }
        finish(subject, codes.contains(nil) ? .dropped : codes.contains(EHOSTUNREACH) ? .hostUnreachable : .noRoute)
    }

    private func answersARP(_ address: SocketAddress) -> Bool {
        let file = open("/proc/net/arp", O_RDONLY | O_CLOEXEC)
        guard file >= 0 else { return false }
        defer { close(file) }
        let table = String(decoding: (try? readToEnd(file, limit: 1 << 20, action: "read")) ?? [], as: UTF8.self)
        // The columns are the address, the kind of hardware, and flags that are zero until there is an answer.
        let row = table.split(separator: "\n").first { $0.hasPrefix(address.host + " ") }
        return row?.split(separator: " ").dropFirst(2).first.map { $0 != "0x0" } ?? false
    }

    private func finish(_ subject: Subject, _ outcome: NetworkReport.PortCheck) {
        let failures = outcome == .open ? 0 : min((records[subject]?.failures ?? 0) + 1, 12)
        forget(subject)
        let pause = outcome == .open ? 300 : 5 * Double(failures)
        let now = Clocks.monotonic
        records[subject] = Record(outcome: outcome, failures: failures, time: now, due: now + pause)
        onOutcome(subject, outcome)
    }
}
