import FoundationEssentials
import ShakeSystem

/// Finds nearby peers, connects to them, and carries messages, files and streams, always encrypted.
///
/// ```swift
/// let session = try await PeerSession(PeerIdentity(displayName: "Aiko"), serviceType: "my-chat")
/// try await session.startAdvertising()
/// try await session.startBrowsing()
/// for await event in session.events {
///     switch event {
///     case .found(let peer, _): Task { try await session.invite(peer) }
///     case .invitation(let invitation): try? await invitation.accept()
///     case .stateChanged(let peer, .connected): try await session.send("Hello!", to: [peer])
///     case .message(let message): print(try message.decode(String.self))
///     default: break
///     }
/// }
/// ```
///
/// Any task may call it. Cancelling a task calls off what it waits for. A session that is released closes itself.
public final class PeerSession: Sendable {
    /// You, as others see you.
    public let localPeer: Peer
    /// All that happens, in order. Keep reading: when too much is unread, peers are made to wait.
    public let events: Events<Event>

    private let core: SessionCore

    /// Opens a port. Nobody sees the session until it advertises.
    ///
    /// - Parameters:
    ///   - identity: Who you are.
    ///   - serviceType: Names the application, such as `my-chat`; only equal types meet. It has 1 to 15 lower-case
    ///     letters, digits and hyphens, with a letter, and no hyphen doubled or at an end.
    ///   - options: Limits, security and network settings.
    public init(_ identity: PeerIdentity, serviceType: String, options: Options = Options()) async throws(NearbyError) {
        try validate(serviceType: serviceType)
        try options.validate()
        let core = try await SessionCore(identity: identity, serviceType: serviceType, options: options)
        self.core = core
        localPeer = identity.peer
        events = Events(queue: core.events, source: Lifetime { Task { await core.close() } })
    }

    // MARK: Finding peers

    /// Shows your name to those who browse, and takes their invitations. Call it again to change the info.
    ///
    /// - Parameter info: Anyone on the network can read it. Keys are printable ASCII without `=`. Each `key=value` may
    ///   have 250 bytes, and all together 1,000.
    public func startAdvertising(info: [String: String] = [:]) async throws(NearbyError) {
        try await core.visibility.startAdvertising(info: info)
    }

    /// Hides you, and declines new invitations. Connected peers stay.
    public func stopAdvertising() async {
        await core.visibility.stopAdvertising()
    }

    /// Reports advertising peers as `found` and `lost`. Call it again to change the filter.
    ///
    /// - Parameter filter: Picks the peers to report, by their discovery info. It must return quickly.
    public func startBrowsing(
        where filter: @escaping @Sendable (Peer, _ info: [String: String]) -> Bool = { _, _ in true }
    ) async throws(NearbyError) {
        try await core.visibility.startBrowsing(where: filter)
    }

    /// Stops looking. Each peer that was found is reported as `lost`.
    public func stopBrowsing() async {
        await core.visibility.stopBrowsing()
    }

    /// A short string with which another session can invite this one, advertised or not, until it closes.
    public var connectionData: String {
        get async { await core.connectionData.text }
    }

    /// The peer that gave this ``connectionData``, ready to be invited.
    public func peer(fromConnectionData text: String) async throws(NearbyError) -> Peer {
        try await core.remember(ConnectionData(text))
    }

    // MARK: Connecting

    /// Asks a peer to connect, and returns once it is connected. To withdraw the invitation, cancel the task.
    ///
    /// Two peers that invite each other are connected, once, with no need to accept.
    ///
    /// - Parameters:
    ///   - peer: One that was found, or that came from ``peer(fromConnectionData:)``.
    ///   - context: Up to 16 KiB for the peer to read before it answers.
    ///   - timeout: How long to wait. The peer keeps an invitation for ten minutes at most.
    public func invite(_ peer: Peer, context: Data = Data(), timeout: Duration = .seconds(30)) async throws(NearbyError)
    {
        try await core.invite(peer, context: context, timeout: timeout.seconds)
    }

    /// The peers in the session, in the order that they joined, without you.
    public var connectedPeers: [Peer] {
        get async { await core.connectedPeers }
    }

    /// How a peer stands to the session now.
    public func state(of peer: Peer) async -> ConnectionState {
        await core.state(of: peer)
    }

    /// The six digits that a connected peer has too, unless somebody is between you.
    public func checkCode(for peer: Peer) async -> String? {
        await core.members[peer.id]?.checkCode
    }

    /// Ends your connection to one peer, after the messages that you have sent it. Others keep theirs.
    public func disconnect(_ peer: Peer) async {
        await core.disconnect(peer)
    }

    /// Leaves all peers, after the messages that you have sent them. Advertising and browsing go on.
    public func disconnect() async {
        await core.disconnect()
    }

    /// Disconnects, hides and stops browsing until ``resume()``, as before the device sleeps.
    public func suspend() async {
        await core.suspend()
    }

    /// Advertises and browses as before, and starts to rejoin the same peers, with no new invitation.
    public func resume() async {
        await core.resume()
    }

    /// Disconnects, gives up the port and ends ``events``. Call it before the program ends, so that nothing is lost.
    public func close() async {
        await core.close()
    }

    // MARK: Sending

    /// Sends bytes. A reliable message is on its way when this returns, which it delays if a peer falls behind.
    ///
    /// - Parameters:
    ///   - data: Up to each peer's ``Options/maximumMessageSize``, or 16 KiB if unreliable.
    ///   - peers: Nil means all. If one is not connected or can't take so much, nobody gets the message.
    ///   - delivery: Reliable and in order, or in datagrams.
    public func send(
        _ data: Data, to peers: [Peer]? = nil, delivery: Message.Delivery = .reliable
    ) async throws(NearbyError) {
        try await core.send(data, to: peers, delivery: delivery)
    }

    /// Sends a value as JSON, for ``Message/decode(_:)`` to read. Otherwise it is like sending bytes.
    public func send(
        _ value: some Encodable, to peers: [Peer]? = nil, delivery: Message.Delivery = .reliable
    ) async throws(NearbyError) {
        let data: Data
        do {
            data = try JSONEncoder().encode(value)
        } catch {
            throw .invalidArgument("Cannot send a \(type(of: value)) as JSON: \(error)")
        }
        try await send(data, to: peers, delivery: delivery)
    }

    /// Offers a file of any size, and returns once it is whole on the peer's disk. To stop, cancel the task.
    ///
    /// - Parameters:
    ///   - file: A regular file on this machine.
    ///   - name: Up to 255 bytes for the peer to read. By default, the file's name.
    ///   - peer: A connected peer.
    ///   - progress: Called on a background thread, in order, from when the peer accepts.
    public func sendResource(
        at file: URL, named name: String? = nil, to peer: Peer,
        progress: @escaping @Sendable (TransferProgress) -> Void = { _ in }
    ) async throws(NearbyError) {
        try await core.transfers.sendFile(
            at: file.localPath(), named: name ?? file.lastPathComponent, to: core.member(peer), progress: progress)
    }

    /// Opens a stream of bytes to a connected peer, on a connection of its own. The name may have 255 bytes.
    public func openStream(named name: String, to peer: Peer) async throws(NearbyError) -> OutgoingStream {
        let transfer = try await core.transfers.open(Offer(name: name, size: nil), to: core.member(peer))
        return OutgoingStream(transfer, session: events.source)
    }
}
