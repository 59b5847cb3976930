"""`detect` over ten million samples of CSV, beside numpy.loadtxt only parsing them."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy
from bench import RECORDINGS, isolate, report

SAMPLES = 10_000_000


def write_recording(path: Path) -> None:
    """The synthetic walk, rest and shakes in turn, at 100 Hz, so that the detector has work to do."""
    texts = [(RECORDINGS / f"{name}.csv").read_text() for name in ["walking", "shake-aiko", "rest", "shake-ben"]]
    rows = [line.split(",", 1)[1] for text in texts for line in text.splitlines() if line[0].isdigit()]
    with path.open("w") as file:
        file.write("time (s),x (g),y (g),z (g)\n")
        file.writelines(f"{index / 100:.2f},{rows[index % len(rows)]}\n" for index in range(SAMPLES))


def main() -> None:
    program = isolate()
    with tempfile.TemporaryDirectory(dir=program.parent) as folder:
        path = Path(folder) / "long.csv"
        write_recording(path)
        ours, theirs, megabytes = [], [], 0.0
        for _ in range(3):
            start = time.perf_counter()
            command = ["/usr/bin/time", "-f", "%M", str(program), "detect", "--json", str(path)]
            done = subprocess.run(command, capture_output=True, check=True)
            ours.append(time.perf_counter() - start)
            assert json.loads(done.stdout)["samples"] == SAMPLES
            megabytes = max(megabytes, int(done.stderr.split()[-1]) * 1024 / 1e6)
            start = time.perf_counter()
            assert len(numpy.loadtxt(path, delimiter=",", skiprows=1)) == SAMPLES
            theirs.append(time.perf_counter() - start)
    figure = f"{min(ours):.2f} s, {min(ours) / min(theirs):.2f} of numpy {numpy.__version__}'s {min(theirs):.2f} s"
    is_met = min(ours) <= min(theirs) and megabytes < 50
    report("detect, 10 million samples", f"{figure}, in {megabytes:.0f} MB", "no slower, under 50 MB", is_met)


if __name__ == "__main__":
    main()
