import FoundationEssentials
import PeerLinks
import ShakeStore
import ShakeSystem

// What the state machine tells the engine to do.
extension Engine {
    func carryOut(_ effect: Matcher.Effect) {
        switch effect {
        case .announce(let hint, let peer):
            switchboard?.announce(hint, to: peer.flatMap(RunID.init))
        case .dial(let peer):
            if let peer = RunID(peer) { switchboard?.dial(peer) }
        case .send(let frame, let link):
            links[link]?.send(frame)
        case .close(let link):
            links.removeValue(forKey: link)?.close()
        case .wake(let time):
            wakeTimer.fire(at: time)
        case .readMotion(let start, let end):
            feed(.motion(gestures.samples(from: start, to: end)))
        case .store(let profile, let request, let peer, let key):
            store(profile, request: request, peer: peer, key: key)
        case .report(let report):
            pass(on: report)
        }
    }

    private func store(_ profile: Profile, request: Int, peer: String, key: String) {
        let exchange = "\(id.text)-\(request)"
        storage.perform {
            try $0.receive(profile, from: key, exchange: exchange, at: Date())
        } then: { [self] result in
            switch result {
            case .success(let (contact, isNew)):
                hasExchanged = true
                emit(.received(contact, peer: peer, isNew: isNew))
                feed(.storeFinished(request: request, failure: nil))
            case .failure(let error):
                emit(.failed(.notStored, peer: peer))
                emit(.notice("\(error)"))
                let isFull = (error as? StoreError)?.reason == .diskFull
                feed(.storeFinished(request: request, failure: isFull ? .diskFull : .other))
            }
        }
    }

    private func pass(on report: Matcher.Report) {
        switch report {
        case .state(let peer, let state):
            if state == .sent { hasExchanged = true }
            emit(.state(state, peer: peer))
        case .confirm(let peer, let code, let needsAnswer):
            emit(.confirm(code: code, peer: peer, needsAnswer: needsAnswer))
        case .noMatch(let reason, _):
            emit(.noMatch(reason))
        case .shakeAgainNow:
            emit(.shakeAgain)
        case .unconfirmed(let peer):
            emit(.failed(.unconfirmed, peer: peer))
        case .notReceived(let peer):
            emit(.failed(.notReceived, peer: peer))
        case .peerCouldNotStore(let peer, let failure):
            emit(.failed(.peerCouldNotStore, peer: peer))
            if failure == .diskFull { emit(.notice("The other device's disk is full.")) }
        case .mistake(let peer, let message):
            emit(.notice("Closed the link to \(peer). \(message)"))
        case .exchangeFinished(_, _, let got, let complete):
            if complete { source?.rumble() }
            if complete, !got { emit(.notice("The other device only receives, so it gave no profile.")) }
        case .attemptOver(let exchanges, let willCue):
            ending.attemptEnded(willCue: willCue, at: Clocks.monotonic)
            // The rest of a recording that holds no further shake isn't worth waiting for.
            if exchanges > 0, replay?.hasShakesToCome == false { ending.replayEnded(at: Clocks.monotonic) }
        }
    }
}
