"""The largest cards over links that the kernel has slowed down, and an output that nobody reads."""

import fcntl
import os
import random
import time

import pytest
from faults import Couple, spoil_link, unplug
from harness import RECORDINGS, eventually, need
from PIL import Image

GROUP = ("--match", "group")


@pytest.fixture
def slow_couple(person, lan, tmp_path):
    """Two devices with pictures near the limit, each sending at this many kbit/s, just after their shake."""
    need("tc")
    Image.frombytes("RGB", (270, 270), random.Random(1).randbytes(270 * 270 * 3)).save(tmp_path / "noise.png")

    def shake(kilobits):
        network = lan(2)
        couple = Couple(
            lambda name, host: person(name, host, ["--image", tmp_path / "noise.png"]), network.hosts, [GROUP] * 2
        )
        assert len(couple.devices[0].profile()["userImage"]) * 3 / 4 > 215_000
        couple.meet()
        for host in network.hosts:
            host.shell(f"tc qdisc add dev eth0 root tbf rate {kilobits}kbit burst 4kb latency 400ms")
        couple.shake()
        return network, couple

    return shake


def test_the_largest_cards_cross_100_kbits_with_progress_and_receipts(slow_couple):
    _, couple = slow_couple(100)
    for run, device, other in zip(couple.runs, couple.devices, reversed(couple.devices), strict=True):
        run.wait_for("state", state="sent", timeout=120)
        received = run.wait_for("received", timeout=120)
        assert received["new"] and received["time"] - run.wait_for("textReceived")["time"] > 10
        assert len(run.seen("progress")) > 10 and not run.seen("unconfirmed")
        assert [(each["profile"], each["timesMet"]) for each in device.received()] == [(other.profile(), 1)]


def test_a_link_that_dies_in_the_picture_leaves_the_name(slow_couple):
    network, couple = slow_couple(100)
    for run in couple.runs:
        run.wait_for("textReceived")
    unplug(network, network.hosts[0])
    couple.runs[0].popen.kill()
    assert couple.runs[1].stop() == 0
    assert couple.runs[1].seen("incomplete") and couple.runs[1].seen("received", userName="Aiko")
    assert [device.received_names() for device in couple.devices] == [["Ben"], ["Aiko"]]


def test_delay_is_not_blamed_on_the_hand(person, lan):
    network = lan(2, avahi=False)
    spoil_link(network, network.hosts[0], loss=0, delay=0.25)
    start, runs = time.time() + 8, []
    for name, host, other in zip("ab", network.hosts, reversed(network.hosts), strict=True):
        flags = ["--no-discovery", "--listen", "4100", "--peer", f"{other.ip}:4100", "--match", "together"]
        runs.append(
            person(name, host).start(*flags, "--replay", RECORDINGS / f"together-{name}.csv", "--start-at", start)
        )
    for run in runs:
        run.finish()
        outcomes = [event["reason"] for event in run.seen("noMatch")]
        assert outcomes in (["slowNetwork"], ["unreachable"]) or (run.seen("received") and not outcomes)


def test_a_signal_ends_a_run_whose_output_is_a_full_pipe(person):
    reader, writer = os.pipe()
    os.write(writer, b"x" * fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ))
    aiko = person("Aiko")
    run = aiko.start(stdout=writer, stderr=writer)
    eventually(lambda: aiko.command("shake", status=None).returncode == 0)
    assert run.stop() == 0
    os.close(reader)
    os.close(writer)
