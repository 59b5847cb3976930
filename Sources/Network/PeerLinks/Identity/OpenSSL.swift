import CShakeOpenSSL
import ShakeSystem

/// The SHA-256 digest: 32 bytes.
package func sha256(_ bytes: [UInt8]) -> [UInt8] {
    OpenSSL.prepare()
    var digest = [UInt8](repeating: 0, count: Int(SHA256_DIGEST_LENGTH))
    SHA256(bytes, bytes.count, &digest)
    return digest
}

package enum OpenSSL {
    /// Comes before any other use. By default OpenSSL frees its state at exit, while the event loop may still use it.
    package static func prepare() {
        OPENSSL_init_crypto(UInt64(OPENSSL_INIT_NO_ATEXIT), nil)
    }

    /// The reason for this thread's last failure. It empties the queue, which would otherwise fail later calls.
    package static func takeError() -> (code: Int32, reason: String) {
        let error = ERR_get_error()
        ERR_clear_error()
        return (shake_error_reason(error), ERR_reason_error_string(error).map(String.init(cString:)) ?? "unknown error")
    }

    /// Hexadecimal SHA-256 of a certificate's public key, as a DER SubjectPublicKeyInfo.
    package static func fingerprint(ofCertificate certificate: OpaquePointer) -> String {
        sha256(der { i2d_PUBKEY(X509_get0_pubkey(certificate), $0) }).hexadecimal
    }

    package static func failure(to action: String) -> NetworkError {
        NetworkError("Cannot \(action): OpenSSL says \"\(takeError().reason)\".")
    }

    /// Runs one of the `i2d` encoders, which give their length when they are handed no buffer.
    static func der(_ encode: (UnsafeMutablePointer<UnsafeMutablePointer<UInt8>?>?) -> Int32) -> [UInt8] {
        var bytes = [UInt8](repeating: 0, count: Int(max(encode(nil), 0)))
        bytes.withUnsafeMutableBufferPointer { buffer in
            var cursor = buffer.baseAddress
            if !buffer.isEmpty { _ = encode(&cursor) }
        }
        return bytes
    }

    /// What a memory BIO holds, valid until the BIO next changes.
    package static func contents(of bio: OpaquePointer) -> UnsafeRawBufferPointer {
        var start: UnsafeMutablePointer<CChar>?
        let count = shake_bio_contents(bio, &start)
        return UnsafeRawBufferPointer(start: start, count: start == nil ? 0 : max(count, 0))
    }
}
