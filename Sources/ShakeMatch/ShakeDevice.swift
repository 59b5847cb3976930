@_exported import ShakeMotion
@_exported import ShakeProfiles
@_exported import ShakeProtocol
import ShakeSystem

/// One device: it watches for shakes, finds the partner, and exchanges profiles with it.
///
/// ```swift
/// let device = try await ShakeDevice(profile: Profile(userName: "Aiko", userID: "aiko"))
/// for await case .received(let contact, _, _) in device.events {
///     print("Met \(contact.profile.userName ?? "someone")")
/// }
/// ```
public final class ShakeDevice: Sendable {
    /// What happens, in order, for one reader. It ends when the device stops or its replay is over.
    ///
    /// Up to 1,024 events wait to be read; past that the oldest are dropped. ``contacts()`` never misses a card.
    public let events: AsyncStream<Event>
    private let engine: Engine

    /// Starts a device.
    ///
    /// - Parameters:
    ///   - profile: What to give. With nil it is the one that `shakematch profile set` stored in the data folder.
    ///   - options: Where motion comes from, who matches, and where state is kept.
    /// - Throws: An error whose description names the cause, if there is no profile to give, or the data folder, the
    ///   sensor, the recording or the port can't be used.
    public init(profile: Profile? = nil, options: Options = Options()) async throws {
        let (events, continuation) = AsyncStream.makeStream(
            of: Event.self, bufferingPolicy: .bufferingNewest(Engine.eventBacklog))
        self.events = events
        engine = try await Engine(Engine.Setup(options: options, profile: profile))
        await engine.observe {
            continuation.yield($0.event)
        } onEnd: {
            continuation.finish()
        }
        try await engine.start()
    }

    deinit {
        EventLoop.post { [engine] in engine.end() }
    }

    /// Acts as if the device were shaken for this long, from 0.1 to 60 seconds: for a button.
    public func shake(seconds: Double = 3) async {
        await engine.shake(seconds: seconds)
    }

    /// Answers the check code of ``Event/confirm(code:peer:needsAnswer:)``.
    ///
    /// - Parameters:
    ///   - accept: Whether to go on with the exchange.
    ///   - peer: Whose code is meant, or nil for the one that has waited longest.
    public func answer(accept: Bool, peer: String? = nil) async {
        await engine.answer(accept: accept, peer: peer)
    }

    /// Every contact in the data folder, oldest first.
    public func contacts() async throws -> [Contact] {
        try await engine.storage.perform { try $0.contacts() }
    }

    /// Withdraws the advertisement, closes the links and the sensor, and ends ``events``.
    public func stop() async {
        await engine.stop()
    }
}
