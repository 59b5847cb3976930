import ShakeProtocol

/// What the network does wrong.
package struct Faults {
    /// The share of datagrams lost, and of those delivered twice.
    package var loss = 0.0
    package var duplication = 0.0
    /// Seconds one way. Datagrams overtake each other; the frames of one link don't.
    package var delay = 0.001...0.005
    /// The chance that a link breaks at any one frame.
    package var cuts = 0.0
    /// The chance that a frame arrives twice, which a real link never does.
    package var repeats = 0.0

    package init() {}
}

/// Carries hints and links between the devices of a world.
final class Network {
    /// One end of a link. Ends 2n and 2n + 1 belong together.
    private struct End {
        let device: Device
        let peer: Device
        /// Whoever rewrites what is sent from this end.
        let forger: Forger?
        /// The key that this end sees on the link.
        let peerLinkKey: String
        /// When the last thing sent from this end arrives.
        var busyUntil: Double
    }

    /// With its share of TLS.
    private static let usualFrameBytes = 150

    private unowned let world: World
    private var ends: [Int: End] = [:]
    private(set) var linksMade = 0

    init(_ world: World) {
        self.world = world
    }

    var openEnds: Int { ends.count }
    func isLinked(_ device: Device) -> Bool { ends.values.contains { $0.device === device } }

    func areLinked(_ one: Device, _ other: Device) -> Bool {
        ends.values.contains { $0.device === one && $0.peer === other }
    }

    private var delay: Double { world.chance.number(in: world.faults.delay) }

    func announce(_ hint: Hint, from sender: Device, to peer: String?) {
        let from = sender.runID
        let receivers = peer.map { world.running[$0].map { [$0] } ?? [] } ?? world.devices
        func deliver(to receivers: ArraySlice<Device>) {
            world.after(delay) { [world] in
                for receiver in receivers where receiver !== sender && !world.chance.happens(world.faults.loss) {
                    if max(sender.cutOffUntil, receiver.cutOffUntil) <= world.now {
                        world.deliver(hint, from: from, to: receiver)
                    }
                }
            }
        }
        // In a large room one delay serves many receivers, which keeps the agenda short.
        let batch = 1 + receivers.count / 8
        for first in stride(from: 0, to: receivers.count, by: batch) {
            let some = receivers[first..<min(first + batch, receivers.count)]
            deliver(to: some)
            if world.chance.happens(world.faults.duplication) { deliver(to: some) }
        }
    }

    func dial(_ peer: String, from dialer: Device) {
        let run = dialer.runID
        world.after(delay + delay + delay) { [self] in
            guard dialer.runID == run else { return }
            guard let other = world.running[peer], other.acceptsLinks, other.matcher.wantsLinks,
                max(dialer.cutOffUntil, other.cutOffUntil) <= world.now
            else { return world.give(.dialFailed(peer: peer), to: dialer) }
            let id = 2 * linksMade
            linksMade += 1
            for (id, device, peer) in [(id, dialer, other), (id + 1, other, dialer)] {
                ends[id] = End(
                    device: device, peer: peer, forger: world.middle ?? device.forger,
                    peerLinkKey: world.middle?.linkKey ?? peer.linkKey, busyUntil: world.now)
            }
            // As in TLS 1.3, the dialer may speak before the other end knows that the link is open.
            carry(
                .linkOpened(LinkInfo(id: id + 1, peer: run, linkKey: world.middle?.linkKey ?? dialer.linkKey)), from: id
            )
            world.give(
                .linkOpened(LinkInfo(id: id, peer: peer, linkKey: world.middle?.linkKey ?? other.linkKey)), to: dialer)
        }
    }

    func send(_ frame: Frame, on id: Int) {
        guard let end = ends[id] else { return }
        world.audit.noteSent(frame, by: end.device, to: end.peer, seeing: end.peerLinkKey)
        if world.breaksLink?(end.device, frame) == true || world.chance.happens(world.faults.cuts) {
            // Both ends learn of it late, and what the sender says meanwhile is lost.
            let looksDeliberate = world.chance.happens(0.5)
            carry(.linkClosed(id, byPeer: looksDeliberate), from: id ^ 1)
            return carry(.linkClosed(id ^ 1, byPeer: looksDeliberate), from: id)
        }
        for frame in end.forger?.rewrite(frame, for: end.peer) ?? [frame] {
            for _ in 0..<(world.chance.happens(world.faults.repeats) ? 2 : 1) {
                carry(.received(frame, link: id ^ 1), from: id)
            }
        }
    }

    func close(_ id: Int) {
        carry(.linkClosed(id ^ 1, byPeer: true), from: id)
        for end in [id, id ^ 1] { ends[end]?.device.unlinkedAt = world.now }
        ends[id] = nil
    }

    func closeAll(of device: Device) {
        for id in ends.keys.sorted() where ends[id]?.device === device { close(id) }
    }

    /// Like TCP, a link holds what it can't deliver until the way is clear again.
    private func carry(_ event: Matcher.Event, from id: Int) {
        guard let receiver = ends[id ^ 1]?.device else { return }
        let sender = ends[id]
        let clear = max(world.now, receiver.cutOffUntil, sender?.device.cutOffUntil ?? 0)
        var left = clear
        if case .received(let frame, _) = event, let device = sender?.device {
            let bytes = if case .part(_, let part) = frame.body { part.count } else { Self.usualFrameBytes }
            left = max(clear, device.sendingUntil) + Double(bytes) / device.speed
            device.sendingUntil = left
        }
        let arrival = max(left + delay, sender?.busyUntil ?? 0)
        ends[id]?.busyUntil = arrival
        world.at(arrival) { [self] in
            guard ends[id ^ 1] != nil else { return }
            if case .linkClosed = event { ends[id ^ 1] = nil }
            if case .received(let frame, _) = event, let sender {
                world.audit.noteReceived(frame, from: sender.device, by: receiver)
            }
            world.give(event, to: receiver)
        }
    }
}
