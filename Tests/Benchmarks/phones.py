"""Scripted guests on one host: two alone, and then rooms of 25 to 250 who all shake within a second."""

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
from dataclasses import dataclass
from pathlib import Path

from bench import RECORDINGS, ROOT, Event, isolate, report, status_field

sys.path.append(str(RECORDINGS))
generate = importlib.import_module("generate")

ROOMS = [25, 50, 100, 250]
# Seconds after which a couple that has no cards counts as failed.
PATIENCE = 60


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
        mark = f'"{name}"'
        while True:
            events = [json.loads(line) for line in self.log.read_text().split("\n")[:-1] if mark in line]
            events = [event for event in events if event["event"] == name]
            if len(events) >= count or time.time() > until:
                return events
            time.sleep(0.2)

    def processor_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


@contextlib.contextmanager
def party(program: Path, plan: list[Event]) -> Iterator[tuple[Running, Running]]:
    """The host has one core, and the guests have the others."""
    first, *others = map(str, sorted(os.sched_getaffinity(0)))
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        folder = Path(name)
        command = [program, "host", "--data-dir", folder, "--guests", "127.0.0.1:0", "--no-discovery", "--json"]
        host = stack.enter_context(contextlib.closing(Running(["taskset", "-c", first, *command], folder / "host")))
        url = host.events("guests", 1, time.time() + 10)[0]["url"]
        (folder / "plan").write_text(json.dumps(plan))
        rig = [sys.executable, ROOT / "Tests/Support/Rigs/guests.py", url, folder / "plan"]
        guests = Running(["taskset", "-c", ",".join(others) or first, *rig], folder / "guests")
        yield host, stack.enter_context(contextlib.closing(guests))


def two_alone(program: Path) -> None:
    couple = ((RECORDINGS / "shake-aiko.csv", 1.5), (RECORDINGS / "shake-ben.csv", 4.0))
    seconds = []
    for _ in range(3):
        start = time.time() + 3
        plan = [{"name": path.stem, "recording": str(path), "start": start - onset} for path, onset in couple]
        with party(program, plan) as (_, guests):
            times = [event["time"] for event in guests.events("code", 2, start + 10)]
            seconds.append(max(times) - start if len(times) == 2 else math.inf)
    median = statistics.median(seconds)
    report("shake to the code on both screens, two scripted phones", f"median {median:.2f} s", "1 s", median <= 1)


@dataclass
class Cost:
    processor_seconds: float
    megabytes: float


def room_plan(size: int, folder: Path) -> tuple[list[Event], float]:
    """Each guest has a synthetic shake of their own. In a room of odd size, the last has no partner."""
    chance = random.Random(size)
    for guest in range(size):
        motion = generate.shake(100 + 10 * guest, 1.5, 3.2, chance.uniform(3.5, 5.5), chance.uniform(2, 3), 1.0)
        generate.write(folder / str(guest), "one of a crowd", motion, 6, 60)
    # Only its size matters: that of a photo as the page scales it.
    card = {"userImage": base64.b64encode(b"\xff\xd8\xff" + chance.randbytes(25_000)).decode()}
    start = time.time() + 5 + size / 25
    plan: list[Event] = [
        {"name": str(n), "recording": str(folder / str(n)), "start": start + chance.random(), "card": card}
        for n in range(size)
    ]
    for number in range(size - size % 2):
        plan[number]["partner"] = str(number ^ 1)
    return plan, start


def room(program: Path, size: int) -> Cost:
    couples = size // 2
    with tempfile.TemporaryDirectory() as folder:
        plan, start = room_plan(size, Path(folder))
        with party(program, plan) as (host, guests):
            guests.events("joined", size, start)
            time.sleep(max(0.0, start - time.time()))
            before = host.processor_seconds()
            guests.events("exchanged", 2 * couples, start + PATIENCE)
            received = guests.events("received", 0, 0)
            peak = status_field(Path(f"/proc/{host.process.pid}/status"), "VmHWM") / 1024
            cost = Cost(host.processor_seconds() - before, peak)
            slowest = guests.events("slowestReply", 1, 0)[-1]["seconds"]
    cards = {(int(event["name"]), int(event["userName"])) for event in received}
    right = sum((2 * n, 2 * n + 1) in cards and (2 * n + 1, 2 * n) in cards for n in range(couples))
    wrong = sum(other != own ^ 1 for own, other in cards)
    median = statistics.median([event["time"] - start for event in received] or [math.inf])
    figure = f"{right} of {couples} couples right at the first shake, in a median {median:.0f} s; {wrong} wrong cards; "
    figure += f"slowest reply {slowest:.2f} s; {cost.megabytes:.0f} MB at most; {cost.processor_seconds:.2f} s of CPU"
    is_met = right == couples and not wrong and slowest <= 0.5 and cost.megabytes <= 150
    report(f"{size} guests who shake within 1 s, on one core", figure, "all right, 0.5 s, 150 MB", is_met)
    return cost


def main() -> None:
    program = isolate()
    two_alone(program)
    least, *_, most = [room(program, size) for size in ROOMS]
    growth = ROOMS[-1] / ROOMS[0]
    processor, memory = most.processor_seconds / least.processor_seconds, most.megabytes / least.megabytes
    figure = f"{processor:.1f} times the CPU time and {memory:.1f} times the memory"
    report(f"{growth:.0f} times the guests", figure, "in proportion", max(processor, memory) <= growth)


if __name__ == "__main__":
    main()
