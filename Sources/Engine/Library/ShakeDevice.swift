import PeerLinks
@_exported import ShakeMotion
@_exported import ShakeProfiles
@_exported import ShakeProtocol
import ShakeSystem

/// A further way for devices to meet. The products PeerLinksBroker and PeerLinksBluetooth each add one.
public typealias Way = PeerLinks.Way

/// A device that exchanges contact cards, as `shakematch run` does. To swap anything else, use ``ShakeSwap``.
public final class ShakeDevice: Sendable {
    /// Something that the device has seen or done.
    public typealias Event = DeviceEvent
    /// How one direction of an exchange failed.
    public typealias Failure = ExchangeFailure
    /// A source of motion.
    public typealias Motion = DeviceOptions.Motion

    /// All of ``DeviceOptions``, as in `options.room = "hall"`, and what only contacts need.
    @dynamicMemberLookup
    public struct Options: Sendable {
        /// Where the contacts and the device key are kept: by default `$XDG_DATA_HOME/shakematch`.
        public var dataFolder = DataFolder.defaultPath
        /// The fields to give, or nil for all. With none, the device only receives.
        public var share: Set<ProfileField>?

        package var device = DeviceOptions()

        /// The defaults of `shakematch run`.
        public init() {}

        /// Reads or sets one of the ``DeviceOptions``.
        public subscript<Value>(dynamicMember option: WritableKeyPath<DeviceOptions, Value>) -> Value {
            get { device[keyPath: option] }
            set { device[keyPath: option] = newValue }
        }

        package var networkConfiguration: LANConfiguration {
            device.networkConfiguration(by: device.rules(for: .contacts))
        }
    }

    private let host: Host
    private let streams: Streams

    /// Starts a device.
    ///
    /// - Parameters:
    ///   - profile: What to give. With nil it is the one that `shakematch profile set` stored in the data folder.
    ///   - options: Where motion comes from, who matches, and where state is kept.
    /// - Throws: If there is no profile to give, or the data folder, the sensor, the recording or the port can't be used.
    public init(profile: Profile? = nil, options: Options = Options()) async throws(ShakeError) {
        do {
            let host = try await Host(Host.Setup(options: options, profile: profile))
            streams = try await Self.start(host)
            self.host = host
        } catch {
            throw ShakeError(error)
        }
    }

    deinit {
        EventLoop.post { [host] in host.end() }
    }

    /// What happens, in order, for one reader. It ends when the device stops or its replay is over.
    ///
    /// Up to 1,024 events wait to be read; past that the oldest are dropped. ``contacts()`` never misses a card.
    public var events: AsyncStream<Event> { streams.events }
    /// What to show the person, each time that it changes, for one reader.
    public var statuses: AsyncStream<Status> { streams.statuses }

    /// Acts as if the device were shaken for this long, from 0.1 to 60 seconds: for a button.
    public func shake(seconds: Double = 3) async {
        await host.owner?.shake(seconds: seconds)
    }

    /// Answers the check code of ``DeviceEvent/confirm(code:peer:needsAnswer:)``.
    ///
    /// - Parameters:
    ///   - accept: Whether to go on with the exchange.
    ///   - peer: Whose code is meant, or nil for the one that has waited longest.
    public func answer(accept: Bool, peer: String? = nil) async {
        await host.owner?.answer(accept: accept, peer: peer)
    }

    /// Every contact in the data folder, oldest first.
    public func contacts() async throws(ShakeError) -> [Contact] {
        do {
            return try await host.storage.perform { try $0.contacts() }
        } catch {
            throw ShakeError(error)
        }
    }

    /// Withdraws the advertisement, closes the links and the sensor, and ends ``events``.
    ///
    /// It cuts off an exchange that is under way, so wait for ``DeviceEvent/finished(peer:gave:got:)`` first.
    public func stop() async {
        await host.stop()
    }

    @EventLoop
    private static func start(_ host: Host) async throws -> Streams {
        guard let owner = host.owner else { preconditionFailure("A ShakeDevice's host always has an owner") }
        let streams = Streams(of: owner) { host.onStop($0) }
        try await host.start()
        if owner.isPaused { owner.notify("The device is paused, until `shakematch resume`.") }
        return streams
    }
}
