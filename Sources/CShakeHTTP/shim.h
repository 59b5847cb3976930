#pragma once
#include <dlfcn.h>
#include <microhttpd.h>

// The library brings in GnuTLS, which would take 3 MB in every run. So it is loaded only for a page, and stays loaded.
static inline void *shake_http_library(void) { return dlopen("libmicrohttpd.so.12", RTLD_NOW); }
#define SHAKE_LOADED(function) ((__typeof__(&function))dlsym(shake_http_library(), #function))

// MHD_start_daemon is variadic. Each connection gets a thread, so a handler may block, and an idle server never wakes.
static inline struct MHD_Daemon *shake_http_start(
    int listener, MHD_AccessHandlerCallback handler, MHD_RequestCompletedCallback completed, void *context,
    unsigned int most_connections, unsigned int idle_seconds) {
    return SHAKE_LOADED(MHD_start_daemon)(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, handler, context,
        MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_NOTIFY_COMPLETED, completed, context,
        MHD_OPTION_CONNECTION_LIMIT, most_connections, MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds,
        MHD_OPTION_THREAD_STACK_SIZE, (size_t)2 << 20, MHD_OPTION_END);
}

static inline void shake_http_stop(struct MHD_Daemon *daemon) { SHAKE_LOADED(MHD_stop_daemon)(daemon); }

// Swift imports these enumerations differently from one version of the header to the next.
static inline enum MHD_Result shake_http_go_on(void) { return MHD_YES; }
static inline enum MHD_Result shake_http_hang_up(void) { return MHD_NO; }

static inline const char *shake_http_header(struct MHD_Connection *connection, const char *name) {
    return SHAKE_LOADED(MHD_lookup_connection_value)(connection, MHD_HEADER_KIND, name);
}

static inline const char *shake_http_argument(struct MHD_Connection *connection, const char *name) {
    return SHAKE_LOADED(MHD_lookup_connection_value)(connection, MHD_GET_ARGUMENT_KIND, name);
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
