#include <fcntl.h>
#include <linux/uhid.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "fake-sensor.h"

static int uhid;

static void send_event(const struct uhid_event *event) { must(write(uhid, event, sizeof *event), "write to uhid"); }

static void *answer_driver(void *context) {
    const struct hid_device *device = context;
    for (struct uhid_event request; read(uhid, &request, sizeof request) > 0;) {
        struct uhid_event reply = {0};
        if (request.type == UHID_GET_REPORT) {
            struct uhid_get_report_reply_req *body = &reply.u.get_report_reply;
            reply.type = UHID_GET_REPORT_REPLY;
            body->id = request.u.get_report.id;
            body->data[0] = request.u.get_report.rnum;
            body->size = device->get_report(request.u.get_report.rtype == UHID_INPUT_REPORT, body->data);
            send_event(&reply);
        } else if (request.type == UHID_SET_REPORT) {
            device->take_report(request.u.set_report.data, request.u.set_report.size);
            reply.type = UHID_SET_REPORT_REPLY;
            reply.u.set_report_reply.id = request.u.set_report.id;
            send_event(&reply);
        } else if (request.type == UHID_OUTPUT) {
            device->take_report(request.u.output.data, request.u.output.size);
        }
    }
    return NULL;
}

void hid_create(const struct hid_device *device) {
    struct uhid_event event = {.type = UHID_CREATE2};
    struct uhid_create2_req *body = &event.u.create2;
    snprintf((char *)body->name, sizeof body->name, "%s", device->name);
    body->bus = BUS_USB;
    body->vendor = device->vendor;
    body->product = device->product;
    body->rd_size = device->descriptor_size;
    memcpy(body->rd_data, device->descriptor, device->descriptor_size);
    uhid = must(open("/dev/uhid", O_RDWR), "open /dev/uhid");
    send_event(&event);
    pthread_t thread;
    must(-pthread_create(&thread, NULL, answer_driver, (void *)device), "start a thread");
}

void hid_send(const unsigned char *report, size_t size) {
    struct uhid_event event = {.type = UHID_INPUT2, .u.input2.size = size};
    memcpy(event.u.input2.data, report, size);
    send_event(&event);
}

void put_little_endian(unsigned char *bytes, long long value, int size) {
    for (int index = 0; index < size; index++) bytes[index] = (unsigned long long)value >> 8 * index;
}
