"""What the model learns from: the corpus, varied copies of it, and synthetic motion that it lacks."""

import csv
import gzip
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from detector import Array

Chance = np.random.Generator
FOLDS = 4
GENTLEST = 0.7  # In g. Weaker motion at the tempo of a shake is a toothbrush.
RATES = (20, 25, 25, 50, 100)
# For each person or source of shakes: the fold that leaves it out, and how many varied copies each clip gets.
SHAKERS = {
    "phone/p05": (0, 12),
    "faros": (0, 40),
    "physilog": (0, 0),  # Labelled a shake, but it holds only a few taps. It is scored and not learnt from.
    "phone/p03": (1, 40),
    "microbit": (2, 40),
    "openuat": (3, 20),
}


@dataclass(frozen=True)
class Clip:
    rows: Array
    is_shake: bool
    group: str
    fold: int = -1  # Synthetic clips are never left out.
    onset: float | None = None
    copies: int = 0

    @property
    def strength(self) -> float:
        """The deviation of the motion in its strongest second, in g."""
        second = int(len(self.rows) / self.rows[-1, 0])
        starts = range(0, len(self.rows) - second, second // 4)
        return math.sqrt(max(self.rows[start : start + second, 1:].var(axis=0).sum() for start in starts))

    @property
    def is_everyday(self) -> bool:
        """Carried on the body or in a car, where false shakes must be rarest."""
        return self.group.startswith(("pocket", "waist", "carried", "car"))


def read_rows(path: Path) -> Array:
    with gzip.open(path, "rt") as file:
        return np.loadtxt(file, delimiter=",", skiprows=1)


def read_pairs(folder: Path) -> list[Clip]:
    """The recordings for comparing motion. They are further shakes from one of the corpus's sources."""
    fold = SHAKERS["openuat"][0]
    return [Clip(read_rows(path), True, "pairs", fold, copies=10) for path in sorted(folder.glob("pairs/*.csv.gz"))]


def read_corpus(folder: Path) -> Iterator[Clip]:
    with open(folder / "clips.tsv", newline="") as table:
        for entry in csv.DictReader(table, delimiter="\t"):
            rows = read_rows(folder / entry["file"])
            if entry["label"] == "shake":
                shaker = next(name for name in SHAKERS if name in entry["file"])
                fold, copies = SHAKERS[shaker]
                yield Clip(rows, True, shaker, fold, float(entry["onset"]) if entry["onset"] else None, copies)
            else:
                person = re.search(r"\d+", Path(entry["file"]).name)
                yield Clip(rows, False, entry["group"], int(person[0]) // 2 % FOLDS if person else 0)


def log_uniform(chance: Chance, low: float, high: float) -> float:
    return math.exp(chance.uniform(math.log(low), math.log(high)))


def orientation(chance: Chance) -> Array:
    axes: Array = np.linalg.qr(chance.normal(size=(3, 3)))[0]
    return axes


def sensed(chance: Chance, times: Array, motion: Array) -> Array:
    """Motion as some sensor reports it: with gravity from any side, and perhaps turned, clipped or short of an axis."""
    felt = motion + orientation(chance)[0]
    if chance.random() < 0.5:
        felt = felt @ orientation(chance)
    if chance.random() < 0.3:
        felt = felt.clip(-2, 2)
    if chance.random() < 0.1:
        felt[:, felt.var(axis=0).argmin()] = 0
    return np.column_stack([times, felt + chance.normal(0, 0.01, felt.shape)])


def interpolated(values: Array, positions: Array) -> Array:
    """Catmull-Rom, since straight lines would flatten the strokes of a 25 Hz recording."""
    index, part = positions.astype(int), (positions % 1)[:, None]
    a, b, c, d = (values[(index + step).clip(0, len(values) - 1)] for step in (-1, 0, 1, 2))
    curve: Array = b + part / 2 * (c - a + part * (2 * a - 5 * b + 4 * c - d + part * (3 * (b - c) + d - a)))
    return curve


def varied_shake(chance: Chance, clip: Clip) -> Clip:
    """The same gesture by a gentler, slower or quicker hand, on another sensor."""
    motion = clip.rows[:, 1:] - clip.rows[:, 1:].mean(axis=0)
    # The shakes for pairing are slow lashes. At a third of their strength they are a run down the stairs.
    gentlest = max(0.45 if clip.group in ("openuat", "pairs") else 0.3, min(0.9, GENTLEST / clip.strength))
    scale = log_uniform(chance, gentlest, 1.1) * chance.uniform(0.8, 1.2, 3)
    # The phone's shakes are the corpus's quickest, and the others its slowest.
    tempo = chance.uniform(0.7, 1.3) if clip.group.startswith("phone") else chance.uniform(0.9, 1.5)
    step = 1 / chance.choice(RATES)
    times = np.arange(chance.random() * step, clip.rows[-1, 0] / tempo, step)
    positions = np.interp(times * tempo, clip.rows[:, 0], np.arange(len(motion)))
    rows = sensed(chance, times, interpolated(motion, positions) * scale)
    if clip.onset is None or chance.random() < 0.4:
        return replace(clip, rows=rows, onset=clip.onset and clip.onset / tempo)
    # Without such cuts the model learns how these few shakes begin, and misses the same shakes under way.
    start = (clip.onset + chance.uniform(0.2, 1)) / tempo
    return replace(clip, rows=rows[(times >= start) & (times < start + 2)] - [start, 0, 0, 0], onset=None)


def varied_other(chance: Chance, clip: Clip) -> Clip:
    """The same activity by a livelier person."""
    mean = clip.rows[:, 1:].mean(axis=0)
    motion = (clip.rows[:, 1:] - mean) * chance.uniform(0.95, 1.25)
    return replace(clip, rows=np.column_stack([clip.rows[:, 0] * chance.uniform(0.92, 1.08), mean + motion]))


def on_poorer_sensor(chance: Chance, clip: Clip) -> Clip:
    """The same activity at 20 Hz, clipped or short of an axis, lest the model take those for signs of a shake."""
    times = np.arange(0, clip.rows[-1, 0], 1 / chance.choice([20, 50]))
    felt = np.column_stack([np.interp(times, clip.rows[:, 0], axis) for axis in clip.rows[:, 1:].T])
    if chance.random() < 0.6:
        felt = felt.clip(-2, 2)
    if chance.random() < 0.3:
        felt[:, 2] = 0
    return replace(clip, rows=np.column_stack([times, felt]))


def sudden_other(chance: Chance, clip: Clip) -> Clip:
    """Three seconds of an activity with nothing before them, as the shake clips have."""
    start = chance.uniform(0, max(0, clip.rows[-1, 0] - 3))
    return replace(clip, rows=clip.rows[slice(*np.searchsorted(clip.rows[:, 0], [start, start + 3]))])


def synthetic_shake(chance: Chance) -> Clip:
    """A tone with overtones, from a slow, hard shake to a quick, light one."""
    hertz = log_uniform(chance, 2.2, 8)
    size = log_uniform(chance, max(1.1, 4.5 / hertz, hertz / 5), 6)
    times = np.arange(0, 3, 1 / chance.choice(RATES))
    phase = math.tau * hertz * (times - 1) + chance.uniform(0, 1) * np.sin(chance.uniform(2, 6) * times)
    impurity = chance.uniform(0, 0.06 * size + 0.1)
    motion = np.outer(np.sin(phase), [1, 0, 0])
    for overtone in (1, 2, 3):
        shifted = overtone * phase[:, None] + chance.uniform(0, math.tau, 3)
        motion += np.sin(shifted) * chance.normal(0, impurity, 3) / overtone
    motion *= size * ((times[:, None] - 1) / chance.uniform(0.01, 0.3)).clip(0, 1)
    return Clip(sensed(chance, times, motion), True, "synthetic", onset=1)


def synthetic_other(chance: Chance) -> Clip:
    """A tremor, a slow swing or turn, a machine's vibration, or a few knocks or bounces, which ring."""
    kind = chance.choice(["tremor", "swing", "turn", "vibration", "knocks", "drop"])
    times = np.arange(0, 3.5, 1 / (200 if kind == "vibration" else chance.choice(RATES)))
    if kind == "turn":
        angle = math.tau * chance.uniform(1, 2) * (times - 1).clip(0)
        return Clip(np.column_stack([times, np.sin(angle), 0 * angle, np.cos(angle)]), False, "synthetic")
    if kind == "swing":
        wave = chance.uniform(0.8, 2.5) * np.sin(math.tau * chance.uniform(1, 1.7) * (times - 1).clip(0))
    elif kind == "tremor":
        wave = chance.uniform(0.3, 0.65) * np.sin(math.tau * chance.uniform(3, 12) * times) * (times > 1)
    elif kind == "vibration":
        wave = chance.uniform(0.5, 3) * np.sin(math.tau * chance.uniform(13, 30) * times) * (times > 1)
    else:
        wave = np.zeros_like(times)
        size, fading, spacing = log_uniform(chance, 2, 12), chance.uniform(0.4, 1), chance.uniform(0.15, 0.5)
        ring, decay = chance.uniform(8, 60), chance.uniform(0.01, 0.05)
        for knock in range(chance.integers(1, 6 if kind == "knocks" else 4)):
            since = times - 1 - knock * spacing
            if kind == "drop":
                wave -= (since < 0) & (since > 0.04 - spacing)
            wave += size * fading**knock * np.exp(-abs(since) / decay) * np.cos(math.tau * ring * since) * (since >= 0)
    return Clip(sensed(chance, times, np.outer(wave, [1, 0, 0])), False, "synthetic")
