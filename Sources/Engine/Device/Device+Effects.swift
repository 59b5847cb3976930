import PeerLinks
import ShakeSensors
import ShakeSystem

private struct Unusable: Error, CustomStringConvertible {
    let description: String
}

// What the matcher tells the device to do.
extension Device {
    func carryOut(_ effect: Matcher.Effect) {
        switch effect {
        case .announce(let shake?):
            switchboard.broadcast { [clock] in shake.hint(at: clock.now).bytes }
        case .announce(nil):
            switchboard.stopBroadcast()
        case .tell(let hint, let peer):
            if let peer = RunID(peer) { switchboard.announce(hint.bytes, to: peer) }
        case .dial(let peer):
            if let peer = RunID(peer) { switchboard.dial(peer) }
        case .send(let frame, let link):
            links[link]?.send(frame.bytes)
        case .close(let link):
            links.removeValue(forKey: link)?.close()
        case .wake(let time):
            wakeTimer.fire(at: time)
        case .readMotion(let start, let end):
            feed(.motion(gestures.samples(from: start, to: end)))
        case .store(let received):
            let delivery = Result { try unpack(received) }
            if let name = try? delivery.get().value.senderName, status.peers[received.peer] != nil {
                status.names[received.peer] = name
            }
            afterInbox {
                if received.isWhole {
                    await self.keep(delivery, request: received.request)
                } else if let text = try? delivery.get() {
                    await self.keepText(text)
                }
            }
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

    private func unpack(_ received: ReceivedPayload) throws(Unusable) -> Delivery<Value> {
        do {
            return Delivery(
                value: try Value(received.payload), isWhole: received.isWhole,
                exchange: "\(id.text)-\(received.request)", peer: received.peer, key: received.key,
                inReturnFor: received.inReturnFor)
        } catch {
            let cause = error is WireError ? "The peer \(error)." : "\(error)"
            throw Unusable(description: "Refused the other device's \(Value.noun). \(cause)")
        }
    }

    /// Keeps a card's text ahead of its picture. A failure is silent, since keeping the whole card will report it.
    private func keepText(_ delivery: Delivery<Value>) async {
        guard delivery.value.isUsefulWithoutAttachment, let arrival = try? await inbox.keep(delivery) else { return }
        earlyTexts[delivery.peer] = arrival
        show(arrival)
        emit(.textReceived(arrival.contact, peer: delivery.peer))
    }

    /// Hands a whole payload to the inbox. The matcher answers `storeFinished` by sending the receipt or the failure.
    private func keep(_ unpacked: Result<Delivery<Value>, any Error>, request: Int) async {
        do {
            let delivery = try unpacked.get()
            earlyTexts[delivery.peer] = nil
            let arrival = try await inbox.keep(delivery)
            hasExchanged = true
            status.isReceived = true
            reach(.received)
            if let arrival {
                show(arrival)
                emit(.received(arrival.contact, peer: delivery.peer, isNew: arrival.isNew))
            }
            feed(.storeFinished(request: request, failure: nil))
        } catch {
            feed(.storeFinished(request: request, failure: (error as? any InboxError)?.failure ?? .other))
            notify("\(error)")
        }
    }

    private func show(_ arrival: Arrival) {
        status.arrival = arrival
        status.arrivals += 1
    }

    func reach(_ step: Status.Step) {
        status.reach(step, after: clock.now - shakeStart)
    }

    private func pass(on report: Matcher.Report) {
        switch report {
        case .attemptStarted(let start):
            shakeStart = start
            shownState = nil
            status.forgetLastShake()
            reach(.shaking)
        case .state(let peer, let state):
            if state == .notShaking, status.peers[peer] == .shaking { suggestButton(from: clock.now) }
            if status.peers[peer] != nil { status.peers[peer] = state }
            if state == .matched { reach(.matched) }
            if state == .sent {
                hasExchanged = true
                status.isDelivered = true
                reach(.sent)
            }
            emit(.state(state, peer: peer))
        case .choose(let choice):
            emit(.choose(choice))
        case .confirm(let prompt):
            let partner = Partner(id: prompt.peer, code: prompt.code)
            emit(.confirm(code: prompt.code, peer: partner, needsAnswer: prompt.needsAnswer))
        case .progress(let peer, let fraction):
            emit(.progress(fraction, peer: peer))
        case .noMatch(let reason):
            emit(.noMatch(reason))
        case .failed(.incomplete, let peer):
            afterInbox { self.settleForText(from: peer) }
        case .failed(let failure, let peer):
            emit(.failed(failure, peer: peer))
        case .peerDiskIsFull:
            notify("The other device's disk is full.")
        case .olderPeer:
            notify("A device with an older version is shaking, and can't match with this one. Please update both.")
        case .mistake(let peer, let message):
            notify("Closed the link to \(peer). \(message)")
        case .exchangeFinished(let peer, let gave, let got, let complete):
            if complete, !got { notify("The other device only receives, so it gave no \(Value.noun).") }
            afterInbox { self.emit(.finished(peer: peer, gave: gave, got: got)) }
        case .attemptOver(let exchanges):
            onMilestone(.attemptOver(exchanges: exchanges))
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
