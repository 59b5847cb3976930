import CShakeOpenSSL
import ShakeSystem

/// What all of a device's TLS sessions share: its key, and the protocol that ALPN must agree on.
final class TLSContext {
    fileprivate let pointer: OpaquePointer
    fileprivate let protocolName: [UInt8]

    init(key: DeviceKey, protocolName name: String) throws(NetworkError) {
        guard let length = UInt8(exactly: name.utf8.count), let pointer = SSL_CTX_new(TLS_method()) else {
            throw OpenSSL.failure(to: "set up TLS")
        }
        self.pointer = pointer
        protocolName = Array(name.utf8)
        guard shake_restrict_tls(pointer) == 1, key.install(inContext: pointer),
            SSL_CTX_set_alpn_protos(pointer, [length] + protocolName, UInt32(length) + 1) == 0
        else { throw OpenSSL.failure(to: "set up TLS") }
        SSL_CTX_set_alpn_select_cb(
            pointer,
            { _, chosen, chosenLength, offers, length, context in
                guard let context else { return SSL_TLSEXT_ERR_ALERT_FATAL }
                let ours = Unmanaged<TLSContext>.fromOpaque(context).takeUnretainedValue().protocolName
                var rest = UnsafeBufferPointer(start: offers, count: Int(length))[...]
                while let count = rest.popFirst() {
                    if rest.prefix(Int(count)).elementsEqual(ours) {
                        chosen?.pointee = offers?.advanced(by: rest.startIndex)
                        chosenLength?.pointee = count
                        return SSL_TLSEXT_ERR_OK
                    }
                    rest = rest.dropFirst(Int(count))
                }
                return SSL_TLSEXT_ERR_ALERT_FATAL
            }, Unmanaged.passUnretained(self).toOpaque())
    }

    deinit {
        SSL_CTX_free(pointer)
    }
}

/// One TLS session on memory BIOs: ciphertext goes in and out by hand, so it works over any pipe.
final class TLSSession {
    private let context: TLSContext
    private let connection: MemorySSL
    /// How much of the outgoing BIO has left. Reading it in place saves a copy.
    private var sent = 0
    /// Whether the peer has ended the session properly.
    private(set) var peerHasClosed = false

    init?(context: TLSContext, isDialer: Bool) {
        guard let connection = MemorySSL(context: context.pointer, isClient: isDialer) else { return nil }
        self.context = context
        self.connection = connection
    }

    func receive(ciphertext: UnsafeRawBufferPointer) {
        var taken = 0
        BIO_write_ex(connection.incoming, ciphertext.baseAddress, ciphertext.count, &taken)
    }

    var unsentCiphertext: UnsafeRawBufferPointer {
        UnsafeRawBufferPointer(rebasing: OpenSSL.contents(of: connection.outgoing)[sent...])
    }

    func markSent(_ count: Int) {
        sent += count
        guard unsentCiphertext.isEmpty else { return }
        shake_bio_empty(connection.outgoing)
        sent = 0
    }

    /// Takes the handshake as far as it can go, and returns true once it is complete.
    func shakeHands() throws(LinkError) -> Bool {
        guard try succeeds({ SSL_do_handshake(connection.ssl) }) else { return false }
        var name: UnsafePointer<UInt8>?
        var length: UInt32 = 0
        SSL_get0_alpn_selected(connection.ssl, &name, &length)
        guard UnsafeBufferPointer(start: name, count: Int(length)).elementsEqual(context.protocolName) else {
            throw .otherProtocol
        }
        return true
    }

    /// Fills as much of the buffer as has arrived, and returns the count.
    func read(into buffer: UnsafeMutableRawBufferPointer) throws(LinkError) -> Int {
        var filled = 0
        while let start = buffer.baseAddress, filled < buffer.count {
            var count = 0
            guard try succeeds({ SSL_read_ex(connection.ssl, start + filled, buffer.count - filled, &count) }) else {
                break
            }
            filled += count
        }
        return filled
    }

    func write(_ plaintext: UnsafeRawBufferPointer) throws(LinkError) {
        var count = 0
        guard try succeeds({ SSL_write_ex(connection.ssl, plaintext.baseAddress, plaintext.count, &count) }) else {
            throw .cutShort
        }
    }

    func sendClose() {
        SSL_shutdown(connection.ssl)
        ERR_clear_error()
    }

    var peerFingerprint: String {
        SSL_get0_peer_certificate(connection.ssl).map(OpenSSL.fingerprint(ofCertificate:)) ?? ""
    }
    var peerCertificate: [UInt8] { OpenSSL.der { i2d_X509(SSL_get0_peer_certificate(connection.ssl), $0) } }

    func exportedSecret(label: String, count: Int) -> [UInt8] {
        var secret = [UInt8](repeating: 0, count: count)
        if SSL_export_keying_material(connection.ssl, &secret, count, label, label.utf8.count, nil, 0, 0) == 1 {
            return secret
        }
        // Failing safe: these bytes agree with nobody's.
        ERR_clear_error()
        return randomBytes(count)
    }

    /// False if the call needs more from the peer.
    private func succeeds(_ call: () -> Int32) throws(LinkError) -> Bool {
        // SSL_get_error would blame this call for whatever another user of OpenSSL left in the thread's queue.
        ERR_clear_error()
        let result = call()
        if result == 1 { return true }
        let status = SSL_get_error(connection.ssl, result)
        if status == SSL_ERROR_ZERO_RETURN { peerHasClosed = true }
        if status == SSL_ERROR_ZERO_RETURN || status == SSL_ERROR_WANT_READ { return false }
        let error = OpenSSL.takeError()
        let isMismatch = [SSL_R_NO_APPLICATION_PROTOCOL, SSL_R_TLSV1_ALERT_NO_APPLICATION_PROTOCOL].contains(error.code)
        throw isMismatch ? .otherProtocol : .garbled(error.reason)
    }
}
