// Any evdev device. Arguments: name=TEXT phys=TEXT id=BUS:VENDOR:PRODUCT property=N key=N button=N msc=N
// abs=CODE:MINIMUM:MAXIMUM:FUZZ:RESOLUTION. A report has a value for each button, msc and abs, in their order.
#include <fcntl.h>
#include <linux/uinput.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "fake-sensor.h"

static int uinput;
static int channels;
static struct input_event frame[most_values + 1];

static void declare(int type, unsigned long request, int code) {
    must(ioctl(uinput, UI_SET_EVBIT, type), "declare a type");
    must(ioctl(uinput, request, code), "declare a code");
}

static void declare_channel(int type, unsigned long request, int code) {
    declare(type, request, code);
    if (channels < most_values) frame[channels++] = (struct input_event){.type = type, .code = code};
}

static void create(char **arguments) {
    struct uinput_setup setup = {0};
    uinput = must(open("/dev/uinput", O_WRONLY), "open /dev/uinput");
    for (char *word; (word = *arguments); arguments++) {
        struct uinput_abs_setup axis = {0};
        struct input_absinfo *info = &axis.absinfo;
        int code;
        if (sscanf(word, "name=%79[^\n]", setup.name) == 1) continue;
        if (sscanf(word, "id=%hx:%hx:%hx", &setup.id.bustype, &setup.id.vendor, &setup.id.product) == 3) continue;
        if (sscanf(word, "property=%i", &code) == 1) {
            must(ioctl(uinput, UI_SET_PROPBIT, code), word);
        } else if (sscanf(word, "key=%i", &code) == 1) {
            declare(EV_KEY, UI_SET_KEYBIT, code);
        } else if (sscanf(word, "button=%i", &code) == 1) {
            declare_channel(EV_KEY, UI_SET_KEYBIT, code);
        } else if (strncmp(word, "phys=", 5) == 0) {
            must(ioctl(uinput, UI_SET_PHYS, word + 5), word);
        } else if (sscanf(word, "msc=%i", &code) == 1) {
            declare_channel(EV_MSC, UI_SET_MSCBIT, code);
        } else if (sscanf(word, "abs=%hu:%d:%d:%d:%d", &axis.code, &info->minimum, &info->maximum, &info->fuzz,
                          &info->resolution) == 5) {
            declare_channel(EV_ABS, UI_SET_ABSBIT, axis.code);
            must(ioctl(uinput, UI_ABS_SETUP, &axis), word);
        } else {
            fprintf(stderr, "Unknown argument: %s\n", word);
            exit(2);
        }
    }
    must(ioctl(uinput, UI_DEV_SETUP, &setup), "name the device");
    must(ioctl(uinput, UI_DEV_CREATE), "create the device");
}

// The event after the last channel is all zeros, which is SYN_REPORT.
static void report(const long long values[most_values]) {
    for (int index = 0; index < channels; index++) frame[index].value = (int)values[index];
    must(write(uinput, frame, (channels + 1) * sizeof *frame), "send a frame");
}

const struct kind uinput_kind = {"uinput", create, report};
