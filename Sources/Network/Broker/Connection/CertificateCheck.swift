import CShakeOpenSSL
import Glibc

/// The TLS settings for one connection to a broker, and the verdict on its certificate.
///
/// libmosquitto's own check wants to look up the name itself, and doesn't tell what was wrong.
final class CertificateCheck {
    let context: OpaquePointer
    /// Why the certificate was refused, such as "certificate has expired".
    private(set) var fault: String?

    /// Nil if the file holds no certificate. Without a file, the system's authorities are trusted.
    init?(host: String, authorityFile: String?) {
        guard let context = SSL_CTX_new(TLS_client_method()) else { return nil }
        self.context = context
        defer { ERR_clear_error() }
        let wanted = SSL_CTX_get0_param(context)
        let address = String(host.prefix { $0 != "%" })
        guard
            authorityFile.map({ SSL_CTX_load_verify_file(context, $0) }) ?? SSL_CTX_set_default_verify_paths(context)
                == 1,
            X509_VERIFY_PARAM_set1_ip_asc(wanted, address) == 1 || X509_VERIFY_PARAM_set1_host(wanted, host, 0) == 1,
            SSL_CTX_ctrl(context, SSL_CTRL_SET_MIN_PROTO_VERSION, Int(TLS1_2_VERSION), nil) == 1
        else { return nil }
        // The archive brings Debian's OpenSSL to systems that lack the folder in which that looks.
        if authorityFile == nil, access(X509_get_default_cert_dir(), F_OK) != 0 {
            SSL_CTX_load_verify_dir(context, "/etc/ssl/certs")
        }

        SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nil)
        SSL_CTX_set_cert_verify_callback(
            context,
            { store, pointer in
                if X509_verify_cert(store) == 1 { return 1 }
                let reason = String(cString: X509_verify_cert_error_string(Int(X509_STORE_CTX_get_error(store))))
                if let pointer { Unmanaged<CertificateCheck>.fromOpaque(pointer).takeUnretainedValue().fault = reason }
                return 0
            }, Unmanaged.passUnretained(self).toOpaque())
        // The library is given a numeric address and would ask the server for that name. Shared hosts need the real
        // one.
        SSL_CTX_set_info_callback(context) { session, moment, _ in
            guard moment == SSL_CB_HANDSHAKE_START else { return }
            let name = X509_VERIFY_PARAM_get0_host(SSL_get0_param(session), 0)
            SSL_ctrl(session, SSL_CTRL_SET_TLSEXT_HOSTNAME, Int(TLSEXT_NAMETYPE_host_name), name)
        }
    }

    deinit {
        SSL_CTX_free(context)
    }

    static func isHandshaking(_ session: OpaquePointer?) -> Bool {
        session != nil && SSL_is_init_finished(session) == 0
    }
}
