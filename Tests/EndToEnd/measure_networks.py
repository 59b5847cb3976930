"""Figures for Docs/performance.md. Run by name, with -s, on a quiet machine; it is no part of the test suite."""

import statistics
import time

from faults import Couple, present, replug, spoil_link, unplug
from harness import eventually


def show(what, values):
    print(f"\n{what}: median {statistics.median(values):.2f} s, longest {max(values):.2f} s, of {len(values)}")


def test_from_start_to_found(lan, person):
    a, b = lan(2).hosts
    person("Aiko", a).start().wait_for("ready")
    time.sleep(3)
    ben, times = person("Ben", b), []
    for _ in range(20):
        start = time.time()
        run = ben.start()
        times.append(run.wait_for("peerFound")["time"] - start)
        run.stop()
        time.sleep(1)
    show("From starting `run` to finding a running peer", times)


def test_from_unplugged_to_lost_and_back(lan, person):
    network = lan(2)
    run, lost, found = Couple(person, network.hosts).meet().runs[0], [], []
    for turn in range(1, 5):
        time.sleep(2 * turn - 2)
        start = time.time()
        unplug(network, network.hosts[1])
        lost.append(run.wait_for("peerLost", turn)["time"] - start)
        start = time.time()
        replug(network, network.hosts[1])
        found.append(run.wait_for("peerFound", turn + 1)["time"] - start)
    show("From unplugging to lost", lost)
    show("From plugging in again to found", found)


def test_shakes_over_a_bad_link(lan, person):
    network = lan(2)
    spoil_link(network, network.hosts[1], loss=0.2, delay=0.2)
    couple, times, trials = Couple(person, network.hosts), [], 12
    for _ in range(trials):
        eventually(lambda: all(map(present, couple.runs)))
        start = time.time()
        couple.shake()
        while time.time() < start + 20:
            arrivals = [event["time"] for run in couple.runs for event in run.seen("received") if event["time"] > start]
            if len(arrivals) == 2:
                times.append(max(arrivals) - start)
                break
            time.sleep(0.1)
        time.sleep(max(start + 8 - time.time(), 2))
    show(f"From one shake to both stored, with 20% lost and 200 ms each way, in {trials} trials", times)
    print([event["reason"] for run in couple.runs for event in run.seen("noMatch")])
