/// Why there is no working connection to a broker.
package enum BrokerProblem: Error, Equatable, Sendable {
    case unknownHost
    case unreachable(String)
    case badCertificate(String)
    /// Something listens there, but it hung up, stayed silent or spoke another protocol.
    case noGreeting
    case refusedLogin
    /// The broker's reason, when it is not the login.
    case rejected(String)
    /// Its access rules keep us from our topics.
    case forbidden
    /// A connection that worked has ended.
    case lost(String)

    /// What failed and why, as a sentence.
    package func cause(at broker: BrokerAddress) -> String {
        switch self {
        case .unknownHost: "Cannot reach the broker \(broker): its name is not known."
        case .unreachable(let reason): "Cannot reach the broker \(broker): \(reason)."
        case .badCertificate(let reason): "The broker \(broker) has a bad certificate: \(reason)."
        case .noGreeting:
            "Something listens at \(broker), but it doesn't speak MQTT 5\(broker.usesTLS ? " over TLS" : "")."
        case .refusedLogin: "The broker \(broker) refused the login."
        case .rejected(let reason): "The broker \(broker) turned this device away: \(reason)."
        case .forbidden: "The broker \(broker) took the login, but passes on none of this device's messages."
        case .lost(let reason): "Lost the broker \(broker): \(reason)."
        }
    }
}
