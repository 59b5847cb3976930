"""What `run` costs on this machine's own processor while a still recording plays."""

import contextlib
import random
import tempfile
import time
from pathlib import Path

from bench import Device, isolate, peers, report

SECONDS = 30


def write_still(path: Path) -> None:
    noise = random.Random(1).gauss
    rows = (f"{n / 250:.3f},{noise(0, 0.003):.4f},{noise(0, 0.003):.4f},{noise(1, 0.003):.4f}\n" for n in range(30_000))
    path.write_text("time (s),x (g),y (g),z (g)\n" + "".join(rows))


def share_of_core(device: Device) -> float:
    def seconds() -> float:
        threads = Path(f"/proc/{device.process.pid}/task").iterdir()
        return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9

    # By then the threads that helped it start have ended.
    time.sleep(12)
    before = seconds()
    time.sleep(SECONDS)
    return (seconds() - before) / SECONDS


def main() -> None:
    program = isolate()
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        folder = Path(name)
        write_still(folder / "still.csv")
        for count in [0, 50]:
            others = [stack.enter_context(Device(program, folder / str(number))) for number in range(count)]
            replay = ["--replay", folder / "still.csv", "--start-at", time.time()]
            with Device(program, folder / f"among-{count}", *replay, *peers(others)) as device:
                share, megabytes = share_of_core(device), device.status("VmHWM") * 1024 / 1e6
                assert len(device.seen("peerFound")) == count
            work = f"run, a still 250 Hz replay among {count} peers"
            figure = f"{share:.2%} of a core, {megabytes:.1f} MB"
            report(work, figure, "at most 1% and 30 MB", share <= 0.01 and megabytes <= 30)


if __name__ == "__main__":
    main()
