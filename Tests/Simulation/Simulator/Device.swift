import FoundationEssentials
import ShakeMotion
import ShakeProfiles
import ShakeProtocol

/// One simulated device: the production matcher, with its own clock and disk.
package final class Device {
    private static let pixels = Data(Chance(seed: 0).bytes(Wire.attachmentBytes + 1024))

    package let key: String
    package private(set) var settings: MatchSettings
    package private(set) var profile: Profile?
    /// False behind a firewall that lets no connection in.
    package var acceptsLinks = true
    package var storeFailure: StoreFailure?
    /// How much faster than true time the clock runs.
    package var drift = 0.0
    /// Bytes a second that it can send, over all its links together.
    package var speed = Double.infinity
    /// Every profile committed, in order. It outlasts a crash.
    package internal(set) var disk: [(key: String, profile: Profile)] = []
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
    var cutOffUntil = -Double.infinity
    var unlinkedAt = -Double.infinity
    var timer = 0
    private var runs = 0
    private let clockOffset: Double

    init(number: Int, mode: MatchMode, confirm: Bool, gives: Bool, pictureBytes: Int, hasRadio: Bool, chance: Chance) {
        key = "key\(number)"
        profile = gives ? Profile(userName: "Person \(number)", userID: "p\(number)") : nil
        // No two stretches of it are alike, so a part in the wrong place shows.
        profile?.attachment = Data(Self.pixels.dropFirst(number).prefix(pictureBytes))
        settings = MatchSettings(runID: "d\(number)", key: key, mode: mode, confirm: confirm)
        if hasRadio {
            settings.hintDelay = Radio.hintDelay
            settings.dialDelay = Radio.dialDelay
            speed = Radio.speed
        }
        matcher = Matcher(settings: settings, cryptography: chance.cryptography)
        clockOffset = chance.number(in: 0...100_000)
    }

    package var runID: String { settings.runID }
    package var isBusy: Bool { matcher.isBusy }
    package var standing: Standing { matcher.standing }
    package var prompts: [Prompt] { matcher.prompts }
    package var senders: [String] { disk.map(\.key) }

    package var reasons: [NoMatchReason] {
        reports.compactMap { if case .noMatch(let reason, _) = $0.report { reason } else { nil } }
    }

    package func wasTold(_ report: Matcher.Report) -> Bool {
        reports.contains { $0.report == report }
    }

    func clock(at time: Double) -> Double { clockOffset + time * (1 + drift) }
    func trueTime(of reading: Double) -> Double { (reading - clockOffset) / (1 + drift) }

    /// A card that comes again with its picture takes the place of its text.
    func commit(_ delivery: Delivery) {
        guard let profile = delivery.parcel.payload as? Profile else { return }
        if let place = places[delivery.request] {
            disk[place].profile = profile
        } else {
            places[delivery.request] = disk.count
            disk.append((delivery.key, profile))
        }
    }

    /// Loses everything but the key and the disk.
    func restart(chance: Chance) {
        runs += 1
        settings.runID = "d\(key.dropFirst(3))r\(runs)"
        matcher = Matcher(settings: settings, cryptography: chance.cryptography)
        isShaking = false
        places = [:]
        timer += 1
    }
}
