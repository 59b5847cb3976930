"""From the start of two simultaneous shakes to both cards stored, beside the simple rule's 3 s timer."""

import contextlib
import math
import statistics
import tempfile
import time
from pathlib import Path

from bench import CORPUS, RECORDINGS, Device, corpus_table, isolate, peers, report

SIMPLE_TIMER = 3.0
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


def time_to_store(program: Path, couple: Couple, bystanders: list[Device], mode: str) -> float:
    """Infinite if there was no exchange."""
    start = time.time() + 1 + max(3.0, *(onset for _, onset in couple))
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        devices: list[Device] = []
        for name, (recording, onset) in zip("ab", couple, strict=True):
            options = ["--replay", recording, "--start-at", start - onset, "--match", mode]
            device = Device(program, Path(folder) / name, *options, *peers(bystanders + devices))
            devices.append(stack.enter_context(device))
        for device in devices:
            device.process.wait(60)
        stored = [float(event["time"]) for device in devices for event in device.seen("received")]
        return max(stored) - start if len(stored) == 2 else math.inf


def main() -> None:
    program = isolate()
    kind = "real" if CORPUS.exists() else "synthetic"
    for work, couples, others, mode, goal in [
        ("one peer", couples_apart(), 0, "pair", 0.8),
        ("among ten peers", couples_apart(), 9, "pair", 2.2),
        ("held together", couples_together(), 0, "together", 3.0),
    ]:
        with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
            bystanders = [stack.enter_context(Device(program, Path(folder) / str(n))) for n in range(others)]
            times = [time_to_store(program, couple, bystanders, mode) for couple in couples]
        median = statistics.median(times)
        figure = f"median {median:.2f} s, {median / SIMPLE_TIMER:.2f} of the 3 s timer"
        figure += f"; {sum(map(math.isfinite, times))} of {len(times)} {kind} couples exchanged"
        report(f"shake to stored, {work}", figure, f"at most {goal} s", median <= goal)


if __name__ == "__main__":
    main()
