import PeerLinks
import ShakeSensors
import ShakeStore
import ShakeSystem

extension Host {
    /// What other commands may change in the store while the device runs.
    struct Preferences: Sendable {
        let card: ChosenCard
        /// All the cards that the owner could give.
        let cards: [CardSummary]
        let warnings: [String]
        let blocked: Set<String>

        init(for options: DeviceOptions, in store: ContactStore) throws {
            blocked = try store.blockedDevices()
            card = try ChosenCard(CardChoice(share: options.hasOwner ? nil : []), for: options, in: store)
            let lack = options.waitsForCard ? nil : card.lack
            warnings = card.warnings + (lack.map { ["\($0) Until then, this device only receives."] } ?? [])
            cards = try store.ownCards().compactMap { card in
                let shared = try? Cards.toGive(card.profile, sharing: options.fieldsOfOtherCards).profile
                return shared.map { CardSummary(name: card.name, fields: $0.fields) }
            }
        }
    }

    /// What a host reads from disk before it starts.
    struct Loaded: Sendable {
        let folder: DataFolder
        let storage: Storage
        let preferences: Preferences
        let ownerParts: (key: DeviceKey, makeMotion: DeviceOptions.Motion.Maker)?

        init(for options: DeviceOptions) throws {
            // A fault in a recording should show before anything is made on disk.
            let makeMotion = options.hasOwner ? try options.motion.prepare(options.sensitivity) : nil
            let folder = try DataFolder(locking: options.dataFolder)
            self.folder = folder
            storage = try Storage(folder: folder.path)
            preferences = try Preferences(for: options, in: storage.store)
            if let lack = preferences.card.lack, lack != .noCard || !options.waitsForCard { throw lack }
            ownerParts = try makeMotion.map { (try DeviceKey(storedAt: folder.keyPath), $0) }
        }
    }
}
