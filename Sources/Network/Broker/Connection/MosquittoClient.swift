import CShakeMosquitto
import Glibc
import PeerLinks
import ShakeSystem

/// One MQTT 5 connection of libmosquitto, driven from outside: its own loop refuses descriptors from 1,024 up.
///
/// It is safe to send, since the thread that connects hands it to the event loop for good. Callbacks only queue events.
final class MosquittoClient: @unchecked Sendable {
    enum Event {
        case loggedIn
        case message(topic: String, payload: [UInt8])
    }

    private static let keepAliveSeconds: Int32 = 30
    /// Milliseconds for which what we send may go unacknowledged, as after a move to another network.
    private static let stallLimit: UInt32 = 15_000
    /// The library's queue of messages to send has no bound of its own.
    private static let queueLimit = 1024
    private static let isLibraryReady = mosquitto_lib_init() == MOSQ_ERR_SUCCESS.rawValue

    /// Once this is set, the connection is of no more use.
    private(set) var failure: BrokerProblem?
    private var handle: OpaquePointer?
    private var certificateCheck: CertificateCheck?
    private var events: [Event] = []
    private var queued = 0

    /// Blocks until TCP has connected. TLS and the login go on in `service`.
    init(connectingTo address: SocketAddress, _ settings: BrokerSettings, as id: RunID) throws(BrokerProblem) {
        if Self.isLibraryReady { handle = mosquitto_new(id.text, true, Unmanaged.passUnretained(self).toOpaque()) }
        guard handle != nil else { throw .unreachable(SystemError("").reason) }
        setCallbacks()
        check(mosquitto_int_option(handle, MOSQ_OPT_PROTOCOL_VERSION, MQTT_PROTOCOL_V5))
        check(mosquitto_int_option(handle, MOSQ_OPT_TCP_NODELAY, 1))
        if let login = settings.login { check(mosquitto_username_pw_set(handle, login.user, login.password)) }
        if settings.address.usesTLS {
            certificateCheck = CertificateCheck(
                host: settings.address.endpoint.host, authorityFile: settings.authorityFile)
            guard let certificateCheck else { throw .badCertificate("the certificates to trust can't be read") }
            check(mosquitto_int_option(handle, MOSQ_OPT_SSL_CTX_WITH_DEFAULTS, 0))
            check(mosquitto_void_option(handle, MOSQ_OPT_SSL_CTX, UnsafeMutableRawPointer(certificateCheck.context)))
        }
        var properties: OpaquePointer?
        defer { mosquitto_property_free_all(&properties) }
        let sizeProperty = Int32(MQTT_PROP_MAXIMUM_PACKET_SIZE.rawValue)
        check(mosquitto_property_add_int32(&properties, sizeProperty, UInt32(BrokerMessage.packetLimit)))
        if let failure { throw failure }

        let port = Int32(address.port)
        let status = mosquitto_connect_bind_v5(handle, address.host, port, Self.keepAliveSeconds, nil, properties)
        // Some versions overwrite the cause, so the system is asked again.
        let code = status == MOSQ_ERR_ERRNO.rawValue && errno == EBADF ? Self.errorOfConnecting(to: address) : errno
        if status == MOSQ_ERR_ERRNO.rawValue, ![EPROTO, EPIPE, ECONNRESET, 0].contains(code) {
            throw .unreachable(SystemError("", code: code).reason)
        }
        check(status)
        if let failure { throw certificateCheck?.fault == nil ? .noGreeting : failure }
        _ = fcntl(descriptor, F_SETFD, FD_CLOEXEC)
        var limit = Self.stallLimit
        setsockopt(descriptor, Int32(IPPROTO_TCP), TCP_USER_TIMEOUT, &limit, socklen_t(MemoryLayout<UInt32>.size))
    }

    deinit {
        mosquitto_destroy(handle)
    }

    var descriptor: Int32 { mosquitto_socket(handle) }

    /// During the TLS handshake the login is queued, but it is the broker's answer that is waited for.
    var wantsToWrite: Bool {
        mosquitto_want_write(handle) && !CertificateCheck.isHandshaking(OpaquePointer(mosquitto_ssl_get(handle)))
    }

    func takeEvents() -> [Event] {
        defer { events = [] }
        return events
    }

    /// Reads and writes what it can without waiting.
    func service(isReadable: Bool, isBroken: Bool) {
        let eventsBefore = events.count
        if isReadable { check(mosquitto_loop_read(handle, 1)) }
        if failure == nil, mosquitto_want_write(handle) { check(mosquitto_loop_write(handle, 1)) }
        // In a TLS handshake the library takes a reset for "try again", and would be woken for ever.
        if isBroken, events.count == eventsBefore { fail(.lost("it hung up")) }
    }

    /// Sends a keep-alive if one is due, and fails if the last went unanswered.
    func keepAlive() {
        check(mosquitto_loop_misc(handle))
    }

    func subscribe(to filter: String, includingOwn: Bool) {
        let options = MQTT_SUB_OPT_SEND_RETAIN_NEVER.rawValue | (includingOwn ? 0 : MQTT_SUB_OPT_NO_LOCAL.rawValue)
        check(mosquitto_subscribe_v5(handle, nil, filter, 0, Int32(options), nil))
    }

    func unsubscribe(from filter: String) {
        check(mosquitto_unsubscribe(handle, nil, filter))
    }

    func publish(_ payload: [UInt8], on topic: String) {
        guard queued < Self.queueLimit else { return fail(.lost("it stopped reading")) }
        queued += 1
        check(mosquitto_publish(handle, nil, topic, Int32(payload.count), payload, 0, false))
    }

    func disconnect() {
        if failure == nil { mosquitto_disconnect(handle) }
    }

    private func fail(_ problem: BrokerProblem) {
        failure = failure ?? certificateCheck?.fault.map(BrokerProblem.badCertificate) ?? problem
    }

    private func check(_ status: Int32) {
        switch status {
        case MOSQ_ERR_SUCCESS.rawValue: break
        case MOSQ_ERR_ERRNO.rawValue where ![0, EPROTO, EBADF].contains(errno): fail(.lost(SystemError("").reason))
        case MOSQ_ERR_ERRNO.rawValue, MOSQ_ERR_CONN_LOST.rawValue, MOSQ_ERR_NO_CONN.rawValue: fail(.lost("it hung up"))
        case MOSQ_ERR_KEEPALIVE.rawValue: fail(.lost("it stopped answering"))
        default: fail(.lost(Self.clause(mosquitto_strerror(status))))
        }
    }

    /// Zero if a connection can be made.
    private static func errorOfConnecting(to address: SocketAddress) -> Int32 {
        let probe = socket(address.family, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0)
        guard probe >= 0 else { return errno }
        defer { close(probe) }
        return address.withSockaddr(family: address.family) { connect(probe, $0, $1) == 0 ? 0 : errno }
    }

    private static func clause(_ sentence: UnsafePointer<CChar>) -> String {
        let text = String(cString: sentence)
        return text.prefix(1).lowercased() + text.dropFirst().filter { $0 != "." }
    }

    private static func client(_ pointer: UnsafeMutableRawPointer?) -> MosquittoClient? {
        pointer.map { Unmanaged.fromOpaque($0).takeUnretainedValue() }
    }

    private func setCallbacks() {
        mosquitto_connect_callback_set(handle) { MosquittoClient.client($1)?.loginAnswered($2) }
        mosquitto_disconnect_callback_set(handle) { MosquittoClient.client($1)?.disconnected($2) }
        mosquitto_publish_callback_set(handle) { _, pointer, _ in MosquittoClient.client(pointer)?.queued -= 1 }
        mosquitto_subscribe_callback_set(handle) { _, pointer, _, count, answers in
            let isRefused = UnsafeBufferPointer(start: answers, count: Int(count)).contains { $0 >= 0x80 }
            if isRefused { MosquittoClient.client(pointer)?.fail(.forbidden) }
        }
        mosquitto_message_callback_set(handle) { _, pointer, message in
            // What a broker has retained is from the past, and nothing of ours is meant to be kept.
            guard let message = message?.pointee, !message.retain, let topic = message.topic,
                message.payloadlen <= BrokerMessage.packetLimit
            else { return }
            let payload = Array(UnsafeRawBufferPointer(start: message.payload, count: Int(message.payloadlen)))
            MosquittoClient.client(pointer)?.events.append(.message(topic: String(cString: topic), payload: payload))
        }
    }

    private func loginAnswered(_ reason: Int32) {
        switch mqtt5_return_codes(rawValue: UInt32(truncatingIfNeeded: reason)) {
        case MQTT_RC_SUCCESS: events.append(.loggedIn)
        case MQTT_RC_BAD_USERNAME_OR_PASSWORD, MQTT_RC_NOT_AUTHORIZED: fail(.refusedLogin)
        case MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION: fail(.noGreeting)
        default: fail(.rejected(Self.clause(mosquitto_reason_string(reason))))
        }
    }

    /// The library passes its own status here, or from 0x80 up the broker's reason.
    private func disconnected(_ reason: Int32) {
        if reason < 0x80 { check(reason) }
        fail(.lost(reason < 0x80 ? "it hung up" : Self.clause(mosquitto_reason_string(reason))))
    }
}
