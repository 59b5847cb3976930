"""Reads the motion corpus, and deals its people into folds."""

import csv
import gzip
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
FOLDS = 3
# A third of the people are in none of those folds. Only the published figures may look at them, and no setting.
TEST = FOLDS
# Sources of shakes that don't number their people. Each is left out whole.
SOURCE_FOLDS = {"microbit": 1, "wearable": 2, "openuat": TEST}
# Labelled a shake, but it holds only a few taps. It is scored and not learnt from.
MISLABELLED = "physilog"


class Kind(Enum):
    SHAKE = auto()
    ATTEMPT = auto()  # A shake's motion, but too weak, slow or brief: whoever made it should get a nudge.
    OTHER = auto()
    AMBIGUOUS = auto()  # No shake, though it might be a try at one.


@dataclass(frozen=True)
class Clip:
    rows: Array
    kind: Kind
    group: str
    fold: int = -1  # Synthetic clips are never left out.
    shaker: str | None = None
    onset: float | None = None

    @property
    def seconds(self) -> float:
        return float(self.rows[-1, 0])

    @cached_property
    def strength(self) -> float:
        """The deviation of the motion in its strongest second, in g."""
        second = int(len(self.rows) / self.seconds)
        starts = range(0, max(1, len(self.rows) - second), second // 4)
        return math.sqrt(max(self.rows[start : start + second, 1:].var(axis=0).sum() for start in starts))

    @cached_property
    def hertz(self) -> float:
        """Strokes there and back in a second."""
        motion = self.rows[:, 1:] - self.rows[:, 1:].mean(axis=0)
        power = (abs(np.fft.rfft(motion, 2048, axis=0)) ** 2).sum(axis=1)
        frequencies = np.fft.rfftfreq(2048, self.seconds / len(motion))
        return float(frequencies[(power * (frequencies > 1)).argmax()])

    @property
    def is_carried(self) -> bool:
        """On the body or in a car, where false shakes must be rarest."""
        return self.group.startswith(("pocket", "waist", "carried", "car"))

    @property
    def is_gesture(self) -> bool:
        """A few seconds of something else done with the device in hand. These are counted, not timed."""
        return self.group in ("swing", "draw", "rest")


def read_rows(path: Path) -> Array:
    with gzip.open(path, "rt") as file:
        return np.loadtxt(file, delimiter=",", skiprows=1)


def read_corpus(folder: Path) -> Iterator[Clip]:
    for table in (folder / "clips.tsv", folder / "people/clips.tsv"):
        with open(table, newline="") as file:
            for entry in csv.DictReader(file, delimiter="\t"):
                yield read_clip(table.parent, entry)


def fold_of(person: int) -> int:
    return TEST if person % 3 == 1 else person // 3 % FOLDS


def read_clip(folder: Path, entry: dict[str, str]) -> Clip:
    rows = read_rows(folder / entry["file"])
    group = entry["group"]
    person = re.search(r"p(\d+)", entry["file"])
    fold = SOURCE_FOLDS.get(group, fold_of(int(person[1]) // 2) if person else 0)
    if entry["label"] != "shake":
        return Clip(rows, Kind.OTHER, group, fold)
    shaker = group if group in SOURCE_FOLDS or not person else person[0]
    onset = float(entry["onset"]) if entry["onset"] else None
    return Clip(rows, Kind.SHAKE, group, fold, None if MISLABELLED in entry["file"] else shaker, onset)


def read_pairs(folder: Path) -> Iterator[Clip]:
    """The recordings for comparing motion. They are further shakes from one of the corpus's sources."""
    for path in sorted(folder.glob("pairs/*.csv.gz")):
        yield Clip(read_rows(path), Kind.SHAKE, "pairs", SOURCE_FOLDS["openuat"], "pairs")
