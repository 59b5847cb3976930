#pragma once
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/sha.h>
#include <openssl/ssl.h>
#include <openssl/x509.h>
#include <openssl/x509v3.h>

// Macros and variadic functions, which Swift can't import.
static inline EVP_PKEY *shake_make_p256_key(void) { return EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256"); }

static inline long shake_bio_contents(BIO *bio, char **start) { return BIO_get_mem_data(bio, start); }

static inline void shake_bio_empty(BIO *bio) { (void)BIO_reset(bio); }

static inline int shake_error_reason(unsigned long error) { return ERR_GET_REASON(error); }

// TLS 1.3 alone, signed with P-256, and with nothing kept from one connection for the next.
static inline int shake_restrict_tls(SSL_CTX *context) {
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
    SSL_CTX_clear_options(context, SSL_OP_ENABLE_MIDDLEBOX_COMPAT);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_mode(context, SSL_MODE_NO_AUTO_CHAIN);
    SSL_CTX_set_max_cert_list(context, 4096);
    return SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) && SSL_CTX_set_num_tickets(context, 0) &&
           SSL_CTX_set1_sigalgs_list(context, "ecdsa_secp256r1_sha256") &&
           SSL_CTX_set1_groups_list(context, "X25519:P-256") &&
           SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256:TLS_CHACHA20_POLY1305_SHA256");
}

// DTLS 1.2 with one AEAD suite, on memory BIOs, which can't be asked for the path's MTU.
static inline int shake_restrict_dtls(SSL_CTX *context) {
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_QUERY_MTU | SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_mode(context, SSL_MODE_NO_AUTO_CHAIN);
    SSL_CTX_set_max_cert_list(context, 4096);
    return SSL_CTX_set_min_proto_version(context, DTLS1_2_VERSION) &&
           SSL_CTX_set_max_proto_version(context, DTLS1_2_VERSION) &&
           SSL_CTX_set_cipher_list(context, "ECDHE-ECDSA-AES128-GCM-SHA256");
}

static inline long shake_set_dtls_mtu(SSL *ssl, long bytes) { return SSL_set_mtu(ssl, bytes); }

// Copies the alternative name at this place, if there is one and it is a host's name.
static inline _Bool shake_certificate_name(X509 *certificate, int index, char *text, size_t size) {
    GENERAL_NAMES *names = X509_get_ext_d2i(certificate, NID_subject_alt_name, NULL, NULL);
    GENERAL_NAME *name = sk_GENERAL_NAME_value(names, index);
    _Bool is_host = name && name->type == GEN_DNS;
    if (is_host) snprintf(text, size, "%.*s", name->d.dNSName->length, name->d.dNSName->data);
    GENERAL_NAMES_free(names);
    return is_host;
}
