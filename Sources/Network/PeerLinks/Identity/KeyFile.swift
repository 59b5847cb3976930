import Glibc
import ShakeSystem

/// A small secret file that only its owner may read, and that is either whole or absent.
struct KeyFile {
    private static let sizeLimit = 8192

    let path: String

    /// Nil if there is no such file.
    func read() throws(NetworkError) -> [UInt8]? {
        let action = "read the device key \(path)"
        do {
            let file = try systemCall(action) { open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) }
            defer { close(file) }
            var bytes = [UInt8](repeating: 0, count: Self.sizeLimit)
            let count = try systemCall(action) { Glibc.read(file, &bytes, Self.sizeLimit) }
            // A copy or a restored backup often comes back readable by everyone.
            var status = stat()
            if fstat(file, &status) == 0, status.st_mode & S_IFMT == S_IFREG, status.st_mode & 0o077 != 0 {
                fchmod(file, 0o600)
            }
            return Array(bytes.prefix(count))
        } catch {
            if error.code == ENOENT { return nil }
            throw NetworkError("\(error) Check that it is a file of yours.")
        }
    }

    /// Of two programs that get here at once, the first wins, and both then read its key.
    func createIfAbsent(_ bytes: [UInt8]) throws(NetworkError) {
        do {
            try DraftFile.save(bytes, to: path, replacing: false, mode: 0o600, action: "save the device key \(path)")
            giveToFolderOwner(path)
        } catch {
            if error.code == EEXIST { return }
            throw NetworkError("\(error) Check that its folder is writable and has room.")
        }
    }
}
