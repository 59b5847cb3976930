"""Whether `run` grows over 10,000 exchanges, or under its commands. The limit on shakes makes it last 20 minutes."""

import contextlib
import json
import math
import os
import tempfile
import time
from pathlib import Path
from runpy import run_path

from bench import ROOT, Device, isolate, peers, report

CLIENT = run_path(str(ROOT / "Tests/Support/PythonPeer/peer.py"))
# Just under the limits of 64 partners a shake and 12 shakes a minute.
PARTNERS, PERIOD = 63, 5.2
EXCHANGES = 10_000
PRESS = 2
# By then the program has filled what it remembers of the last minute.
WARM_SHAKES = 20
# In all, well past the usual limit of 1,024 open descriptors.
TURNS, REPEATS = 24, 100


def usage(device: Device) -> tuple[float, int]:
    """Its heap in MB, and its open descriptors."""
    return device.status("RssAnon") * 1024 / 1e6, len(os.listdir(f"/proc/{device.process.pid}/fd"))


def report_growth(work: str, warm: tuple[float, int], end: tuple[float, int], more: str = "") -> None:
    figure = f"heap {warm[0]:.1f} MB once warm, {end[0]:.1f} MB at the end; {warm[1]} and {end[1]} descriptors{more}"
    report(work, figure, "no growth", end[0] <= warm[0] * 1.05 and end[1] <= warm[1])


def pick_and_answer(devices: list[Device], turn: int) -> None:
    """All three shake. The first picks the third and declines, then picks the second and accepts."""
    first, second, third = devices
    asked = [len(device.seen("choose")) for device in devices]
    for device in devices:
        device.request("shake", seconds=1)
    numbers = [device.wait_for("choose", count + 1)["number"] for device, count in zip(devices, asked, strict=True)]
    time.sleep(0.5)
    for number, answer in [(numbers[2], "decline"), (numbers[1], "accept")]:
        shown = len(first.seen("confirm"))
        first.command("pick", number)
        code = first.wait_for("confirm", shown + 1)["code"]
        first.command(answer, code)
    second.command("accept", code)
    first.wait_for("received", turn + 1)
    third.command("decline")


def commands(program: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        devices: list[Device] = []
        for name in "abc":
            devices.append(stack.enter_context(Device(program, Path(folder) / name, *peers(devices))))
        # A pause frees the port, so the device under test is the one that knows the others' addresses.
        devices.reverse()
        device, readings = devices[0], []
        for turn in range(TURNS):
            for _ in range(REPEATS):
                for action in ["pause", "status", "resume", "reload", "page"]:
                    assert "refusal" not in device.request(action), action
                for action in ["accept", "decline", "pick"]:
                    assert "refusal" in device.request(action, digits="0000"), action
            time.sleep(PERIOD)
            pick_and_answer(devices, turn)
            time.sleep(3)
            readings.append(usage(device))
        device.command("stop")
        assert device.process.wait() == 0
    report_growth(f"run, each command {TURNS * REPEATS} times", readings[TURNS // 3], readings[-1])


def exchanges(program: Path) -> None:
    profile, identity = json.loads((ROOT / "Samples/Profiles/ben.json").read_text()), CLIENT["Identity"]()
    flags = ["--match", "group", "--no-confirm"]
    with tempfile.TemporaryDirectory() as folder, Device(program, Path(folder) / "a", *flags) as device:
        readings: list[tuple[float, int]] = []
        while len(readings) * PARTNERS < EXCHANGES:
            # Each is a run and a contact that the device has never seen.
            clients = [
                CLIENT["Peer"](CLIENT["parse_address"](device.address), identity, "group") for _ in range(PARTNERS)
            ]
            for peer in clients:
                peer.greet()
            began, pressed = time.monotonic(), -math.inf
            for index, peer in enumerate(clients):
                # The shake goes on for as long as the partners take.
                if time.monotonic() - pressed > PRESS / 2:
                    pressed = time.monotonic()
                    device.command("shake", "--seconds", str(PRESS))
                peer.next_shaking_hint()
                peer.exchange(profile | {"userID": f"{len(readings)}-{index}"})
                peer.leave()
            # A busy machine makes a shake longer, and the rest must grow with it.
            took = time.monotonic() - began
            time.sleep(max(PERIOD - took, 2 + 0.6 * (took + 2)))
            readings.append(usage(device))
        count, peak = len(device.seen("received")), device.status("VmHWM") * 1024 / 1e6
    report_growth(
        f"run, {count} exchanges", readings[WARM_SHAKES - 1], readings[-1], f"; {peak:.1f} MB resident at most"
    )


def main() -> None:
    program = isolate()
    commands(program)
    exchanges(program)


if __name__ == "__main__":
    main()
