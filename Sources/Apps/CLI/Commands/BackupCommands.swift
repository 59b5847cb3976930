import Glibc
import PeerLinks
import ShakeStore
import ShakeSystem

/// `backup` and `restore`.
enum BackupCommands {
    private struct Report: Encodable {
        let file: String
        let contacts: Int
        let hasKey: Bool
        var setAside: String?
    }

    static let backup = Command(
        name: "backup", summary: "Save the whole data folder as one file",
        details: """
            It holds your cards, contacts, notes and block list, the guests' code and your keys. Keep it \
            private, since whoever has it can pass for you. The device may be running. An earlier FILE is replaced only by a whole one.
            """,
        operands: Operands("FILE", kind: .file), options: [.json]
    ) { invocation in
        let path = invocation.operands[0]
        let file = try OutputFile(path, for: invocation, mayReplaceBackup: true)
        guard let store = try ContactStore.existing(folder: invocation.dataFolder) else {
            throw UsageError("There is nothing to back up in \(invocation.dataFolder).")
        }
        let secrets = try secrets(in: invocation.dataFolder)
        var contacts = 0
        try file.draft(needsPath: true) { draft in
            contacts = try Backup.write(store, secrets: secrets, to: draft.draftPath ?? path, named: path).contacts
        }
        let report = Report(file: path, contacts: contacts, hasKey: secrets[DataFiles.key] != nil)
        return try print(report, as: "Saved \(holdings(of: report)) to \(path).", invocation)
    }

    static let restore = Command(
        name: "restore", summary: "Bring back what `backup` saved",
        details: """
            FILE is checked first, and may also be a data folder or a plain copy of contacts.sqlite. What it replaces \
            is moved to a folder named replaced-TIME in the data folder; restore that to undo it. No device may be \
            running.
            """,
        operands: Operands("FILE", kind: .file), options: [.json]
    ) { invocation in
        let path = invocation.operands[0]
        let report: Report
        do {
            let (contents, setAside) = try Backup.restore(path, into: invocation.dataFolder, isKey: isKey)
            report = Report(file: path, contacts: contents.contacts, hasKey: contents.hasKey, setAside: setAside)
        } catch let error as Backup.Unusable {
            throw UsageError(error.description)
        } catch let error as StoreError where error.reason == .deviceIsRunning {
            throw UsageError(error.description)
        }
        let earlier = report.setAside.map { " What was there before is in \($0)." } ?? ""
        return try print(report, as: "Restored \(holdings(of: report)) from \(path).\(earlier)", invocation)
    }

    /// A damaged key is no reason to leave the contacts unsaved.
    private static func secrets(in folder: String) throws -> [String: [UInt8]] {
        var secrets = try Backup.secrets(in: folder)
        let keyPath = folder + "/" + DataFiles.key
        if secrets[DataFiles.key] != nil, !isKey(keyPath) {
            Console.warn(["The key \(keyPath) is damaged, and is not in the backup."])
            secrets[DataFiles.key] = nil
        }
        return secrets
    }

    private static func isKey(_ path: String) -> Bool {
        (try? DeviceKey(storedAt: path)) != nil
    }

    private static func holdings(of report: Report) -> String {
        let contacts = Doctor.counted(report.contacts, "contact")
        return report.hasKey ? "your cards, \(contacts) and the device's key" : "your cards and \(contacts)"
    }

    private static func print(_ report: Report, as sentence: String, _ invocation: Invocation) throws -> ExitStatus {
        if invocation.wantsJSON { try Console.output.json(report) } else { try Console.output.line(sentence) }
        return .done
    }
}
