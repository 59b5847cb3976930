import Glibc
import ShakePictures
import ShakeProfiles
import ShakeStore
import ShakeSystem

/// `received export`.
enum ReceivedExport {
    private static let folderFormat = "vdir"
    private static let endings: [String: ContactExport.Format] = ["vcf": .vcard, "vcard": .vcard, "csv": .csv]
    private static let workbookEndings = ["xlsx", "xls", "xlsm", "xlsb", "ods", "numbers"]
    private static let format = Option(
        "format", choices: ContactExport.Format.allCases.map(\.rawValue) + [folderFormat],
        help: "What to write; JSON by default")

    static let command = Command(
        name: "received export", summary: "Write contacts for an address book, a spreadsheet or a program",
        details: """
            With no ID it writes all that match. Without --format, --output chooses: .vcf, .csv, or a folder.

            vcard is version 3.0, with pictures. outlook is CSV in Outlook's columns, since classic Outlook opens only \
            the first card of a .vcf. vdir is a folder of one vCard a contact, for khard and vdirsyncer; exporting \
            again updates it, and touches no file that it didn't write or that you have changed. In csv, an \
            apostrophe goes before any text that a spreadsheet would take for a formula or would spoil as a number.
            """,
        operands: Operands("[ID...]", count: 0...Int.max),
        options: [format, Received.output, Received.search, Received.since, Received.noImages, .json]
    ) { invocation in
        let path = invocation.value(Received.output) ?? "-"
        let isFolder = path != "-" && (path.hasSuffix("/") || FileIdentity(path + "/.") != nil)
        if invocation.value(format).map({ $0 == folderFormat }) ?? isFolder {
            return try writeFolder(path, invocation)
        }
        let ending = path.contains(".") ? path.split(separator: ".").last?.lowercased() ?? "" : ""
        guard !workbookEndings.contains(ending) else {
            let csv = (path.dropLast(ending.count) + "csv" as String).shellQuoted
            throw UsageError(
                "shakematch writes no .\(ending) workbook. Export CSV, which every spreadsheet opens:\n  "
                    + invocation.commandLine("received export --output \(csv)"))
        }
        return try write(invocation.choice(format) ?? endings[ending] ?? .json, to: path, invocation)
    }

    static func write(_ format: ContactExport.Format, to path: String, _ invocation: Invocation) throws -> ExitStatus {
        let file = try OutputFile(path, for: invocation)
        let selection = try Selection(invocation, for: format)
        try file.write { output in
            var export = ContactExport(format: format)
            try output.write(export.opening)
            try selection.forEachContact { try output.write(export.bytes(for: $0)) }
            try output.write(export.closing)
        }
        return .done
    }

    private static func writeFolder(_ path: String, _ invocation: Invocation) throws -> ExitStatus {
        guard path != "-" else { throw UsageError("--format \(folderFormat) needs --output FOLDER.") }
        let selection = try Selection(invocation, for: .vcard)
        guard let store = selection.store else { throw UsageError("There are no contacts to export yet.") }
        var folder: CardFolder
        do {
            folder = try CardFolder(path: path, of: store)
        } catch let error as SystemError {
            throw UsageError(error.description)
        }
        try selection.forEachContact { try folder.add($0) }
        let summary = try folder.finish()
        if !summary.edited.isEmpty {
            let names = summary.edited.prefix(5).joined(separator: ", ") + (summary.edited.count > 5 ? ", …" : "")
            let files = Doctor.counted(summary.edited.count, "file")
            Console.warn(["Left \(files) as changed by someone else: \(names). Delete one to have it written anew."])
        }
        if invocation.wantsJSON {
            try Console.output.json(summary)
        } else {
            try Console.output.line(
                "\(path): \(summary.written) written, \(summary.unchanged) unchanged, \(summary.removed) removed.")
        }
        return .done
    }
}

/// The contacts that a command line asks for. Named ones are checked first, and all are read one at a time.
private struct Selection {
    let store: ContactStore?
    private let ids: [Int]
    private let format: ContactExport.Format
    private var query: ContactQuery

    init(_ invocation: Invocation, for format: ContactExport.Format) throws {
        self.format = format
        query = try Received.query(invocation)
        query.withPictures = query.withPictures && format.hasPictures
        query.withNamesakes = format == .json
        query.withMeetings = true
        if invocation.operands.isEmpty {
            store = try ContactStore.existing(folder: invocation.dataFolder)
            ids = []
        } else {
            let found = try Received.findAll(invocation.operands, invocation)
            store = found.store
            ids = found.ids
        }
    }

    func forEachContact(_ body: (Contact) throws -> Void) throws {
        func take(_ contact: Contact) throws {
            guard format == .vcard, contact.profile.userImage != nil else { return try body(contact) }
            try body(contact.withPictureForAddressBooks)
        }
        if ids.isEmpty { try store?.forEachContact(query, take) }
        for id in ids {
            if let contact = try store?.contact(id, withPicture: query.withPictures, withMeetings: true) {
                try take(contact)
            }
        }
    }
}
