// A DualSense for the kernel's hid-playstation driver. It prints "motors LEFT RIGHT" whenever they are set.
// It also prints "at SECONDS motor LEFT" then, and "at SECONDS lights MASK" for its five player lights.
// A report is x, y and z at 8192 to a g, three rotation rates at 16 to a degree a second, microseconds, and
// 1 while the cross button is down.
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "fake-sensor.h"

enum { pairing = 9, firmware = 0x20 };

// The driver parses the reports itself, so this only gives their numbers and sizes.
static const unsigned char descriptor[] = {
    0x05, 1,    0x09, 5,    0xA1, 1,  0x15, 0, 0x26, 0xFF, 0, 0x75, 8, 0x06, 0, 0xFF,  // a gamepad, in bytes
    0x85, 1,    0x09, 0x20, 0x95, 63, 0x81, 2,                                         // input
    0x85, 2,    0x09, 0x21, 0x95, 62, 0x91, 2,                                         // output
    0x85, 5,    0x09, 0x22, 0x95, 40, 0xB1, 2,                                         // calibration
    0x85, 9,    0x09, 0x23, 0x95, 19, 0xB1, 2,                                         // pairing
    0x85, 0x20, 0x09, 0x24, 0x95, 63, 0xB1, 2, 0xC0,                                   // firmware
};

static size_t get_report(bool is_input, unsigned char *report) {
    // The gyroscope's biases, its readings at plus and minus 512 degrees a second, and the accelerometer's at 1 g.
    static const short table[] = {0,   0,   0,    8192,  -8192, 8192,  -8192, 8192, -8192,
                                  512, 512, 8192, -8192, 8192,  -8192, 8192,  -8192};
    if (is_input || report[0] == firmware) return 64;
    if (report[0] == pairing) return 20;
    for (size_t index = 0; index < sizeof table / sizeof *table; index++) {
        put_little_endian(report + 1 + 2 * index, table[index], 2);
    }
    return 41;
}

static void take_report(const unsigned char *report, size_t size) {
    const int selects_motors = 2, selects_lights = 16;
    if (size <= 44) return;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    const double now = time.tv_sec + time.tv_nsec / 1e9;
    if (report[1] & selects_motors) printf("motors %d %d\nat %.3f motor %d\n", report[4], report[3], now, report[4]);
    if (report[2] & selects_lights) printf("at %.3f lights %d\n", now, report[44]);
}

static void create(char **arguments) {
    static const struct hid_device device = {
        "Sony Interactive Entertainment Wireless Controller", 0x054C, 0x0CE6, descriptor, sizeof descriptor, get_report,
        take_report};
    (void)arguments;
    hid_create(&device);
}

static void report(const long long values[most_values]) {
    unsigned char bytes[64] = {1};
    for (int axis = 0; axis < 3; axis++) {
        put_little_endian(bytes + 16 + 2 * axis, values[3 + axis], 2);
        put_little_endian(bytes + 22 + 2 * axis, values[axis], 2);
    }
    put_little_endian(bytes + 28, values[6] * 3, 4);
    // The sticks, which are not to be mistaken for motion.
    memcpy(bytes + 1, bytes + 22, 6);
    bytes[8] = values[7] ? 0x20 : 0;
    hid_send(bytes, sizeof bytes);
}

const struct kind dualsense_kind = {"dualsense", create, report};
