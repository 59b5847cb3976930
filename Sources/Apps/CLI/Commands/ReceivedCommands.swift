import FoundationEssentials
import Glibc
import ShakePictures
import ShakeProfiles
import ShakeStore
import ShakeSystem

extension Command {
    static let receivedCommands: [Command] = [
        Received.list, Received.show, Received.edit, ReceivedRemarks.note, ReceivedRemarks.tag, ReceivedRemarks.event,
        ReceivedExport.command, ReceivedImport.command, Received.picture, Received.merge, Received.delete,
        BackupCommands.backup, BackupCommands.restore,
    ]
}

/// The commands on cards that were received. None of them makes a data folder.
enum Received {
    static let search = Option(
        "search", "WORDS", help: "Only those with all these words in their card, your note, a #tag or an event")
    static let since = Option(
        "since", "WHEN", help: "Only people met since 2026-01-31, 2026-01-31T09:30, today, 2h or 7d")
    static let noImages = Option("no-images", help: "Leave the pictures out")
    static let output = Option("output", "FILE", kind: .file, help: "Write to this file; - is standard output")

    static let list = Command(
        name: "received list", alias: "received", summary: "List the cards that you got, oldest first",
        options: [search, since, noImages, .json]
    ) { invocation in
        if invocation.wantsJSON { return try ReceivedExport.write(.json, to: "-", invocation) }
        var query = try query(invocation)
        query.withPictures = false
        var table = ContactTable()
        var count = 0
        try ContactStore.existing(folder: invocation.dataFolder)?.forEachContact(query) { contact in
            try table.add(contact)
            count += 1
        }
        if count > 0 {
            try table.finish()
        } else if invocation.has(search) || invocation.has(since) {
            Console.note("No contact matches.")
        } else {
            Console.note("No cards received yet. Start `\(invocation.commandLine("run"))` and shake with someone.")
        }
        return .done
    }

    static let show = Command(
        name: "received show", summary: "Show one contact, when you met, and what has changed",
        details: """
            Here and wherever an ID goes, a name will do if only one contact has it. If a contact has had several \
            cards, --json gives each as it came, under `history`.
            """,
        operands: Operands("ID"), options: [noImages, .json]
    ) { invocation in
        let (store, contact) = try find(invocation.operands[0], invocation)
        let history = try store.history(of: contact.id, withPictures: invocation.wantsJSON && !invocation.has(noImages))
        if invocation.wantsJSON {
            try Console.output.json(ContactWithHistory(contact: contact, history: history))
        } else {
            let card = cardLines(for: contact, withRemarks: true, style: Console.output.style)
            let lines = card + pastLines(of: contact, history: history)
            try Console.output.line(lines.joined(separator: "\n"))
        }
        return .done
    }

    static let edit = Command(
        name: "received edit", summary: "Correct or add to a contact's card",
        details: CardOptions.details + "\n\n`received show` keeps what was there before.",
        operands: Operands("ID"), options: CardOptions.all + [.json]
    ) { invocation in
        guard CardOptions.all.contains(where: invocation.has) else {
            throw UsageError("Say what to change, as in --title 'Head of Maps'.")
        }
        let (store, ids) = try findAll(invocation.operands, invocation)
        // Reading a picture may be slow, and must not keep the store locked.
        let before = try find(String(ids[0]), invocation).contact.profile
        let card = try CardOptions.apply(invocation, to: before)
        do {
            try asUsageError("Cannot save the card.") {
                try store.editCard(of: ids[0], from: before, to: card, at: Date())
            }
        } catch let error as CardError {
            throw UsageError(error.description)
        }
        try print(ids[0], invocation)
        return .done
    }

    static let merge = Command(
        name: "received merge", summary: "Join two contacts that are one person",
        details: """
            The first ID stays. Where the two differ, the one that you met later wins; the lists, notes, tags, \
            meetings and past cards of both are kept. Meeting either again updates the joined contact.
            """,
        operands: Operands("ID ID", count: 2...2), options: [.json]
    ) { invocation in
        let (store, ids) = try findAll(invocation.operands, invocation)
        try asUsageError("Cannot merge them.") { _ = try store.merge(ids[1], into: ids[0]) }
        try print(ids[0], invocation)
        return .done
    }

    static let picture = Command(
        name: "received picture", summary: "Save a contact's picture",
        details:
            "Without --output it makes contact-ID.jpg or contact-ID.png in the current folder, and prints that name.",
        operands: Operands("ID"), options: [output]
    ) { invocation in
        let contact = try find(invocation.operands[0], invocation).contact
        guard let bytes = contact.profile.userImage, let format = Picture.summary(of: bytes)?.format else {
            throw UsageError(
                "Contact \(contact.id) has no picture" + (contact.profile.userImage == nil ? "." : " that can be read.")
            )
        }
        // The name is ours alone: nothing that a peer wrote becomes part of a path.
        let path = invocation.value(output) ?? "contact-\(contact.id).\(format.fileExtension)"
        if !invocation.has(output), access(path, F_OK) == 0 {
            throw UsageError("\(path) exists already. Name a file with --output.")
        }
        if path == "-", Console.output.isTerminal {
            throw UsageError("A picture would garble the terminal. Name a file.")
        }
        try OutputFile(path, for: invocation).write { try $0.write(bytes) }
        if path != "-" { try Console.output.line(path) }
        return .done
    }

    static let delete = Command(
        name: "received delete", summary: "Delete contacts for good", operands: Operands("ID...", count: 1...Int.max)
    ) { invocation in
        // All are looked up first, so that one mistyped id deletes nothing.
        let (store, ids) = try findAll(invocation.operands, invocation)
        for id in ids {
            guard let contact = try store.contact(id, withPicture: false), try store.delete(id) else { continue }
            try Console.output.line("Deleted contact \(id), \(contact.profile.displayName).")
        }
        return .done
    }

    /// Shows a contact as it is after a change.
    static func print(_ id: Int, _ invocation: Invocation) throws {
        let contact = try find(String(id), invocation).contact
        guard !invocation.wantsJSON else { return try Console.output.json(contact) }
        let lines = cardLines(for: contact, withRemarks: true, style: Console.output.style)
        try Console.output.line(lines.joined(separator: "\n"))
    }

    static func query(_ invocation: Invocation) throws -> ContactQuery {
        ContactQuery(
            search: invocation.value(search) ?? "", since: try start(invocation),
            withPictures: !invocation.has(noImages))
    }

    static func start(_ invocation: Invocation) throws -> Date? {
        guard let text = invocation.value(since) else { return nil }
        guard let date = LocalTime.parse(text) else {
            throw UsageError(
                "--since takes 2026-01-31, 2026-01-31T09:30, today, yesterday, or an age such as 30m, 2h or 7d; "
                    + "not '\(text)'.")
        }
        return date
    }

    static func find(_ id: String, _ invocation: Invocation) throws -> (store: ContactStore, contact: Contact) {
        let (store, ids) = try findAll([id], invocation)
        guard let contact = try store.contact(ids[0], withPicture: !invocation.has(noImages), withMeetings: true) else {
            throw missing(id, invocation)
        }
        return (store, contact)
    }

    /// Checks that each of these ids or names, of which there is at least one, is one contact's.
    static func findAll(_ typed: [String], _ invocation: Invocation) throws -> (store: ContactStore, ids: [Int]) {
        guard let store = try ContactStore.existing(folder: invocation.dataFolder) else {
            throw missing(typed[0], invocation)
        }
        let ids = try typed.map { text in
            if let id = Int(text) {
                guard try store.hasContact(id) else { throw missing(text, invocation) }
                return id
            }
            let named = try store.contacts(named: text)
            guard let only = named.first else { throw missing(text, invocation) }
            guard named.count == 1 else { throw ambiguous(text, named) }
            return only.id
        }
        return (store, ids)
    }

    private static func ambiguous(_ name: String, _ contacts: [Contact]) -> UsageError {
        let lines = contacts.prefix(20).map { contact in
            let detail = [.organisation, .emails, .phones].flatMap(contact.profile.texts(of:)).prefix(1)
            let text = ([contact.profile.displayName] + detail).joined(separator: ", ")
            return "\n  \(contact.id)  " + text.safeForTerminal.truncated(toWidth: 70)
        }
        return UsageError(
            "\(contacts.count) contacts are called \(name.quoted). Give the number of one:" + lines.joined())
    }

    private static func missing(_ id: String, _ invocation: Invocation) -> UsageError {
        UsageError(
            "There is no contact '\(id.safeForTerminal)'. "
                + "Take a number from the ID column of `\(invocation.commandLine("received"))`.")
    }
}

private struct ContactWithHistory: Encodable {
    private enum CodingKeys: CodingKey { case history }

    let contact: Contact
    let history: [PastCard]

    func encode(to encoder: any Encoder) throws {
        try contact.encode(to: encoder)
        var keys = encoder.container(keyedBy: CodingKeys.self)
        if !history.isEmpty { try keys.encode(history, forKey: .history) }
    }
}
