#pragma once
#include <sys/socket.h>

// Only the kernel's constants and structures are used, so nothing is linked.
#include <bluetooth/bluetooth.h>
#include <bluetooth/l2cap.h>
