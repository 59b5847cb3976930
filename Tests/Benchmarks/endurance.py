"""Whether `run` grows over 10,000 exchanges. The limit on shakes a minute makes this last a quarter of an hour."""

import json
import math
import os
import tempfile
import time
from pathlib import Path
from runpy import run_path

from bench import ROOT, Device, isolate, report

CLIENT = run_path(str(ROOT / "Tests/Support/PythonPeer/peer.py"))
# Just under the limits of 64 partners a shake and 12 shakes a minute.
PARTNERS, PERIOD = 63, 5.2
EXCHANGES = 10_000
PRESS = 2
# By then the program has filled what it remembers of the last minute.
WARM_SHAKES = 20


def main() -> None:
    program = isolate()
    profile, identity = json.loads((ROOT / "Samples/Profiles/ben.json").read_text()), CLIENT["Identity"]()
    with tempfile.TemporaryDirectory() as folder, Device(program, Path(folder) / "a", "--match", "group") as device:
        readings: list[tuple[float, int]] = []
        while len(readings) * PARTNERS < EXCHANGES:
            # Each is a run and a contact that the device has never seen.
            peers = [
                CLIENT["Peer"](CLIENT["parse_address"](device.address), identity, "group") for _ in range(PARTNERS)
            ]
            for peer in peers:
                peer.greet()
            began, pressed = time.monotonic(), -math.inf
            for index, peer in enumerate(peers):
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
            descriptors = len(os.listdir(f"/proc/{device.process.pid}/fd"))
            readings.append((device.status("RssAnon") * 1024 / 1e6, descriptors))
        count, peak = len(device.seen("received")), device.status("VmHWM") * 1024 / 1e6
    (warm, warm_descriptors), (end, descriptors) = readings[WARM_SHAKES - 1], readings[-1]
    figure = f"heap {warm:.1f} MB after {WARM_SHAKES * PARTNERS}, {end:.1f} MB at the end; "
    figure += f"{warm_descriptors} and {descriptors} descriptors; {peak:.1f} MB resident at most"
    report(f"run, {count} exchanges", figure, "no growth", end <= warm * 1.05 and descriptors <= warm_descriptors)


if __name__ == "__main__":
    main()
