import ShakeSystem

/// Takes a fresh pipe through TLS and the two greetings, within a time limit, and so makes a `Link` of it.
@EventLoop
final class Handshake {
    struct Settings {
        let id: RunID
        let context: TLSContext
        let frameLimit: Int
        let timeLimit: Double
    }

    let origin: String
    /// Whether any byte has come from the far end.
    private(set) var isAnswered = false
    /// Called on the first byte, before a dialer has shown its key.
    var onAnswer: (@EventLoop () -> Void)?
    /// Asked once a dialer's TLS hello is in. If it says no, we hang up before showing our key.
    var isWelcome: (@EventLoop () -> Bool)?

    private let settings: Settings
    /// The peer that we dialed; nil if we were dialed.
    private let wanted: RunID?
    private let channel: SecureChannel
    private var isSecure = false
    private var timer: LoopTimer?
    private var completion: (@EventLoop (Result<Link, LinkError>) -> Void)?

    /// `completion` is called once, later, unless the handshake is cancelled.
    init?(
        over pipe: any BytePipe, dialing wanted: RunID?, settings: Settings,
        completion: @escaping @EventLoop (Result<Link, LinkError>) -> Void
    ) {
        guard let session = TLSSession(context: settings.context, isDialer: wanted != nil) else {
            pipe.close()
            return nil
        }
        self.settings = settings
        self.wanted = wanted
        self.completion = completion
        origin = pipe.origin
        channel = SecureChannel(pipe: pipe, session: session)
        timer = LoopTimer(after: settings.timeLimit) { [weak self] in
            self?.finish(.failure(.silent(seconds: Int(settings.timeLimit.rounded(.up)))))
        }
        channel.onChange = { [weak self] in self?.advance() }
        guard wanted != nil else { return }
        // A failure to say hello shows again when the answer or the time limit comes.
        _ = try? session.shakeHands()
        try? channel.flush()
    }

    func cancel() {
        guard completion != nil else { return }
        completion = nil
        timer = nil
        channel.close()
    }

    private func advance() {
        if !isAnswered, channel.hasReceived {
            isAnswered = true
            onAnswer?()
        }
        do throws(LinkError) {
            if let peer = try readGreeting() {
                finish(.success(Link(over: channel, to: peer, isDialer: wanted != nil, limit: settings.frameLimit)))
            } else if let ending = channel.ending {
                throw ending
            } else if channel.session.peerHasClosed {
                throw .cutShort
            }
        } catch {
            finish(.failure(error))
        }
    }

    private func readGreeting() throws(LinkError) -> RunID? {
        // On the way out of a failure, this sends the alert that tells the peer why.
        defer { try? channel.flush() }
        if !isSecure {
            let isDone = try channel.session.shakeHands()
            if channel.queuedBytes > 0, isWelcome.take()?() == false {
                channel.close()
                throw .unexpected
            }
            guard isDone else { return nil }
            isSecure = true
            if let wanted { greet(wanted) }
        }
        guard let frame = try channel.nextFrame(limit: LinkGreeting.sizeLimit) else { return nil }
        let greeting = try LinkGreeting(frame)
        // Even a dialer that wanted somebody else learns who is here.
        if wanted == nil { greet(greeting.sender) }
        let isOurselves = greeting.sender == settings.id
        guard !isOurselves, greeting.recipient == nil || greeting.recipient == settings.id,
            wanted == nil || wanted == greeting.sender
        else { throw .wrongPeer(isOurselves: isOurselves) }
        return greeting.sender
    }

    private func greet(_ peer: RunID) {
        channel.writer.append(LinkGreeting(sender: settings.id, recipient: peer).bytes)
    }

    private func finish(_ result: Result<Link, LinkError>) {
        guard let completion else { return }
        if case .failure = result { cancel() }
        self.completion = nil
        timer = nil
        completion(result)
    }
}
