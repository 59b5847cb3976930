#pragma once
#include <stdbool.h>
#include <stddef.h>

enum { most_values = 8 };

// One kind of device. `report` takes the values of one line of input.
struct kind {
    const char *name;
    void (*create)(char **arguments);
    void (*report)(const long long values[most_values]);
};

extern const struct kind uinput_kind, dualsense_kind, sensor_hub_kind, mpu6050_kind, lsm9ds1_kind;

// Returns the result of a system call, or ends the program if it failed.
long must(long result, const char *action);

// A USB HID device through uhid. The callbacks run on a thread of their own.
struct hid_device {
    const char *name;
    unsigned vendor, product;
    const unsigned char *descriptor;
    size_t descriptor_size;
    // Completes the input or feature report whose number is its first byte, and returns its size.
    size_t (*get_report)(bool is_input, unsigned char *report);
    // Takes a feature or output report from the driver.
    void (*take_report)(const unsigned char *report, size_t size);
};

void hid_create(const struct hid_device *device);
void hid_send(const unsigned char *report, size_t size);
void put_little_endian(unsigned char *bytes, long long value, int size);
