"""The main job, from the shake to the stored card."""

import base64
import json
import signal
import stat
import time

import pytest
from harness import PROFILES, RECORDINGS, SHARED, Device, eventually, shakematch

AIKO_SHAKE, BEN_SHAKE, WALKING, REST = (RECORDINGS / f"{n}.csv" for n in ["shake-aiko", "shake-ben", "walking", "rest"])
UNASKED_SHAKE = ("--replay", AIKO_SHAKE, "--no-confirm")


def with_picture(person, name, host=None):
    return person(name, host, ["--image", PROFILES / f"{name.lower()}.png"])


def assert_has_card_of(device, name):
    (contact,) = device.received()
    assert (contact["profile"]["userName"], contact["profile"]["userID"]) == (name, name.lower())
    assert base64.b64decode(contact["profile"]["userImage"]) == (PROFILES / f"{name.lower()}.png").read_bytes()


def idle_pair(person, *flags):
    """Two devices on loopback that have found each other, and shake when told to."""
    aiko, ben = person("Aiko"), person("Ben")
    first = aiko.start("--replay", REST, "--loop", *flags)
    second = ben.start("--replay", REST, "--loop", "--peer", first.address, *flags)
    for process in first, second:
        process.wait_for("peerFound")
    return aiko, ben, first, second


def test_two_shakers_exchange_over_avahi_and_a_walker_is_left_out(person, lan):
    recordings = [AIKO_SHAKE, RECORDINGS / "together-a.csv", WALKING]
    if SHARED.exists():
        walk = sorted(SHARED.glob("motion/other/pocket-walk/*"))[0]
        recordings = [SHARED / "motion/shake/phone/p03-0.csv.gz", SHARED / "motion/shake/phone/p05-0.csv.gz", walk]
    hosts = lan(3).hosts
    devices = [with_picture(person, "Aiko", hosts[0]), with_picture(person, "Ben", hosts[1]), person("Cleo", hosts[2])]
    start = time.time() + 8
    runs = [d.start("--replay", r, "--start-at", start) for d, r in zip(devices, recordings, strict=True)]

    (code,) = {run.wait_for("confirm", needsAnswer=True)["code"] for run in runs[:2]}
    for device in devices[:2]:
        device.command("accept", code)
    assert [run.finish() for run in runs[:2]] == [0, 0]
    assert_has_card_of(devices[0], "Ben")
    assert_has_card_of(devices[1], "Aiko")
    runs[2].stop()
    assert len(runs[2].seen("peerFound")) == 2
    assert devices[2].received() == []
    assert not runs[2].seen("shakeBegan") and not runs[2].seen("state", state="matched")


def test_events_tell_the_story_in_order(person):
    aiko, ben = person("Aiko"), person("Ben")
    first = aiko.start("--replay", AIKO_SHAKE)
    second = ben.start("--replay", BEN_SHAKE, "--peer", first.address)
    assert (first.finish(), second.finish()) == (0, 0)

    story = [event.get("state", event["event"]) for event in first.events]
    for earlier, later in [("ready", "peerFound"), ("peerFound", "shakeBegan"), ("shakeBegan", "matched")]:
        assert story.index(earlier) < story.index(later)
    assert story.index("matched") < min(story.index("received"), story.index("sent"))
    assert first.seen("received", id=1, userName="Ben", new=True, peer=first.seen("peerFound")[0]["peer"])
    times = [event["time"] for event in first.events]
    assert times == sorted(times) and abs(times[-1] - time.time()) < 60
    assert stat.S_IMODE((aiko.folder / "device-key.pem").stat().st_mode) == 0o600


def test_shakes_that_do_not_overlap_do_not_match(person):
    aiko, ben, first, second = idle_pair(person, "--once")
    aiko.command("shake", "--seconds", 1)
    first.wait_for("shakeEnded")
    time.sleep(1.5)
    ben.command("shake", "--seconds", 1)
    assert (first.finish(), second.finish()) == (3, 3)
    assert first.seen("noMatch", reason="nobody") and second.seen("noMatch", reason="nobody")
    assert aiko.received() == ben.received() == []


def test_meeting_again_updates_the_contact_and_a_changed_profile_is_taken_up_at_once(person):
    aiko, ben, first, second = idle_pair(person)
    for meeting, title in enumerate(["Cartographer", "Captain"], 1):
        ben.command("profile", "set", "--title", title)
        aiko.command("shake", "--seconds", 2)
        ben.command("shake", "--seconds", 2)
        event = first.wait_for("received", count=meeting)
        assert (event["id"], event["userName"], event["new"]) == (1, "Ben", meeting == 1)
        first.wait_for("shakeEnded", count=meeting)
        second.wait_for("shakeEnded", count=meeting)
        time.sleep(1.5)
    assert [contact["profile"]["title"] for contact in aiko.received()] == ["Captain"]


def test_another_device_with_the_same_id_cannot_overwrite_a_contact(person, tmp_path):
    aiko, ben = person("Aiko"), person("Ben")
    impostor = Device(tmp_path / "impostor", "Impostor")
    impostor.command("profile", "set", "--name", "Not Ben", "--id", "ben")
    for other in ben, impostor:
        first = aiko.start("--replay", AIKO_SHAKE)
        second = other.start("--replay", AIKO_SHAKE, "--peer", first.address)
        assert (first.finish(), second.finish()) == (0, 0)
    assert aiko.received_names() == ["Ben", "Not Ben"]
    assert len({contact["device"] for contact in aiko.received()}) == 2


def test_looping_replays_of_different_lengths_line_up_on_every_loop(person):
    first = person("Aiko").start("--replay", AIKO_SHAKE, "--loop")
    second = person("Ben").start("--replay", BEN_SHAKE, "--loop", "--peer", first.address)
    for process in first, second:
        process.wait_for("received", count=3, timeout=60)
        assert not process.seen("noMatch")


def test_a_replay_that_is_alone_waits_and_says_so(person):
    run = person("Aiko").start("--replay", AIKO_SHAKE, "--timeout", 4)
    assert run.finish() == 3
    assert "Waiting for another device" in run.text and not run.seen("shakeBegan")


def test_a_capture_holds_no_profile_text(person, lan, tmp_path):
    a, b = lan(2).hosts
    # A raw socket stands in for tcpdump, which insists on changing to a user that a user namespace lacks.
    capture = a.start("/usr/bin/python3", "-c", CAPTURE, tmp_path / "packets")
    capture.wait_for_text("listening")
    words = ["Aikonomicon", "Benvolio", "private-note-text", "hidden@example.org"]
    flags = ["--note", words[2], "--email", words[3], "--image", PROFILES / "aiko.png"]
    runs = [person(n, h, flags).start(*UNASKED_SHAKE) for n, h in [(words[0], a), (words[1], b)]]
    assert [run.finish() for run in runs] == [0, 0]
    capture.stop()

    packets = (tmp_path / "packets").read_bytes()
    picture = (PROFILES / "aiko.png").read_bytes()
    assert len(packets) > 2 * len(picture) and b"_shakematch" in packets
    key = json.loads(shakematch("received", "--json", "--data-dir", tmp_path / "benvolio").stdout)[0]["device"]
    for secret in [
        *map(str.encode, words),
        picture[40:70],
        base64.b64encode(picture)[40:70],
        key.encode(),
        b"userName",
    ]:
        assert secret.lower() not in packets.lower()


CAPTURE = """
import socket, sys
wire = socket.socket(socket.AF_PACKET, socket.SOCK_RAW, socket.htons(3))
wire.bind(("eth0", 0))
with open(sys.argv[1], "wb", buffering=0) as file:
    print("listening", flush=True)
    while True:
        file.write(wire.recv(1 << 17))
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_a_signal_withdraws_the_advertisement(person, lan, number):
    a, b = lan(2).hosts
    browser = b.start("avahi-browse", "--parsable", "_shakematch._tcp")
    aiko = person("Aiko", a)
    run = aiko.start()
    browser.wait_for_text("+;eth0")
    assert run.stop(number) == 0
    browser.wait_for_text("-;eth0")
    assert not (aiko.folder / "control.socket").exists()


def test_without_avahi_it_says_so_once_and_keeps_trying(person, lan):
    hosts = lan(2, avahi=False).hosts
    runs = [person(n, h).start(*UNASKED_SHAKE) for n, h in zip(["Aiko", "Ben"], hosts, strict=True)]
    runs[0].wait_for_text("avahi-daemon")
    time.sleep(3)
    for host in hosts:
        host.start_bus()
        host.start_avahi()
    assert [run.finish() for run in runs] == [0, 0]
    assert sum("install" in line and "avahi-daemon" in line for line in runs[0].error_lines) == 1


def test_the_hook_gets_every_event_in_order_and_text_stays_text(person, tmp_path):
    name = "$(touch pwned); `touch pwned` \"'"
    aiko, ben = person("Aiko"), person("Ben")
    ben.command("profile", "set", "--name", name)
    hook = 'cat >> events; echo "$SHAKEMATCH_EVENT" >> names; echo noise'
    first = aiko.start("--replay", AIKO_SHAKE, "--on-event", hook, cwd=tmp_path)
    ben.start("--replay", AIKO_SHAKE, "--peer", first.address)
    assert first.finish() == 0
    assert (tmp_path / "events").read_text().splitlines() == first.lines
    assert (tmp_path / "names").read_text().split() == [event["event"] for event in first.events]
    assert first.seen("received", userName=name) and not (tmp_path / "pwned").exists()


def test_a_hook_that_hangs_is_stopped_and_delays_nothing(person):
    aiko, ben, first, second = idle_pair(person, "--on-event", "sleep 600")
    aiko.command("shake")
    ben.command("shake")
    eventually(lambda: aiko.received_names() == ["Ben"])
    first.wait_for_text("stopped at its time limit")
    second.popen.terminate()
    assert (first.stop(), second.finish()) == (0, 0)
