"""How long two people wait: for the code, after their yes, and where a standing yes leaves nothing to answer."""

import contextlib
import math
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from bench import CORPUS, RECORDINGS, Device, corpus_table, isolate, peers, report

# The simple rule, which this is measured against, waits for three seconds of shaking.
SIMPLE_TIMER = 3.0
KIND = "real" if CORPUS.exists() else "synthetic"
# A recording, and the time in it at which the shake begins.
Clip = tuple[Path, float]
Couple = tuple[Clip, Clip]


def couples_apart() -> list[Couple]:
    clips = [(CORPUS / row["file"], float(row["onset"])) for row in corpus_table("clips.tsv") if row["onset"]]
    # Clips that are far apart in the table come from different recordings, and mostly from different people.
    half = len(clips) // 2
    synthetic = ((RECORDINGS / "shake-aiko.csv", 1.5), (RECORDINGS / "shake-ben.csv", 4.0))
    return list(zip(clips[:half], clips[half:], strict=False)) or [synthetic] * 5


def couples_together() -> list[Couple]:
    rows = [row for row in corpus_table("pairs.tsv") if row["label"] == "together"]
    synthetic = ((RECORDINGS / "together-a.csv", 1.5), (RECORDINGS / "together-b.csv", 1.5))
    return [((CORPUS / row["a"], 0.0), (CORPUS / row["b"], 0.0)) for row in rows] or [synthetic] * 5


@contextlib.contextmanager
def shaking(program: Path, couple: Couple, *flags: str) -> Iterator[tuple[list[Device], float]]:
    """Runs the couple's two devices, and gives the moment at which both shakes begin."""
    start = time.time() + 1 + max(3.0, *(onset for _, onset in couple))
    # Beside the build, since /tmp may be in memory, where a commit costs nothing.
    with tempfile.TemporaryDirectory(dir=program.parent) as folder, contextlib.ExitStack() as stack:
        devices: list[Device] = []
        for name, (recording, onset) in zip("ab", couple, strict=True):
            options = ["--replay", recording, "--start-at", start - onset, *flags, *peers(devices)]
            devices.append(stack.enter_context(Device(program, Path(folder) / name, *options)))
        yield devices, start


def time_on_both(devices: list[Device], event: str) -> float:
    """When the later of the two reported the event. Infinite if one never did."""
    try:
        return max(float(device.wait_for(event, timeout=15)["time"]) for device in devices)
    except TimeoutError:
        return math.inf


def asked_times(program: Path, couple: Couple) -> tuple[float, float]:
    """From the shake's start to the code on both, and from the second yes to both cards stored."""
    with shaking(program, couple, "--confirm") as (devices, start):
        shown = time_on_both(devices, "confirm")
        if math.isinf(shown):
            return math.inf, math.inf
        for device in devices:
            # People answer a moment apart.
            time.sleep(1)
            code = device.wait_for("confirm")["code"]
            last_yes = time.time()
            device.request("accept", digits=code)
        time.sleep(0.5)
        return shown - start, time_on_both(devices, "received") - last_yes


def standing_time(program: Path, couple: Couple, *flags: str) -> float:
    with shaking(program, couple, *flags) as (devices, start):
        time.sleep(max(start + 4 - time.time(), 0))
        return time_on_both(devices, "received") - start


def report_median(work: str, times: list[float], goal: float) -> None:
    median = statistics.median(times)
    figure = f"median {median:.3f} s, {median / SIMPLE_TIMER:.2f} of the 3 s timer"
    figure += f"; {sum(map(math.isfinite, times))} of {len(times)} {KIND} couples got there"
    report(work, figure, f"at most {goal} s", median <= goal)


def main() -> None:
    program = isolate()
    asked = [asked_times(program, couple) for couple in couples_apart()]
    report_median("shake to the code on both, one peer", [shown for shown, _ in asked], 0.65)
    report_median("second yes to both stored", [stored for _, stored in asked], 0.05)
    for work, couples, others, flags, goal in [
        ("--no-confirm, one peer", couples_apart(), 0, ["--no-confirm"], 0.8),
        ("--no-confirm, among ten peers", couples_apart(), 9, ["--no-confirm"], 2.2),
        ("held together", couples_together(), 0, ["--match", "together"], 3.0),
    ]:
        with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
            bystanders = [stack.enter_context(Device(program, Path(folder) / str(n))) for n in range(others)]
            times = [standing_time(program, couple, *flags, *peers(bystanders)) for couple in couples]
        report_median(f"shake to stored, {work}", times, goal)


if __name__ == "__main__":
    main()
