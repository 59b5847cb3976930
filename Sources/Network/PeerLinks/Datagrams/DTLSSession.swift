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
    private let connection: MemorySSL
    private let peerFingerprint: String

    /// The handshake fails unless the peer shows the key with this fingerprint.
    package init(key: DeviceKey, peerFingerprint: String, isClient: Bool) throws(NetworkError) {
        guard let context = SSL_CTX_new(DTLS_method()) else { throw OpenSSL.failure(to: "set up DTLS") }
        defer { SSL_CTX_free(context) }
        guard shake_restrict_dtls(context) == 1, key.install(inContext: context),
            let connection = MemorySSL(context: context, isClient: isClient),
            shake_set_dtls_mtu(connection.ssl, Self.flightLimit) > 0
        else { throw OpenSSL.failure(to: "set up DTLS") }
        self.connection = connection
        self.peerFingerprint = peerFingerprint
    }

    /// Takes the peer's records, or none to begin, and returns those to send back.
    package func shakeHands(receiving flight: [UInt8]) throws(NetworkError) -> [UInt8] {
        guard flight.count <= Self.flightLimit else { throw NetworkError("Its DTLS handshake is too large.") }
        let result = feeding(flight) { SSL_do_handshake(connection.ssl) }
        if result == 1 {
            guard SSL_get0_peer_certificate(connection.ssl).map(OpenSSL.fingerprint(ofCertificate:)) == peerFingerprint
            else {
                throw NetworkError("It showed another key in DTLS.")
            }
            isEstablished = true
        } else if SSL_get_error(connection.ssl, result) != SSL_ERROR_WANT_READ {
            throw OpenSSL.failure(to: "agree on DTLS")
        }
        return takeOutput()
    }

    package func seal(_ plaintext: [UInt8]) -> [UInt8]? {
        var count = 0
        guard isEstablished, SSL_write_ex(connection.ssl, plaintext, plaintext.count, &count) == 1 else { return nil }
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
        let result = feeding(record) { SSL_read_ex(connection.ssl, &plaintext, record.count, &count) }
        return result == 1 ? Array(plaintext[..<count]) : nil
    }

    private func feeding(_ bytes: [UInt8], to call: () -> Int32) -> Int32 {
        ERR_clear_error()
        shake_bio_empty(connection.incoming)
        var taken = 0
        if !bytes.isEmpty { BIO_write_ex(connection.incoming, bytes, bytes.count, &taken) }
        return call()
    }

    private func takeOutput() -> [UInt8] {
        defer { shake_bio_empty(connection.outgoing) }
        return Array(OpenSSL.contents(of: connection.outgoing))
    }
}
