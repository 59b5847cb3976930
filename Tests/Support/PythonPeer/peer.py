#!/usr/bin/env python3
"""A client written from Docs/Protocol/exchange.md, on Python's own ssl and python-zeroconf.

    peer.py PROFILE.json [HOST:PORT]

It waits for a device to shake, claims a shake of its own, says yes, swaps cards, and prints the one that it got.
It always dials, because Python's ssl can't accept an unknown client certificate.
"""

import base64
import hashlib
import json
import os
import queue
import random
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
FRAME_LIMIT, PART_BYTES = 16 * 1024, 8 * 1024
MODES = ["pair", "together", "group"]
Message = dict[str, Any]
Address = tuple[str, int]


def labelled(label: str, data: bytes) -> bytes:
    return b"shakematch 2 " + label.encode() + b"\0" + data


def labelled_hash(label: str, data: bytes) -> bytes:
    return hashlib.sha256(labelled(label, data)).digest()


def as_text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def openssl(command: str, **files: bytes) -> bytes:
    """Runs it in a folder that holds these files."""
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        return subprocess.check_output(["openssl", *command.split()], cwd=folder, stderr=subprocess.DEVNULL)


def room_digest(room: str) -> bytes:
    return hashlib.sha256(SERVICE.encode() + b"\0" + room.encode()).digest()[:8]


def fingerprint(certificate: bytes) -> str:
    """Of the key in a DER certificate."""
    key = openssl("x509 -inform DER -in certificate -pubkey -noout", certificate=certificate)
    return hashlib.sha256(base64.b64decode(b"".join(key.splitlines()[1:-1]))).hexdigest()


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
    """Two P-256 keys: a lasting one, and one with a self-signed certificate for the links."""

    def __init__(self) -> None:
        link_key, self.key = (openssl("genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256") for _ in range(2))
        self.public_key = openssl("pkey -in key -pubout -outform DER", key=self.key)
        certificate = openssl("req -x509 -key key -subj /CN=peer", key=link_key)
        self.link_key = fingerprint(ssl.PEM_cert_to_DER_cert(certificate.decode()))
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self.context.minimum_version = ssl.TLSVersion.TLSv1_3
        self.context.check_hostname = False
        self.context.verify_mode = ssl.CERT_NONE
        self.context.set_alpn_protocols(["shakematch/2"])
        with tempfile.NamedTemporaryFile() as both:
            Path(both.name).write_bytes(certificate + link_key)
            self.context.load_cert_chain(both.name)


class Peer:
    """One run, with one shake, towards one device."""

    def __init__(self, address: Address, identity: Identity, mode: str = "pair", room: str = "") -> None:
        self.address, self.identity, self.mode, self.room = address, identity, mode, room
        self.run_id, self.token, self.nonce = os.urandom(8), os.urandom(8), os.urandom(32)
        self.shake, self.began = random.randint(1000, 9999), time.monotonic()
        self.their_id, self.their_shake, self.their_link_key, self.their_key = b"", 0, "", ""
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

    def next_shaking_hint(self) -> None:
        while True:
            kind, payload = self.next_datagram()
            if kind == HINT and len(payload) == 5:
                self.their_shake = int.from_bytes(payload[1:3], "big") & 0x3FFF
                return

    def begin_shake(self) -> None:
        self.began = time.monotonic()
        self.send_datagram(HINT, payload=struct.pack(">BHH", 255, 0xC000 | self.shake, MODES.index(self.mode) << 14))

    def dial(self) -> None:
        tcp = socket.create_connection(self.address, timeout=60)
        tcp.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.link = self.identity.context.wrap_socket(tcp)
        self.their_link_key = fingerprint(self.link.getpeercert(binary_form=True) or b"")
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
        self.send_frame(json.dumps({"v": 2, "type": kind, "shake": self.shake, "to": self.their_shake} | keys).encode())

    def next_message(self) -> Message:
        frame = self.read_frame()
        message = {"type": "part", "bytes": frame[9:]} if frame[0] == 1 else json.loads(frame)
        if message["type"] in ["noMatch", "storeFailed"]:
            raise ConnectionError(f"{message['type']}: {message['reason']}")
        return dict(message)

    def expect(self, kind: str) -> Message:
        while (message := self.next_message())["type"] != kind:
            pass
        return message

    def say_hello(self) -> None:
        claim = {"age": time.monotonic() - self.began, "mode": self.mode, "pressed": True}
        self.send("hello", **claim, room=self.room, asks=False, pledge=as_text(labelled_hash("pledge", self.nonce)))

    def propose(self) -> str:
        """Claims a shake, takes the device for its partner, and returns the code."""
        self.begin_shake()
        self.dial()
        self.say_hello()
        pledge = base64.b64decode(self.expect("hello")["pledge"])
        self.send("proposed")
        self.send("nonce", nonce=as_text(self.nonce))
        nonce = base64.b64decode(self.expect("nonce")["nonce"])
        if labelled_hash("pledge", nonce) != pledge:
            raise ConnectionError("The nonce is not the pledged one")
        sides = sorted([self.identity.link_key.encode() + self.nonce, self.their_link_key.encode() + nonce])
        return f"{int.from_bytes(labelled_hash('code', b''.join(sides))[:4], 'big') % 1_000_000:06}"

    def agree(self) -> None:
        """Says yes, waits for the device's, and swaps lasting keys."""
        self.send("accepted")
        self.expect("accepted")
        own, theirs = f"{self.identity.link_key} {self.shake}", f"{self.their_link_key} {self.their_shake}"
        claim = labelled("key", f"{own} {theirs}".encode())
        signature = openssl("dgst -sha256 -sign key claim", key=self.identity.key, claim=claim)
        self.send("key", key=as_text(self.identity.public_key), signature=as_text(signature))
        proof = self.expect("key")
        key, signature = base64.b64decode(proof["key"]), base64.b64decode(proof["signature"])
        claim = labelled("key", f"{theirs} {own}".encode())
        openssl("dgst -sha256 -keyform DER -verify key -signature signed claim", key=key, signed=signature, claim=claim)
        self.their_key = hashlib.sha256(key).hexdigest()
        self.send("matched")
        self.expect("matched")

    def give(self, profile: Message) -> None:
        text = json.dumps(profile | {"userImage": None}).encode()
        payload = text + base64.b64decode(profile.get("userImage") or "")
        self.send("payload", text=len(text), attachment=len(payload) - len(text))
        for offset in range(0, len(payload), PART_BYTES):
            header = struct.pack(">BHHI", 1, self.shake, self.their_shake, offset)
            self.send_frame(header + payload[offset : offset + PART_BYTES])

    def take(self) -> Any:
        """Returns the device's card, or None if it gives nothing, once its receipt for ours has come too."""
        size = self.expect("payload")
        total, payload, has_receipt = size.get("text", 0) + size.get("attachment", 0), b"", False
        while len(payload) < total or not has_receipt:
            message = self.next_message()
            has_receipt |= message["type"] == "receipt"
            if message["type"] == "part":
                payload += message["bytes"]
                self.send("progress", bytes=len(payload)) if len(payload) < total else self.send("receipt")
        if not payload:
            return None
        return json.loads(payload[: size["text"]]) | {"userImage": as_text(payload[size["text"] :]) or None}

    def exchange(self, profile: Message) -> Any:
        """Call it once the device's hint has come."""
        self.propose()
        self.agree()
        self.give(profile)
        return self.take()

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
    print("Code:", peer.propose(), file=sys.stderr, flush=True)
    peer.agree()
    peer.give(json.loads(Path(sys.argv[1]).read_text()))
    print(json.dumps(peer.take()))
    peer.leave()


if __name__ == "__main__":
    main()
