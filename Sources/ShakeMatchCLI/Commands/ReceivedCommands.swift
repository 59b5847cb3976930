import FoundationEssentials
import Glibc
import ShakePictures
import ShakeProfiles
import ShakeStore
import ShakeSystem

extension Command {
    static let receivedCommands: [Command] = [
        Received.list, Received.show, Received.export, Received.picture, Received.delete,
    ]
}

/// The commands on profiles that were received. None of them makes a data folder.
private enum Received {
    static let search = Option("search", "WORDS", help: "Only cards that hold all these words, in any field")
    static let since = Option(
        "since", "WHEN", help: "Only people met since 2026-01-31, 2026-01-31T09:30, today, 2h or 7d")
    static let noImages = Option("no-images", help: "Leave the pictures out")
    static let format = Option(
        "format", choices: ContactExport.Format.allCases.map(\.rawValue), help: "What to write; JSON by default")
    static let output = Option("output", "FILE", kind: .file, help: "Write to this file; - is standard output")

    static let list = Command(
        name: "received list", alias: "received", summary: "List the profiles that you got, oldest first",
        options: [search, since, noImages, .json]
    ) { invocation in
        if invocation.wantsJSON { return try write(.json, to: "-", invocation) }
        var query = try query(invocation)
        query.withPictures = false
        var (table, count) = (ContactTable(), 0)
        try ContactStore.existing(folder: invocation.dataFolder)?.forEachContact(query) { contact in
            try table.add(contact)
            count += 1
        }
        if count > 0 {
            try table.finish()
        } else if invocation.has(search) || invocation.has(since) {
            Console.note("No contact matches.")
        } else {
            Console.note("No profiles received yet. Start `\(invocation.commandLine("run"))` and shake with someone.")
        }
        return .done
    }

    static let show = Command(
        name: "received show", summary: "Show one contact, and when you met", operands: Operands("ID"),
        options: [noImages, .json]
    ) { invocation in
        let (store, contact) = try find(invocation.operands[0], invocation)
        if invocation.wantsJSON {
            try Console.output.json(contact)
            return .done
        }
        var lines = cardLines(for: contact, style: Console.output.style)
        if contact.timesMet > 2 {
            lines +=
                ["Latest meetings:"]
                + (try store.meetings(with: contact.id, latest: 10)).map { "  " + LocalTime.text($0) }
        }
        try Console.output.line(lines.joined(separator: "\n"))
        return .done
    }

    static let export = Command(
        name: "received export", summary: "Write contacts for an address book, a spreadsheet or a program",
        details: """
            With no ID it writes all that match. Without --format, the ending of --output (.vcf, .csv) chooses.

            vCard is version 3.0, with pictures. In CSV, an apostrophe goes before any text that a spreadsheet would \
            take for a formula or would spoil as a number.
            """,
        operands: Operands("[ID...]", count: 0...Int.max), options: [format, output, search, since, noImages, .json]
    ) { invocation in
        let path = invocation.value(output) ?? "-"
        let endings: [String: ContactExport.Format] = ["vcf": .vcard, "vcard": .vcard, "csv": .csv]
        let chosen = invocation.choice(format) ?? endings[path.split(separator: ".").last?.lowercased() ?? ""] ?? .json
        return try write(chosen, to: path, invocation)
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
        try writing(to: path) { try $0.write(bytes) }
        if path != "-" { try Console.output.line(path) }
        return .done
    }

    static let delete = Command(
        name: "received delete", summary: "Delete contacts for good", operands: Operands("ID...", count: 1...Int.max)
    ) { invocation in
        // All are looked up first, so that one mistyped id deletes nothing.
        let store = try ContactStore.existing(folder: invocation.dataFolder)
        let contacts = try invocation.operands.map { try contact($0, in: store, invocation) }
        for contact in contacts where try store?.delete(contact.id) == true {
            try Console.output.line("Deleted contact \(contact.id), \(contact.profile.displayName).")
        }
        return .done
    }

    private static func query(_ invocation: Invocation) throws -> ContactQuery {
        let start = try invocation.value(since).map { text in
            guard let date = LocalTime.parse(text) else {
                throw UsageError(
                    "--since takes 2026-01-31, 2026-01-31T09:30, today, yesterday, or an age such as 30m, 2h or 7d; not '\(text)'."
                )
            }
            return date
        }
        return ContactQuery(
            search: invocation.value(search) ?? "", since: start, withPictures: !invocation.has(noImages))
    }

    private static func find(_ id: String, _ invocation: Invocation) throws -> (store: ContactStore, contact: Contact) {
        guard let store = try ContactStore.existing(folder: invocation.dataFolder) else {
            throw missing(id, invocation)
        }
        return (store, try contact(id, in: store, invocation))
    }

    private static func contact(_ id: String, in store: ContactStore?, _ invocation: Invocation) throws -> Contact {
        guard let number = Int(id), let contact = try store?.contact(number, withPicture: !invocation.has(noImages))
        else {
            throw missing(id, invocation)
        }
        return contact
    }

    private static func missing(_ id: String, _ invocation: Invocation) -> UsageError {
        UsageError(
            "There is no contact '\(id.safeForTerminal)'. Take a number from the ID column of `\(invocation.commandLine("received"))`."
        )
    }

    private static func write(_ format: ContactExport.Format, to path: String, _ invocation: Invocation) throws
        -> ExitStatus
    {
        var query = try query(invocation)
        if format == .csv { query.withPictures = false }
        let store = try ContactStore.existing(folder: invocation.dataFolder)
        let named = try invocation.operands.map { try contact($0, in: store, invocation) }
        try writing(to: path) { output in
            var export = ContactExport(format: format)
            try output.write(export.opening)
            for contact in named { try output.write(export.bytes(for: contact)) }
            if named.isEmpty { try store?.forEachContact(query) { try output.write(export.bytes(for: $0)) } }
            try output.write(export.closing)
        }
        return .done
    }

    /// A file takes its name only once it is whole, so a failed export leaves the last one in place.
    private static func writing(to path: String, _ body: (inout OutputBuffer) throws -> Void) throws {
        var existing = stat()
        let isDirect = path == "-" || (lstat(path, &existing) == 0 && existing.st_mode & S_IFMT != S_IFREG)
        let draft = isDirect ? path : "\(path).\(randomBytes(4).hexadecimal).part"
        let descriptor = path == "-" ? dup(STDOUT_FILENO) : open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0o600)
        guard descriptor >= 0 else { throw UsageError(SystemError("write \(path)").description) }
        defer {
            close(descriptor)
            if !isDirect { unlink(draft) }
        }
        var output = OutputBuffer(Console(descriptor: descriptor))
        try body(&output)
        try output.flush()
        if !isDirect { try systemCall("write \(path)") { rename(draft, path) } }
    }
}
