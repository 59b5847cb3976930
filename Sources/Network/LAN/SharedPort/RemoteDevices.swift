import PeerLinks

/// The devices behind other hosts' shared ports, and the ports at which they are.
struct RemoteDevices {
    /// Twice a full host's guests.
    static let heardLimitPerPort = 512
    /// Far more than a crowd, so leaving out the rest misleads nobody.
    static let listedLimit = 256

    /// The port of each device that counts as present.
    private(set) var listed: [RunID: RunID] = [:]
    /// By port, the devices that have sent a hint, the latest last.
    private var heard: [RunID: [RunID]] = [:]

    /// Every port that claims the device, so that a false claim can't hide the true one.
    func ports(of device: RunID) -> [RunID] {
        let ports = heard.filter { $0.value.contains(device) }.map(\.key)
        return listed[device].map { port in [port] + ports.filter { $0 != port } } ?? ports
    }

    mutating func hear(_ device: RunID, at port: RunID) {
        var devices = heard.removeValue(forKey: port) ?? []
        devices.removeAll { $0 == device }
        if devices.count == Self.heardLimitPerPort { devices.removeFirst() }
        devices.append(device)
        heard[port] = devices
    }

    /// Replaces a port's list.
    mutating func list(_ devices: [RunID], at port: RunID) -> [Presence.Effect] {
        let gone = listed.filter { $0.value == port && !devices.contains($0.key) }.keys
        for device in gone { listed[device] = nil }
        var found: [Presence.Effect] = []
        for device in devices where listed[device] == nil && listed.count < Self.listedLimit {
            listed[device] = port
            found.append(.found(device))
        }
        return found + gone.map { .lost($0) }
    }

    /// Returns whether the device was listed.
    mutating func unlist(_ device: RunID) -> Bool {
        listed.removeValue(forKey: device) != nil
    }

    mutating func remove(port: RunID) -> [Presence.Effect] {
        heard[port] = nil
        return list([], at: port)
    }
}
