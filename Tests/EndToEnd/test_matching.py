"""Modes, rooms and blocking, between real processes."""

import time

from harness import RECORDINGS, meet, shake, shared

UNASKED = ["--no-confirm"]


def test_twelve_in_a_group_exchange_once_each_and_leave_another_mode_out(person):
    group, outsider = [person(f"P{number}") for number in range(12)], person("Outsider")
    *runs, outside = meet([*group, outsider], *[["--match", "group", *UNASKED]] * 12, UNASKED)
    shake(outsider, seconds=15)
    start = time.monotonic()
    for number, device in enumerate(group):
        time.sleep(max(0, start + number * 2 / 11 - time.monotonic()))
        shake(device, seconds=15)
    for run in runs:
        run.wait_for("state", state="sent", count=11)
        run.wait_for("received", count=11)
    for device, run in zip(group, runs, strict=True):
        assert run.stop() == 0
        assert len(run.seen("received")) == len(run.seen("state", state="matched")) == 11
        assert sorted(device.received_names()) == sorted(other.name for other in group if other is not device)
    assert outsider.received() == [] and not outside.seen("state", state="matched")


def test_two_couples_at_the_same_instant_each_get_their_own_partner(person, lan):
    table = shared("motion/pairs.tsv")
    pairs = [line.split("\t")[:2] for line in table.read_text().splitlines() if line.endswith("\ttogether")]
    recordings = [table.parent / name for name in pairs[0] + pairs[1]]
    devices = [person(name, host) for name, host in zip(["Aiko", "Ben", "Cleo", "Dev"], lan(4).hosts, strict=True)]
    partners = [["Ben"], ["Aiko"], ["Dev"], ["Cleo"]]
    start = time.time() + 6
    flags = ["--match", "together", "--start-at", start]
    runs = [device.start("--replay", path, *flags) for device, path in zip(devices, recordings, strict=True)]
    assert [run.finish() for run in runs] == [0] * 4
    assert [device.received_names() for device in devices] == partners
    assert all(len({event["peer"] for event in run.seen("state", state="shaking")}) == 3 for run in runs)


def test_together_takes_devices_that_moved_as_one(person):
    first = person("Aiko").start("--replay", RECORDINGS / "together-a.csv", "--loop", "--match", "together")
    second = person("Ben").start("--replay", RECORDINGS / "together-b.csv", "--loop", "--peer", first.address)
    first.wait_for("received", userName="Ben", timeout=90)
    second.wait_for("received", userName="Aiko")


def test_one_gives_nothing_and_the_other_only_some_fields(person):
    aiko, ben = person("Aiko"), person("Ben", flags=["--email", "ben@example.org", "--note", "private"])
    first, second = meet(
        [aiko, ben], ["--receive-only", "--once", *UNASKED], ["--share", "name,emails", "--once", *UNASKED]
    )
    shake(aiko, ben)
    assert (first.finish(), second.finish()) == (0, 0)
    assert [contact["profile"] for contact in aiko.received()] == [
        {"userName": "Ben", "userID": None, "userImage": None, "emails": ["ben@example.org"]}
    ]
    assert ben.received() == [] and "gave no card" in second.text and not first.seen("state", state="sent")


def test_a_shaker_in_another_room_is_neither_partner_nor_rival(person):
    aiko, ben, cleo = person("Aiko"), person("Ben"), person("Cleo")
    runs = meet([aiko, ben], *[["--room", "attic", *UNASKED]] * 2)
    outside = cleo.start(*UNASKED, "--room", "cellar", "--peer", runs[0].address, "--peer", runs[1].address)
    outside.wait_for("ready")
    shake(cleo, aiko, ben)
    for run in runs:
        run.wait_for("state", state="sent")
    outside.wait_for("noMatch", reason="nobody")
    assert [device.received_names() for device in (aiko, ben, cleo)] == [["Ben"], ["Aiko"], []]
    assert not outside.seen("peerFound")


def test_a_blocked_device_gets_nothing_until_it_is_unblocked(person):
    aiko, ben = person("Aiko"), person("Ben")
    runs = meet([aiko, ben], UNASKED, UNASKED)

    def shake_and_expect(number, event, count):
        shake(aiko, ben, seconds=4)
        for run in runs:
            run.wait_for(event, count=count)
            run.wait_for("shakeEnded", count=number)

    shake_and_expect(1, "received", 1)
    aiko.command("block", 1)
    shake_and_expect(2, "noMatch", 1)
    assert [len(run.seen("received")) for run in runs] == [1, 1]
    aiko.command("unblock", 1)
    shake_and_expect(3, "received", 2)
