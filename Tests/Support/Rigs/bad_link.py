"""bad_link.py TAP TAP LOSS DELAY: makes two tap devices, and joins them by a wire that loses and delays frames.

LOSS is a share and DELAY is in seconds, each way. It does netem's job on kernels that lack it.
"""

import fcntl
import os
import random
import select
import struct
import sys
import time
from collections import deque

TUNSETIFF, IFF_TAP, IFF_NO_PI = 0x400454CA, 0x0002, 0x1000


def make_tap(name: str) -> int:
    tap = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(tap, TUNSETIFF, struct.pack("16sH22x", name.encode(), IFF_TAP | IFF_NO_PI))
    return tap


def main() -> None:
    left, right = make_tap(sys.argv[1]), make_tap(sys.argv[2])
    loss, delay = float(sys.argv[3]), float(sys.argv[4])
    in_flight: deque[tuple[float, int, bytes]] = deque()
    print("ready", flush=True)
    while True:
        wait = max(in_flight[0][0] - time.monotonic(), 0) if in_flight else None
        for tap in select.select([left, right], [], [], wait)[0]:
            frame = os.read(tap, 65536)
            if random.random() >= loss:
                in_flight.append((time.monotonic() + delay, right if tap == left else left, frame))
        while in_flight and in_flight[0][0] <= time.monotonic():
            _, tap, frame = in_flight.popleft()
            os.write(tap, frame)


if __name__ == "__main__":
    main()
