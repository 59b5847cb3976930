import ShakeMatch

/// The options that say where to meet, shared by `run`, `peers` and `doctor`.
enum NetworkOptions {
    static let room = Option("room", "NAME", help: "Meet only devices in the same room")
    static let listen = Option("listen", "HOST:PORT", help: "Listen here, by TCP and UDP, not on a free port")
    static let peer = Option("peer", "HOST:PORT", repeats: true, help: "Meet the device at this address; repeatable")
    static let noDiscovery = Option("no-discovery", help: "Don't advertise or browse through Avahi")
    static let interface = Option(
        "interface", "NAME", repeats: true, help: "Use only this interface, such as 'wl*'; repeatable")
    static let denyInterface = Option(
        "deny-interface", "NAME", repeats: true, help: "Never use this interface; repeatable")

    static let all = [room, listen, peer, noDiscovery, interface, denyInterface]
}

extension Invocation {
    /// The default options of a device, with the data folder and the network as asked for.
    var networkOptions: DeviceOptions {
        var options = DeviceOptions()
        options.dataFolder = dataFolder
        options.room = value(NetworkOptions.room) ?? ""
        options.listen = value(NetworkOptions.listen)
        options.peers = values(NetworkOptions.peer)
        options.discovery = !has(NetworkOptions.noDiscovery)
        options.allowedInterfaces = values(NetworkOptions.interface)
        options.deniedInterfaces = values(NetworkOptions.denyInterface)
        return options
    }
}
