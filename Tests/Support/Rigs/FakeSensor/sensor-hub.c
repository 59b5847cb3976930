// A convertible's HID sensor hub, for the kernel's hid-sensor-accel-3d and hid-sensor-gyro-3d drivers.
// A report is x, y and z in thousandths of a g, and three rotation rates in tenths of a degree a second.
// Like a real hub it starts at 10 Hz, and passes reports on no faster than the driver has asked.
#include <pthread.h>
#include <string.h>
#include <time.h>

#include "fake-sensor.h"

// A property of one byte that takes one of two named values.
#define CHOICE(usage, first, second) \
    0x0A, usage, 3, 0x15, 1, 0x25, 2, 0x75, 8, 0x95, 1, 0xA1, 2, 0x0A, first, 8, 0x0A, second, 8, 0xB1, 0, 0xC0
#define INTERVAL 0x0A, 0x0E, 3, 0x15, 0, 0x26, 0xFF, 0x7F, 0x75, 32, 0x55, 0, 0xB1, 2
#define AXIS(usage) 0x0A, usage, 4, 0x81, 2
// The drivers read four bytes of each field, so a fourth field pads the report.
#define SENSOR(number, usage, x, exponent)                                                                   \
    0x85, number, 0x09, usage, 0xA1, 0, CHOICE(0x16, 0x40, 0x41), CHOICE(0x19, 0x51, 0x55), INTERVAL, 0x16, \
        1, 0x80, 0x75, 16, 0x55, exponent, AXIS(x), AXIS(x + 1), AXIS(x + 2), AXIS(0x51), 0xC0

static const unsigned char descriptor[] = {
    0x05, 0x20, 0x09, 1, 0xA1, 1, SENSOR(1, 0x73, 0x53, 0x0D), SENSOR(2, 0x76, 0x57, 0x0F), 0xC0};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct sensor {
    // Its number, the reporting state, the power state, and the interval in milliseconds.
    unsigned char feature[7];
    unsigned char input[9];
    double due;
} sensors[] = {{{1, 1, 2, 100}, {1}, 0}, {{2, 1, 2, 100}, {2}, 0}};

static size_t get_report(bool is_input, unsigned char *report) {
    struct sensor *sensor = &sensors[report[0] == 2];
    size_t size = is_input ? sizeof sensor->input : sizeof sensor->feature;
    pthread_mutex_lock(&lock);
    memcpy(report, is_input ? sensor->input : sensor->feature, size);
    pthread_mutex_unlock(&lock);
    return size;
}

static void take_report(const unsigned char *report, size_t size) {
    pthread_mutex_lock(&lock);
    if (size == sizeof sensors->feature) memcpy(sensors[report[0] == 2].feature, report, size);
    pthread_mutex_unlock(&lock);
}

static void create(char **arguments) {
    static const struct hid_device device = {
        "Sensor hub", 0x1209, 0x0001, descriptor, sizeof descriptor, get_report, take_report};
    (void)arguments;
    hid_create(&device);
}

static void report(const long long values[most_values]) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    double now = time.tv_sec * 1e3 + time.tv_nsec / 1e6;
    for (struct sensor *sensor = sensors; sensor < sensors + 2; sensor++, values += 3) {
        pthread_mutex_lock(&lock);
        for (int axis = 0; axis < 3; axis++) put_little_endian(sensor->input + 1 + 2 * axis, values[axis], 2);
        bool is_due = sensor->feature[1] == 2 && now >= sensor->due;
        if (is_due) sensor->due = now + (sensor->feature[3] | sensor->feature[4] << 8) - 3;
        pthread_mutex_unlock(&lock);
        if (is_due) hid_send(sensor->input, sizeof sensor->input);
    }
}

const struct kind sensor_hub_kind = {"sensor-hub", create, report};
