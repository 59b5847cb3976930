"""What `run` costs while nothing happens."""

import contextlib
import random
import tempfile
import time
from pathlib import Path

from bench import Device, isolate, peers, report, status_field

SECONDS = 30


def write_still(path: Path) -> None:
    noise = random.Random(1).gauss
    rows = (f"{n / 250:.3f},{noise(0, 0.003):.4f},{noise(0, 0.003):.4f},{noise(1, 0.003):.4f}\n" for n in range(30_000))
    path.write_text("time (s),x (g),y (g),z (g)\n" + "".join(rows))


def cost(device: Device) -> tuple[float, list[float]]:
    """The share of a core that it takes, and how often a second each thread wakes that does."""

    def totals() -> tuple[float, list[int]]:
        threads = device.threads()
        nanoseconds = sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads)
        return nanoseconds / 1e9, [status_field(thread / "status", "voluntary_ctxt_switches") for thread in threads]

    # By then the threads that helped it start have ended.
    time.sleep(12)
    before = totals()
    time.sleep(SECONDS)
    after = totals()
    wakings = [later - earlier for earlier, later in zip(before[1], after[1], strict=True)]
    return (after[0] - before[0]) / SECONDS, [count / SECONDS for count in wakings if count]


def main() -> None:
    program = isolate()
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        folder = Path(name)
        write_still(folder / "still.csv")
        with Device(program, folder / "silent") as device:
            wakings = cost(device)[1]
        figure = "wakings a second, by thread: " + (", ".join(f"{rate:.2f}" for rate in wakings) or "none")
        # A window may catch a timer at both of its ends.
        report("run, no motion coming", figure, "no timer above 1", all(rate <= 1 + 1 / SECONDS for rate in wakings))
        for count in [0, 50]:
            others = [stack.enter_context(Device(program, folder / str(number))) for number in range(count)]
            replay = ["--replay", folder / "still.csv", "--start-at", time.time()]
            with Device(program, folder / f"among-{count}", *replay, *peers(others)) as device:
                share, megabytes = cost(device)[0], device.status("VmHWM") * 1024 / 1e6
                assert len(device.seen("peerFound")) == count
            work = f"run, a still 250 Hz replay among {count} peers"
            figure = f"{share:.2%} of a core, {megabytes:.1f} MB"
            report(work, figure, "at most 1% and 30 MB", share <= 0.01 and megabytes <= 30)


if __name__ == "__main__":
    main()
