import PeerLinks
@_exported import ShakeMotion
@_exported import ShakeProfiles
@_exported import ShakeProtocol
import ShakeSystem

/// A further way for devices to meet. The products PeerLinksBroker and PeerLinksBluetooth each add one.
public typealias Way = PeerLinks.Way

/// A device that exchanges contact cards, as `shakematch run` does. To swap anything else, use ``ShakeSwap``.
///
/// It gives nothing until the app answers a `confirm` event with the person's yes, unless the options say otherwise.
public final class ShakeDevice: Sendable {
    /// Where motion comes from, who matches, and where the contacts are kept.
    public typealias Options = DeviceOptions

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
            var options = options
            options.profile = profile
            let host = try await Host(options)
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
    public var events: AsyncStream<DeviceEvent> { streams.events }
    /// What to show the person, each time that it changes, for one reader.
    public var statuses: AsyncStream<Status> { streams.statuses }

    /// Acts as if the device were shaken for this long, from 0.1 to 60 seconds: for a button.
    public func shake(seconds: Double = 3) async {
        await host.owner?.shake(seconds: seconds)
    }

    /// Answers the code of one ``DeviceEvent/confirm(code:peer:needsAnswer:)``. If that is no longer on show, nothing happens.
    public func answer(accept: Bool, peer: Partner) async {
        try? await answer(accept: accept, code: peer.code)
    }

    /// Answers one of the codes in ``Status/prompts``. A no takes back an earlier yes, until the partner has said yes too.
    public func answer(accept: Bool, code: String) async throws(AnswerError) {
        try await host.owner?.answer(accept: accept, code: code)
    }

    /// Answers ``DeviceEvent/choose(_:)``: the partner is the device that shows this number. It takes back an earlier pick.
    public func pick(_ number: String) async throws(AnswerError) {
        try await host.owner?.pick(number)
    }

    /// Calls off the choice, and every match whose cards aren't yet on their way.
    public func cancel() async {
        await host.owner?.cancel()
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
