import CShakeOpenSSL
import Glibc
import PeerLinks
import ShakeSystem

/// An HTTPS server's certificate chain and private key, both as PEM.
package struct ServerCertificate: Codable, Equatable, Sendable {
    /// Apple's devices take at most 825.
    static let lifeDays = 820
    private static let mostFileBytes = 64 << 10

    let chain: String
    let key: String

    /// The first name that it is for and that could lead a phone here.
    package var name: String? {
        withLeaf { leaf in
            (0..<100).lazy.compactMap { (index: Int32) -> String? in
                var text = [CChar](repeating: 0, count: 256)
                guard shake_certificate_name(leaf, index, &text, text.count) else { return nil }
                return String(decoding: text.prefix { $0 != 0 }.map(UInt8.init(bitPattern:)), as: UTF8.self)
            }.first { (name: String) in !name.hasPrefix("*") && !Self.isLoopback(name) }
        }
    }

    /// Such as localhost, app.localhost, localhost6.localdomain6 or ip6-loopback. On a phone, each is the phone itself.
    private static func isLoopback(_ name: String) -> Bool {
        let labels = name.lowercased().split(separator: ".")
        let first = labels.first ?? ""
        return labels.last == "localhost" || first.hasPrefix("localhost") || first == "127"
            || ["ip6-localhost", "ip6-loopback", "::1"].contains(first)
    }

    package func covers(_ host: String) -> Bool {
        withLeaf { X509_check_ip_asc($0, host, 0) == 1 || X509_check_host($0, host, 0, 0, nil) == 1 } ?? false
    }

    /// Whether it is valid now, and stays so for this many days.
    package func isValid(forDays days: Int = 0) -> Bool {
        var later = time(nil) + days * 86_400
        return withLeaf {
            X509_cmp_time(X509_get0_notBefore($0), nil) < 0 && X509_cmp_time(X509_get0_notAfter($0), &later) > 0
        } ?? false
    }

    var hasMatchingKey: Bool {
        // Without a callback, OpenSSL would ask at the terminal for an encrypted key's password.
        let privateKey = Self.read(key) { PEM_read_bio_PrivateKey($0, nil, { _, _, _, _ in -1 }, nil) }
        defer { EVP_PKEY_free(privateKey) }
        return privateKey != nil && withLeaf { X509_check_private_key($0, privateKey) } == 1
    }

    private func withLeaf<Value>(_ body: (OpaquePointer) -> Value?) -> Value? {
        let leaf = Self.read(chain) { PEM_read_bio_X509($0, nil, nil, nil) }
        defer {
            X509_free(leaf)
            ERR_clear_error()
        }
        return leaf.flatMap(body)
    }

    private static func read(_ pem: String, with reader: (OpaquePointer?) -> OpaquePointer?) -> OpaquePointer? {
        OpenSSL.prepare()
        return pem.withCString { text in
            let bio = BIO_new_mem_buf(text, -1)
            defer { BIO_free(bio) }
            return reader(bio)
        }
    }

    private static func pem(_ writer: (OpaquePointer) -> Int32) -> String? {
        guard let bio = BIO_new(BIO_s_mem()) else { return nil }
        defer { BIO_free(bio) }
        return writer(bio) == 1 ? String(decoding: OpenSSL.contents(of: bio), as: UTF8.self) : nil
    }
}

extension ServerCertificate {
    package init(chainFile: String, keyFile: String) throws(NetworkError) {
        self.init(chain: try Self.text(of: chainFile, "certificate"), key: try Self.text(of: keyFile, "key"))
        guard withLeaf({ _ in true }) == true else {
            throw NetworkError(
                "Cannot use the certificate \(chainFile): it holds none in PEM. Give a file such as fullchain.pem.",
                isBadInput: true)
        }
        guard hasMatchingKey else {
            throw NetworkError(
                "Cannot use the key \(keyFile): it is not the certificate's private key, in PEM and with no password.",
                isBadInput: true)
        }
    }

    /// Self-signed, and within Apple's rules: SHA-256, the host as an alternative name, and for servers.
    init(selfSignedFor host: String) throws(NetworkError) {
        OpenSSL.prepare()
        let key = shake_make_p256_key()
        let leaf = X509_new()
        defer {
            X509_free(leaf)
            EVP_PKEY_free(key)
        }
        guard let key, let leaf, Self.fill(leaf, for: host, key: key),
            let chainText = Self.pem({ PEM_write_bio_X509($0, leaf) }),
            let keyText = Self.pem({ PEM_write_bio_PrivateKey($0, key, nil, nil, 0, nil, nil) })
        else { throw OpenSSL.failure(to: "make a certificate for \(host)") }
        self.init(chain: chainText, key: keyText)
    }

    private static func fill(_ leaf: OpaquePointer, for host: String, key: OpaquePointer) -> Bool {
        let isAddress = host.contains(":") || host.allSatisfy { $0.isNumber || $0 == "." }
        let extensions = [
            (NID_subject_alt_name, (isAddress ? "IP:" : "DNS:") + host), (NID_ext_key_usage, "serverAuth"),
            (NID_key_usage, "critical,digitalSignature"), (NID_basic_constraints, "critical,CA:FALSE"),
        ]
        let subject = X509_get_subject_name(leaf)
        // Firefox refuses a serial number that it has seen before. A day's lead allows for a phone's slow clock.
        return X509_set_version(leaf, 2) == 1
            && ASN1_INTEGER_set_uint64(X509_get_serialNumber(leaf), .random(in: 1 ... .max)) == 1
            && X509_time_adj_ex(X509_getm_notBefore(leaf), -1, 0, nil) != nil
            && X509_time_adj_ex(X509_getm_notAfter(leaf), Int32(lifeDays - 1), 0, nil) != nil
            && X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC, "shakematch host", -1, -1, 0) == 1
            && X509_set_issuer_name(leaf, subject) == 1 && X509_set_pubkey(leaf, key) == 1
            && extensions.allSatisfy { kind, value in
                let entry = X509V3_EXT_conf_nid(nil, nil, kind, value)
                defer { X509_EXTENSION_free(entry) }
                return entry != nil && X509_add_ext(leaf, entry, -1) == 1
            }
            && X509_sign(leaf, key, EVP_sha256()) > 0
    }

    private static func text(of path: String, _ what: String) throws(NetworkError) -> String {
        let action = "read the \(what) \(path)"
        do {
            let file = try systemCall(action) { open(path, O_RDONLY | O_CLOEXEC) }
            defer { close(file) }
            return String(decoding: try readToEnd(file, limit: mostFileBytes, action: action), as: UTF8.self)
        } catch {
            throw NetworkError(error.description, isBadInput: true)
        }
    }
}
