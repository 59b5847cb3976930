import Glibc

/// Makes a folder and those above it, each for its owner alone unless `mode` says otherwise.
package func makeFolders(_ path: String, mode: mode_t = 0o700, action: String) throws(SystemError) {
    var made = path.hasPrefix("/") ? "" : "."
    for part in path.unicodeScalars.split(separator: "/") {
        made += "/" + String(part)
        if access(made, F_OK) != 0, mkdir(made, mode) != 0, errno != EEXIST { throw SystemError(action) }
    }
}

/// The folder that holds a path, with a slash at its end.
package func folder(holding path: String) -> String {
    path.unicodeScalars.lastIndex(of: "/").map { String(path.unicodeScalars[...$0]) } ?? "./"
}

/// Makes the names in a folder last through a power cut, where the file system can.
package func syncFolder(_ path: String) {
    let descriptor = open(path, O_RDONLY | O_CLOEXEC)
    guard descriptor >= 0 else { return }
    fsync(descriptor)
    close(descriptor)
}

/// Gives a file that root has made to the owner of its folder, so that one use of `sudo` doesn't lock them out.
package func giveToFolderOwner(_ path: String) {
    var owner = stat()
    guard geteuid() == 0, stat(folder(holding: path), &owner) == 0 else { return }
    lchown(path, owner.st_uid, owner.st_gid)
}

/// Which file a path leads to, whatever links and spellings lie on the way.
package struct FileIdentity: Hashable, Sendable {
    private let device: dev_t
    private let inode: ino_t

    /// Nil if there is no such file.
    package init?(_ path: String) {
        var status = stat()
        guard stat(path, &status) == 0 else { return nil }
        device = status.st_dev
        inode = status.st_ino
    }
}
