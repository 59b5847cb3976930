@_exported import PeerLinks

extension Way {
    /// Meeting through an MQTT broker, for devices that can't reach each other directly.
    ///
    /// - Parameters:
    ///   - url: `mqtt://HOST[:PORT]`, or `mqtts://` for TLS.
    ///   - login: What the broker asks for, if anything.
    ///   - authorityFile: A PEM file to check the broker's certificate against, in place of the system's.
    /// - Returns: A way to put in a device's options. A bad argument is reported when the device starts.
    public static func broker(
        _ url: String, login: (user: String, password: String)? = nil, authorityFile: String? = nil
    ) -> Way {
        Way { place in
            let checked = login.flatMap { BrokerLogin(user: $0.user, password: $0.password) }
            guard login == nil || checked != nil else {
                throw NetworkError("Cannot use the broker's login: give one short line of text each.", isBadInput: true)
            }
            let settings = try BrokerSettings(
                address: BrokerAddress(url), topics: Topics(application: place.application, room: place.room),
                login: checked, authorityFile: authorityFile)
            return BrokerWay(settings, listening: .always)
        }
    }
}
