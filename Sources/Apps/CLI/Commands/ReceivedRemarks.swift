import ShakeProfiles
import ShakeStore

/// The commands for the user's own words on contacts. They are searched and exported, and never sent to a peer.
enum ReceivedRemarks {
    private static let remove = Option("remove", help: "Take these tags off")
    private static let since = Option(
        "since", "WHEN", help: "Name the meetings since 2026-01-31, 2026-01-31T09:30, today, 2h or 7d")

    static let note = Command(
        name: "received note", summary: "Write your own note on a contact",
        details: "It replaces your earlier note, and '' removes it. No peer is ever sent it.",
        operands: Operands("ID TEXT", count: 2...Int.max), options: [.json]
    ) { invocation in
        let (store, contact) = try Received.find(invocation.operands[0], invocation)
        let text = invocation.operands.dropFirst().joined(separator: " ")
        try asUsageError("Cannot save the note.") { try store.setNote(text, on: contact.id) }
        try Received.print(contact.id, invocation)
        return .done
    }

    static let tag = Command(
        name: "received tag", summary: "Put your own tags on a contact",
        details: "`received --search '#TAG'` finds them. No peer is ever sent them.",
        operands: Operands("ID TAG...", count: 2...Int.max), options: [remove, .json]
    ) { invocation in
        let (store, contact) = try Received.find(invocation.operands[0], invocation)
        try asUsageError("Cannot change the tags.") {
            let named = try Remarks.tags(Array(invocation.operands.dropFirst()))
            let folded = Set(named.map(\.folded))
            try store.changeTags(on: contact.id) { tags in
                invocation.has(remove) ? tags.filter { !folded.contains($0.folded) } : tags + named
            }
        }
        try Received.print(contact.id, invocation)
        return .done
    }

    static let event = Command(
        name: "received event", summary: "Name the event at which you meet people",
        details: """
            NAME alone goes on every meeting from now on, until you give another, or '' for none. With IDs it goes on \
            your latest meeting with each instead, and with --since on the meetings since then. With no NAME, the \
            present one is printed. No peer is ever sent it.
            """,
        operands: Operands("[NAME [ID...]]", count: 0...Int.max), options: [since, .json]
    ) { invocation in
        let start = try Received.start(invocation)
        let typedIDs = Array(invocation.operands.dropFirst())
        guard let typed = invocation.operands.first else {
            guard start == nil else { throw UsageError("Give the event's NAME too.") }
            return try printCurrent(invocation)
        }
        let name = try asUsageError("Cannot use that name.") { try Remarks.event(typed) }
        if typedIDs.isEmpty, start == nil {
            try ContactStore(folder: invocation.dataFolder).setCurrentEvent(name)
            return try printCurrent(invocation)
        }
        let ids = typedIDs.isEmpty ? [] : try Received.findAll(typedIDs, invocation).ids
        let count = try ContactStore.existing(folder: invocation.dataFolder)?.nameMeetings(
            name, with: ids, since: start)
        if invocation.wantsJSON {
            try Console.output.json(["meetings": count ?? 0])
        } else {
            let meetings = Doctor.counted(count ?? 0, "meeting")
            try Console.output.line(name.map { "Named \(meetings) \($0)." } ?? "Took the name off \(meetings).")
        }
        return .done
    }

    private static func printCurrent(_ invocation: Invocation) throws -> ExitStatus {
        let name = try ContactStore.existing(folder: invocation.dataFolder)?.currentEvent()
        if invocation.wantsJSON {
            try Console.output.json(["event": name])
        } else {
            try Console.output.line(name.map { "New meetings are at \($0)." } ?? "New meetings get no event's name.")
        }
        return .done
    }
}
