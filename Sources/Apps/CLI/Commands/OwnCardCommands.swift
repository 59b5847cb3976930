import ShakeProfiles
import ShakeStore

/// The commands for keeping several cards of one's own.
enum OwnCardCommands {
    private struct Entry: Encodable {
        let card: String
        let isCurrent: Bool
        let userName: String?
    }

    static let all = [list, new, use, delete]

    private static let list = Command(
        name: "profile list", summary: "List your cards, with * at the one that you give", options: [.json]
    ) { invocation in
        let cards = try ContactStore.existing(folder: invocation.dataFolder)?.ownCards() ?? []
        if invocation.wantsJSON {
            try Console.output.json(
                cards.map { Entry(card: $0.name, isCurrent: $0.isCurrent, userName: $0.profile?.userName) })
            return .done
        }
        if cards.isEmpty { Console.note("You have no card yet. Make one with:\n  " + firstStep(invocation)) }
        let width = cards.map(\.name.displayWidth).max() ?? 0
        for card in cards {
            let holder = card.profile?.displayName ?? "(empty)"
            try Console.output.line("\(card.isCurrent ? "*" : " ") \(card.name.padded(toWidth: width))  \(holder)")
        }
        return .done
    }

    private static let new = Command(
        name: "profile new", summary: "Start another card, such as work or private, and give that",
        details: """
            It starts empty and gets an id and a key of its own, so that nobody can link it to your other cards. That \
            is also how to hand a badge on. Your first card is called main.
            """,
        operands: Operands("CARD")
    ) { invocation in
        try asUsageError("Cannot start the card.") {
            try ContactStore(folder: invocation.dataFolder).addOwnCard(named: invocation.operands[0])
        }
        invocation.notifyRunningDevice()
        try Console.output.line(
            "The new card is empty, and you give nothing until you fill it:\n  " + firstStep(invocation))
        return .done
    }

    private static let use = Command(
        name: "profile use", summary: "Give another of your cards from now on", operands: Operands("CARD"),
        options: [.json]
    ) { invocation in
        let store = try existingStore(invocation)
        try asUsageError("Cannot switch.") { try store.useOwnCard(named: invocation.operands[0]) }
        invocation.notifyRunningDevice()
        if let card = try store.ownCard().contents {
            try OwnProfile.print(card, invocation)
        } else {
            if invocation.wantsJSON { try OwnProfile.print(CardContents(), invocation) }
            Console.note("That card is empty, and you give nothing until you fill it:\n  " + firstStep(invocation))
        }
        return .done
    }

    private static let delete = Command(
        name: "profile delete", summary: "Delete one of your cards for good", operands: Operands("CARD")
    ) { invocation in
        let name = invocation.operands[0]
        try asUsageError("Cannot delete it.") { try existingStore(invocation).deleteOwnCard(named: name) }
        invocation.notifyRunningDevice()
        try Console.output.line("Deleted your card \(name.safeForTerminal).")
        return .done
    }

    private static func existingStore(_ invocation: Invocation) throws -> ContactStore {
        guard let store = try ContactStore.existing(folder: invocation.dataFolder) else {
            throw UsageError("You have no card yet. Make one with:\n  " + firstStep(invocation))
        }
        return store
    }

    private static func firstStep(_ invocation: Invocation) -> String {
        invocation.commandLine("profile set --name 'Your Name'")
    }
}
