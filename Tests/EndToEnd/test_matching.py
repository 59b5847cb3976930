"""Modes and consent, between real processes."""

import time

import pytest
from harness import RECORDINGS, shared

REST = ("--replay", RECORDINGS / "rest.csv", "--loop")


def meet(devices, *flags):
    """Starts resting devices on loopback, each with its own flags, and waits until all have found all."""
    runs = []
    for device, own in zip(devices, flags, strict=True):
        runs.append(device.start(*REST, *own, *[word for run in runs for word in ("--peer", run.address)]))
    for run in runs:
        run.wait_for("peerFound", count=len(runs) - 1)
    return runs


def shake(*devices, seconds=6):
    for device in devices:
        device.command("shake", "--seconds", seconds)


def test_twelve_in_a_group_exchange_once_each_and_leave_another_mode_out(person):
    group, outsider = [person(f"P{number}") for number in range(12)], person("Outsider")
    *runs, outside = meet([*group, outsider], *[["--match", "group"]] * 12, [])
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
    # Commitments close at a fixed time, so a busy machine may need another try. It may never get a wrong partner.
    for _ in range(3):
        start = time.time() + 6
        runs = [d.start("--replay", r, "--start-at", start) for d, r in zip(devices, recordings, strict=True)]
        statuses = [run.finish() for run in runs]
        names = [device.received_names() for device in devices]
        assert all(got in ([], partner) for got, partner in zip(names, partners, strict=True))
        if statuses == [0] * 4:
            break
    assert statuses == [0] * 4 and names == partners
    assert all(len({event["peer"] for event in run.seen("state", state="shaking")}) == 3 for run in runs)


def test_together_takes_devices_that_moved_as_one(person):
    first = person("Aiko").start("--replay", RECORDINGS / "together-a.csv", "--loop", "--match", "together")
    second = person("Ben").start("--replay", RECORDINGS / "together-b.csv", "--loop", "--peer", first.address)
    first.wait_for("received", userName="Ben", timeout=90)
    second.wait_for("received", userName="Aiko")


@pytest.mark.parametrize("answer", ["accept", "decline"])
def test_confirm_shows_one_code_and_waits_for_both(person, answer):
    aiko, ben = person("Aiko"), person("Ben")
    runs = meet([aiko, ben], ["--confirm"], ["--confirm"])
    shake(aiko, ben)
    (code,) = {run.wait_for("confirm")["code"] for run in runs}
    assert len(code) == 6 and code.isdigit()
    aiko.command("accept")
    time.sleep(0.5)
    assert aiko.received() == ben.received() == []
    ben.command(answer)
    for run in runs:
        run.wait_for("state", state="sent") if answer == "accept" else run.wait_for("noMatch", reason="declined")
    assert aiko.received_names() + ben.received_names() == (["Ben", "Aiko"] if answer == "accept" else [])


def test_one_gives_nothing_and_the_other_only_some_fields(person):
    aiko, ben = person("Aiko"), person("Ben", flags=["--email", "ben@example.org", "--note", "private"])
    first, second = meet([aiko, ben], ["--receive-only", "--once"], ["--share", "name,emails", "--once"])
    shake(aiko, ben)
    assert (first.finish(), second.finish()) == (0, 0)
    assert [contact["profile"] for contact in aiko.received()] == [
        {"userName": "Ben", "userID": None, "userImage": None, "emails": ["ben@example.org"]}
    ]
    assert ben.received() == [] and "gave no profile" in second.text and not first.seen("state", state="sent")


def test_a_shaker_in_another_room_is_neither_partner_nor_rival(person):
    aiko, ben, cleo = person("Aiko"), person("Ben"), person("Cleo")
    runs = meet([aiko, ben], ["--room", "attic"], ["--room", "attic"])
    outside = cleo.start(*REST, "--room", "cellar", "--peer", runs[0].address, "--peer", runs[1].address)
    outside.wait_for("ready")
    shake(cleo, aiko, ben)
    for run in runs:
        run.wait_for("state", state="sent")
    outside.wait_for("noMatch", reason="nobody")
    assert [device.received_names() for device in (aiko, ben, cleo)] == [["Ben"], ["Aiko"], []]
    assert not outside.seen("peerFound")


def test_a_blocked_device_gets_nothing_until_it_is_unblocked(person):
    aiko, ben = person("Aiko"), person("Ben")
    runs = meet([aiko, ben], [], [])

    def shake_and_expect(number, event, count):
        shake(aiko, ben, seconds=4)
        for run in runs:
            run.wait_for(event, count=count)
            run.wait_for("shakeEnded", count=number)

    shake_and_expect(1, "received", 1)
    aiko.command("block", 1)
    shake_and_expect(2, "noMatch", 1)
    assert [len(run.seen("state", state="matched")) for run in runs] == [1, 1]
    aiko.command("unblock", 1)
    shake_and_expect(3, "received", 2)
