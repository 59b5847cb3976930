// The registers of an MPU6050 with no interrupt line, on the kernel's i2c-stub bus, for the inv-mpu6050-i2c driver.
// A report is x, y and z at 16384 to a g, and three rotation rates at 16.4 to a degree a second.
#include <fcntl.h>
#include <linux/i2c-dev.h>
#include <linux/i2c.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "fake-sensor.h"

enum { address = 0x68, acceleration = 0x3B, rotation_rate = 0x43, who_am_i = 0x75 };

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

static void create(char **arguments) {
    (void)arguments;
    bus = must(open("/dev/i2c-0", O_RDWR), "open /dev/i2c-0");
    must(ioctl(bus, I2C_SLAVE_FORCE, address), "address the chip");
    set_registers(who_am_i, (union i2c_smbus_data){.block = {1, address}});
    tell_bus("/sys/bus/i2c/devices/i2c-0/new_device", "mpu6050 0x68");
    atexit(unplug);
}

static void set_vector(int first, const long long *values) {
    union i2c_smbus_data data = {.block = {6}};
    for (int axis = 0; axis < 3; axis++) {
        data.block[1 + 2 * axis] = (unsigned long long)values[axis] >> 8;
        data.block[2 + 2 * axis] = values[axis];
    }
    set_registers(first, data);
}

static void report(const long long values[most_values]) {
    set_vector(acceleration, values);
    set_vector(rotation_rate, values + 3);
}

const struct kind mpu6050_kind = {"mpu6050", create, report};
