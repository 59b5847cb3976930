"""Cut links, killed processes and full disks leave the store whole and both users told the truth."""

import contextlib
import random
import select
import signal
import socket
import sqlite3
import threading
import time

import pytest
from harness import PROGRAM, RECORDINGS, eventually

REST = ("--replay", RECORDINGS / "rest.csv", "--loop")
# Group mode matches at once, however short a time a device has been running.
GROUP = (*REST, "--match", "group", "--no-confirm")
LOOPBACK = ("--no-discovery", "--listen", "127.0.0.1:0")
MOST_RECORDS = 36


def port_pair():
    """A TCP and a UDP socket on loopback with one port number."""
    while True:
        tcp, udp = socket.socket(), socket.socket(type=socket.SOCK_DGRAM)
        tcp.bind(("127.0.0.1", 0))
        with contextlib.suppress(OSError):
            udp.bind(tcp.getsockname())
            return tcp, udp
        tcp.close()
        udp.close()


class Cable(threading.Thread):
    """Stands in front of one device and passes on TLS records, until `cuts(record)` says to break the link."""

    def __init__(self, target):
        super().__init__(daemon=True)
        host, port = target.rsplit(":", 1)
        self.target = (host, int(port))
        self.listener, self.front = port_pair()
        # The far side's TCP port is held but closed, so that every link comes through the front.
        self.closed_port, self.back = port_pair()
        self.listener.listen()
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        self.cuts, self.outage, self.down_until = None, 0, 0
        self.ends, self.caller, self.wanted = {}, None, True
        self.start()

    def run(self):
        while self.wanted:
            for ready in select.select([self.listener, self.front, self.back, *self.ends], [], [], 0.1)[0]:
                is_up = time.monotonic() >= self.down_until
                if ready is self.listener:
                    self.connect(ready.accept()[0], is_up)
                elif ready is self.front:
                    datagram, self.caller = ready.recvfrom(2048)
                    if is_up:
                        self.back.sendto(datagram, self.target)
                elif ready is self.back:
                    datagram = ready.recv(2048)
                    if is_up:
                        self.front.sendto(datagram, self.caller)
                elif ready in self.ends:
                    self.pass_on(ready)
        for each in [self.listener, self.front, self.closed_port, self.back, *self.ends]:
            each.close()

    def connect(self, near, is_up):
        if not is_up:
            return near.close()
        far = socket.create_connection(self.target)
        self.ends.update({near: far, far: near})

    def pass_on(self, source):
        with contextlib.suppress(OSError):
            header = source.recv(5, socket.MSG_WAITALL)
            if len(header) == 5:
                record = header + source.recv(int.from_bytes(header[3:]), socket.MSG_WAITALL)
                if not (self.cuts and self.cuts(record)):
                    return self.ends[source].sendall(record)
                self.cuts, self.down_until = None, time.monotonic() + self.outage
        other = self.ends.pop(source)
        del self.ends[other]
        source.close()
        other.close()


@pytest.fixture
def picture(tmp_path):
    """Flags for a profile whose picture is noise, and so stays large."""
    image = pytest.importorskip("PIL.Image")
    image.frombytes("RGB", (160, 160), random.Random(1).randbytes(160 * 160 * 3)).save(tmp_path / "noise.png")
    return ["--image", tmp_path / "noise.png"]


@pytest.fixture
def cabled():
    """Starts two devices with a cable between them, and returns it and their processes."""
    cables = []

    def start(aiko, ben):
        first = aiko.start(*GROUP)
        cables.append(Cable(first.address))
        runs = [first, ben.start(*GROUP, "--peer", cables[-1].address)]
        for run in runs:
            run.wait_for("peerFound")
        return cables[-1], runs

    yield start
    for cable in cables:
        cable.wanted = False
        cable.join()


def assert_whole(device):
    with contextlib.closing(sqlite3.connect(device.folder / "contacts.sqlite")) as store:
        assert store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@pytest.mark.parametrize("first_cut", range(0, MOST_RECORDS, 6))
def test_an_exchange_cut_at_any_record_finishes_by_itself(person, cabled, first_cut):
    devices = [person("Aiko"), person("Ben")]
    cable, runs = cabled(*devices)
    for number, cut in enumerate(range(first_cut, first_cut + 6), 1):
        records = iter(range(1000))
        cable.cuts = lambda _, records=records, cut=cut: next(records) == cut
        for device in devices:
            device.command("shake", "--seconds", 3)
        for run in runs:
            run.wait_for("state", state="sent", count=number)
            run.wait_for("shakeEnded", count=number)
        eventually(lambda: not cable.ends)
        assert [len(run.seen("received")) for run in runs] == [number, number]
        assert cut > 12 or cable.cuts is None, "the cut was never made"
        # A shake that follows at once would count as the same one.
        time.sleep(1.6)
    assert cut < MOST_RECORDS - 1 or cable.cuts, "an exchange has more records than are cut here"
    assert [device.received_names() for device in devices] == [["Ben"], ["Aiko"]]
    assert not any(run.seen("unconfirmed") or run.seen("noMatch") for run in runs)


@pytest.mark.parametrize("outage", [27, 1000])
def test_a_long_outage_in_the_middle_of_a_profile(person, cabled, picture, outage):
    aiko, ben = person("Aiko", flags=picture), person("Ben")
    cable, (first, second) = cabled(aiko, ben)
    cable.cuts, cable.outage = lambda record: len(record) > 4000, outage
    for device in aiko, ben:
        device.command("shake", "--seconds", 5)
    if outage < 30:
        for run in first, second:
            run.wait_for("state", state="sent", timeout=60)
        assert ben.received()[0]["profile"] == aiko.profile() and aiko.received_names() == ["Ben"]
    else:
        first.wait_for("unconfirmed", timeout=60)
        second.wait_for("incomplete")
        assert [contact["profile"] for contact in ben.received()] == [aiko.profile() | {"userImage": None}]
        assert not first.seen("state", state="sent")
    assert cable.cuts is None


def whole_or_text(profile):
    """What may be left of one card after a kill. When a picture is slow, the text is stored ahead of it."""
    return [], [profile], [profile | {"userImage": None}]


def test_kill_9_at_any_moment(person, lan, picture):
    (host,) = lan(1, avahi=False, wired=False).hosts
    victim = person("Victim", host, picture)
    chance = random.Random(1)
    hosts, kills, span, shaken_at = [], [], 0.03, 0

    while len(kills) <= 200:
        # One shake serves many victims, but only for so long.
        if not hosts or time.monotonic() - shaken_at > 10 or len(kills) % 50 == 49:
            survivor = person(f"Host{len(hosts)}", host, picture)
            # Earlier survivors still call their victims' ports, which a later device may be given.
            room = ("--room", survivor.name)
            hosts.append((survivor, survivor.start(*GROUP, *LOOPBACK, *room)))
            hosts[-1][1].wait_for("ready")
            survivor.command("shake", "--seconds", 19)
            shaken_at, profile = time.monotonic(), survivor.profile()
        other = hosts[-1][1]
        run = victim.start(*GROUP, *LOOPBACK, *room, "--peer", other.address)
        run.wait_for("peerFound")
        peer = other.wait_for("peerFound", count=1 + sum(kill[0] is other for kill in kills))["peer"]
        shaking = host.start(PROGRAM, "shake", "--data-dir", victim.folder)
        began = run.wait_for("shakeBegan")["time"]
        time.sleep(max(0, began + chance.uniform(0, span) - time.time()))
        run.stop(signal.SIGKILL)
        shaking.finish()

        contacts = victim.received()
        cards = [contact["profile"] for contact in contacts]
        has_card = cards == [profile]
        assert cards in whole_or_text(profile)
        assert has_card or not run.seen("received")
        kills.append((other, peer, run, has_card))
        # The span follows the machine's speed, so that about one kill in three comes after the commit.
        span *= 0.9 if has_card else 1.05
        for contact in contacts:
            victim.command("received", "delete", contact["id"])

    for other, peer, run, has_card in kills:
        if other.seen("state", peer=peer, state="matched"):
            other.wait_until(
                lambda o=other, p=peer: o.seen("state", peer=p, state="sent") or o.seen("unconfirmed", peer=p),
                "an end",
                60,
            )
        assert has_card or not other.seen("state", peer=peer, state="sent")
        assert other.seen("received", peer=peer) or not run.seen("state", state="sent")
    for device in [victim, *(survivor for survivor, _ in hosts)]:
        assert_whole(device)
    for survivor, _ in hosts:
        assert [contact["profile"] for contact in survivor.received()] in whole_or_text(victim.profile())
    stored = sum(has_card for *_, has_card in kills)
    unconfirmed = sum(len(run.seen("unconfirmed")) for _, run in hosts)
    print(f"{len(kills)} kills within {span:.3f} s: {stored} had stored, {unconfirmed} left unconfirmed")
    assert 0 < stored < len(kills), "the kills must fall on both sides of the commit"


def test_a_full_disk_is_told_to_both_and_loses_nothing(person, lan, picture, tmp_path):
    (host,) = lan(1, avahi=False, wired=False).hosts
    host.shell(f"mkdir '{tmp_path}/ben'; mount -t tmpfs -o size=2m,mode=700 small '{tmp_path}/ben'")
    aiko, ben = person("Aiko", host, picture), person("Ben", host)
    first = aiko.start(*GROUP, *LOOPBACK)
    second = ben.start(*GROUP, *LOOPBACK, "--peer", first.address)
    for run in first, second:
        run.wait_for("peerFound")
    host.shell(f"cat /dev/zero > '{ben.folder}/filler' || true")
    for device in aiko, ben:
        device.command("shake", "--seconds", 4)
    first.wait_for("peerCouldNotStore")
    second.wait_for("notStored")
    for run in first, second:
        run.wait_for_text("full")
        run.wait_for("shakeEnded")
    assert not first.seen("state", state="sent") and not second.seen("received")
    assert aiko.received_names() == ["Ben"] and ben.received() == [] and ben.profile()["userName"] == "Ben"

    host.shell(f"rm '{ben.folder}/filler'")
    time.sleep(2)
    for device in aiko, ben:
        device.command("shake", "--seconds", 4)
    first.wait_for("state", state="sent")
    assert [contact["profile"] for contact in ben.received()] == [aiko.profile()]
