import CShakeZip
import Glibc

/// A zip file, whose entries are read as streams and never written to disk.
final class ZipArchive {
    struct Entry {
        let path: String
        fileprivate let index: UInt64
        fileprivate let size: UInt64
        fileprivate let packedSize: UInt64
    }

    private let archive: OpaquePointer

    static func recognizes(_ head: Bytes) -> Bool {
        head.starts(with: [0x50, 0x4B, 3, 4]) || head.starts(with: [0x50, 0x4B, 5, 6])
    }

    init(_ stored: StoredBytes) throws(RecordingProblem) {
        var error = zip_error_t()
        zip_error_init(&error)
        defer { zip_error_fini(&error) }
        // The source frees the copy, or closes the file, when the archive is done with it.
        let source: OpaquePointer?
        switch stored.place {
        case .memory(let bytes):
            let copy = malloc(bytes.count)
            copy?.copyMemory(from: bytes, byteCount: bytes.count)
            source = zip_source_buffer_create(copy, UInt64(bytes.count), 1, &error)
        case .file(let descriptor, _), .pipe(let descriptor):
            source = zip_source_filep_create(fdopen(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "rb"), 0, -1, &error)
        }
        guard let source, let archive = zip_open_from_source(source, ZIP_RDONLY, &error) else {
            zip_source_free(source)
            throw Self.problem(&error)
        }
        self.archive = archive
    }

    deinit {
        zip_discard(archive)
    }

    func entries() throws(RecordingProblem) -> [Entry] {
        let count = zip_get_num_entries(archive, 0)
        guard count <= RecordingLimits.mostArchiveEntries else { throw .tooManyEntries }
        return (0..<UInt64(max(0, count))).compactMap { index in
            var status = zip_stat_t()
            guard zip_stat_index(archive, index, 0, &status) == 0, let name = status.name else { return nil }
            return Entry(path: String(cString: name), index: index, size: status.size, packedSize: status.comp_size)
        }
    }

    func stream(_ entry: Entry) throws(RecordingProblem) -> ByteStream {
        try RecordingLimits.checkUnpacked(entry.size, from: entry.packedSize)
        guard let file = zip_fopen_index(archive, entry.index, 0) else { throw Self.problem(zip_get_error(archive)) }
        return ByteStream(EntrySource(file: file, size: entry.size, archive: self))
    }

    private static func problem(_ error: UnsafeMutablePointer<zip_error_t>) -> RecordingProblem {
        if zip_error_code_zip(error) == ZIP_ER_NOPASSWD { return .unsupported("an archive with a password") }
        return .damagedArchive(String(cString: zip_error_strerror(error)).lowercased())
    }

    private final class EntrySource: ByteSource {
        private let file: OpaquePointer
        private let size: UInt64
        /// Keeps the archive open.
        private let archive: ZipArchive
        private var offset: UInt64 = 0

        init(file: OpaquePointer, size: UInt64, archive: ZipArchive) {
            self.file = file
            self.size = size
            self.archive = archive
        }

        deinit {
            zip_fclose(file)
        }

        var fractionRead: Double? { Double(offset) / Double(max(1, size)) }

        func read(into buffer: UnsafeMutableRawBufferPointer) throws(RecordingProblem) -> Int {
            guard let start = buffer.baseAddress else { return 0 }
            let count = zip_fread(file, start, UInt64(buffer.count))
            guard count >= 0 else { throw problem(zip_file_get_error(file)) }
            offset += UInt64(count)
            guard offset <= size else { throw .damagedArchive("a file in it is larger than it claims") }
            return Int(count)
        }
    }
}
