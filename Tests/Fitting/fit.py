"""Fit the detector's network to a motion corpus, and write Sources/Core/Motion/ShakeNetwork+Fitted.swift.

A third of the people are set aside for the test. The network is fitted to the others once for each fold, with that fold
left out, which sets the thresholds. With --trial it stops there, and that is all that may guide a change of settings.
Otherwise a fit to all folds gives the test's figures, and a last one, to everyone, is written. Run it through fit.sh.
"""

import argparse
import math
import statistics
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import examples
import numpy as np
from corpus import FOLDS, TEST, Clip, Kind, read_corpus, read_pairs
from detector import SOURCES, Detector, Floats, Verdict
from network import train
from stretches import stretches

# Each threshold is the lowest that keeps people who were left out to this many false shakes an hour.
FALSE_PER_HOUR = {"low": 0.7, "normal": 2.5, "high": 6.0}
# Likewise for nudges, while the device is only carried.
NUDGES_PER_HOUR = 3.0
WINDOW = 10
# Onsets are estimates, so a detection this many seconds before one still counts.
EARLY = 0.3


@dataclass(frozen=True)
class Trial:
    """Clips, each with what the detector made of it."""

    results: Sequence[tuple[Clip, Verdict]]

    def where(self, condition: Callable[[Clip], bool]) -> "Trial":
        return Trial([(clip, verdict) for clip, verdict in self.results if condition(clip)])

    @property
    def hours(self) -> float:
        return sum(clip.seconds for clip, _ in self.results) / 3600

    @property
    def activities(self) -> "Trial":
        return self.where(lambda clip: clip.kind is Kind.OTHER and not clip.is_gesture)

    @property
    def carried(self) -> "Trial":
        return self.where(lambda clip: clip.is_carried)

    @property
    def false_per_hour(self) -> float:
        """Counts the windows that a shake touches, so that a long false shake costs as much as many short ones."""
        windows = (
            {window for first, last in (verdict.shakes // WINDOW).astype(int) for window in range(first, last + 1)}
            for _, verdict in self.activities.results
        )
        return sum(map(len, windows)) / self.activities.hours

    @property
    def nudges_per_hour(self) -> float:
        return sum(verdict.nudges for _, verdict in self.results) / self.hours

    def report(self, title: str) -> None:
        shakes = self.where(lambda clip: clip.kind is Kind.SHAKE).results
        missed: Counter[str] = Counter()
        delays = []
        for clip, verdict in shakes:
            times = [time for time in verdict.shakes[:, 0] - (clip.onset or 0) if time >= -EARLY]
            missed[clip.shaker or clip.group] += not times
            delays += times[:1] if clip.onset else []
        gestures = [len(verdict.shakes) > 0 for clip, verdict in self.results if clip.is_gesture]
        print(
            f"{title}: found {len(shakes) - missed.total()} of {len(shakes)},",
            f"{len(delays)} with onsets after {statistics.median(delays or [math.nan]):.2f} s;",
            f"{self.false_per_hour:.1f} false/h over {self.activities.hours:.1f} h,",
            f"{self.carried.false_per_hour:.2f} carried;",
            f"{sum(gestures)} of {len(gestures)} gestures; missed {dict(+missed)}",
        )

    def report_nudges(self) -> None:
        tries = [verdict for clip, verdict in self.results if clip.kind is Kind.ATTEMPT and not len(verdict.shakes)]
        print(
            f"nudged: {sum(verdict.nudges > 0 for verdict in tries)} of {len(tries)} gentle copies that are no shake;",
            f"{self.activities.nudges_per_hour:.1f} an hour of other motion,",
            f"{self.carried.nudges_per_hour:.1f} carried",
        )


def lowest_threshold(is_quiet_enough: Callable[[float], bool]) -> float:
    low = -8.0
    high = 8.0
    while high - low > 0.05:
        middle = (low + high) / 2
        if is_quiet_enough(middle):
            high = middle
        else:
            low = middle
    return round(high, 2)


@dataclass(frozen=True)
class Judge:
    """Gives each clip to the network that was fitted without its fold."""

    detector: Detector
    networks: dict[int, Floats]

    def trial(self, clips: Sequence[Clip], threshold: float, attempt: float = 0) -> Trial:
        return Trial([(c, self.detector.verdict(c.rows, self.networks[c.fold], threshold, attempt)) for c in clips])

    def calibrate(self, clips: Sequence[Clip]) -> dict[str, float]:
        def threshold_for(allowed: float) -> float:
            return lowest_threshold(lambda threshold: self.trial(clips, threshold).false_per_hour <= allowed)

        chosen = {name: threshold_for(allowed) for name, allowed in FALSE_PER_HOUR.items()}
        carried = [clip for clip in clips if clip.is_carried]
        attempt = lowest_threshold(
            lambda bar: self.trial(carried, chosen["normal"], bar).nudges_per_hour <= NUDGES_PER_HOUR
        )
        return chosen | {"attempt": attempt}

    def report(self, title: str, clips: Sequence[Clip], thresholds: dict[str, float]) -> None:
        for name in FALSE_PER_HOUR:
            self.trial(clips, thresholds[name]).report(f"{title}, {name}")
        chance = np.random.default_rng(2)
        gentle = [examples.varied_shake(chance, clip, Kind.ATTEMPT) for clip in clips if clip.shaker]
        self.trial([*clips, *map(then_still, gentle)], thresholds["normal"], thresholds["attempt"]).report_nudges()


def then_still(clip: Clip) -> Clip:
    """A nudge comes a moment after the motion that earns it."""
    return replace(clip, rows=np.vstack([clip.rows, [clip.seconds + 0.9, *clip.rows[-1, 1:]]]))


def write(weights: Floats, thresholds: dict[str, float]) -> None:
    path = SOURCES / "ShakeNetwork+Fitted.swift"
    sensitivities = ", ".join(f".{name}: {thresholds[name]}" for name in FALSE_PER_HOUR)
    path.write_text(
        "// Written by Tests/Fitting/fit.sh. Docs/contributing.md explains the fit.\n\n"
        "extension ShakeNetwork.Fit {\n"
        f"static let shipped = Self(weights: weights, thresholds: [{sensitivities}], "
        f"attemptThreshold: {thresholds['attempt']})\n\n"
        f"private static let weights: [Float] = [\n{', '.join(f'{weight:.3f}' for weight in weights)},\n]\n"
        "}\n"
    )
    subprocess.run(["swift", "format", "--in-place", str(path)], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with clips.tsv, people/ and the recordings that they list")
    parser.add_argument("--trial", action="store_true", help="leave the test's people alone, and write nothing")
    arguments = parser.parse_args()
    corpus = list(read_corpus(arguments.corpus))
    with tempfile.TemporaryDirectory() as folder:
        detector = Detector(Path(folder))
    lessons = examples.lessons([*corpus, *read_pairs(arguments.corpus)], np.random.default_rng(1))
    material = [stretch for clip in lessons for stretch in stretches(clip, detector.evaluations(clip.rows))]

    def judge(folds: Sequence[int]) -> Judge:
        return Judge(detector, {fold: train([s for s in material if s.fold not in (fold, TEST)]) for fold in folds})

    tuning = [clip for clip in corpus if clip.fold != TEST]
    folds = judge(range(FOLDS))
    thresholds = folds.calibrate(tuning)
    folds.report("folds", tuning, thresholds)
    if not arguments.trial:
        judge([TEST]).report("test", [clip for clip in corpus if clip.fold == TEST], thresholds)
        write(train(material), thresholds)


if __name__ == "__main__":
    main()
