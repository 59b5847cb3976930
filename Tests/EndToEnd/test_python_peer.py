"""A client written from the protocol's page meets the real program: first honestly, then breaking the rules."""

import contextlib
import hashlib
import json
import socket
import struct
import sys

import pytest
from harness import PROFILES, ROOT, need
from peer import Identity, Peer, openssl, parse_address

CARD = {"userName": "Mallory", "userID": "mallory", "userImage": None}


@pytest.fixture(scope="module")
def identity():
    need("openssl")
    return Identity()


def test_it_finds_the_program_through_zeroconf_and_exchanges(person, lan):
    network = lan(2, avahi=False)
    network.hosts[0].start_bus()
    network.hosts[0].start_avahi()
    aiko = person("Aiko", network.hosts[0], ["--image", PROFILES / "aiko.png"])
    run = aiko.start()
    python = network.hosts[1].start(sys.executable, ROOT / "Tests/Support/PythonPeer/peer.py", PROFILES / "ben.json")
    run.wait_for("peerFound")
    aiko.command("shake", "--seconds", 10)
    python.wait_for_text("Code: " + run.wait_for("confirm")["code"])
    aiko.command("accept")
    assert python.finish() == 0
    run.wait_for("state", state="sent")
    assert python.events == [aiko.profile()]
    assert [contact["profile"] for contact in aiko.received()] == [json.loads((PROFILES / "ben.json").read_text())]


def shaking(person, identity, options=("--no-confirm",)):
    """A device that is being shaken, and a client that has heard of it but has claimed no shake of its own."""
    aiko = person("Aiko")
    run = aiko.start(*options)
    peer = Peer(parse_address(run.address), identity)
    peer.greet()
    aiko.command("shake", "--seconds", 15)
    peer.next_shaking_hint()
    return aiko, run, peer


def types_until_closed(peer):
    types = []
    with contextlib.suppress(OSError):
        while True:
            types.append(json.loads(peer.read_frame())["type"])
    return types


def assert_unharmed(aiko, run, identity):
    """Nothing was stored or sent, and an honest peer is still served."""
    assert aiko.received() == [] and not run.seen("state", state="matched")
    honest = Peer(parse_address(run.address), identity)
    honest.greet()
    honest.next_shaking_hint()
    assert honest.exchange(CARD)["userName"] == "Aiko"
    assert aiko.received_names() == ["Mallory"]


@pytest.mark.parametrize("kind", ["payload", "accepted", "matched", "receipt"])
def test_a_message_without_a_match_gets_nothing(person, identity, kind):
    aiko, run, peer = shaking(person, identity)
    peer.dial()
    peer.send(kind, text=1)
    assert types_until_closed(peer) == []
    run.wait_for_text(f'sent "{kind}" without a match')
    assert_unharmed(aiko, run, identity)


def test_a_stranger_who_says_yes_gets_neither_card_nor_lasting_key(person, identity):
    aiko, run, peer = shaking(person, identity, ())
    assert peer.propose() == run.wait_for("confirm")["code"]
    lasting = openssl("pkey -in key -pubout -outform DER", key=(aiko.folder / "device-key.pem").read_bytes())
    assert peer.their_link_key != hashlib.sha256(lasting).hexdigest()
    for kind in ["accepted", "matched"]:
        peer.send(kind)
    peer.give(CARD)
    assert types_until_closed(peer) == ["noMatch"] and aiko.received() == []


def test_a_run_that_ends_before_the_receipt_says_so(person, identity):
    aiko, run, peer = shaking(person, identity, ("--no-confirm", "--timeout", 10))
    peer.propose()
    peer.agree()
    peer.give(CARD)
    assert run.finish() == 0 and run.seen("unconfirmed") and not run.seen("state", state="sent")
    assert aiko.received_names() == ["Mallory"]


def test_a_device_at_rest_takes_no_link(person, identity):
    aiko = person("Aiko")
    run = aiko.start()
    peer = Peer(parse_address(run.address), identity)
    peer.greet()
    peer.begin_shake()
    with pytest.raises(OSError):
        peer.dial()
    assert not hasattr(peer, "link") and aiko.received() == []


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        (struct.pack(">I", 0xFFFF_FFFF), "4294967295 bytes"),
        (struct.pack(">I", 20_000) + b" " * 20_000, "20000 bytes"),
        (struct.pack(">I", 5) + b"\xff{{{\0", "Closed the link"),
        (struct.pack(">I", 5000) + b"[" * 5000, "nest"),
        (b"", ""),
    ],
    ids=["huge", "oversized", "garbled", "deep", "silent"],
)
def test_a_bad_frame_gets_a_message_and_does_no_harm(person, identity, sent, message):
    aiko, run, peer = shaking(person, identity)
    peer.dial()
    peer.link.sendall(sent)
    assert types_until_closed(peer) == []
    run.wait_for_text(message)
    assert_unharmed(aiko, run, identity)


@pytest.mark.parametrize("sent", [b"GET / HTTP/1.1\r\n\r\n", b""], ids=["garbled", "silent"])
def test_a_connection_that_is_not_tls_gets_a_message(person, sent):
    run = person("Aiko").start()
    with socket.create_connection(parse_address(run.address), timeout=40) as connection:
        connection.sendall(sent)
        run.wait_for_text("Dropped a connection with 127.0.0.1")
    assert run.stop() == 0
