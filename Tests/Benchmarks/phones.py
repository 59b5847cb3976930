"""Scripted guests on one host: two alone beside two Linux devices, and then 200 at once."""

import base64
import contextlib
import importlib
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bench import RECORDINGS, ROOT, Event, isolate, report, status_field
from latency import time_to_store

sys.path.append(str(RECORDINGS))
generate = importlib.import_module("generate")

GUESTS = 200
# Seconds between the starts of couples, so that about a dozen are shaking at any time.
STAGGER = 0.3


class Running:
    """A program whose lines of JSON go to a file."""

    def __init__(self, command: list[object], log: Path) -> None:
        self.log = log
        with log.open("w") as output:
            self.process = subprocess.Popen(list(map(str, command)), stdout=output)

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()

    def events(self, name: str, count: int, until: float) -> list[Event]:
        """Waits for so many, and returns those that there are."""
        while True:
            events = [json.loads(line) for line in self.log.read_text().split("\n")[:-1] if f'"{name}"' in line]
            if len(events) >= count or time.time() > until:
                return events
            time.sleep(0.2)

    def processor_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    def load_until(self, end: float) -> float:
        began = time.time()
        before = self.processor_seconds()
        time.sleep(max(1.0, end - began))
        return (self.processor_seconds() - before) / (time.time() - began)


@contextlib.contextmanager
def party(program: Path, plan: list[Event], *options: str) -> Iterator[tuple[Running, Running]]:
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        folder = Path(name)
        command = [program, "host", "--data-dir", folder, "--guests", "127.0.0.1:0", "--no-discovery", "--json"]
        host = stack.enter_context(contextlib.closing(Running([*command], folder / "host")))
        url = host.events("guests", 1, time.time() + 10)[0]["url"]
        (folder / "plan").write_text(json.dumps(plan))
        rig = [sys.executable, ROOT / "Tests/Support/Rigs/guests.py", url, folder / "plan", *options]
        yield host, stack.enter_context(contextlib.closing(Running(rig, folder / "guests")))


def two_alone(program: Path) -> None:
    couple = ((RECORDINGS / "shake-aiko.csv", 1.5), (RECORDINGS / "shake-ben.csv", 4.0))
    phones = []
    for _ in range(3):
        start = time.time() + 3
        plan = [{"name": path.stem, "recording": str(path), "start": start - onset} for path, onset in couple]
        with party(program, plan) as (_, guests):
            times = [event["time"] for event in guests.events("received", 2, start + 10)]
            phones.append(max(times) - start if len(times) == 2 else math.inf)
    phone = statistics.median(phones)
    linux = statistics.median(time_to_store(program, couple, [], "pair") for _ in range(3))
    figure = f"median {phone:.2f} s, beside {linux:.2f} s for two Linux devices"
    report("shake to both cards, two scripted phones", figure, "at most 0.4 s more", phone - linux <= 0.4)


def crowd(program: Path, folder: Path, *options: str) -> None:
    """Each couple holds its two phones together, and has a synthetic motion of its own."""
    chance = random.Random(1)
    for couple in range(GUESTS // 2):
        motion = generate.shake(100 + 10 * couple, 1.5, 3.2, chance.uniform(3.5, 5.5), chance.uniform(2, 3), 1.0)
        generate.write(folder / f"{couple}a", "one of a couple", motion, 6, 60)
        generate.write(folder / f"{couple}b", "the other", generate.turned(motion, 2.1, 2.6), 6, 60)
    # Only its size matters: that of a photo as the page scales it.
    picture = base64.b64encode(b"\xff\xd8\xff" + chance.randbytes(25_000)).decode()
    start = time.time() + 15
    plan = [
        {
            "name": f"{n}{side}",
            "recording": str(folder / f"{n}{side}"),
            "start": start + n * STAGGER,
            "picture": picture,
        }
        for n in range(GUESTS // 2)
        for side in "ab"
    ]
    with party(program, plan, *options) as (host, guests):
        guests.events("joined", GUESTS, start)
        resting = host.load_until(start)
        busy = host.load_until(start + GUESTS / 2 * STAGGER + 4)
        cards = {(event["name"], event["userName"]) for event in guests.events("received", GUESTS, time.time() + 10)}
        megabytes = status_field(Path(f"/proc/{host.process.pid}/status"), "VmHWM") / 1024
    right = sum(own[:-1] == other[:-1] for own, other in cards)
    figure = f"{resting:.0%} of a core before, {busy:.0%} while 100 couples shake in 30 s; {megabytes:.0f} MB at most; "
    figure += f"{right} right cards and {len(cards) - right} wrong"
    work = f"{GUESTS} guests at 60 samples a second" + (", none ever at rest" if options else "")
    report(work, figure, "one core, 150 MB, all right", busy < 1 and megabytes <= 150 and right == len(cards) == GUESTS)


def main() -> None:
    program = isolate()
    two_alone(program)
    with tempfile.TemporaryDirectory() as folder:
        crowd(program, Path(folder))
        crowd(program, Path(folder), "--hurried")


if __name__ == "__main__":
    main()
