import ShakeProfiles
import ShakeStore

/// `block` and `unblock`.
enum Blocking {
    static func block(_ invocation: Invocation) throws -> ExitStatus {
        guard let id = invocation.operands.first else { return try list(invocation) }
        let devices = try devices(named: id, invocation)
        let store = try ContactStore(folder: invocation.dataFolder)
        for device in devices { try store.block(device: device) }
        invocation.notifyRunningDevice()
        if invocation.wantsJSON {
            try Console.output.json(devices)
        } else {
            for device in devices { try Console.output.line("Blocked the device \(device).") }
        }
        return .done
    }

    static func unblock(_ invocation: Invocation) throws -> ExitStatus {
        let devices = try devices(named: invocation.operands[0], invocation)
        let store = try ContactStore.existing(folder: invocation.dataFolder)
        let unblocked = try devices.filter { try store?.unblock(device: $0) == true }
        guard !unblocked.isEmpty else {
            throw UsageError(
                "The device \(devices[0]) is not blocked. `\(invocation.commandLine("block"))` lists those that are.")
        }
        invocation.notifyRunningDevice()
        for device in unblocked { try Console.output.line("Unblocked the device \(device).") }
        return .done
    }

    private static func list(_ invocation: Invocation) throws -> ExitStatus {
        let blocked = try ContactStore.existing(folder: invocation.dataFolder)?.blockedDevices().sorted() ?? []
        if invocation.wantsJSON {
            try Console.output.json(blocked)
        } else {
            try Console.output.line(blocked.isEmpty ? "No device is blocked." : blocked.joined(separator: "\n"))
        }
        return .done
    }

    /// A fingerprint, or every key of a contact. There is at least one.
    private static func devices(named id: String, _ invocation: Invocation) throws -> [String] {
        if id.lowercased().isFingerprint { return [id.lowercased()] }
        let (store, ids) = try Received.findAll([id], invocation)
        let devices = try store.devices(of: ids[0])
        guard !devices.isEmpty else { throw UsageError("Contact \(ids[0]) came from a file, so it has no device.") }
        return devices
    }
}
