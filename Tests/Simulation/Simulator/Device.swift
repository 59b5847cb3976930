import FoundationEssentials
import ShakeMotion
import ShakeProtocol

/// One simulated device: the production matcher, with its own clock and disk.
package final class Device {
    private static let pixels = Data(Chance(seed: 0).bytes(Payload.mostBytes + 1024))

    package let name: String
    /// The fingerprint of its lasting key.
    package let key: String
    package private(set) var settings: MatchSettings
    package private(set) var payload: Payload?
    /// False behind a firewall that lets no connection in.
    package var acceptsLinks = true
    package var storeFailure: StoreFailure?
    /// How much faster than true time the clock runs.
    package var drift = 0.0
    /// Bytes a second that it can send, over all its links together.
    package var speed = Double.infinity
    /// An impostor's, which rewrites all that it sends.
    package var forger: Forger?
    /// If its owner says yes only to a code that this partner's screen shows too, nobody else may get the card.
    package weak var comparesWith: Device?
    /// Every payload committed, in order. It outlasts a crash.
    package internal(set) var disk: [(key: String, payload: Payload)] = []
    /// What the user was told, and when, in true time.
    package internal(set) var reports: [(time: Double, report: Matcher.Report)] = []

    var matcher: Matcher
    /// Where on the disk this run's store requests went.
    private var places: [Int: Int] = [:]
    /// When it will have sent all that it has queued.
    var sendingUntil = 0.0
    var storingUntil = 0.0
    var isShaking = false
    var motion: [MotionSample] = []
    /// Equal on two devices that are shaken in one hand.
    var hand: Double?
    var cutOffUntil = -Double.infinity
    var unlinkedAt = -Double.infinity
    /// Each counts up, which cancels what was set before.
    var timer = 0
    var broadcasts = 0
    private var runs = 0
    private let clockOffset: Double

    init(number: Int, mode: MatchMode, asks: Bool, gives: Bool, pictureBytes: Int, chance: Chance) {
        name = "d\(number)"
        key = Commitments(chance.cryptography).fingerprint(of: Array(name.utf8))
        // No two stretches of the picture are alike, so a part in the wrong place shows.
        let picture = Data(Self.pixels.dropFirst(number).prefix(pictureBytes))
        payload = gives ? Payload(text: Data("Person \(number)".utf8), attachment: picture) : nil
        settings = MatchSettings(runID: name, linkKey: "link of \(name)", mode: mode, asks: asks)
        matcher = Matcher(
            settings: settings, cryptography: chance.cryptography, disclosure: Chance.disclosure(payload, by: name))
        clockOffset = chance.number(in: 0...100_000)
    }

    package var runID: String { settings.runID }
    package var linkKey: String { settings.linkKey }
    package var isBusy: Bool { matcher.isBusy }
    package var needsRadio: Bool { matcher.needsRadio }
    package var expectedShake: ClosedRange<Double>? { matcher.expectedShake }
    package var state: MatchState { matcher.state }
    package var prompts: [Prompt] { matcher.prompts }
    package var choice: Choice? { if case .choosing(let choice) = state { choice } else { nil } }
    package var senders: [String] { disk.map(\.key) }

    package var reasons: [NoMatchReason] {
        reports.compactMap { if case .noMatch(let reason) = $0.report { reason } else { nil } }
    }

    package func wasTold(_ report: Matcher.Report) -> Bool {
        reports.contains { $0.report == report }
    }

    package func checkPick(_ number: String) throws(AnswerError) {
        try matcher.checkPick(number)
    }

    func clock(at time: Double) -> Double { clockOffset + time * (1 + drift) }
    func trueTime(of reading: Double) -> Double { (reading - clockOffset) / (1 + drift) }

    /// A payload that comes again with its attachment takes the place of its text.
    func commit(_ received: ReceivedPayload) {
        if let place = places[received.request] {
            disk[place].payload = received.payload
        } else {
            places[received.request] = disk.count
            disk.append((received.key, received.payload))
        }
    }

    /// Loses everything but the lasting key and the disk.
    func restart(chance: Chance) {
        runs += 1
        settings.runID = "\(name)r\(runs)"
        settings.linkKey = "link of \(runID)"
        matcher = Matcher(
            settings: settings, cryptography: chance.cryptography, disclosure: Chance.disclosure(payload, by: name))
        isShaking = false
        places = [:]
        timer += 1
        broadcasts += 1
    }
}
