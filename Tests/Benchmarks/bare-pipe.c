// bare-pipe PEM SOURCE DESTINATION: the least that sending a file could cost.
//
// One process reads the file into a mutual TLS 1.3 connection on loopback, and another writes it out and syncs it.
// It prints the seconds from connecting until the second has finished.
#include <arpa/inet.h>
#include <fcntl.h>
#include <openssl/ssl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MUST(condition) ((condition) ? (void)0 : (fprintf(stderr, "Failed: %s\n", #condition), exit(1)))

static char buffer[1 << 18];

static int trust_anyone(X509_STORE_CTX *store, void *argument) { return 1; }

static void receive(SSL *link, const char *path) {
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL, 0666), filled, count = 1;
    MUST(file >= 0 && SSL_accept(link) == 1);
    while (count > 0) {
        for (filled = 0; filled < sizeof buffer; filled += count) {
            if ((count = SSL_read(link, buffer + filled, sizeof buffer - filled)) <= 0) break;
        }
        MUST(write(file, buffer, filled) == filled);
    }
    MUST(fsync(file) == 0);
}

int main(int argc, char **argv) {
    MUST(argc == 4);
    SSL_CTX *context = SSL_CTX_new(TLS_method());
    SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION);
    SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256");
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_cert_verify_callback(context, trust_anyone, NULL);
    MUST(SSL_CTX_use_certificate_file(context, argv[1], SSL_FILETYPE_PEM) == 1);
    MUST(SSL_CTX_use_PrivateKey_file(context, argv[1], SSL_FILETYPE_PEM) == 1);
    SSL *link = SSL_new(context);

    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    MUST(bind(listener, (void *)&address, size) == 0 && listen(listener, 1) == 0);
    getsockname(listener, (void *)&address, &size);
    if (fork() == 0) {
        SSL_set_fd(link, accept(listener, NULL, NULL));
        receive(link, argv[3]);
        return 0;
    }

    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    int file = open(argv[2], O_RDONLY), sender = socket(AF_INET, SOCK_STREAM, 0), count, status;
    MUST(file >= 0 && connect(sender, (void *)&address, size) == 0);
    MUST(SSL_set_fd(link, sender) == 1 && SSL_connect(link) == 1);
    while ((count = read(file, buffer, sizeof buffer)) > 0) MUST(SSL_write(link, buffer, count) == count);
    SSL_shutdown(link);
    MUST(wait(&status) > 0 && status == 0);
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%f\n", end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9);
}
