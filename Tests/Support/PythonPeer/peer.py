#!/usr/bin/env python3
"""A client written from Docs/protocol.md, on Python's own ssl and python-zeroconf.

    peer.py PROFILE.json [HOST:PORT]

It waits for a device to shake, claims a shake of its own, exchanges profiles, and prints the one that it got.
It always dials, because Python's ssl can't accept an unknown client certificate.
"""

import base64
import hashlib
import json
import os
import queue
import socket
import ssl
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

SERVICE = "_shakematch._tcp"
HEADER = struct.Struct(">4sBBBx8s8s8s8s")
HELLO, WELCOME, THANKS, GOODBYE, HINT = range(1, 6)
FRAME_LIMIT = 513 * 1024
Message = dict[str, Any]
Address = tuple[str, int]


def labelled_hash(label: str, data: bytes) -> bytes:
    return hashlib.sha256(b"shakematch 1 " + label.encode() + b"\0" + data).digest()


def room_digest(room: str) -> bytes:
    return hashlib.sha256(SERVICE.encode() + b"\0" + room.encode()).digest()[:8]


def fingerprint(certificate: str) -> str:
    key = subprocess.check_output(["openssl", "x509", "-pubkey", "-noout"], input=certificate, text=True)
    return hashlib.sha256(base64.b64decode("".join(key.splitlines()[1:-1]))).hexdigest()


def discover(room: str) -> Address:
    from zeroconf import ServiceBrowser, Zeroconf

    names: queue.Queue[str] = queue.Queue()
    kind = SERVICE + ".local."
    with Zeroconf() as zeroconf:
        ServiceBrowser(zeroconf, kind, handlers=[lambda name, **_: names.put(name)])
        while True:
            info = zeroconf.get_service_info(kind, names.get())
            if info and info.port and info.addresses and info.properties[b"room"] == room_digest(room).hex().encode():
                return socket.inet_ntoa(info.addresses[0]), info.port


class Identity:
    """A P-256 key with a self-signed certificate."""

    def __init__(self) -> None:
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self.context.minimum_version = ssl.TLSVersion.TLSv1_3
        self.context.check_hostname = False
        self.context.verify_mode = ssl.CERT_NONE
        self.context.set_alpn_protocols(["shakematch/1"])
        with tempfile.TemporaryDirectory() as folder:
            request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=peer -keyout key"
            subprocess.run([*request.split(), "-out", "certificate"], cwd=folder, check=True, capture_output=True)
            self.context.load_cert_chain(f"{folder}/certificate", f"{folder}/key")
            self.fingerprint = fingerprint(Path(folder, "certificate").read_text())


class Peer:
    """One run, with one shake, towards one device."""

    def __init__(self, address: Address, identity: Identity, mode: str = "pair", room: str = "") -> None:
        self.address, self.identity, self.mode, self.room = address, identity, mode, room
        self.run_id, self.token, self.nonce = os.urandom(8), os.urandom(8), os.urandom(32)
        self.shake, self.began = os.urandom(6).hex(), time.monotonic()
        self.their_id, self.their_shake = b"", ""
        self.udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self.udp.connect(address)
        self.udp.settimeout(1)

    def send_datagram(self, kind: int, echo: bytes = b"", payload: bytes = b"") -> None:
        self.udp.send(HEADER.pack(b"PLNK", 1, kind, 0, room_digest(self.room), self.run_id, self.token, echo) + payload)

    def next_datagram(self) -> tuple[int, bytes]:
        """Keeps up the greetings on the way."""
        while True:
            try:
                data = self.udp.recv(2048)
            except TimeoutError:
                self.send_datagram(HELLO)
                continue
            magic, version, kind, _, room, sender, token, echo = HEADER.unpack_from(data)
            if (magic, version, room) != (b"PLNK", 1, room_digest(self.room)):
                continue
            if kind == HELLO:
                self.send_datagram(WELCOME, token)
            elif kind == WELCOME and echo == self.token:
                self.send_datagram(THANKS, token)
            self.their_id = sender
            return int(kind), data[HEADER.size :]

    def greet(self) -> None:
        self.send_datagram(HELLO)
        while self.next_datagram()[0] != WELCOME:
            pass

    def next_shaking_hint(self) -> Message:
        while True:
            kind, payload = self.next_datagram()
            if kind == HINT and (hint := json.loads(payload))["type"] == "shaking":
                self.their_shake = hint["shake"]
                return dict(hint)

    def claim(self) -> Message:
        return {"v": 1, "shake": self.shake, "age": time.monotonic() - self.began, "mode": self.mode, "pressed": True}

    def begin_shake(self) -> None:
        self.began = time.monotonic()
        self.send_datagram(HINT, payload=json.dumps(self.claim() | {"type": "shaking"}).encode())

    def dial(self) -> None:
        tcp = socket.create_connection(self.address, timeout=60)
        tcp.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.link = self.identity.context.wrap_socket(tcp)
        self.incoming = self.link.makefile("rb")
        self.send_frame(b"\1" + self.run_id + self.their_id)
        if self.read_frame()[:9] != b"\1" + self.their_id:
            raise ConnectionError("Another device answered")

    def send_frame(self, frame: bytes) -> None:
        self.link.sendall(struct.pack(">I", len(frame)) + frame)

    def read_frame(self) -> bytes:
        head = self.incoming.read(4)
        if len(head) < 4 or (length := int.from_bytes(head, "big")) > FRAME_LIMIT:
            raise ConnectionError("The link has ended")
        return self.incoming.read(length)

    def send(self, kind: str, **keys: object) -> None:
        self.send_frame(json.dumps({"v": 1, "type": kind, "shake": self.shake, "to": self.their_shake} | keys).encode())

    def expect(self, kind: str) -> Message:
        while (message := json.loads(self.read_frame()))["type"] != kind:
            if message["type"] in ["noMatch", "storeFailed"]:
                raise ConnectionError(f"{message['type']}: {message['reason']}")
        return dict(message)

    def say_hello(self) -> None:
        pledge = base64.b64encode(labelled_hash("pledge", self.nonce)).decode()
        self.send("hello", **self.claim(), room=self.room, confirm=False, pledge=pledge)

    def check_code(self, pledge: str) -> str:
        self.send("picked", nonce=base64.b64encode(self.nonce).decode())
        nonce = base64.b64decode(self.expect("picked")["nonce"])
        if labelled_hash("pledge", nonce) != base64.b64decode(pledge):
            raise ConnectionError("The nonce is not the pledged one")
        theirs = fingerprint(ssl.DER_cert_to_PEM_cert(self.link.getpeercert(binary_form=True) or b""))
        sides = sorted([self.identity.fingerprint.encode() + self.nonce, theirs.encode() + nonce])
        return f"{int.from_bytes(labelled_hash('code', b''.join(sides))[:4], 'big') % 1_000_000:06}"

    def exchange(self, profile: Message) -> Any:
        """Call it once the device's `shaking` hint has come."""
        self.begin_shake()
        self.dial()
        self.say_hello()
        hello = self.expect("hello")
        if hello["confirm"]:
            print("Check code:", self.check_code(hello["pledge"]), file=sys.stderr, flush=True)
        self.send("matched")
        self.expect("matched")
        self.send("profile", profile=profile)
        theirs = self.expect("profile")["profile"]
        if theirs is not None:
            self.send("receipt")
        self.expect("receipt")
        return theirs

    def leave(self) -> None:
        self.incoming.close()
        self.link.close()
        self.send_datagram(GOODBYE)
        self.udp.close()


def parse_address(text: str) -> Address:
    host, port = text.rsplit(":", 1)
    return host, int(port)


def main() -> None:
    if len(sys.argv) not in [2, 3]:
        sys.exit(__doc__)
    peer = Peer(parse_address(sys.argv[2]) if len(sys.argv) == 3 else discover(""), Identity())
    peer.greet()
    peer.next_shaking_hint()
    print(json.dumps(peer.exchange(json.loads(Path(sys.argv[1]).read_text()))))
    peer.leave()


if __name__ == "__main__":
    main()
