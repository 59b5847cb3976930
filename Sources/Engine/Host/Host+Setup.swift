import PeerLinks
import ShakeSensors
import ShakeStore
import ShakeSystem

extension Host {
    /// The public options, and what only the command and the benchmarks set.
    package struct Setup: Sendable {
        package var options: DeviceOptions
        /// Given instead of the stored profile.
        package var profile: Profile?
        /// False for a host that only holds others' devices, and so needs no card or sensor.
        package var hasOwner = true
        /// Whether to start paused, instead of refusing, when there is no card yet. For a page that can ask for one.
        package var waitsForCard = false
        package var endsAfterOneShake = false
        package var endsWithReplay = true

        package init(options: DeviceOptions, profile: Profile? = nil) {
            self.options = options
            self.profile = profile
        }
    }

    /// What other commands may change in the store while the device runs.
    struct Preferences: Sendable {
        let card: ChosenCard
        /// All the cards that the owner could give.
        let cards: [CardSummary]
        let warnings: [String]
        let blocked: Set<String>

        init(for setup: Setup, in store: ContactStore) throws {
            blocked = try store.blockedDevices()
            card = try ChosenCard(CardChoice(share: setup.hasOwner ? nil : []), for: setup, in: store)
            let lack = setup.waitsForCard ? nil : card.lack
            warnings = card.warnings + (lack.map { ["\($0) Until then, this device only receives."] } ?? [])
            cards = try store.ownCards().compactMap { card in
                let shared = try? Cards.toGive(card.profile, sharing: setup.fieldsOfOtherCards).profile
                return shared.map { CardSummary(name: card.name, fields: $0.fields) }
            }
        }
    }

    /// What a host reads from disk before it starts.
    struct Belongings: Sendable {
        let folder: DataFolder
        let storage: Storage
        let preferences: Preferences
        let ownerParts: (key: DeviceKey, makeMotion: DeviceOptions.Motion.Maker)?

        init(for setup: Setup) throws {
            // A fault in a recording should show before anything is made on disk.
            let makeMotion = setup.hasOwner ? try setup.options.motion.prepare(setup.options.sensitivity) : nil
            let folder = try DataFolder(locking: setup.options.dataFolder)
            self.folder = folder
            storage = try Storage(folder: folder.path)
            preferences = try Preferences(for: setup, in: storage.store)
            if let lack = preferences.card.lack, lack != .noCard || !setup.waitsForCard { throw lack }
            ownerParts = try makeMotion.map { (try DeviceKey(storedAt: folder.keyPath), $0) }
        }
    }
}
