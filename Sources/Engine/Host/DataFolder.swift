import FoundationEssentials
import Glibc
import ShakeStore
import ShakeSystem

/// The folder that holds one device's store, key and control socket, locked so that only one device runs on it.
package final class DataFolder: Sendable {
    /// Another device is running on the folder.
    package struct InUse: Error, CustomStringConvertible {
        let path: String
        package var description: String { "A device is already running on the data folder \(path)." }
    }

    package static var defaultPath: String { baseFolder("XDG_DATA_HOME", otherwise: ".local/share") + "/shakematch" }

    let path: String
    let descriptor: Int32

    var keyPath: String { path + "/" + DataFiles.key }

    /// Makes the folder if need be. The lock lasts until `unlock()`, and the kernel lifts it after a crash.
    init(locking path: String) throws {
        try makeFolders(path, action: "make the data folder \(path)")
        self.path = path
        descriptor = try systemCall("open the data folder \(path)") { open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) }
        try systemCall("write to the data folder \(path)") { access(path, W_OK) }
        guard flock(descriptor, LOCK_EX | LOCK_NB) == 0 else {
            if errno == EWOULDBLOCK { throw InUse(path: path) }
            throw SystemError("lock the data folder \(path)")
        }
    }

    deinit {
        close(descriptor)
    }

    /// Whether a device holds the folder. Asking takes the lock for an instant if none does.
    package static func isLocked(_ path: String) -> Bool {
        let descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
        guard descriptor >= 0 else { return false }
        defer { close(descriptor) }
        return flock(descriptor, LOCK_SH | LOCK_NB) != 0
    }

    func unlock() {
        flock(descriptor, LOCK_UN)
    }
}

/// An environment variable, with empty counted as unset.
package func environmentValue(_ name: String) -> String? {
    getenv(name).map { String(cString: $0) }.flatMap { $0.isEmpty ? nil : $0 }
}

/// One of the XDG base directories, whose specification says to ignore a relative path.
package func baseFolder(_ variable: String, otherwise underHome: String) -> String {
    if let path = environmentValue(variable), path.hasPrefix("/") { return path }
    return (environmentValue("HOME") ?? FileManager.default.homeDirectoryForCurrentUser.path) + "/" + underHome
}
