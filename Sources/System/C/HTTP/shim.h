#pragma once
#include <dlfcn.h>
#include <microhttpd.h>

// The library brings in GnuTLS, which would take 3 MB in every run. So it is loaded only for a page, and stays loaded.
static inline void *shake_http_library(void) { return dlopen("libmicrohttpd.so.12", RTLD_NOW); }
#define SHAKE_LOADED(function) \
    ({ \
        static __typeof__(&function) loaded; \
        if (!loaded) loaded = (__typeof__(&function))dlsym(shake_http_library(), #function); \
        loaded; \
    })

// MHD_start_daemon is variadic. The daemon has no thread and no listener: its user accepts, and calls shake_http_run.
// Without a certificate it speaks plain HTTP.
static inline struct MHD_Daemon *shake_http_start(
    MHD_AccessHandlerCallback handler, MHD_RequestCompletedCallback completed, MHD_NotifyConnectionCallback changed,
    void *context, unsigned int most_connections, unsigned int idle_seconds, const char *certificate, const char *key) {
    return SHAKE_LOADED(MHD_start_daemon)(
        MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME | (certificate ? MHD_USE_TLS : 0), 0, NULL,
        NULL, handler, context, MHD_OPTION_NOTIFY_COMPLETED, completed, context, MHD_OPTION_NOTIFY_CONNECTION, changed,
        context, MHD_OPTION_CONNECTION_LIMIT, most_connections, MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds,
        certificate ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, certificate, MHD_OPTION_HTTPS_MEM_KEY, key,
        MHD_OPTION_HTTPS_PRIORITIES, "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2", MHD_OPTION_END);
}

static inline void shake_http_stop(struct MHD_Daemon *daemon) { SHAKE_LOADED(MHD_stop_daemon)(daemon); }

// Readable whenever the daemon has work.
static inline int shake_http_descriptor(struct MHD_Daemon *daemon) {
    return SHAKE_LOADED(MHD_get_daemon_info)(daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

// Does what can be done without waiting. Returns the seconds until it must be called again, or -1.
static inline double shake_http_run(struct MHD_Daemon *daemon) {
    SHAKE_LOADED(MHD_run)(daemon);
    MHD_UNSIGNED_LONG_LONG milliseconds;
    return SHAKE_LOADED(MHD_get_timeout)(daemon, &milliseconds) == MHD_YES ? milliseconds / 1000.0 : -1;
}

// The daemon owns the socket from here on, and has closed it if this fails.
static inline _Bool shake_http_adopt(
    struct MHD_Daemon *daemon, int socket, const struct sockaddr *address, socklen_t length) {
    return SHAKE_LOADED(MHD_add_connection)(daemon, socket, address, length) == MHD_YES;
}

static inline int shake_http_socket(struct MHD_Connection *connection) {
    const union MHD_ConnectionInfo *info =
        SHAKE_LOADED(MHD_get_connection_info)(connection, MHD_CONNECTION_INFO_CONNECTION_FD);
    return info ? info->connect_fd : -1;
}

static inline void shake_http_suspend(struct MHD_Connection *connection) {
    SHAKE_LOADED(MHD_suspend_connection)(connection);
}

static inline void shake_http_resume(struct MHD_Connection *connection) {
    SHAKE_LOADED(MHD_resume_connection)(connection);
}

// Swift imports these enumerations differently from one version of the header to the next.
static inline enum MHD_Result shake_http_go_on(void) { return MHD_YES; }
static inline enum MHD_Result shake_http_hang_up(void) { return MHD_NO; }
static inline _Bool shake_http_is_closing(enum MHD_ConnectionNotificationCode code) {
    return code == MHD_CONNECTION_NOTIFY_CLOSED;
}

static inline const char *shake_http_header(struct MHD_Connection *connection, const char *name) {
    return SHAKE_LOADED(MHD_lookup_connection_value)(connection, MHD_HEADER_KIND, name);
}

static inline void shake_http_each_argument(struct MHD_Connection *connection, MHD_KeyValueIterator visit, void *context) {
    SHAKE_LOADED(MHD_get_connection_values)(connection, MHD_GET_ARGUMENT_KIND, visit, context);
}

static inline struct MHD_Response *shake_http_response(const void *bytes, size_t count) {
    return SHAKE_LOADED(MHD_create_response_from_buffer)(count, (void *)bytes, MHD_RESPMEM_MUST_COPY);
}

static inline struct MHD_Response *shake_http_file_response(uint64_t size, int descriptor) {
    return SHAKE_LOADED(MHD_create_response_from_fd64)(size, descriptor);
}

static inline void shake_http_add_header(struct MHD_Response *response, const char *name, const char *value) {
    SHAKE_LOADED(MHD_add_response_header)(response, name, value);
}

// Sends the response, and lets go of it.
static inline enum MHD_Result shake_http_send(
    struct MHD_Connection *connection, unsigned int status, struct MHD_Response *response) {
    enum MHD_Result result = SHAKE_LOADED(MHD_queue_response)(connection, status, response);
    SHAKE_LOADED(MHD_destroy_response)(response);
    return result;
}
