// The registers of a chip with no interrupt line, on the kernel's i2c-stub bus, for the chip's own driver.
// A report is the chip's counts for x, y and z, and for three rotation rates.
#include <fcntl.h>
#include <linux/i2c-dev.h>
#include <linux/i2c.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "fake-sensor.h"

enum { address = 0x68, identity = 0x68 };

static const struct chip {
    const char *new_device;
    int who_am_i, acceleration, rotation_rate;
    bool is_big_endian;
} mpu6050 = {"mpu6050 0x68", 0x75, 0x3B, 0x43, true}, lsm9ds1 = {"lsm9ds1-imu 0x68", 0x0F, 0x28, 0x18, false}, *chip;

static int bus;

static void set_registers(int first, union i2c_smbus_data data) {
    struct i2c_smbus_ioctl_data request = {I2C_SMBUS_WRITE, first, I2C_SMBUS_I2C_BLOCK_DATA, &data};
    must(ioctl(bus, I2C_SMBUS, &request), "set registers");
}

static void tell_bus(const char *path, const char *text) {
    int file = must(open(path, O_WRONLY), path);
    must(dprintf(file, "%s", text), path);
    close(file);
}

static void unplug(void) { tell_bus("/sys/bus/i2c/devices/i2c-0/delete_device", "0x68"); }

static void plug(const struct chip *chosen) {
    chip = chosen;
    bus = must(open("/dev/i2c-0", O_RDWR), "open /dev/i2c-0");
    must(ioctl(bus, I2C_SLAVE_FORCE, address), "address the chip");
    set_registers(chip->who_am_i, (union i2c_smbus_data){.block = {1, identity}});
    tell_bus("/sys/bus/i2c/devices/i2c-0/new_device", chip->new_device);
    atexit(unplug);
}

static void create_mpu6050(char **arguments) {
    (void)arguments;
    plug(&mpu6050);
}

static void create_lsm9ds1(char **arguments) {
    (void)arguments;
    plug(&lsm9ds1);
}

static void set_vector(int first, const long long *values) {
    union i2c_smbus_data data = {.block = {6}};
    for (int axis = 0; axis < 3; axis++) {
        data.block[1 + 2 * axis + chip->is_big_endian] = values[axis];
        data.block[2 + 2 * axis - chip->is_big_endian] = (unsigned long long)values[axis] >> 8;
    }
    set_registers(first, data);
}

static void report(const long long values[most_values]) {
    set_vector(chip->acceleration, values);
    set_vector(chip->rotation_rate, values + 3);
}

const struct kind mpu6050_kind = {"mpu6050", create_mpu6050, report};
const struct kind lsm9ds1_kind = {"lsm9ds1", create_lsm9ds1, report};
