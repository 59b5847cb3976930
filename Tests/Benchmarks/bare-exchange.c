// bare-exchange PEM FOLDER BYTES ROUNDS: the least that an exchange could cost.
//
// Two processes make a mutual TLS 1.3 connection on loopback, send BYTES each way, and each commit what they got to
// SQLite, durably. It prints the seconds from connecting to the later commit, once for each round.
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define MUST(condition) ((condition) ? (void)0 : (fprintf(stderr, "Failed: %s\n", #condition), exit(1)))

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static int trust_anyone(X509_STORE_CTX *store, void *argument) { return 1; }

static double exchange(SSL_CTX *context, int socket, int is_server, sqlite3 *database, char *bytes, int count) {
    int on = 1, room = 1 << 20;
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &room, sizeof room);
    SSL *link = SSL_new(context);
    SSL_set_fd(link, socket);
    MUST((is_server ? SSL_accept(link) : SSL_connect(link)) == 1);
    MUST(SSL_write(link, bytes, count) == count);
    for (int got = 0, more; got < count; got += more) MUST((more = SSL_read(link, bytes + got, count - got)) > 0);
    sqlite3_stmt *insert;
    MUST(sqlite3_prepare_v2(database, "INSERT INTO cards VALUES (?)", -1, &insert, NULL) == SQLITE_OK);
    sqlite3_bind_blob(insert, 1, bytes, count, SQLITE_STATIC);
    MUST(sqlite3_step(insert) == SQLITE_DONE);
    double stored = now();
    sqlite3_finalize(insert);
    SSL_free(link);
    close(socket);
    return stored;
}

int main(int argc, char **argv) {
    MUST(argc == 5 && chdir(argv[2]) == 0);
    int count = atoi(argv[3]), rounds = atoi(argv[4]), times[2], listener = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    MUST(bind(listener, (void *)&address, size) == 0 && listen(listener, 1) == 0 && pipe(times) == 0);
    getsockname(listener, (void *)&address, &size);
    int is_server = fork() == 0;

    SSL_CTX *context = SSL_CTX_new(TLS_method());
    SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION);
    SSL_CTX_set_num_tickets(context, 0);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
    SSL_CTX_set_cert_verify_callback(context, trust_anyone, NULL);
    MUST(SSL_CTX_use_certificate_file(context, argv[1], SSL_FILETYPE_PEM) == 1);
    MUST(SSL_CTX_use_PrivateKey_file(context, argv[1], SSL_FILETYPE_PEM) == 1);
    sqlite3 *database;
    MUST(sqlite3_open(is_server ? "server.sqlite" : "client.sqlite", &database) == SQLITE_OK);
    const char *setup = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE cards (card BLOB)";
    MUST(sqlite3_exec(database, setup, NULL, NULL, NULL) == SQLITE_OK);
    char *bytes = calloc(count, 1);

    while (rounds-- > 0) {
        double start, here, there;
        if (is_server) {
            here = exchange(context, accept(listener, NULL, NULL), 1, database, bytes, count);
            MUST(write(times[1], &here, sizeof here) == sizeof here);
            continue;
        }
        // As between real exchanges, the processors fall idle first.
        usleep(500000);
        start = now();
        int client = socket(AF_INET, SOCK_STREAM, 0);
        MUST(connect(client, (void *)&address, size) == 0);
        here = exchange(context, client, 0, database, bytes, count);
        MUST(read(times[0], &there, sizeof there) == sizeof there);
        printf("%.6f\n", (here > there ? here : there) - start);
    }
}
