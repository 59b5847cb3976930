"""Plays other devices on a test network, in numbers that real ones would be too costly for.

strangers.py visit OWN_IP COUNT   advertise, wait to be greeted, answer and leave, a hundred at a time
strangers.py flood HOST:PORT      send greetings, hints, junk and idle connections until stopped
"""

import contextlib
import hashlib
import os
import select
import socket
import struct
import sys
import time
from collections import deque

ROOM = hashlib.sha256(b"_shakematch._tcp\0").digest()[:8]
HEADER = struct.Struct(">4sBBBx8s8s8s8s")
HELLO, WELCOME, THANKS, GOODBYE, HINT = range(1, 6)
A, PTR, TXT, SRV = 1, 12, 16, 33
MDNS = ("224.0.0.251", 5353)


def datagram(kind: int, sender: bytes, echo: bytes = bytes(8)) -> bytes:
    return HEADER.pack(b"PLNK", 1, kind, 0, ROOM, sender, bytes(8), echo)


def counted(*texts: str) -> bytes:
    return b"".join(bytes([len(text)]) + text.encode() for text in texts)


def announcement(run_id: bytes, ip: str, port: int, ttl: int) -> bytes:
    """An unasked mDNS response for one device on a host of its own name. A TTL of 0 withdraws it."""
    kind = counted("_shakematch", "_tcp", "local", "")
    service, host = counted(run_id.hex()) + kind, counted(run_id.hex(), "local", "")
    records = [
        (kind, PTR, service),
        (service, SRV, struct.pack(">HHH", 0, 0, port) + host),
        (service, TXT, counted("v=1", f"id={run_id.hex()}", f"room={ROOM.hex()}")),
        (host, A, socket.inet_aton(ip)),
    ]
    body = b"".join(name + struct.pack(">HHIH", code, 1, ttl, len(data)) + data for name, code, data in records)
    return struct.pack(">6H", 0, 0x8400, 0, len(records), 0, 0) + body


def visit(ip: str, count: int) -> None:
    mdns = socket.socket(type=socket.SOCK_DGRAM)
    mdns.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    mdns.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, socket.inet_aton(ip))
    mdns.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_TTL, 255)
    mdns.bind(("", MDNS[1]))
    for _ in range(count // 100):
        waiting = {socket.socket(type=socket.SOCK_DGRAM): os.urandom(8) for _ in range(100)}
        for visitor in waiting:
            visitor.bind((ip, 0))
        while waiting:
            for visitor, run_id in waiting.items():
                mdns.sendto(announcement(run_id, ip, visitor.getsockname()[1], 120), MDNS)
            while waiting and (ready := select.select(list(waiting), [], [], 1)[0]):
                for visitor in ready:
                    data, device = visitor.recvfrom(2048)
                    run_id = waiting[visitor]
                    _, _, kind, _, _, _, token, _ = HEADER.unpack_from(data)
                    if kind == HELLO:
                        visitor.sendto(datagram(WELCOME, run_id, echo=token), device)
                    elif kind == THANKS:
                        visitor.sendto(datagram(GOODBYE, run_id), device)
                        mdns.sendto(announcement(run_id, ip, visitor.getsockname()[1], 0), MDNS)
                        visitor.close()
                        del waiting[visitor]


def flood(address: str) -> None:
    host, _, port = address.rpartition(":")
    target = (host, int(port))
    held: deque[socket.socket] = deque()
    for turn in range(1, sys.maxsize):
        with socket.socket(type=socket.SOCK_DGRAM) as sender:
            for kind in [HELLO, WELCOME, THANKS, GOODBYE, HINT, 99]:
                sender.sendto(datagram(kind, os.urandom(8)) + os.urandom(turn % 1200), target)
        with contextlib.suppress(OSError):
            held.append(socket.create_connection(target, timeout=5))
            # Silence, the start of a long TLS record, and junk, in turn.
            held[-1].send([b"", b"\x16\x03\x01\x3f\x00\x01", os.urandom(200)][turn % 3])
        if len(held) > 600:
            held.popleft().close()
        if turn % 1000 == 0:
            print(f"{turn} turns", flush=True)
        time.sleep(0.001)


if __name__ == "__main__":
    if sys.argv[1] == "visit":
        visit(sys.argv[2], int(sys.argv[3]))
    else:
        flood(sys.argv[2])
