#pragma once
#include <libevdev/libevdev.h>
#include <sys/ioctl.h>
#include <unistd.h>

// An event's time is laid out differently on 32-bit machines, and only macros hide that.
static inline double shake_event_seconds(const struct input_event *event) {
    return (double)event->input_event_sec + (double)event->input_event_usec / 1e6;
}

// Pulses both motors of a controller, with times in milliseconds. libevdev has no force feedback, and Swift can't
// import EVIOCSFF.
static inline int shake_rumble(
    int descriptor, unsigned short strength, unsigned short gap, unsigned short length, int pulses) {
    struct ff_effect effect = {
        .type = FF_RUMBLE, .id = -1, .replay = {.length = length, .delay = gap}, .u.rumble = {strength, strength}};
    if (ioctl(descriptor, EVIOCSFF, &effect) < 0) return -1;
    struct input_event play = {.type = EV_FF, .code = (unsigned short)effect.id, .value = pulses};
    return write(descriptor, &play, sizeof play) < 0 ? -1 : 0;
}
