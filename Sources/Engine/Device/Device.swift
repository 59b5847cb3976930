import PeerLinks
import ShakeSensors
import ShakeSystem

/// Joins the parts that it is given to the detector and the matcher. It decides nothing about who matches.
///
/// It owns no file or socket, so a process can hold hundreds.
@EventLoop
package final class Device<Value: Swappable> {
    /// What an `Ending` goes by.
    enum Milestone {
        case attemptOver(exchanges: Int)
        case motionFinished
        /// No shake or exchange is under way.
        case idle
    }

    private enum Life {
        /// Events are held back, so that `ready` always comes first.
        case starting(early: [DeviceEvent])
        case running
        case stopping
    }

    /// Advice on a shake that failed is of no use to whoever comes by later.
    private static var adviceSeconds: Double { 20 }
    private static var inboxPatience: Double { 10 }

    package nonisolated let id: RunID
    package nonisolated let options: DeviceOptions
    package let motion: (any MotionSource)?
    /// What a yes gives from now on.
    package var offer: Offer<Value> {
        didSet {
            status.gives = offer.summary
            feed(.disclosureChanged(offer.disclosure))
        }
    }
    /// The fingerprints of the keys to refuse.
    package var blocked: Set<String> = [] { didSet { feed(.blockedChanged(blocked)) } }
    package internal(set) var status = Status()
    /// Whether a payload has been kept, here or on a peer.
    package internal(set) var hasExchanged = false

    let inbox: any Inbox<Value>
    let clock: any DeviceClock
    var matcher: Matcher
    var gestures: GestureTracker
    var links: [Int: Link] = [:]
    /// The last call to the inbox, which waits for those before it.
    var keeping: Task<Void, Never>?
    /// By peer, the cards whose text is kept and whose picture is still to come.
    var earlyTexts: [String: Arrival] = [:]
    /// When the latest shake started, and the state that the status last took over.
    var shakeStart = 0.0
    var shownState: MatchState?
    /// When the button is put forward, unless a shake is under way.
    var buttonSuggestion = 0.0..<0.0
    var onMilestone: (Milestone) -> Void = { _ in }
    lazy var wakeTimer = clock.makeTimer { [weak self] in self?.feed(.woke) }
    lazy var releaseTimer = clock.makeTimer { [weak self] in self?.take(self?.gestures.release()) }
    lazy var buttonTimer = clock.makeTimer { [weak self] in self?.buttonTimerFired() }
    private(set) lazy var switchboard = Switchboard(
        id: id, key: linkKey, protocolName: app.protocolName, frameLimit: Wire.frameBytes, ways: ways
    ) { [weak self] in self?.take($0) }

    private let app: App
    /// For this run alone. Anyone who dials sees it, so it must not be the offer's lasting key.
    private let linkKey: DeviceKey
    private let ways: [any MeetingWay]
    private var life = Life.starting(early: [])
    /// The last pause, resumption or stop, which waits for those before it.
    private var transition: Task<Void, any Error>?
    private var unhandled: [Matcher.Event] = []
    private var isHandling = false
    private var publishedStatus: Status?
    private var eventObservers: [@EventLoop (TimedEvent) -> Void] = []
    private var statusObservers: [@EventLoop (Status) -> Void] = []
    private var stopObservers: [@EventLoop () -> Void] = []
    private lazy var adviceTimer = clock.makeTimer { [weak self] in self?.dropAdvice() }

    /// Nothing is on the network until `start()`.
    package init(
        offer: Offer<Value>, motion: (any MotionSource)?, ways: [any MeetingWay], inbox: any Inbox<Value>,
        options: DeviceOptions, app: App = .contacts
    ) throws {
        self.offer = offer
        self.motion = motion
        self.ways = ways.filter { options.match == .pair || !$0.pace.isSlow }
        self.inbox = inbox
        self.options = options
        self.app = app
        id = .random(for: self.ways)
        linkKey = try DeviceKey()
        clock = options.clock
        status.noun = Value.noun
        status.gives = offer.summary
        gestures = GestureTracker(sensitivity: options.sensitivity)
        var settings = MatchSettings(
            runID: id.text, linkKey: linkKey.fingerprint, mode: options.match, room: app.scope(of: options.room),
            asks: options.asks)
        settings.trustsThisMachine = motion?.isRecording == true && !options.confirm
        let cryptography = Cryptography(sha256: sha256, randomBytes: randomBytes, verify: DeviceKey.verify)
        matcher = Matcher(settings: settings, cryptography: cryptography, disclosure: offer.disclosure)
        for way in ways where !self.ways.contains(where: { $0 === way }) {
            notify("\(way.name) is left off: it is too slow for `\(options.match.rawValue)` mode. Use `pair` with it.")
        }
    }

    /// Where the device listens, or empty if none of its ways has an address.
    package var address: String { ways.map(\.address).first { !$0.isEmpty } ?? "" }
    package var isPaused: Bool { status.phase == .paused }
    /// Whether a shake or an exchange is under way.
    package var isBusy: Bool { matcher.isBusy || gestures.isShaking }
    package var network: NetworkReport { switchboard.report() }

    /// Adds a listener for every later event.
    package func onEvent(_ observer: @escaping @EventLoop (TimedEvent) -> Void) {
        eventObservers.append(observer)
    }

    /// Adds a listener for every later change of `status`.
    package func onStatus(_ observer: @escaping @EventLoop (Status) -> Void) {
        statusObservers.append(observer)
    }

    package func onStop(_ observer: @escaping @EventLoop () -> Void) {
        stopObservers.append(observer)
    }

    package func start(paused: Bool = false) async throws {
        wakeRadioIfNeeded()
        do {
            if paused { status.phase = .paused } else { try switchboard.start() }
            motion?.hear(.joined(as: id.text))
            try motion?.start { [weak self] in self?.take($0) }
        } catch {
            await stop()
            throw error
        }
        guard case .starting(let early) = life else { return }
        life = .running
        for event in [.ready(address: address)] + early { emit(event) }
        publishStatus()
    }

    /// A paused device is invisible and deaf to shakes. Resuming throws if a way can't start again.
    package func setPaused(_ isWanted: Bool) async throws {
        let change = afterLastTransition { [self] in
            guard case .running = life, isWanted != isPaused else { return }
            if isWanted {
                take(gestures.pause())
                take(gestures.release())
                status.phase = .paused
                status.forgetLastShake()
                await withdraw()
                for peer in status.peers.keys.compactMap(RunID.init) { take(.lost(peer)) }
            } else {
                try switchboard.start()
                status.phase = .ready
                status.forgetLastShake()
            }
            publishStatus()
        }
        try await change.value
    }

    /// Begins to stop, for callers that can't wait.
    package func end() {
        if case .stopping = life { return }
        life = .stopping
        motion?.stop()
        releaseTimer.cancel()
        afterLastTransition { [self] in
            await withdraw()
            wakeTimer.cancel()
            adviceTimer.cancel()
            buttonSuggestion = 0..<0
            buttonTimer.cancel()
            for observer in stopObservers { observer() }
            eventObservers = []
            statusObservers = []
            stopObservers = []
        }
    }

    package func stop() async {
        end()
        try? await transition?.value
    }

    /// Passes on something for a person to read.
    package func notify(_ text: String) {
        status.notice = text
        emit(.notice(text))
        publishStatus()
    }

    /// Takes the outcome of the last shake off show, for the next person or the next showing.
    package func clearOutcome() {
        guard !isBusy else { return }
        status.forgetLastShake()
        publishStatus()
    }

    func emit(_ event: DeviceEvent) {
        if case .starting(let early) = life {
            life = .starting(early: early + [event])
            return
        }
        let timed = TimedEvent(event: event, time: Clocks.unix)
        for observer in eventObservers { observer(timed) }
    }

    /// Gives the matcher one event. Those that its effects cause wait until the whole list is carried out.
    func feed(_ event: Matcher.Event) {
        unhandled.append(event)
        guard !isHandling else { return }
        isHandling = true
        while !unhandled.isEmpty {
            let effects = matcher.handle(unhandled.removeFirst(), at: clock.now)
            switchboard.acceptsLinks = matcher.wantsLinks
            wakeRadioIfNeeded()
            // Whoever hears of a question through an event finds it in the status.
            status.prompts = matcher.prompts
            for effect in effects { carryOut(effect) }
        }
        isHandling = false
        showState()
        publishStatus()
        if !isBusy { onMilestone(.idle) }
    }

    /// A radio that is on the air can be followed and connected to, so an idle device's is silent.
    func wakeRadioIfNeeded() {
        switchboard.isAwake = matcher.needsRadio || motion?.isWaitingForPeers == true
    }

    func publishStatus() {
        if case .starting = life { return }
        guard !isHandling else { return }
        showButton()
        guard status != publishedStatus else { return }
        publishedStatus = status
        for observer in statusObservers { observer(status) }
    }

    private func showState() {
        let state = matcher.state
        guard state != shownState else { return }
        shownState = state
        // An outcome stays on show after the matcher has forgotten its shake.
        guard !isPaused, state != .resting else { return }
        status.show(state)
        adviceTimer.fire(at: clock.now + Self.adviceSeconds)
    }

    private func dropAdvice() {
        if status.phase == .noMatch { clearOutcome() }
    }

    /// Ends the exchanges that are under way as well as it can, and leaves the network.
    private func withdraw() async {
        cancel()
        // A card that is being kept gets its receipt before the links close.
        await waitForInbox()
        feed(.stopping)
        await waitForInbox()
        await switchboard.stop()
    }

    private func waitForInbox() async {
        guard let keeping else { return }
        let done = Latch()
        Task {
            await keeping.value
            done.open()
        }
        await done.wait(atMost: Self.inboxPatience)
    }

    @discardableResult
    private func afterLastTransition(_ change: @escaping @EventLoop () async throws -> Void) -> Task<Void, any Error> {
        let next = Task { [transition] in
            try? await transition?.value
            try await change()
        }
        transition = next
        return next
    }
}
