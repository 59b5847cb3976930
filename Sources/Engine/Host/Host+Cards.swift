import PeerLinks
import ShakeStore

/// What one yes gives in place of the usual.
package struct CardChoice: Codable, Equatable, Sendable {
    /// The name of one of the owner's cards, or nil for the usual one.
    package var card: String?
    /// Nil for the fields that the device shares anyway, and empty to give nothing.
    package var share: Set<ProfileField>?

    package init(card: String? = nil, share: Set<ProfileField>? = nil) {
        self.card = card
        self.share = share
    }
}

/// What a person is told of a card before they give it.
package struct CardSummary: Codable, Equatable, Sendable {
    /// The owner's name for it. Nil for a card that an app has passed in.
    package let name: String?
    /// Empty if nothing is given.
    package let fields: [ProfileField]

    package init(name: String?, fields: [ProfileField]) {
        self.name = name
        self.fields = fields
    }

    /// Such as `your card "work" (name, phones)`.
    package var words: String {
        guard !fields.isEmpty else { return "nothing" }
        return "your card \(name.map { $0.quoted + " " } ?? "")(\(fields.map(\.rawValue).joined(separator: ", ")))"
    }

    /// The choice that gives just this.
    package var choice: CardChoice { CardChoice(card: name, share: Set(fields)) }
}

extension Host {
    /// A card made ready to give.
    struct ChosenCard: Sendable {
        private(set) var profile: Profile?
        private(set) var name: String?
        /// Why there is nothing to give, though the device is meant to give something.
        private(set) var lack: CardError?
        private(set) var warnings: [String] = []
        private var keySeed: [UInt8]?

        init(_ choice: CardChoice, for options: DeviceOptions, in store: ContactStore) throws {
            let stored = options.profile == nil || choice.card != nil ? try store.ownCard(named: choice.card) : nil
            keySeed = stored?.keySeed
            do {
                let share = choice.share ?? (choice.card == nil ? options.share : options.fieldsOfOtherCards)
                (profile, warnings) = try Cards.toGive(
                    stored == nil ? options.profile : stored?.profile, sharing: share)
                name = profile == nil ? nil : stored?.name
            } catch {
                lack = error
            }
        }

        /// A card that has no key of its own is signed for by the device's.
        func offer(deviceKey: DeviceKey) throws -> Offer<Profile> {
            var offer = Offer(profile, key: try keySeed.map(DeviceKey.init(seed:)) ?? deviceKey, name: name)
            offer.summary = CardSummary(name: name, fields: profile?.fields ?? [])
            return offer
        }
    }

    /// Says yes to a code, and gives what was chosen in that exchange alone.
    ///
    /// - Parameter code: It may be left out if there is only one.
    package func accept(code: String?, giving choice: CardChoice) async throws {
        guard let owner, let deviceKey, !owner.status.prompts.isEmpty else { throw AnswerError.noCode }
        guard choice != CardChoice() else { return try owner.answer(accept: true, code: code) }
        // Another code may come while the store is read.
        let codes = owner.status.prompts.filter(\.needsAnswer).map(\.code)
        guard let meant = code ?? (codes.count == 1 ? codes[0] : nil) else {
            throw codes.isEmpty ? AnswerError.noCode : AnswerError.severalCodes(codes)
        }
        guard owner.status.prompts.allSatisfy({ $0.code != meant.filter { !$0.isWhitespace } || $0.needsAnswer }) else {
            throw ProfileError("This code has had its yes already, so it is too late to choose a card.")
        }
        let card = try await storage.perform { [options] in try ChosenCard(choice, for: options, in: $0) }
        if let lack = card.lack { throw ProfileError(lack == .noCard ? "That card is empty." : lack.description) }
        try owner.answer(accept: true, code: meant, giving: card.offer(deviceKey: deviceKey))
    }
}

extension DeviceOptions {
    /// `share` holds for every card, but a device that only receives can still be told to give one.
    var fieldsOfOtherCards: Set<ProfileField>? { share == [] ? nil : share }
}
