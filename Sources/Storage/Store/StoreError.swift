/// Why the store could not do something. Whatever it held before is still there.
package struct StoreError: Error, CustomStringConvertible, Equatable {
    package enum Reason: Equatable, Sendable {
        case damaged(String)
        case newer(version: Int)
        case isBackup
        case gone
        case deviceIsRunning
        case olderDeviceIsRunning
        case diskFull
        case busy
        case notPermitted
        case other(String)
    }

    package let path: String
    package let reason: Reason

    package var description: String {
        switch reason {
        case .damaged(let detail):
            "Cannot use \(path): it is damaged or is not a shakematch store (\(detail)). It was left as it is. "
                + "Use `shakematch restore FILE` with a file from `shakematch backup`, or move it away to start afresh."
        case .isBackup: "Cannot use \(path): it is a backup, not a store. Take it in with `shakematch restore FILE`."
        case .gone:
            "Cannot use \(path): it was deleted or replaced while in use. Stop the device; `shakematch restore FILE` "
                + "brings back a backup, and starting it again starts afresh."
        case .deviceIsRunning: "Cannot restore into \(path): a device is running on it. Stop that first."
        case .olderDeviceIsRunning:
            "Cannot change \(path): an older shakematch is running a device on it, and could not use it afterwards. "
                + "Stop or restart that device first."
        case .newer(let version):
            "Cannot use \(path): a newer shakematch wrote it (store version \(version); this one reads up to "
                + "\(Schema.version)). It was left as it is. Update shakematch, or choose another data folder."
        case .diskFull: "Cannot write to \(path): the disk is full. Nothing stored was lost. Free some space."
        case .busy: "Cannot use \(path): another program keeps it locked. Close that program and try again."
        case .notPermitted:
            "Cannot use \(path): permission denied, or the disk is read-only. "
                + "Check who owns the folder, or choose another data folder."
        case .other(let detail): "Cannot use \(path): \(detail). Check the disk, or choose another data folder."
        }
    }
}
