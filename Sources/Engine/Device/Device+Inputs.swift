import PeerLinks
import ShakeSensors
import ShakeSystem

/// How long a press may stand in for a shake.
package let pressSeconds = 0.1...60.0

// What the sensor, the network and the user tell the device.
extension Device {
    /// More peers than this are a crowd.
    private static var few: Int { 12 }

    /// Acts as if the device were shaken for this long.
    package func shake(seconds: Double) {
        guard !isPaused else { return }
        take(gestures.press(at: clock.now))
        releaseTimer.fire(at: clock.now + min(pressSeconds.upperBound, max(pressSeconds.lowerBound, seconds)))
    }

    /// Says yes or no to a code that is on show. With none on show, a no takes back the pick, or ends the choice.
    ///
    /// - Parameters:
    ///   - code: It may be left out if there is only one.
    ///   - offer: What a yes gives in this exchange alone, in place of the usual.
    package func answer(accept: Bool, code: String?, giving offer: Offer<Value>? = nil) throws(AnswerError) {
        let prompts = matcher.prompts
        let codes = prompts.filter { $0.needsAnswer || !accept }.map(\.code)
        if !accept, code == nil, codes.isEmpty, status.choice != nil { return feed(.declined(code: nil)) }
        guard code != nil || codes.count <= 1 else { throw .severalCodes(codes) }
        guard let named = code?.filter({ !$0.isWhitespace }) ?? codes.first, !prompts.isEmpty else { throw .noCode }
        guard prompts.contains(where: { $0.code == named }) else { throw .otherCode }
        feed(accept ? .accepted(code: named, giving: offer?.disclosure) : .declined(code: named))
    }

    /// Says that the partner is the device that shows this number. It takes back any earlier pick.
    package func pick(_ number: String) throws(AnswerError) {
        let digits = number.filter { !$0.isWhitespace }
        try matcher.checkPick(digits)
        feed(.picked(number: digits))
    }

    /// Calls off every match whose payloads aren't yet on their way, and tells the partner that this device has left.
    package func cancel() {
        feed(.cancelled)
    }

    /// The samples after a time on the device's clock, from the last ten seconds at least.
    package func samples(since time: Double) -> [MotionSample] {
        gestures.samples(from: time.nextUp, to: .infinity)
    }

    func take(_ event: MotionEvent) {
        switch event {
        case .attached(let name):
            status.motionSource = name
            if motion?.isRecording != true { notify("Reading motion from \(name).") }
        case .samples(let samples):
            let expected = options.isInHand ? -.infinity ... .infinity : matcher.expectedShake
            gestures.expectShake(during: expected, adapts: matcher.toleratesFalseShakes)
            for sample in samples where !isPaused { take(gestures.add(sample)) }
        case .silent:
            take(gestures.pause())
        case .detached(let name):
            status.motionSource = nil
            take(gestures.pause())
            notify("\(name) is gone.")
        case .notice(let text):
            notify(text)
        case .hint(let hint, let peer):
            switchboard.announce(hint, to: peer.flatMap(RunID.init))
        case .finished:
            take(gestures.pause())
            onMilestone(.motionFinished)
        }
        wakeRadioIfNeeded()
        showNudge()
    }

    /// It is only shown: no peer hears of a near miss.
    private func showNudge() {
        // Once a shake has counted, the status has better things to say.
        let nudge = matcher.isBusy ? nil : gestures.nudge(isShakeExpected: status.peers.values.contains(.shaking))
        let instruction = nudge.map { nudge -> Status.Instruction in
            switch nudge {
            case .harder: .harder
            case .faster: .faster
            case .keepGoing: .keepGoing
            }
        }
        guard instruction != status.nudge else { return }
        status.nudge = instruction
        if let nudge {
            suggestButton(from: clock.now)
            emit(.nudge(nudge))
        }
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
            surveyPeers()
            motion?.hear(.found(peer.text))
        case .lost(let peer):
            status.peers[peer.text] = nil
            surveyPeers()
            emit(.peerLost(peer.text))
            status.names[peer.text] = nil
            motion?.hear(.lost(peer.text))
        case .census:
            surveyPeers()
        case .hint(let bytes, let peer):
            if let hint = Hint(bytes: bytes) {
                let expected = matcher.expectedShake
                feed(.heard(hint, from: peer.text))
                // In a crowd, this is all that is known of a peer's shake.
                if let span = matcher.expectedShake, span != expected { suggestButton(from: span.upperBound) }
            } else {
                motion?.hear(.hint(bytes, from: peer.text))
            }
        case .linked(let link):
            open(link)
        case .dialFailed(let peer, _):
            feed(.dialFailed(peer: peer.text))
        case .notice(let text):
            notify(text)
        }
    }

    private func surveyPeers() {
        let count = status.peers.count
        let isOnlyPeer = count == 1 && switchboard.isSettled && switchboard.findsEveryone
        let size: Surroundings.Size =
            switchboard.mayHideCrowd || count > Self.few ? .crowd : isOnlyPeer ? .onePeer : .few
        let pace = switchboard.slowestPace
        status.mayHaveSilentPeers = pace.isSlow
        feed(.surroundingsChanged(Surroundings(size: size, hintDelay: pace.hintDelay, dialDelay: pace.dialDelay)))
    }

    private func open(_ link: Link) {
        let id = link.id
        links[id] = link
        link.onFrame = { [weak self] in self?.feed(Matcher.Event(bytes: $0, link: id)) }
        link.onClose = { [weak self] error in
            guard self?.links.removeValue(forKey: id) != nil else { return }
            self?.feed(.linkClosed(id, byPeer: error == nil || error == .cutShort))
        }
        let info = LinkInfo(
            id: id, peer: link.peer.text, linkKey: link.fingerprint, isWithinThisMachine: link.pipe.isWithinThisMachine)
        feed(.linkOpened(info))
    }
}
