import Glibc
import PeerLinks
import PeerLinksBroker
import ShakeMatch
import ShakeSystem

/// The options that name a broker, and what to tell a user for whom it doesn't work.
enum BrokerOptions {
    private static let broker = Option(
        "broker", "URL", help: "Also meet devices through this MQTT broker: mqtt://HOST[:PORT], or mqtts:// for TLS")
    private static let loginFile = Option(
        "broker-login", "FILE", kind: .file,
        help: "Read USER:PASSWORD from this file, not from $\(userVariable) and $\(passwordVariable)")
    private static let authority = Option(
        "broker-ca", "FILE", kind: .file, help: "Check the broker's certificate against this PEM file, not the system's"
    )
    private static let userVariable = "SHAKEMATCH_BROKER_USER"
    private static let passwordVariable = "SHAKEMATCH_BROKER_PASSWORD"
    private static let howToLogIn =
        "Put USER:PASSWORD in a file for --broker-login, or set \(userVariable) and \(passwordVariable)."

    static let all = [broker, loginFile, authority]

    static func ways(for invocation: Invocation, match: MatchMode = .pair) throws -> [Way] {
        guard let settings = try settings(for: invocation) else { return [] }
        // Only `pair` needs the shakes before its own, since the person may pick the number of one.
        let listening: BrokerWay.Listening = match == .pair ? .always : .afterSpeaking
        return [Way { _ in BrokerWay(settings, listening: listening) { fix(for: $0, with: settings) } }]
    }

    /// Nil without `--broker`.
    static func settings(for invocation: Invocation) throws -> BrokerSettings? {
        guard let url = invocation.value(broker) else {
            guard let stray = all.first(where: invocation.has) else { return nil }
            throw UsageError("--\(stray.name) goes with --broker URL.")
        }
        guard !url.utf8.contains(UInt8(ascii: "@")) else {
            throw UsageError("Keep the login out of --broker, where other users of this machine see it. \(howToLogIn)")
        }
        do {
            return try BrokerSettings(
                address: BrokerAddress(url),
                topics: Topics(application: "shakematch", room: invocation.networkOptions.room),
                login: invocation.value(loginFile).map(login(inFile:)) ?? loginInEnvironment(),
                authorityFile: invocation.value(authority))
        } catch let error as NetworkError {
            throw UsageError(error.description)
        }
    }

    static func fix(for problem: BrokerProblem, with settings: BrokerSettings) -> String {
        switch problem {
        case .unknownHost:
            "Check its spelling, and that this machine is on the venue's network."
        case .unreachable:
            "Check the host and the port, that the broker is running, and that no firewall or Wi-Fi login page is in the way."
        case .badCertificate:
            "Use the host name that the certificate is for, and check this machine's clock. "
                + "If the organiser made the certificate, give its authority's file with --broker-ca."
        case .noGreeting:
            "Check the scheme and the port: usually mqtt:// goes with 1883, and mqtts:// with 8883."
        case .refusedLogin:
            settings.login == nil ? "None was given. \(howToLogIn)" : "Check the user name and the password."
        case .rejected:
            "Ask the organiser to look at the broker's log."
        case .forbidden:
            "Ask the organiser to allow the topics under shakematch/, as Samples/Broker/access.acl does."
        case .lost:
            "A running device reconnects by itself."
        }
    }

    /// No error shows the path, which may be a password that was typed in its place.
    private static func login(inFile path: String) throws(UsageError) -> BrokerLogin {
        let action = "read the file for --broker-login"
        let bytes: [UInt8]
        do {
            let descriptor = try systemCall(action) { open(path, O_RDONLY | O_CLOEXEC) }
            defer { close(descriptor) }
            bytes = try readToEnd(descriptor, limit: BrokerLogin.lengthLimit, action: action)
        } catch {
            throw UsageError(error.description)
        }
        guard let login = BrokerLogin(fileContents: bytes) else {
            throw UsageError("The file for --broker-login must hold one line of UTF-8 text: USER:PASSWORD.")
        }
        return login
    }

    private static func loginInEnvironment() throws(UsageError) -> BrokerLogin? {
        let user = environmentValue(userVariable)
        let password = environmentValue(passwordVariable)
        guard user != nil || password != nil else { return nil }
        guard let login = BrokerLogin(user: user ?? "", password: password ?? "") else {
            throw UsageError("Set \(userVariable) and \(passwordVariable) together, each to one short line of text.")
        }
        return login
    }
}
