import PeerLinks
import ShakeReplay
import ShakeStore
import ShakeSystem

/// What a process owns: the data folder, its control socket, and the ending. It holds its owner's device, and any others.
@EventLoop
package final class Host {
    /// What the control socket may ask of the program around the host.
    package struct FrontEnd {
        let page: @EventLoop () throws -> PageAddress
        let stop: @EventLoop () -> Void

        package init(page: @escaping @EventLoop () throws -> PageAddress, stop: @escaping @EventLoop () -> Void) {
            self.page = page
            self.stop = stop
        }
    }

    package nonisolated let options: DeviceOptions
    package nonisolated let storage: Storage
    /// The device that gives the folder's card and fills its store. The host ends when that does.
    package let owner: Device<Profile>?
    /// With no owner, this watches the network that the guests share.
    private(set) var networkWatch: Switchboard?
    /// Whether the owner's device is held back because there is no card to give yet.
    package private(set) var needsCard: Bool
    /// The cards that the owner could give.
    package private(set) var cards: [CardSummary]
    package var frontEnd: FrontEnd?
    package var countGuests: @EventLoop () -> Int? = { nil }

    let deviceKey: DeviceKey?
    private let folder: DataFolder
    private var warnings: [String]
    private var isPausedByOwner = false
    private var others: [RunID: Device<Profile>] = [:]
    private var ending: Ending<Profile>?
    private var control: ControlServer?
    private var stopObservers: [@EventLoop () -> Void] = []
    private var stopping: Task<Void, Never>?

    /// Does the slow work of opening the data folder, off the loop. Nothing is on the network until `start()`.
    package nonisolated convenience init(_ options: DeviceOptions) async throws {
        try await self.init(options, Loaded(for: options))
    }

    private init(_ options: DeviceOptions, _ loaded: Loaded) throws {
        self.options = options
        folder = loaded.folder
        storage = loaded.storage
        needsCard = loaded.preferences.card.lack != nil
        cards = loaded.preferences.cards
        deviceKey = loaded.ownerParts?.key
        warnings = loaded.preferences.warnings
        guard let parts = loaded.ownerParts else {
            owner = nil
            return
        }
        let owner = try Device(
            offer: loaded.preferences.card.offer(deviceKey: parts.key), motion: parts.makeMotion(),
            ways: options.openWays(for: .contacts), inbox: storage, options: options)
        self.owner = owner
        owner.blocked = loaded.preferences.blocked
        owner.onStop { [weak self] in self?.end() }
        ending = Ending(of: owner, afterOneShake: options.endsAfterOneShake, withReplay: options.endsWithReplay)
    }

    /// The owner's recording, for whoever shows or conducts it.
    package var replay: ReplayDirector? { owner?.motion as? ReplayDirector }

    /// Called once every device has stopped and the folder is free.
    package func onStop(_ observer: @escaping @EventLoop () -> Void) {
        stopObservers.append(observer)
    }

    package func start() async throws {
        do {
            control = try ControlServer(in: folder) { [weak self] in await self?.reply(to: $0) ?? ControlReply() }
            // Read once the socket is there, so that a `pause` is either in the folder or told to us.
            isPausedByOwner = owner != nil && PauseMark(in: folder.path).isSet
            try await owner?.start(paused: isPausedByOwner || needsCard)
            for warning in warnings { owner?.notify(warning) }
        } catch {
            await stop()
            throw error
        }
    }

    /// Starts one more device, which runs until it or the host is stopped.
    package func add(_ device: Device<Profile>) async throws {
        guard stopping == nil else { throw CancellationError() }
        others[device.id] = device
        device.onStop { [weak self, id = device.id] in self?.others[id] = nil }
        try await device.start()
    }

    /// Starts a switchboard that belongs to no device, and stops it with the host.
    package func watchNetwork(with board: Switchboard) throws {
        guard stopping == nil else { throw CancellationError() }
        try board.start()
        networkWatch = board
    }

    /// Makes the owner's device invisible and deaf to shakes, or undoes that. Later runs start as this one is left.
    package func setPaused(_ isPaused: Bool) async throws {
        isPausedByOwner = isPaused
        do {
            try await owner?.setPaused(isPaused || needsCard)
        } catch {
            isPausedByOwner = true
            throw error
        }
        try PauseMark(in: folder.path).set(isPausedByOwner)
    }

    var report: HostReport {
        HostReport(
            status: owner?.status, isPaused: isPausedByOwner, needsCard: needsCard, guests: countGuests(),
            network: owner?.network ?? networkWatch?.report(), room: options.room)
    }

    /// Reads the card and the block list from the store again.
    package func reload() async throws {
        guard let owner, let deviceKey else { return }
        let preferences = try await storage.perform { [options] in try Preferences(for: options, in: $0) }
        // A badge that was handed on must not go on giving its last owner's card.
        owner.offer = try preferences.card.offer(deviceKey: deviceKey)
        cards = preferences.cards
        owner.blocked = preferences.blocked
        needsCard = options.waitsForCard && preferences.card.lack != nil
        for warning in preferences.warnings where !warnings.contains(warning) { owner.notify(warning) }
        warnings = preferences.warnings
        try await owner.setPaused(isPausedByOwner || needsCard)
    }

    /// Takes the replay as over, so that the run ends once nothing is under way.
    package func giveUpReplay() {
        ending?.take(.motionFinished)
    }

    /// Begins to stop, for callers that can't wait.
    package func end() {
        guard stopping == nil else { return }
        control?.stop()
        let devices = [owner].compactMap { $0 } + others.values
        for device in devices { device.end() }
        stopping = Task {
            for device in devices { await device.stop() }
            await networkWatch?.stop()
            folder.unlock()
            for observer in stopObservers { observer() }
            stopObservers = []
        }
    }

    package func stop() async {
        end()
        await stopping?.value
    }
}
