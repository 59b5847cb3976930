import FoundationEssentials
import Glibc
import ShakeProfiles
import ShakeSystem

/// A file, a pipe or a folder of vCards, which can be read more than once.
final class AddressBookFiles {
    private static let mostBytes = 1 << 30
    private static let pieceBytes = 1 << 16

    let path: String
    private let encoding: String?
    private var files: [String]
    /// A nameless file with what came through a pipe.
    private var copy: UnsafeMutablePointer<FILE>?

    init(_ path: String, encoding: String?) throws {
        self.path = path
        self.encoding = encoding
        files = [path]
        var status = stat()
        let kind = path != "-" && stat(path, &status) == 0 ? status.st_mode & S_IFMT : S_IFIFO
        if kind == S_IFDIR {
            let names = (try? FileManager.default.contentsOfDirectory(atPath: path)) ?? []
            files = names.filter { $0.lowercased().hasSuffix(".vcf") && !$0.hasPrefix(".") }.sorted()
                .map { path + (path.hasSuffix("/") ? "" : "/") + $0 }
            if files.isEmpty {
                throw UsageError("Cannot import \(path). It is a folder with no .vcf file that can be read.")
            }
        } else if kind != S_IFREG {
            try withInput(path, copyPipe)
        }
    }

    deinit {
        if let copy { fclose(copy) }
    }

    func forEachCard(_ body: (ImportedCard) throws -> Void) throws {
        if let copy { return try read(fileno(copy), named: path, body) }
        for file in files { try withInput(file) { try read($0, named: file, body) } }
    }

    private func read(_ descriptor: Int32, named name: String, _ body: (ImportedCard) throws -> Void) throws {
        try asUsageError("Cannot import \(name).") {
            let file = try CardFile(encoding: encoding) { offset in
                guard offset <= Self.mostBytes else { throw Self.tooLarge }
                return try Self.piece(of: name) { pread(descriptor, $0, Self.pieceBytes, off_t(offset)) }
            }
            try file.forEachCard(body)
        }
    }

    private func copyPipe(_ descriptor: Int32) throws {
        let action = "copy \(path) to the temporary folder"
        guard let file = tmpfile() else { throw SystemError(action) }
        copy = file
        var size = 0
        while true {
            let piece = try Self.piece(of: path) { Glibc.read(descriptor, $0, Self.pieceBytes) }
            if piece.isEmpty { return }
            size += piece.count
            guard size <= Self.mostBytes else { throw UsageError("Cannot import \(path). \(Self.tooLarge)") }
            try writeAll(piece, to: fileno(file), action: action)
        }
    }

    private static var tooLarge: ProfileError { ProfileError("It is over \(mostBytes >> 30) GiB. Export it in parts.") }

    private static func piece(of name: String, _ fill: (UnsafeMutableRawPointer?) -> Int) throws -> [UInt8] {
        try Array(unsafeUninitializedCapacity: pieceBytes) { buffer, count in
            count = try systemCall("read \(name)") { fill(buffer.baseAddress) }
        }
    }
}
