import CShakeOpenSSL
import ShakeSystem

/// A P-256 key, and a self-signed certificate that says nothing else about its holder.
///
/// Nothing changes after `init`, and OpenSSL counts references atomically, so any thread may use it.
package final class DeviceKey: @unchecked Sendable {
    private let key: OpaquePointer
    private let certificate: OpaquePointer
    /// Hexadecimal SHA-256 of the public key.
    package let fingerprint: String

    /// A key that lasts as long as this object.
    package convenience init() throws(NetworkError) {
        OpenSSL.prepare()
        guard let key = shake_make_p256_key() else { throw OpenSSL.failure(to: "make a device key") }
        try self.init(owning: key)
    }

    /// Loads the key at `path`, making it on first use. A damaged file is reported and never replaced.
    package convenience init(storedAt path: String) throws(NetworkError) {
        OpenSSL.prepare()
        let file = KeyFile(path: path)
        if try file.read() == nil { try file.createIfAbsent(DeviceKey().pem()) }
        guard let text = try file.read(), let key = Self.parse(pem: text) else {
            throw NetworkError(
                "Cannot use the device key \(path): it is not a P-256 private key in PEM. `shakematch restore` "
                    + "brings it back from a backup. Or move it away to get a new one, "
                    + "which your contacts will see as another device.")
        }
        try self.init(owning: key)
    }

    /// The same key for the same seed, which must be as secret and as random as a key.
    package convenience init(seed: [UInt8]) throws(NetworkError) {
        // An ECPrivateKey of RFC 5915 on P-256, whose public half OpenSSL works out.
        let curve: [UInt8] = [0xA0, 0x0A, 0x06, 0x08, 0x2A, 0x86, 0x48, 0xCE, 0x3D, 0x03, 0x01, 0x07]
        let der: [UInt8] = [0x30, 0x31, 0x02, 0x01, 0x01, 0x04, 0x20] + sha256(seed) + curve
        let key = der.withUnsafeBufferPointer { der in
            var cursor = der.baseAddress
            return d2i_PrivateKey(EVP_PKEY_EC, nil, &cursor, der.count)
        }
        guard let key else { throw OpenSSL.failure(to: "make a device key") }
        try self.init(owning: key)
    }

    private init(owning key: OpaquePointer) throws(NetworkError) {
        guard let certificate = Self.selfSign(key) else {
            EVP_PKEY_free(key)
            throw OpenSSL.failure(to: "sign the device's certificate")
        }
        self.key = key
        self.certificate = certificate
        fingerprint = OpenSSL.fingerprint(ofCertificate: certificate)
    }

    deinit {
        X509_free(certificate)
        EVP_PKEY_free(key)
    }

    /// Makes an `SSL_CTX` present this key and demand one of the peer. Any key passes: the caller judges which.
    package func install(inContext context: OpaquePointer) -> Bool {
        SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nil)
        SSL_CTX_set_cert_verify_callback(context, { _, _ in 1 }, nil)
        return SSL_CTX_use_certificate(context, certificate) == 1 && SSL_CTX_use_PrivateKey(context, key) == 1
    }

    /// As a DER SubjectPublicKeyInfo.
    package var publicKey: [UInt8] { OpenSSL.der { i2d_PUBKEY(key, $0) } }

    /// ECDSA over the message's SHA-256, in DER. If OpenSSL fails it is empty, which nobody accepts.
    package func sign(_ message: [UInt8]) -> [UInt8] {
        let context = EVP_MD_CTX_new()
        defer { EVP_MD_CTX_free(context) }
        var count = Int(EVP_PKEY_get_size(key))
        var signature = [UInt8](repeating: 0, count: count)
        guard EVP_DigestSignInit(context, nil, EVP_sha256(), nil, key) == 1,
            EVP_DigestSign(context, &signature, &count, message, message.count) == 1
        else {
            ERR_clear_error()
            return []
        }
        return Array(signature.prefix(count))
    }

    /// Whether the holder of this P-256 key signed the message. All three may be anyone's bytes.
    package static func verify(signature: [UInt8], of message: [UInt8], by publicKey: [UInt8]) -> Bool {
        OpenSSL.prepare()
        let context = EVP_MD_CTX_new()
        let key = publicKey.withUnsafeBufferPointer { der in
            var cursor = der.baseAddress
            return d2i_PUBKEY(nil, &cursor, der.count)
        }
        defer {
            EVP_PKEY_free(key)
            EVP_MD_CTX_free(context)
            ERR_clear_error()
        }
        // Bytes after the key would give it another fingerprint.
        guard let key, isP256(key), i2d_PUBKEY(key, nil) == publicKey.count else { return false }
        return EVP_DigestVerifyInit(context, nil, EVP_sha256(), nil, key) == 1
            && EVP_DigestVerify(context, signature, signature.count, message, message.count) == 1
    }

    private static func isP256(_ key: OpaquePointer) -> Bool {
        var curve = [CChar](repeating: 0, count: 64)
        return EVP_PKEY_get_group_name(key, &curve, curve.count, nil) == 1 && OBJ_sn2nid(curve) == NID_X9_62_prime256v1
    }

    private func pem() throws(NetworkError) -> [UInt8] {
        let bio = BIO_new(BIO_s_mem())
        defer { BIO_free(bio) }
        guard let bio, PEM_write_bio_PrivateKey(bio, key, nil, nil, 0, nil, nil) == 1 else {
            throw OpenSSL.failure(to: "encode the device key")
        }
        return Array(OpenSSL.contents(of: bio))
    }

    private static func parse(pem: [UInt8]) -> OpaquePointer? {
        defer { ERR_clear_error() }
        let key = pem.withUnsafeBytes { text in
            let bio = BIO_new_mem_buf(text.baseAddress, Int32(text.count))
            defer { BIO_free(bio) }
            // Without a callback, OpenSSL would ask at the terminal for an encrypted key's password.
            return bio.flatMap { PEM_read_bio_PrivateKey($0, nil, { _, _, _, _ in -1 }, nil) }
        }
        guard let key else { return nil }
        let check = EVP_PKEY_CTX_new(key, nil)
        defer { EVP_PKEY_CTX_free(check) }
        // The pairwise check catches a flipped bit that leaves the file well formed.
        guard isP256(key), EVP_PKEY_pairwise_check(check) == 1 else {
            EVP_PKEY_free(key)
            return nil
        }
        return key
    }

    private static func selfSign(_ key: OpaquePointer) -> OpaquePointer? {
        guard let certificate = X509_new() else { return nil }
        let name = X509_get_subject_name(certificate)
        // Valid for ever, since a device with no network time may believe in any date.
        guard ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) == 1,
            ASN1_TIME_set_string_X509(X509_getm_notBefore(certificate), "19700101000000Z") == 1,
            ASN1_TIME_set_string_X509(X509_getm_notAfter(certificate), "99991231235959Z") == 1,
            X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, "device", -1, -1, 0) == 1,
            X509_set_issuer_name(certificate, name) == 1, X509_set_pubkey(certificate, key) == 1,
            X509_sign(certificate, key, EVP_sha256()) > 0
        else {
            X509_free(certificate)
            return nil
        }
        return certificate
    }
}
