import ShakeProtocol

/// Watches the wire, the screens and the disks from outside, for what must never happen.
package final class Audit {
    /// What one shake of one device has done.
    private final class Shake {
        let hand: Double?
        /// The peers that it heard shaking while it shook.
        var rivals: Set<String> = []
        /// The codes that its owner said yes to, and the size of the group that they said yes to.
        var acceptedCodes: Set<String> = []
        var acceptedGroup = 0
        var conversations: [ObjectIdentifier: Conversation] = [:]
        /// Peers' shakes are told apart by their addresses, so none may be freed.
        var peers: [Shake] = []

        init(hand: Double?) {
            self.hand = hand
        }

        func conversation(with peer: Shake) -> Conversation {
            if let known = conversations[ObjectIdentifier(peer)] { return known }
            let new = Conversation()
            conversations[ObjectIdentifier(peer)] = new
            peers.append(peer)
            return new
        }

        func count(sent type: String) -> Int { conversations.values.count { $0.sent.contains(type) } }
    }

    /// One end's view of one pairing.
    private final class Conversation {
        var sent: Set<String> = []
        var received: Set<String> = []
        var ownNonce: [UInt8] = []
        var peerNonce: [UInt8] = []
        var isStored = false
    }

    package private(set) var failures: [String] = []
    /// With a forger about, devices are right to complain, and what they are told may be a lie.
    package var expectsForgeries = false
    private let commitments: Commitments
    /// By run and number. A number that comes round again names a new shake.
    private var shakes: [String: [Int: Shake]] = [:]
    private var latest: [String: (number: Int, shake: Shake)] = [:]
    private var matchedPeers: [String: Set<String>] = [:]
    /// Both ends of the pairing whose frame is being handled.
    private var current: (own: Conversation, peer: Conversation)?

    init(_ commitments: Commitments) {
        self.commitments = commitments
    }

    func fail(_ failure: String) {
        failures.append(failure)
    }

    func noteAnnounced(_ hint: Hint, by device: Device) {
        guard case .shake(let claim) = hint, latest[device.runID]?.number != claim.number else { return }
        let shake = Shake(hand: device.hand)
        latest[device.runID] = (claim.number, shake)
        shakes[device.runID, default: [:]][claim.number] = shake
    }

    func noteHeard(_ hint: Hint, from peer: String, by device: Device) {
        guard device.isShaking, !device.settings.asks, case .shake(let claim) = hint, claim.duration == nil,
            claim.mode != .group, claim.age < 5
        else { return }
        latest[device.runID]?.shake.rivals.insert(peer)
    }

    /// Only a yes to a question that is on show counts.
    func noteYes(to code: String, on device: Device) {
        guard let prompt = device.prompts.first(where: { $0.code == code && $0.needsAnswer }),
            let shake = latest[device.runID]?.shake
        else { return }
        shake.acceptedCodes.insert(code)
        shake.acceptedGroup = prompt.devices ?? 0
    }

    func noteSent(_ frame: Frame, by sender: Device, to receiver: Device, seeing linkKey: String) {
        guard let shake = shakes[sender.runID]?[frame.shake], let peer = shakes[receiver.runID]?[frame.to] else {
            return
        }
        let conversation = shake.conversation(with: peer)
        let isFirst = conversation.sent.insert(frame.body.type).inserted
        if case .nonce(let nonce) = frame.body { conversation.ownNonce = nonce }
        guard isFirst, sender.forger == nil else { return }

        let settings = sender.settings
        func require(_ condition: Bool, _ deed: String) {
            if !condition { fail("\(sender.runID) sent \"\(frame.body.type)\" to \(receiver.runID) \(deed)") }
        }
        func requireConsent() {
            let isRelayed = linkKey != receiver.linkKey
            let code = commitments.code([(sender.linkKey, conversation.ownNonce), (linkKey, conversation.peerNonce)])
            if settings.mode == .together {
                require(shake.hand == peer.hand && !isRelayed, "which didn't move with it")
            }
            if settings.asks, settings.mode == .group {
                require(shake.count(sent: frame.body.type) <= shake.acceptedGroup, "beyond the group that was counted")
            } else if settings.asks {
                require(shake.acceptedCodes.contains(code), "without its owner's yes to that code")
            }
            guard let partner = sender.comparesWith, settings.mode == .pair, settings.asks else { return }
            require(receiver === partner && !isRelayed, "though its owner compared the codes")
        }

        switch frame.body {
        case .nonce:
            require(settings.mode != .pair || shake.count(sent: "nonce") <= 4, "for a fifth code")
        case .commit:
            require(shake.count(sent: "commit") <= 8, "for a ninth motion")
        case .reveal:
            if settings.mode != .together { requireConsent() }
        case .accepted:
            requireConsent()
            guard settings.mode == .pair, !settings.asks else { break }
            // Whoever it has met may be blocked by now, or be still in the shake that matched.
            let rivals = shake.rivals.subtracting([receiver.runID]).subtracting(matchedPeers[sender.runID] ?? [])
            require(rivals.isEmpty, "though it heard another shake too")
        case .key:
            require(conversation.sent.contains("accepted"), "before its own yes")
            require(conversation.received.contains("accepted"), "before the peer's yes")
            require(settings.mode == .group || shake.count(sent: "key") == 1, "as its second partner")
        case .payload, .part:
            require(conversation.sent.isSuperset(of: ["key", "matched"]), "before its own `matched`")
            require(conversation.received.isSuperset(of: ["key", "matched"]), "before the peer's `matched`")
        default:
            break
        }
    }

    func noteReceived(_ frame: Frame, from sender: Device, by receiver: Device) {
        current = nil
        guard let shake = shakes[receiver.runID]?[frame.to], let peer = shakes[sender.runID]?[frame.shake] else {
            return
        }
        let conversation = shake.conversation(with: peer)
        conversation.received.insert(frame.body.type)
        if case .nonce(let nonce) = frame.body { conversation.peerNonce = nonce }
        if case .key = frame.body { matchedPeers[receiver.runID, default: []].insert(sender.runID) }
        current = (conversation, peer.conversation(with: shake))
    }

    /// Returns the check to run when the store has committed.
    func noteStoreRequest(_ received: ReceivedPayload, from sender: Device?, by device: Device) -> () -> Void {
        var expected = sender?.payload
        if !received.isWhole { expected?.attachment = .init() }
        if received.payload != expected, sender != nil || !expectsForgeries {
            fail("\(device.runID) got a card other than the one that the key's owner sent")
        }
        guard received.isWhole else { return {} }
        let conversation = current?.own
        if conversation?.sent.contains("accepted") == false { fail("\(device.runID) stored a card without its yes") }
        return { [self] in
            if conversation?.isStored == true { fail("\(device.runID) stored a contact twice") }
            conversation?.isStored = true
        }
    }

    func noteReport(_ report: Matcher.Report, by device: Device) {
        guard !expectsForgeries else { return }
        switch report {
        case .state(_, .sent) where current?.peer.isStored == false:
            fail("\(device.runID) said `sent`, but the card isn't on the peer's disk")
        case .mistake(_, let message):
            fail("\(device.runID) blamed an honest peer: \(message)")
        default: break
        }
    }
}
