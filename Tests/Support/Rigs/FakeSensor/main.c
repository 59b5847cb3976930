// fake-sensor KIND [ARGUMENT]...: plugs a device into the kernel of the test VM, until standard input ends.
//
// Each line of input is a pause in microseconds and then the raw values of one report. Each kind's file says which.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "fake-sensor.h"

long must(long result, const char *action) {
    if (result >= 0) return result;
    perror(action);
    exit(1);
}

// Pauses add up exactly, except that the schedule starts afresh after the input itself has paused.
static void pause_for(long long microseconds) {
    static long long due;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    long long now = time.tv_sec * 1000000LL + time.tv_nsec / 1000;
    due = (now - due > 200000 ? now : due) + microseconds;
    time = (struct timespec){due / 1000000, due % 1000000 * 1000};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
}

static void play(const struct kind *kind) {
    char line[256];
    while (fgets(line, sizeof line, stdin)) {
        char *rest = line;
        long long values[most_values];
        pause_for(strtoll(rest, &rest, 10));
        for (int index = 0; index < most_values; index++) values[index] = strtoll(rest, &rest, 10);
        kind->report(values);
    }
}

int main(int count, char **arguments) {
    const struct kind *kinds[] = {&uinput_kind, &dualsense_kind, &sensor_hub_kind, &mpu6050_kind, &lsm9ds1_kind};
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (size_t index = 0; count > 1 && index < sizeof kinds / sizeof *kinds; index++) {
        if (strcmp(arguments[1], kinds[index]->name) != 0) continue;
        kinds[index]->create(arguments + 2);
        play(kinds[index]);
        return 0;
    }
    fputs("Usage: fake-sensor uinput|dualsense|sensor-hub|mpu6050|lsm9ds1 [ARGUMENT]...\n", stderr);
    return 2;
}
