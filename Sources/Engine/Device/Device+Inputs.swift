import PeerLinks
import ShakeSensors
import ShakeSystem

// What the sensor, the network and the user tell the device.
extension Device {
    package static nonisolated let pressSeconds = 0.1...60.0
    private static let exporterLabel = "EXPORTER-shakematch-\(Wire.version)"

    /// Whether the user has a check code to answer.
    package var awaitsAnswer: Bool { status.instruction == .compareCode }

    /// Acts as if the device were shaken for this long.
    package func shake(seconds: Double) {
        guard !isPaused else { return }
        take(gestures.press(at: Clocks.monotonic))
        releaseTimer.fire(after: min(Self.pressSeconds.upperBound, max(Self.pressSeconds.lowerBound, seconds)))
    }

    package func answer(accept: Bool, peer: String? = nil) {
        feed(.answered(accept: accept, peer: peer))
    }

    /// The samples after a time on `Clocks.monotonic`, from the last ten seconds at least.
    package func samples(since time: Double) -> [MotionSample] {
        gestures.samples(from: time.nextUp, to: .infinity)
    }

    func take(_ event: MotionEvent) {
        switch event {
        case .attached(let name):
            status.motionSource = name
            if replay == nil { notify("Reading motion from \(name).") }
        case .samples(let samples):
            for sample in samples where !isPaused { take(gestures.add(sample)) }
        case .silent:
            take(gestures.pause())
        case .detached(let name):
            status.motionSource = nil
            take(gestures.pause())
            notify("\(name) is gone.")
        case .notice(let text):
            notify(text)
        case .finished:
            take(gestures.pause())
            onMilestone(.motionFinished)
        }
        showNudge()
    }

    /// It is only shown: no peer hears of a near miss.
    private func showNudge() {
        let isCued = status.phase == .shakeAgain
        let isExpected = isCued || status.peers.values.contains(.shaking)
        // Once a shake has counted, the status has better things to say.
        let nudge = isCued || !matcher.isBusy ? gestures.nudge(isShakeExpected: isExpected) : nil
        let instruction = nudge.map { $0 == .harder ? Status.Instruction.harder : .keepGoing }
        guard instruction != status.nudge else { return }
        status.nudge = instruction
        if let nudge { emit(.nudge(nudge)) }
        publishStatus()
    }

    func take(_ change: GestureTracker.Change?) {
        switch change {
        case .began(let start, let pressed):
            status.isShaking = true
            status.nudge = nil
            emit(.shakeBegan)
            feed(.shakeBegan(start: start, pressed: pressed))
        case .ended:
            status.isShaking = false
            emit(.shakeEnded)
            feed(.shakeEnded)
        case nil:
            break
        }
    }

    func take(_ event: Switchboard.Event) {
        switch event {
        case .found(let peer):
            status.peers[peer.text] = .notShaking
            emit(.peerFound(peer.text))
            feed(.peerFound(peer.text))
            replay?.take(.peerFound(peer.text))
        case .lost(let peer):
            status.peers[peer.text] = nil
            feed(.peerLost(peer.text))
            emit(.peerLost(peer.text))
            status.names[peer.text] = nil
            replay?.take(.peerLost(peer.text))
        case .slow(let peer, let isSlow):
            feed(.peerIsSlow(peer.text, isSlow))
        case .census(let settled, let complete):
            feed(.census(settled: settled, complete: complete))
        case .hint(let bytes, let peer):
            if let hint = Hint(bytes: bytes) {
                feed(.heard(hint, from: peer.text))
            } else {
                replay?.hear(bytes, from: peer.text)
            }
        case .linked(let link):
            open(link)
        case .dialFailed(let peer, _):
            feed(.dialFailed(peer: peer.text))
        case .notice(let text):
            notify(text)
        }
    }

    private func open(_ link: Link) {
        let id = link.id
        links[id] = link
        link.onFrame = { [weak self] in self?.feed(.received(link: id, bytes: $0)) }
        link.onTrickle = { [weak self] in self?.feed(.trickled(link: id)) }
        link.onClose = { [weak self] _ in
            if self?.links.removeValue(forKey: id) != nil { self?.feed(.linkClosed(id)) }
        }
        let secret = link.exportedSecret(label: Self.exporterLabel, count: 32)
        let info = LinkInfo(
            id: id, peer: link.peer.text, key: link.fingerprint, isDialer: link.isDialer, secret: secret)
        feed(.linkOpened(info))
    }
}
