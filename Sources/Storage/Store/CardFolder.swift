import FoundationEssentials
import Glibc
import ShakeProfiles
import ShakeSystem

/// A folder with one vCard for each contact, as khard reads and vdirsyncer takes to a CardDAV server.
///
/// Each file ends in a seal: the store and contact that it came from, and a digest of the rest. A file is replaced or
/// removed only while its seal is whole, so another program's files and the user's own changes are never touched.
package struct CardFolder {
    package struct Summary: Encodable, Equatable, Sendable {
        package var written = 0
        package var unchanged = 0
        /// Of contacts that have been deleted or merged.
        package var removed = 0
        /// The files that were changed by hand, and so were left alone.
        package var edited: [String] = []
    }

    private static let namePrefix = "shakematch-"
    /// Short enough that the seal's line is never folded.
    private static let sealStart = "X-SHAKEMATCH:"
    private static let ending = Array("END:VCARD\r\n".utf8)
    private static let mostFileBytes = 4 << 20

    private let path: String
    private let store: ContactStore
    private let storeID: String
    private var present: Set<String>
    private var summary = Summary()

    /// Makes the folder if need be.
    package init(path: String, of store: ContactStore) throws {
        self.path = path
        self.store = store
        storeID = try store.read { try $0.text("SELECT value FROM settings WHERE name = 'store'") } ?? ""
        try makeFolders(path, action: "make the folder \(path)")
        try systemCall("write to the folder \(path)") { access(path + "/.", R_OK | W_OK) }
        let names = try FileManager.default.contentsOfDirectory(atPath: path)
        present = Set(names.filter { $0.hasPrefix(Self.namePrefix) && $0.hasSuffix(".vcf") })
    }

    /// Leaves a file that is up to date as it is, so that it isn't uploaded again. It doesn't call the store.
    package mutating func add(_ contact: Contact) throws {
        // Nothing that a peer wrote becomes part of a path.
        let name = Self.namePrefix + digest(of: Array(contact.uid.utf8)) + ".vcf"
        let body = Array(VCardWriter.card(for: contact).dropLast(Self.ending.count))
        if present.remove(name) != nil {
            let old = read(name)
            if let old, old.starts(with: body), Self.seal(of: old)?.bodyCount == body.count {
                summary.unchanged += 1
                return
            }
            guard let old, old.isEmpty || Self.seal(of: old) != nil else {
                summary.edited.append(name)
                return
            }
        }
        let draft = try DraftFile(for: path + "/" + name, replacing: true, mode: 0o600)
        defer { draft.discard() }
        let seal = "\(Self.sealStart)\(storeID)-\(contact.id)-\(digest(of: body))\r\n"
        try draft.write((body + seal.utf8 + Self.ending)[...])
        // The vdir format asks for this, so that no reader meets half a card. The folder is synced once, at the end.
        try systemCall("write \(path)/\(name)") { fsync(draft.descriptor) }
        try draft.commit(syncing: false)
        summary.written += 1
    }

    /// Removes the files of contacts that this store no longer has. Those that were only not asked for stay.
    package mutating func finish() throws -> Summary {
        for name in present {
            guard let seal = read(name).flatMap(Self.seal(of:)), seal.store == storeID,
                try !store.hasContact(seal.contact)
            else { continue }
            try systemCall("remove \(path)/\(name)") { unlink(path + "/" + name) }
            summary.removed += 1
        }
        syncFolder(path)
        return summary
    }

    /// Nil for a link, or anything else that we can't have written.
    private func read(_ name: String) -> [UInt8]? {
        let file = open(path + "/" + name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)
        guard file >= 0 else { return nil }
        defer { close(file) }
        return try? readToEnd(file, limit: Self.mostFileBytes, action: "read \(name)")
    }

    /// Nil unless the file is just as an export left it.
    private static func seal(of file: [UInt8]) -> (store: String, contact: Int, bodyCount: Int)? {
        guard file.suffix(ending.count).elementsEqual(ending) else { return nil }
        let sealed = file.dropLast(ending.count + "\r\n".utf8.count)
        guard let start = sealed.lastIndex(of: 0x0A).map({ $0 + 1 }), sealed[start...].starts(with: sealStart.utf8)
        else { return nil }
        let parts = String(decoding: sealed[start...].dropFirst(sealStart.utf8.count), as: UTF8.self).split(
            separator: "-")
        guard parts.count == 3, let contact = Int(parts[1]), parts[2] == digest(of: sealed[..<start]) else {
            return nil
        }
        return (String(parts[0]), contact, start)
    }
}
