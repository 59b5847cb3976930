import PeerLinks
import ShakeSensors
import ShakeSystem

// What the state machine tells the device to do.
extension Device {
    func carryOut(_ effect: Matcher.Effect) {
        switch effect {
        case .announce(let hint, let peer):
            switchboard.announce(to: peer.flatMap(RunID.init)) { pace in hint.bytes(atMost: pace.hintBytes) }
        case .dial(let peer):
            if let peer = RunID(peer) { switchboard.dial(peer) }
        case .send(let frame, let link):
            links[link]?.send(frame)
        case .close(let link):
            links.removeValue(forKey: link)?.close()
        case .wake(let time):
            wakeTimer.fire(at: time)
        case .readMotion(let start, let end):
            feed(.motion(gestures.samples(from: start, to: end)))
        case .store(let delivery):
            if let card = delivery.parcel.payload as? Profile, status.peers[delivery.peer] != nil {
                status.names[delivery.peer] = card.displayName
            }
            afterInbox { await self.keep(delivery) }
        case .report(let report):
            pass(on: report)
        }
    }

    private func afterInbox(_ work: @escaping @EventLoop () async -> Void) {
        keeping = Task { [keeping] in
            await keeping?.value
            await work()
            publishStatus()
        }
    }

    private func keep(_ delivery: Delivery) async {
        let exchange = "\(id.text)-\(delivery.request)"
        let peer = delivery.peer
        guard delivery.parcel.isWhole else {
            // If this fails, so will the whole, which is when the user is told.
            guard let arrival = try? await inbox.keep(delivery, exchange: exchange) else { return }
            earlyTexts[peer] = arrival
            show(arrival)
            return emit(.textReceived(arrival.contact, peer: peer))
        }
        earlyTexts[peer] = nil
        do {
            let arrival = try await inbox.keep(delivery, exchange: exchange)
            hasExchanged = true
            status.isReceived = true
            reach(.received)
            if let arrival {
                show(arrival)
                emit(.received(arrival.contact, peer: peer, isNew: arrival.isNew))
            }
            feed(.storeFinished(request: delivery.request, failure: nil))
        } catch {
            feed(.storeFinished(request: delivery.request, failure: (error as? any InboxError)?.failure ?? .other))
            notify("\(error)")
        }
    }

    private func show(_ arrival: Arrival) {
        status.arrival = arrival
        status.arrivals += 1
    }

    func reach(_ step: Status.Step) {
        status.reach(step, after: Clocks.monotonic - shakeStart)
    }

    private func pass(on report: Matcher.Report) {
        switch report {
        case .movedOn(let start):
            shakeStart = start
            shownStanding = nil
            status.forgetLastShake()
            reach(.shaking)
        case .state(let peer, let state):
            if status.peers[peer] != nil { status.peers[peer] = state }
            if state == .matched { reach(.matched) }
            if state == .sent {
                hasExchanged = true
                status.isDelivered = true
                reach(.sent)
            }
            emit(.state(state, peer: peer))
        case .confirm(let peer, let code, let needsAnswer):
            emit(.confirm(code: code, peer: peer, needsAnswer: needsAnswer))
        case .progress(let peer, let fraction):
            emit(.progress(fraction, peer: peer))
        case .noMatch(let reason, _):
            emit(.noMatch(reason))
        case .shakeAgainNow:
            emit(.shakeAgain)
        case .failed(.incomplete, let peer):
            afterInbox { self.settleForText(from: peer) }
        case .failed(let failure, let peer):
            emit(.failed(failure, peer: peer))
        case .peerDiskIsFull:
            notify("The other device's disk is full.")
        case .mistake(let peer, let message):
            notify("Closed the link to \(peer). \(message)")
        case .exchangeFinished(let peer, let gave, let got, let complete):
            if complete, !got { notify("The other device only receives, so it gave no profile.") }
            afterInbox { self.emit(.finished(peer: peer, gave: gave, got: got)) }
        case .attemptOver(let exchanges, let willCue):
            onMilestone(.attemptOver(exchanges: exchanges, willCue: willCue))
        }
    }

    /// The picture will never come, so the text is all that was received.
    private func settleForText(from peer: String) {
        guard let arrival = earlyTexts.removeValue(forKey: peer) else { return emit(.failed(.notReceived, peer: peer)) }
        hasExchanged = true
        emit(.received(arrival.contact, peer: peer, isNew: arrival.isNew))
        emit(.failed(.incomplete, peer: peer))
    }
}
