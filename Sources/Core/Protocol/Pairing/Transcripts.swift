/// What one pairing has said and heard on each of its links, so that a link is told everything, and told it once.
struct Transcripts {
    struct Transcript {
        var heardHello = false
        var sentTypes: Set<String> = []
        /// How far our payload has been sent.
        var payloadSent = 0
        /// How much of the peer's payload we have acknowledged.
        var progressSent = 0
    }

    let ownNumber: Int
    private let peerNumber: Int
    private var byLink: [Int: Transcript] = [:]

    init(from ownNumber: Int, to peerNumber: Int) {
        self.ownNumber = ownNumber
        self.peerNumber = peerNumber
    }

    /// The links on which anything has passed.
    var links: [Int] { byLink.keys.sorted() }
    var isEmpty: Bool { byLink.isEmpty }
    var hasGreetedLink: Bool { byLink.values.contains(where: \.heardHello) }

    subscript(link: Int) -> Transcript {
        get { byLink[link] ?? Transcript() }
        set { byLink[link] = newValue }
    }

    mutating func forget(_ link: Int) {
        byLink[link] = nil
    }

    mutating func allowAgain(_ type: String) {
        for link in links { self[link].sentTypes.remove(type) }
    }

    /// Sends a message, unless that link has had it already.
    mutating func send(_ body: Frame.Body, on link: Int, _ context: inout Context) {
        switch body {
        case .part:
            break
        case .progress(let bytes):
            guard bytes > self[link].progressSent else { return }
            self[link].progressSent = bytes
        default:
            guard self[link].sentTypes.insert(body.type).inserted else { return }
        }
        context.send(Frame(shake: ownNumber, to: peerNumber, body), on: link)
    }
}
