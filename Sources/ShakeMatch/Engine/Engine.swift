import PeerLinks
import ShakeSensors
import ShakeSystem

/// Joins the sensor, the state machine, the links and the store. It decides nothing about who matches.
@EventLoop
package final class Engine {
    package static nonisolated let eventBacklog = 1024
    static let protocolName = "shakematch/\(Wire.version)"
    static let exporterLabel = "EXPORTER-shakematch-\(Wire.version)"

    package let options: ShakeDevice.Options
    package nonisolated let storage: Storage
    package private(set) var address = ""
    /// The name of the sensor or recording that motion now comes from.
    package internal(set) var motionSourceName: String?
    /// Whether a profile has been stored, here or on a peer.
    package internal(set) var hasExchanged = false

    let setup: Setup
    let id = RunID.random()
    var matcher: Matcher
    var gestures: GestureTracker
    var links: [Int: Link] = [:]
    var ending: Ending
    private(set) var switchboard: Switchboard?
    private(set) var source: (any MotionSource)?
    private(set) var replay: ReplayDirector?
    lazy var wakeTimer = LoopTimer { [weak self] in self?.feed(.woke) }
    lazy var releaseTimer = LoopTimer { [weak self] in self?.take(self?.gestures.release()) }
    lazy var endTimer = LoopTimer { [weak self] in self?.endIfDue() }

    private let folder: DataFolder
    private let key: DeviceKey
    private var control: ControlServer?
    private var observers: [(onEvent: @EventLoop (TimedEvent) -> Void, onEnd: @EventLoop () -> Void)] = []
    /// Held back so that `ready` always comes first; nil once it has.
    private var eventsBeforeReady: [ShakeDevice.Event]? = []
    private var inbox: [Matcher.Event] = []
    private var isDraining = false
    private var stopping: Task<Void, Never>?

    /// Does the slow work of opening the data folder, off the loop. Nothing is on the network until `start()`.
    package nonisolated convenience init(_ setup: Setup) async throws {
        await self.init(setup, try Belongings(for: setup))
    }

    private init(_ setup: Setup, _ belongings: Belongings) {
        self.setup = setup
        options = setup.options
        (folder, key, storage) = (belongings.folder, belongings.key, belongings.storage)
        ending = Ending(afterOneShake: setup.endsAfterOneShake, withReplay: setup.endsWithReplay)
        gestures = GestureTracker(sensitivity: options.sensitivity)
        let settings = MatchSettings(
            runID: id.text, key: key.fingerprint, mode: options.match, room: options.room, confirm: options.confirm)
        matcher = Matcher(settings: settings, cryptography: Cryptography(sha256: sha256, randomBytes: randomBytes))
        switch options.motion.kind {
        case .sensor(let path): source = SensorSource(path: path)
        case .replay(let wanted):
            replay = belongings.recording.map { recording in
                ReplayDirector(wanted, recording: recording, id: id.text) { [weak self] hint, peer in
                    self?.switchboard?.announce(hint, to: peer.flatMap(RunID.init))
                }
            }
            source = replay
        case .none: break
        }
        adopt(belongings.preferences)
    }

    /// Adds a listener for every later event. `onEnd` is called once the device has stopped.
    package func observe(
        _ onEvent: @escaping @EventLoop (TimedEvent) -> Void, onEnd: @escaping @EventLoop () -> Void = {}
    ) {
        observers.append((onEvent, onEnd))
    }

    package func start() async throws {
        do {
            let network = LocalNetwork(options.networkConfiguration)
            let switchboard = try Switchboard(
                id: id, key: key, protocolName: Self.protocolName, frameLimit: Wire.frameBytes,
                ways: [network] + setup.moreWays()
            ) { [weak self] in self?.take($0) }
            self.switchboard = switchboard
            switchboard.acceptsLinks = false
            try switchboard.start()
            address = network.address
            control = try ControlServer(in: folder) { [weak self] in await self?.reply(to: $0) ?? ControlReply() }
            try source?.start { [weak self] in self?.take($0) }
            let early = eventsBeforeReady ?? []
            eventsBeforeReady = nil
            for event in [.ready(address: address)] + early { emit(event) }
        } catch {
            await stop()
            throw error
        }
    }

    /// Begins to stop, for callers that can't wait.
    package func end() {
        guard stopping == nil else { return }
        source?.stop()
        control?.stop()
        for timer in [wakeTimer, releaseTimer, endTimer] { timer.cancel() }
        stopping = Task {
            // A card that is being written gets its receipt before the links close.
            try? await storage.perform { _ in }
            feed(.stopping)
            await switchboard?.stop()
            wakeTimer.cancel()
            (switchboard, links) = (nil, [:])
            folder.unlock()
            for observer in observers { observer.onEnd() }
            observers = []
        }
    }

    package func stop() async {
        end()
        await stopping?.value
    }

    func emit(_ event: ShakeDevice.Event) {
        guard eventsBeforeReady?.append(event) == nil else { return }
        let timed = TimedEvent(event: event, time: Clocks.unix)
        for observer in observers { observer.onEvent(timed) }
    }

    /// Gives the state machine one event. Those that its effects cause wait until the whole list is carried out.
    func feed(_ event: Matcher.Event) {
        inbox.append(event)
        guard !isDraining else { return }
        isDraining = true
        while !inbox.isEmpty {
            let effects = matcher.handle(inbox.removeFirst(), at: Clocks.monotonic)
            switchboard?.acceptsLinks = matcher.wantsLinks
            for effect in effects { carryOut(effect) }
        }
        isDraining = false
        endIfDue()
    }

    func adopt(_ preferences: Preferences) {
        feed(.profileChanged(preferences.profile))
        feed(.blockedChanged(preferences.blocked))
    }

    func endIfDue() {
        guard !matcher.isBusy, !gestures.isShaking, let due = ending.time else { return }
        if due <= Clocks.monotonic { end() } else { endTimer.fire(at: due) }
    }
}
