#!/usr/bin/env python3
"""Measure matching through a broker: a full room against rooms of two.

    swift build -c release --product ShakeCrowd && Tests/Benchmarks/broker.py .build/release

A real Mosquitto runs with Samples/Broker in a network namespace of its own. The pairs replay synthetic shakes in
`together` mode, at random moments that average one pair a second, so strangers' shakes do coincide.
"""

import argparse
import contextlib
import json
import math
import os
import random
import runpy
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
MOTION = runpy.run_path(str(ROOT / "Samples/Recordings/generate.py"))
INSIDE = "SHAKEMATCH_BENCHMARK_NAMESPACE"
PASSWORD = "benchmark"
SHAKE_START = 1.0
PROCESSES = 10
Event = dict[str, Any]


@dataclass
class Outcome:
    pairs: int
    right: int
    wrong: int
    coinciding: int
    match_to_stored: list[float]
    shake_to_stored: list[float]
    troubles: Counter[str]
    to_everyone: int
    to_one: int
    broker_seconds: float
    all_seconds: float
    load: float


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[math.ceil(share * len(values)) - 1] if values else math.inf


def wait(condition: Callable[[], object], until: float) -> bool:
    while not condition():
        if time.time() > until:
            return False
        time.sleep(0.5)
    return True


@contextlib.contextmanager
def running(command: list[str], log: Path, folder: Path, quiet: bool = False) -> Iterator[subprocess.Popen[bytes]]:
    with log.open("wb") as output:
        command = ["setpriv", "--pdeathsig", "KILL", *command]
        process = subprocess.Popen(
            command, cwd=folder, stdin=subprocess.PIPE, stdout=output, stderr=output if quiet else None
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def is_listening() -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", 1883)) == 0


@contextlib.contextmanager
def broker(folder: Path) -> Iterator[tuple[int, Path]]:
    """Starts Mosquitto, and gives its process id and the file that lists the topic of every message that it passes."""
    shutil.copytree(ROOT / "Samples/Broker", folder)
    (folder / "passwords").write_text(f"guest:{PASSWORD}\nbridge:{PASSWORD}\n")
    subprocess.run(["mosquitto_passwd", "-U", "passwords"], cwd=folder, check=True)
    # Under an id that isn't root, Mosquitto doesn't try to become a user who can't read the folder.
    with running(["unshare", "--user", "mosquitto", "-c", "mosquitto.conf"], folder / "log", folder, True) as server:
        if not wait(is_listening, time.time() + 20):
            sys.exit("Mosquitto did not start:\n" + (folder / "log").read_text())
        count = ["mosquitto_sub", "-h", "127.0.0.1", "-u", "bridge", "-P", PASSWORD, "-t", "#", "-F", "%t"]
        with running(count, folder / "topics", folder):
            yield server.pid, folder / "topics"


def write_pair(folder: Path, pair: int, chance: random.Random) -> None:
    """One motion of the pair's own, felt at two sample rates and in two orientations."""
    seconds, hertz, strength = chance.uniform(2.6, 3.2), chance.uniform(3.5, 6), chance.uniform(2.2, 3)
    motion = MOTION["shake"](100 * pair, SHAKE_START, seconds, hertz, strength, unevenness=1.0)
    turned = MOTION["turned"](motion, chance.uniform(0, math.tau), chance.uniform(0, math.tau))
    MOTION["write"](folder / f"a{pair}.csv", "shaken as one", motion, 5, 100)
    MOTION["write"](folder / f"b{pair}.csv", "shaken as one", turned, 5, 50)


def events_in(logs: list[Path]) -> list[Event]:
    return [json.loads(line) for log in logs for line in log.read_text().split("\n")[:-1]]


def run_crowd(program: Path, folder: Path, members: list[Event], start: float, end: float) -> tuple[list[Event], float]:
    """Gives the events, and the load average while the pairs shook."""
    profile = json.loads((ROOT / "Samples/Profiles/aiko.json").read_text())
    plan = {"broker": "mqtt://127.0.0.1", "user": "guest", "password": PASSWORD, "folder": str(folder)}
    logs = [folder / f"events{share}" for share in range(PROCESSES)]
    with contextlib.ExitStack() as stack:
        for share, log in enumerate(logs):
            # Partners are neighbours in the list, and so never share a process.
            path = folder / f"plan{share}.json"
            path.write_text(json.dumps(plan | {"profile": profile, "members": members[share::PROCESSES]}))
            stack.enter_context(running([str(program), str(path)], log, folder))

        def joined() -> int:
            return len(
                {e["device"] for e in events_in(logs) if e.get("detail", "").startswith(("Connected", "Playing"))}
            )

        if not wait(lambda: joined() == len(members), start):
            sys.exit(f"Only {joined()} of {len(members)} engines joined before the first shake.")
        time.sleep(max(0, end - time.time()))
        load = os.getloadavg()[0]
        shakers = {member["name"] for member in members if "recording" in member}
        outcomes = ("received", "noMatch", "failed")
        wait(lambda: shakers <= {e["device"] for e in events_in(logs) if e["event"] in outcomes}, end + 45)
        return events_in(logs), load


def measure(program: Path, folder: Path, engines: int, pairs: int, one_room: bool) -> Outcome:
    chance, before = random.Random(8), sum(os.times()[2:4])
    folder.mkdir()
    for pair in range(pairs):
        write_pair(folder, pair, chance)
    with broker(folder / "broker") as (server, topics):
        start = time.time() + 5 + engines / 25
        moments = [start + chance.uniform(0, pairs) for _ in range(pairs)]
        members: list[Event] = [
            {"name": name, "room": "hall" if one_room else str(pair), "recording": f"{name}.csv", "startAt": moment}
            for pair, moment in enumerate(moments)
            for name in (f"a{pair}", f"b{pair}")
        ]
        members += [{"name": f"idle{index}", "room": "hall"} for index in range(engines - 2 * pairs)]
        events, load = run_crowd(program, folder, members, start, max(moments) + 5)
        ticks = sum(map(int, Path(f"/proc/{server}/stat").read_text().split()[13:15]))
        levels = [line.split("/")[3:] for line in topics.read_text().split("\n")[:-1]]

    def partner(name: str) -> str:
        return {"a": "b", "b": "a"}.get(name[0], "?") + name[1:]

    received = [e for e in events if e["event"] == "received"]
    stored = {e["device"]: e["time"] for e in received if e["detail"] == partner(e["device"])}
    misled = {e["device"][1:] for e in received if e["detail"] != partner(e["device"])}
    matched = {e["device"]: e["time"] for e in events if e["event"] == "matched"}
    both = {p: (f"a{p}", f"b{p}") for p in range(pairs) if f"a{p}" in stored and f"b{p}" in stored}
    done = {pair: max(stored[name] for name in names) for pair, names in both.items()}
    troubles = [e["detail"] for e in events if e["event"] in ("noMatch", "failed", "notice")]
    return Outcome(
        pairs=pairs,
        right=len(both),
        wrong=len(misled),
        coinciding=sum(one_room and sum(abs(m - other) <= 0.15 for other in moments) > 1 for m in moments),
        match_to_stored=[done[pair] - min(matched[name] for name in names) for pair, names in both.items()],
        shake_to_stored=[done[pair] - moments[pair] - SHAKE_START for pair in both],
        troubles=Counter(trouble for trouble in troubles if not trouble.startswith(("Connected", "Playing"))),
        to_everyone=sum(level[0] == "all" for level in levels),
        to_one=sum(level[0] == "to" and level[1] != level[2] for level in levels),
        broker_seconds=ticks / os.sysconf("SC_CLK_TCK"),
        all_seconds=sum(os.times()[2:4]) - before,
        load=load,
    )


def report(title: str, outcome: Outcome) -> None:
    def times(values: list[float]) -> str:
        return (
            f"median {1000 * percentile(values, 0.5):.0f} ms, 95th percentile {1000 * percentile(values, 0.95):.0f} ms"
        )

    pairs = outcome.pairs
    print(f"{title} (load average {outcome.load:.1f} on {os.cpu_count()} cores)")
    print(f"  right: {outcome.right} of {pairs} pairs ({outcome.right / pairs:.1%})")
    print(
        f"  wrong: {outcome.wrong} ({outcome.wrong / pairs:.1%}); {outcome.coinciding} began within 0.15 s of strangers"
    )
    print(f"  first match to both stored: {times(outcome.match_to_stored)}")
    print(f"  start of the shake to both stored: {times(outcome.shake_to_stored)}")
    print(
        f"  messages a pair: {outcome.to_everyone / pairs:.1f} to the room, {outcome.to_one / pairs:.1f} to one device"
    )
    print(f"  CPU time: {outcome.all_seconds:.1f} s, of which the broker took {outcome.broker_seconds:.1f} s")
    for trouble, count in outcome.troubles.most_common(5):
        print(f"  {count} x {trouble}")
    sys.stdout.flush()


def enter_namespace() -> None:
    """Starts this script again where the only network is a loopback of its own, and descriptors are plenty."""
    here = os.readlink("/proc/self/ns/net")
    if os.environ.get(INSIDE, here) == here:
        prepare = 'ip link set lo up && ulimit -n "$(ulimit -Hn)" && exec "$@"'
        command = [
            "unshare",
            "--user",
            "--map-root-user",
            "--net",
            "sh",
            "-c",
            prepare,
            "sh",
            sys.executable,
            *sys.argv,
        ]
        os.execvpe("unshare", command, os.environ | {INSIDE: here, "PATH": os.environ["PATH"] + ":/usr/sbin:/sbin"})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path, help="the folder that holds ShakeCrowd")
    parser.add_argument("--engines", type=int, default=1000)
    parser.add_argument("--pairs", type=int, default=200)
    arguments = parser.parse_args()
    program, engines, pairs = (arguments.build / "ShakeCrowd").resolve(), arguments.engines, arguments.pairs
    if not program.exists():
        parser.error(f"{program} is missing; build it with `swift build -c release --product ShakeCrowd`")
    if not 2 <= 2 * pairs <= engines <= 5000:
        parser.error("it takes from 1 pair up to half as many as there are engines, and at most 5,000 engines")
    enter_namespace()

    few = min(pairs, 40)
    with tempfile.TemporaryDirectory() as scratch:
        reference = measure(program, Path(scratch) / "two", 2 * few, few, one_room=False)
        report(f"{few} rooms of two", reference)
        crowd = measure(program, Path(scratch) / "full", engines, pairs, one_room=True)
        report(f"One room of {engines}", crowd)
    slow, quick = (percentile(outcome.match_to_stored, 0.95) for outcome in (crowd, reference))
    bound = max(3 * quick, 0.25)
    is_quick = slow <= bound < math.inf
    print(f"Match to stored, 95th percentile: {slow / quick:.1f} times that of a room of two.")
    print(f"{1000 * slow:.0f} ms is {'within' if is_quick else 'OVER'} the bound of {1000 * bound:.0f} ms.")
    return 0 if is_quick and crowd.wrong == 0 and crowd.right >= 0.8 * pairs else 1


if __name__ == "__main__":
    sys.exit(main())
