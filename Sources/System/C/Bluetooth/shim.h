#pragma once
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

// Only the kernel's constants and structures are used, so nothing is linked.
#include <bluetooth/bluetooth.h>
#include <bluetooth/hci.h>
#include <bluetooth/l2cap.h>

// Returns a raw socket on which an adapter's replies to commands arrive, or -1. Swift can't import the ioctl.
static inline int shake_hci_open(uint16_t index, struct hci_dev_info *info) {
    struct sockaddr_hci address = {.hci_family = AF_BLUETOOTH, .hci_dev = index};
    struct hci_filter filter = {.type_mask = 1 << HCI_EVENT_PKT, .event_mask = {1 << EVT_CMD_COMPLETE}};
    int descriptor = socket(AF_BLUETOOTH, SOCK_RAW | SOCK_CLOEXEC, BTPROTO_HCI);
    if (descriptor < 0) return -1;
    info->dev_id = index;
    if (ioctl(descriptor, HCIGETDEVINFO, info) == 0 && bind(descriptor, (void *)&address, sizeof address) == 0 &&
        setsockopt(descriptor, SOL_HCI, HCI_FILTER, &filter, sizeof filter) == 0)
        return descriptor;
    close(descriptor);
    return -1;
}
