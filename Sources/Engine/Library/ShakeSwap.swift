import FoundationEssentials
import PeerLinks
import ShakeSystem

/// A device that swaps an app's own values. It meets only that app's devices, and writes nothing to disk.
public final class ShakeSwap<Value: Codable & Sendable>: Sendable {
    /// A match that is over in both directions.
    public struct Exchange: Sendable {
        /// The other device's id for its present run.
        public var peer: String
        /// What it gave, or nil if it gave nothing or that didn't arrive.
        public var received: Value?
        /// Whether it has confirmed that it kept this device's value.
        public var isDelivered: Bool

        /// Makes an exchange, as for a test.
        public init(peer: String, received: Value?, isDelivered: Bool) {
            self.peer = peer
            self.received = received
            self.isDelivered = isDelivered
        }
    }

    private let device: Device<AppValue<Value>>
    private let inbox: SwapInbox<Value>
    private let streams: Streams

    /// Starts a device.
    ///
    /// - Parameters:
    ///   - value: What to give, at most 256 KiB as JSON. With nil the device only receives.
    ///   - app: Your app's name: 1 to 40 of `a-z`, `0-9`, `-` and `.`. Take a new one if `Value` changes too much.
    ///   - consent: Who says the yes without which nothing is given. It overrules `confirm` and `noConfirm`.
    ///   - options: Where motion comes from, and who matches.
    ///   - keep: Stores a value your own way. The sender gets its receipt when this returns, and none if it throws.
    ///     The sender waits 30 s and later values wait their turn, so don't ask the user in it, or call `stop()`.
    /// - Throws: If an argument, the sensor, the recording or the port can't be used.
    public init(
        _ value: Value?, app: String, consent: Consent, options: DeviceOptions = DeviceOptions(),
        keep: (@Sendable (Value) async throws -> Void)? = nil
    ) async throws(ShakeError) {
        do {
            let app = try App(named: app)
            // A key for this run alone, so that nobody can follow the app's user from day to day.
            let offer = Offer(try value.map(AppValue.init(giving:)), key: try DeviceKey())
            let makeMotion = try options.motion.prepare(options.sensitivity)
            let inbox = SwapInbox(keep: keep)
            let started = try await Self.start(offer, app, consent, consent.applied(to: options), makeMotion, inbox)
            self.inbox = inbox
            device = started.device
            streams = started.streams
        } catch {
            throw ShakeError(error)
        }
    }

    /// Says what an app that was written without `consent` must add.
    @available(
        *, unavailable,
        message: """
            add `consent:` after `app:`. Give `.ask { question in … }` to show the person the code and return their \
            answer, or a standing yes: `.together` or `.noConfirm`
            """
    )
    public convenience init(
        _ value: Value?, app: String, options: DeviceOptions = DeviceOptions(),
        keep: (@Sendable (Value) async throws -> Void)? = nil
    ) async throws(ShakeError) {
        throw .invalidArgument("A consent is needed.")
    }

    deinit {
        EventLoop.post { [device] in device.end() }
    }

    /// Each match once it is over, for one reader. It ends when the device stops or its replay is over.
    ///
    /// None is dropped: while 1,024 wait to be read, further values are refused, and their senders are told so. After a
    /// cancelled read, ask for it again. With `keep`, nothing is refused, and only the latest 64 wait.
    public var exchanges: AsyncStream<Exchange> { inbox.exchanges }
    /// What happens, in order, for one reader. Up to 1,024 wait to be read; past that the oldest are dropped.
    public var events: AsyncStream<DeviceEvent> { streams.events }
    /// What to show the person, each time that it changes, for one reader.
    public var statuses: AsyncStream<Status> { streams.statuses }

    /// Gives this from the next match on.
    public func give(_ value: Value?) async throws(ShakeError) {
        let packed = try value.map { value throws(ShakeError) in try AppValue(giving: value) }
        await Self.give(packed, on: device)
    }

    /// Acts as if the device were shaken for this long, from 0.1 to 60 seconds: for a button.
    public func shake(seconds: Double = 3) async {
        await device.shake(seconds: seconds)
    }

    /// Withdraws the advertisement, closes the links and the sensor, and ends the streams.
    public func stop() async {
        await device.stop()
    }

    @EventLoop
    private static func give(_ value: AppValue<Value>?, on device: Device<AppValue<Value>>) {
        device.offer.value = value
    }

    @EventLoop
    private static func start(
        _ offer: Offer<AppValue<Value>>, _ app: App, _ consent: Consent, _ options: DeviceOptions,
        _ makeMotion: DeviceOptions.Motion.Maker, _ inbox: SwapInbox<Value>
    ) async throws -> (device: Device<AppValue<Value>>, streams: Streams) {
        let device = try Device(
            offer: offer, motion: makeMotion(), ways: options.openWays(for: app), inbox: inbox, options: options,
            app: app)
        if case .ask(let ask) = consent { Asker(on: device, ask: ask) }
        Ending(of: device, afterOneShake: false, withReplay: true)
        inbox.follow(device)
        let streams = Streams(of: device) { device.onStop($0) }
        try await device.start()
        return (device, streams)
    }
}

extension App {
    fileprivate init(named name: String) throws(ShakeError) {
        let isPlain = name.allSatisfy("abcdefghijklmnopqrstuvwxyz0123456789-.".contains)
        guard isPlain, (1...40).contains(name.count), name != App.contacts.name else {
            throw .invalidArgument(
                "Cannot use \"\(name.safeForTerminal)\" as an app's name: "
                    + "give 1 to 40 of a-z, 0-9, - and ., and not \"shakematch\".")
        }
        self.init(name: name, family: "shakeswap", roomPrefix: name + "/")
    }
}
