import PeerLinks
import ShakeSystem

/// Seals and opens a member's unreliable messages. DTLS is set up over the link when either side first needs it.
@EventLoop
final class DatagramChannel {
    /// How long the first messages wait for the handshake before they take the link instead.
    private static let handshakeTimeout = 5.0

    private let link: Link
    private let key: DeviceKey
    private let isClient: Bool
    private let changed = Condition()
    private var dtls: DTLSSession?
    private var begunAt: Double?
    private var isReady = false
    private var fragments = Fragments()

    init(beside link: Link, key: DeviceKey, isClient: Bool) {
        self.link = link
        self.key = key
        self.isClient = isClient
    }

    func begin() {
        guard begunAt == nil else { return }
        begunAt = Clocks.monotonic
        dtls = try? DTLSSession(key: key, peerFingerprint: link.fingerprint, isClient: isClient)
        if isClient { shakeHands(receiving: []) } else { link.send(Packet(.dtls)) }
    }

    /// An empty flight from the server asks the client to begin; from the client it says that it has finished.
    func continueHandshake(with flight: [UInt8]) {
        begin()
        if dtls?.isEstablished == false, !flight.isEmpty { shakeHands(receiving: flight) }
        guard !isReady, dtls?.isEstablished == true, isClient || flight.isEmpty else { return }
        if isClient { link.send(Packet(.dtls)) }
        isReady = true
        changed.signal()
    }

    func waitUntilReady() async {
        try? await changed.wait(before: (begunAt ?? 0) + Self.handshakeTimeout) { isReady || dtls == nil }
    }

    /// Nil if DTLS is not to be had.
    func seal(_ message: [UInt8]) -> [[UInt8]]? {
        guard isReady, let dtls else { return nil }
        return fragments.split(message).compactMap(dtls.seal)
    }

    /// The message, if this record is genuine and completes one.
    func open(_ record: [UInt8]) -> [UInt8]? {
        dtls?.open(record).flatMap { fragments.add($0) }
    }

    private func shakeHands(receiving flight: [UInt8]) {
        guard let answer = try? dtls?.shakeHands(receiving: flight) else {
            dtls = nil
            return changed.signal()
        }
        if !answer.isEmpty { link.send(Packet(.dtls, answer)) }
    }
}
