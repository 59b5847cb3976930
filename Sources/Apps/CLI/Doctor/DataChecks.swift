import Glibc
import PeerLinks
import ShakeStore
import ShakeSystem

/// `doctor`'s checks that a device could start on its data folder, and keep a card there. They report only faults.
enum DataChecks {
    @Sendable static func folder(_ invocation: Invocation) -> [Finding] {
        let folder = invocation.dataFolder
        var owner = stat()
        guard stat(folder, &owner) == 0 else { return [] }
        let leftByRoot = [DataFiles.store, DataFiles.key].map { folder + "/" + $0 }.filter { path in
            var file = stat()
            return owner.st_uid != 0 && stat(path, &file) == 0 && file.st_uid == 0 && file.st_mode & 0o006 != 0o006
        }
        // Checked by owner, since root itself, under sudo, could use them.
        guard leftByRoot.isEmpty else {
            let fix = "Run `sudo chown -R \(owner.st_uid):\(owner.st_gid) \(folder.shellQuoted)`."
            return leftByRoot.map {
                Finding("data", .problem, "\($0) belongs to root, so the folder's owner can't use it.", fix: fix)
            }
        }
        return [store(in: folder), key(at: folder + "/" + DataFiles.key)].compactMap { $0 }
    }

    private static func store(in folder: String) -> Finding? {
        do {
            try ContactStore.checkWritable(folder: folder)
        } catch {
            return Finding("data", .problem, "A card that arrives could not be kept. \(error)")
        }
        var disk = statvfs()
        guard statvfs(folder, &disk) == 0, disk.f_blocks > 0, disk.f_bavail == 0 else { return nil }
        return Finding("data", .problem, "The disk that holds \(folder) is full.", fix: "Free some space.")
    }

    private static func key(at path: String) -> Finding? {
        // A device makes its key when it first runs.
        guard access(path, F_OK) == 0 else { return nil }
        do {
            _ = try DeviceKey(storedAt: path)
            return nil
        } catch {
            return Finding("key", .problem, "\(error)")
        }
    }
}
