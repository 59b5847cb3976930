import PeerLinks
import ShakeSensors
import ShakeSystem

// What the sensor, the network and the user tell the engine.
extension Engine {
    package static nonisolated let pressSeconds = 0.1...60.0

    package var awaitsAnswer: Bool { matcher.awaitsAnswer }
    /// Whether a shake or an exchange is under way.
    package var isBusy: Bool { matcher.isBusy }
    /// Whether `playAgain()` would play now, or nil if it never will.
    package var canPlayAgain: Bool? { replay?.canPlayAgain }

    package func shake(seconds: Double) {
        take(gestures.press(at: Clocks.monotonic))
        releaseTimer.fire(after: min(Self.pressSeconds.upperBound, max(Self.pressSeconds.lowerBound, seconds)))
    }

    package func answer(accept: Bool, peer: String? = nil) {
        feed(.answered(accept: accept, peer: peer))
    }

    /// Reads the profile and the block list from the store again.
    package func reload() async throws {
        adopt(try await storage.perform { [setup] in try Preferences(for: setup, in: $0) })
    }

    /// The samples after a time on `Clocks.monotonic`, from the last ten seconds at least.
    package func motion(since time: Double) -> [MotionSample] {
        gestures.samples(from: time.nextUp, to: .infinity)
    }

    /// Plays a replay that has ended once more.
    package func playAgain() {
        replay?.playAgain()
    }

    /// Takes the replay as over, so that the run ends once nothing is under way.
    package func giveUpReplay() {
        ending.replayEnded(at: Clocks.monotonic)
        endIfDue()
    }

    func reply(to request: ControlRequest) async -> ControlReply {
        switch request.action {
        case .shake:
            shake(seconds: request.seconds ?? 3)
        case .accept, .decline:
            guard awaitsAnswer else { return ControlReply(refusal: "The device has no check code to answer just now.") }
            answer(accept: request.action == .accept)
        case .reload:
            do { try await reload() } catch { return ControlReply(refusal: "\(error)") }
        case .status:
            return ControlReply(
                network: switchboard?.report(), address: address, room: options.room, motionSource: motionSourceName)
        }
        return ControlReply()
    }

    func take(_ event: MotionEvent) {
        switch event {
        case .attached(let name):
            motionSourceName = name
            if replay == nil { emit(.notice("Reading motion from \(name).")) }
        case .samples(let samples):
            for sample in samples { take(gestures.add(sample)) }
        case .silent:
            take(gestures.pause())
        case .detached(let name):
            motionSourceName = nil
            take(gestures.pause())
            emit(.notice("\(name) is gone."))
        case .notice(let text):
            emit(.notice(text))
        case .finished:
            take(gestures.pause())
            giveUpReplay()
        }
    }

    func take(_ change: GestureTracker.Change?) {
        switch change {
        case .began(let start, let pressed):
            emit(.shakeBegan)
            feed(.shakeBegan(start: start, pressed: pressed))
        case .ended:
            emit(.shakeEnded)
            feed(.shakeEnded)
        case nil:
            break
        }
    }

    func take(_ event: Switchboard.Event) {
        switch event {
        case .found(let peer):
            emit(.peerFound(peer.text))
            feed(.peerFound(peer.text))
            replay?.take(.peerFound(peer.text))
        case .lost(let peer):
            feed(.peerLost(peer.text))
            emit(.peerLost(peer.text))
            replay?.take(.peerLost(peer.text))
        case .census(let settled, let complete):
            feed(.census(settled: settled, complete: complete))
        case .hint(let bytes, let peer):
            feed(.heard(peer: peer.text, bytes: bytes))
            replay?.hear(bytes, from: peer.text)
        case .linked(let link):
            open(link)
        case .dialFailed(let peer, _):
            feed(.dialFailed(peer: peer.text))
        case .notice(let text):
            emit(.notice(text))
        }
    }

    private func open(_ link: Link) {
        let id = link.id
        links[id] = link
        link.onFrame = { [weak self] in self?.feed(.received(link: id, bytes: $0)) }
        link.onClose = { [weak self] _ in
            if self?.links.removeValue(forKey: id) != nil { self?.feed(.linkClosed(id)) }
        }
        let secret = link.exportedSecret(label: Self.exporterLabel, count: 32)
        feed(
            .linkOpened(
                LinkInfo(id: id, peer: link.peer.text, key: link.fingerprint, isDialer: link.isDialer, secret: secret)))
    }
}
