import Glibc
import ShakeSystem

/// An empty file in the data folder, by which a pause outlasts the run.
package struct PauseMark: Sendable {
    private let folder: String
    private var path: String { folder + "/paused" }

    package init(in folder: String) {
        self.folder = folder
    }

    package var isSet: Bool { access(path, F_OK) == 0 }

    package func set(_ isWanted: Bool) throws(SystemError) {
        guard isWanted != isSet else { return }
        if isWanted {
            try makeFolders(folder, action: "make the data folder \(folder)")
            try DraftFile(for: path, replacing: true, mode: 0o600, action: "keep the pause in \(folder)").commit()
        } else {
            try systemCall("remove \(path)") { unlink(path) }
        }
    }
}
