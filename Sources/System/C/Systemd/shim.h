#pragma once
#include <dlfcn.h>
#include <stdbool.h>
#include <systemd/sd-bus.h>

// libsystemd is loaded on first use, and stays loaded, so a device that needs no D-Bus pays nothing for it.
#define SHAKE_BUS_FUNCTIONS(each)                                                                             \
    each(open_system) each(open_user) each(close_unref) each(get_fd) each(get_events) each(process) each(send) \
    each(message_new_method_call) each(message_new_method_return) each(message_new_method_error)              \
    each(message_new_signal) each(message_unref) each(message_get_type) each(message_get_reply_cookie)        \
    each(message_get_error) each(message_get_sender) each(message_get_path) each(message_get_interface)       \
    each(message_get_member) each(message_append_basic) each(message_append_array)                            \
    each(message_open_container) each(message_close_container) each(message_peek_type)                        \
    each(message_read_basic) each(message_read_array) each(message_enter_container) each(message_exit_container)

// Each member is the function of that name, without its `sd_bus_`.
#define SHAKE_BUS_MEMBER(name) __typeof__(&sd_bus_##name) name;
typedef struct {
    SHAKE_BUS_FUNCTIONS(SHAKE_BUS_MEMBER)
} shake_bus_functions;

#define SHAKE_BUS_LOAD(name) &&(functions->name = (__typeof__(&sd_bus_##name))dlsym(library, "sd_bus_" #name))
static inline bool shake_bus_load(shake_bus_functions *functions) {
    void *library = dlopen("libsystemd.so.0", RTLD_NOW);
    return library SHAKE_BUS_FUNCTIONS(SHAKE_BUS_LOAD);
}
