import Glibc
import ShakeSystem

/// Finds out, before anybody shakes, whether a peer's TCP port can be reached: it connects, and hangs up unspoken.
@EventLoop
final class PortChecker<Subject: Hashable & Sendable> {
    private struct Record {
        var outcome = NetworkReport.PortCheck.untested
        var failures = 0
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
            let pipes = addresses(subject).prefix(4).map(TCPPipe.init(connectingTo:))
            guard !pipes.isEmpty else { continue }
            running += pipes.count
            records[subject, default: Record()].pipes = pipes
            records[subject]?.due = .infinity
            records[subject]?.timer = LoopTimer(after: timeLimit) { [weak self] in self?.finish(subject, .dropped) }
            for pipe in pipes { pipe.start { [weak self] in self?.handle($0, of: subject) } }
        }
    }

    func forget(_ subject: Subject) {
        for pipe in records.removeValue(forKey: subject)?.pipes ?? [] { pipe.close() }
    }

    private func handle(_ event: PipeEvent, of subject: Subject) {
        guard case .ended(_?) = event else { return finish(subject, .open) }
        guard let codes = records[subject]?.pipes.map(\.failure), !codes.contains(nil) else { return }
        if codes.contains(ECONNRESET) { return finish(subject, .open) }
        if codes.contains(ECONNREFUSED) { return finish(subject, .refused) }
        // IPv6 reports a firewall's "prohibited" as EACCES.
        if codes.contains(EACCES) { return finish(subject, .dropped) }
        finish(subject, codes.contains(EHOSTUNREACH) ? .hostUnreachable : .noRoute)
    }

    private func finish(_ subject: Subject, _ outcome: NetworkReport.PortCheck) {
        let failures = outcome == .open ? 0 : min((records[subject]?.failures ?? 0) + 1, 12)
        forget(subject)
        let pause = outcome == .open ? 300 : 5 * Double(failures)
        records[subject] = Record(outcome: outcome, failures: failures, due: Clocks.monotonic + pause)
        onOutcome(subject, outcome)
    }
}
