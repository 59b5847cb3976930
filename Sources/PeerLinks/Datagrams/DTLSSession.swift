import CShakeOpenSSL

/// One DTLS 1.2 session on memory BIOs.
///
/// The caller carries the handshake over a link, so it needs no timers or cookies and nobody can disturb it. Only sealed
/// records travel as datagrams.
package final class DTLSSession {
    /// What sealing adds: a record's header, AES-GCM's nonce and its tag.
    package static let overhead = headerSize + 8 + 16
    private static let headerSize = 13
    /// Application data, DTLS 1.2, epoch 1.
    private static let recordStart: [UInt8] = [23, 254, 253, 0, 1]
    private static let flightLimit = 8192

    package private(set) var isEstablished = false
    private let ssl: OpaquePointer
    private let incoming: OpaquePointer
    private let outgoing: OpaquePointer
    private let peerFingerprint: String

    /// The handshake fails unless the peer shows the key with this fingerprint.
    package init(key: DeviceKey, peerFingerprint: String, isClient: Bool) throws(NetworkError) {
        guard let context = SSL_CTX_new(DTLS_method()) else { throw OpenSSL.failure(to: "set up DTLS") }
        defer { SSL_CTX_free(context) }
        let isConfigured = shake_restrict_dtls(context) == 1 && key.install(inContext: context)
        let (ssl, incoming, outgoing) = (SSL_new(context), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()))
        guard isConfigured, let ssl, let incoming, let outgoing, shake_set_dtls_mtu(ssl, Self.flightLimit) > 0 else {
            SSL_free(ssl)
            for bio in [incoming, outgoing] { BIO_free(bio) }
            throw OpenSSL.failure(to: "set up DTLS")
        }
        (self.ssl, self.incoming, self.outgoing, self.peerFingerprint) = (ssl, incoming, outgoing, peerFingerprint)
        SSL_set_bio(ssl, incoming, outgoing)
        if isClient { SSL_set_connect_state(ssl) } else { SSL_set_accept_state(ssl) }
    }

    deinit {
        SSL_free(ssl)
    }

    /// Takes the peer's records, or none to begin, and returns those to send back.
    package func shakeHands(receiving flight: [UInt8]) throws(NetworkError) -> [UInt8] {
        guard flight.count <= Self.flightLimit else { throw NetworkError("Its DTLS handshake is too large.") }
        let result = feeding(flight) { SSL_do_handshake(ssl) }
        if result == 1 {
            guard SSL_get0_peer_certificate(ssl).map(OpenSSL.fingerprint(ofCertificate:)) == peerFingerprint else {
                throw NetworkError("It showed another key in DTLS.")
            }
            isEstablished = true
        } else if SSL_get_error(ssl, result) != SSL_ERROR_WANT_READ {
            throw OpenSSL.failure(to: "agree on DTLS")
        }
        return takeOutput()
    }

    package func seal(_ plaintext: [UInt8]) -> [UInt8]? {
        var count = 0
        guard isEstablished, SSL_write_ex(ssl, plaintext, plaintext.count, &count) == 1 else { return nil }
        return takeOutput()
    }

    /// Nil for a record that is forged, damaged, repeated or very late.
    package func open(_ record: [UInt8]) -> [UInt8]? {
        // OpenSSL skips a record that fails its check, but one too short to check would end the session.
        guard isEstablished, record.count > Self.overhead, record.starts(with: Self.recordStart),
            Int(UInt16(bigEndian: record, at: Self.headerSize - 2)) == record.count - Self.headerSize
        else { return nil }
        var plaintext = [UInt8](repeating: 0, count: record.count)
        var count = 0
        let result = feeding(record) { SSL_read_ex(ssl, &plaintext, record.count, &count) }
        return result == 1 ? Array(plaintext[..<count]) : nil
    }

    private func feeding(_ bytes: [UInt8], to call: () -> Int32) -> Int32 {
        ERR_clear_error()
        shake_bio_empty(incoming)
        var taken = 0
        if !bytes.isEmpty { BIO_write_ex(incoming, bytes, bytes.count, &taken) }
        return call()
    }

    private func takeOutput() -> [UInt8] {
        defer { shake_bio_empty(outgoing) }
        return Array(OpenSSL.contents(of: outgoing))
    }
}
