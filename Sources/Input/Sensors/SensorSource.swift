import Glibc
import ShakeMotion
import ShakeRecordings
import ShakeSystem

/// Motion from a real sensor: the one that the user named, or else the best there is, as devices come and go.
@EventLoop
package final class SensorSource: MotionSource {
    /// Seconds without a sample after which a sensor counts as silent.
    private static let silence = 0.5
    /// Seconds that a new sensor has for its first sample before we say what may be wrong.
    private static let firstSampleTime = 3.0
    /// An IIO sensor without a buffer has no node in /dev, so only looking again finds it.
    private static let searchInterval = 3.0
    private static let retryDelays = 2.0...30.0

    /// The sensor that is attached.
    package private(set) var current: SensorCandidate?
    package private(set) var inputDevice: InputDevice?

    private let path: String?
    private let tree: DeviceTree
    private var named: SensorCandidate?
    private var deliver: (@EventLoop (MotionEvent) -> Void)?
    private var hotPlug: HotPlugWatch?
    private var reader: (any SensorReader)?
    private var rateCheck: RateCheck? = RateCheck()
    private var lastArrival: Double?
    /// Sensors that failed in use, by path. They are passed over until the next retry.
    private var failures: [String: SensorError] = [:]
    private var retryDelay = retryDelays.lowerBound
    /// Notices that still hold, and so aren't repeated: about the choice of a sensor, and about the one attached.
    private var shownNotices: Set<String> = []
    private var advised: Set<String> = []
    private lazy var silenceTimer = LoopTimer { [weak self] in self?.checkForSilence() }
    private lazy var retryTimer = LoopTimer { [weak self] in self?.rescan() }

    package init(path: String?, tree: DeviceTree = .system) {
        self.path = path
        self.tree = tree
    }

    /// Throws `SensorError` if a path was given at which waiting would bring no sensor.
    package func start(_ deliver: @escaping @EventLoop (MotionEvent) -> Void) throws {
        stop()
        if let path, let problem = lookUp(path), !problem.mayPass, !tree.mayYetAppear(path) { throw problem }
        self.deliver = deliver
        // Where inotify is used up, the periodic search still finds a sensor.
        hotPlug = try? HotPlugWatch(tree: tree) { [weak self] in self?.rescan() }
        if let named { choose(among: [named]) } else { survey() }
    }

    package func stop() {
        deliver = nil
        hotPlug?.cancel()
        retryTimer.cancel()
        release()
        hotPlug = nil
        failures = [:]
        shownNotices = []
    }

    // MARK: Choosing

    private func rescan() {
        failures = [:]
        survey()
    }

    private func survey() {
        guard deliver != nil else { return }
        guard let path else { return choose(among: SensorSurvey.find(in: tree)) }
        if let named { return choose(among: SensorSurvey.find(like: named, in: tree)) }
        let problem = lookUp(path)
        choose(among: named.map { [$0] } ?? [], after: problem.map { [$0] } ?? [])
    }

    /// Learns which sensor the user's path names, or returns why that can't be known yet.
    private func lookUp(_ path: String) -> SensorError? {
        do {
            let sensor = try SensorSurvey.sensor(at: path, in: tree)
            if sensor.isReadable { named = sensor }
            return sensor.problem
        } catch {
            return error
        }
    }

    private func choose(among candidates: [SensorCandidate], after earlier: [SensorError] = []) {
        var problems = earlier
        for candidate in candidates where deliver != nil {
            // An attached sensor is kept until it fails or a better one comes. To a survey it may well look busy.
            if let current, candidate.preference <= current.preference { break }
            guard let problem = candidate.problem ?? failures[candidate.path] ?? attach(candidate) else { break }
            problems.append(problem)
        }
        guard deliver != nil else { return }
        retryTimer.cancel()
        var notices = problems.map(\.description)
        if current == nil {
            if let withdrawn = SensorSurvey.withdrawnSensor(among: candidates, in: tree) {
                notices.append(withdrawn.description)
            }
            notices.append(waitingNotice(anyFound: !candidates.isEmpty))
        }
        let fresh = notices.filter { !shownNotices.contains($0) }
        shownNotices = Set(notices)
        if problems.contains(where: \.mayPass) {
            retryTimer.fire(after: retryDelay)
            retryDelay = min(retryDelay * 2, Self.retryDelays.upperBound)
        } else if current == nil {
            retryTimer.fire(after: Self.searchInterval)
        }
        for notice in fresh { deliver?(.notice(notice)) }
    }

    private func waitingNotice(anyFound: Bool) -> String {
        if let named { return "Waiting for \(named.name) to come back." }
        if let path { return "Waiting for \(path.printable(first: 200))." }
        return "Waiting for a motion sensor: " + (anyFound ? "none can be read." : "none is connected.")
    }

    /// Returns what went wrong, if anything did.
    private func attach(_ sensor: SensorCandidate) -> SensorError? {
        let takesOver = current != nil
        do {
            let opened = try sensor.open { [weak self] in self?.handle($0) }
            release()
            reader = opened
            current = sensor
            inputDevice = if case .evdev(let input) = sensor.device { input } else { nil }
        } catch {
            return SensorError(error, path: sensor.path, name: sensor.name)
        }
        silenceTimer.fire(after: Self.firstSampleTime)
        if takesOver { deliver?(.silent) }
        deliver?(.attached(name: sensor.name))
        return nil
    }

    private func release() {
        reader?.close()
        silenceTimer.cancel()
        reader = nil
        current = nil
        lastArrival = nil
        rateCheck = RateCheck()
        advised = []
    }

    // MARK: Reading

    private func handle(_ event: ReaderEvent) {
        guard let sensor = current else { return }
        switch event {
        case .samples(let samples):
            if lastArrival == nil || silenceTimer.deadline == nil { silenceTimer.fire(after: Self.silence) }
            lastArrival = Clocks.monotonic
            retryDelay = Self.retryDelays.lowerBound
            deliver?(.samples(samples))
            if let rate = rateCheck?.add(samples) { handle(.tooSlow(rate)) }
        case .tooSlow(let rate):
            rateCheck = nil
            advise(
                "\(sensor.name) gives \(rate.fixed(0)) samples a second, and shakes are missed below "
                    + "\(ShakeDetector.minimumRate.fixed(0)). \(sensor.adviceOnRate)")
        case .failed(let error):
            release()
            inputDevice = nil
            // An unplugged device lingers in sysfs for a moment, and is no fault to report.
            retryTimer.fire(after: 1)
            deliver?(.detached(sensor.name))
            guard error.code != ENODEV else { return }
            failures[sensor.path] = SensorError(error, path: sensor.path, name: sensor.name)
            survey()
        }
    }

    private func checkForSilence() {
        guard let lastArrival else {
            if let advice = current?.adviceOnSilence { advise(advice) }
            return
        }
        if Clocks.monotonic < lastArrival + Self.silence {
            silenceTimer.fire(at: lastArrival + Self.silence)
        } else {
            deliver?(.silent)
        }
    }

    private func advise(_ notice: String) {
        if advised.insert(notice).inserted { deliver?(.notice(notice)) }
    }
}
