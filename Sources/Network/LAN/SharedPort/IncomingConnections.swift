import PeerLinks
import ShakeSystem

/// The connections that a shared port has accepted. Each starts with the run id of the device that it is for.
///
/// Each device limits its own, but hundreds of devices together could use up the process's descriptors.
@EventLoop
final class IncomingConnections {
    private struct Entry {
        let pipe: TCPPipe
        /// Nil once the connection has named its recipient.
        var timeout: LoopTimer?
    }

    private static let timeLimit = 10.0

    private let limit: Int
    private let deliver: @EventLoop (RunID, TCPPipe) -> Void
    /// By serial number, which tells the oldest.
    private var entries: [Int: Entry] = [:]
    private var lastSerial = 0

    init(limit: Int = Switchboard.acceptedLinkLimit, deliver: @escaping @EventLoop (RunID, TCPPipe) -> Void) {
        self.limit = limit
        self.deliver = deliver
    }

    func add(_ pipe: TCPPipe) {
        if entries.count >= limit { evictOne() }
        lastSerial += 1
        let serial = lastSerial
        entries[serial] = Entry(pipe: pipe, timeout: LoopTimer(after: Self.timeLimit) { pipe.close() })
        pipe.onClose = { [weak self] in self?.entries[serial] = nil }
        pipe.readPreamble(count: MemoryLayout<UInt64>.size) { [weak self] bytes in
            guard let self, let recipient = RunID(number: UInt64(bigEndian: bytes, at: 0)) else { return pipe.close() }
            entries[serial]?.timeout = nil
            deliver(recipient, pipe)
        }
    }

    func closeAll() {
        for entry in entries.values { entry.pipe.end() }
    }

    private func evictOne() {
        let victim = evictionVictim(
            among: entries, origin: { $0.value.pipe.remote.with(port: 0) },
            worth: { ($0.value.timeout == nil ? 1 : 0, Double($0.key)) })
        victim?.value.pipe.end()
    }
}
