#!/usr/bin/env python3
"""Fit the detector's model to a motion corpus, and write Sources/ShakeMotion/ShakeModel+Fitted.swift.

Then refit with each quarter of the people left out, to estimate the figures for people whom it has never seen.
"""

import argparse
import statistics
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import examples
import numpy as np
from detector import SOURCES, Array, Detector
from examples import Clip
from network import Stretch, train

# Each sensitivity's threshold is the lowest that keeps to this many false shakes an hour on the corpus.
FALSE_PER_HOUR = {"low": 0.5, "normal": 2.5, "high": 6.0}
# How much worse a false shake is when the device is only being carried.
EVERYDAY_WEIGHT = 10
WINDOW = 10
PROMPT = 0.65
FEATURES = ["strength", "straightness", "lopsidedness", "spikiness", "tempo", "roughness", "likeness", "strokes"]
ROWS = ["weight in the score", "bias", *(f"{w} window: {f}" for w in ("long", "short") for f in FEATURES), "background"]


def stretches(detector: Detector, clip: Clip) -> Iterator[Stretch]:
    moments = detector.features(clip.rows)
    if not clip.is_shake:
        windows = moments[:, 0] // WINDOW
        for window in np.unique(windows):
            yield Stretch(moments[windows == window], False, clip.fold, EVERYDAY_WEIGHT if clip.is_everyday else 1)
    elif len(moments):
        # To miss a hard shake is worse than to miss a gentle one: its owner has nothing more to give.
        weight = float(np.clip(clip.strength**2 / 2, 1, 5))
        yield Stretch(moments, True, clip.fold, weight, clip.onset + PROMPT if clip.onset else 1.0)


def lessons(detector: Detector, corpus: Sequence[Clip]) -> list[Stretch]:
    chance = np.random.default_rng(1)
    real = [clip for clip in corpus if clip.copies or not clip.is_shake]
    clips = list(real)
    for clip in real:
        if clip.is_shake:
            clips += [examples.varied_shake(chance, clip) for _ in range(clip.copies)]
        else:
            poorer = [examples.on_poorer_sensor(chance, clip) for _ in range(2 * clip.is_everyday)]
            clips += [examples.varied_other(chance, clip), *poorer]
            clips += [examples.sudden_other(chance, whole) for whole in [clip, *poorer] for _ in range(3)]
    clips += [examples.synthetic_shake(chance) for _ in range(800)]
    clips += [examples.synthetic_other(chance) for _ in range(3000)]
    return [stretch for clip in clips for stretch in stretches(detector, clip)]


def false_windows(shakes: Array) -> int:
    return len({n for _, detected, end in shakes for n in range(int(detected / WINDOW), int(end / WINDOW) + 1)})


def false_per_hour(results: Sequence[tuple[Clip, Array]]) -> float:
    hours: float = sum(clip.rows[-1, 0] for clip, _ in results if not clip.is_shake) / 3600
    return sum(false_windows(shakes) for clip, shakes in results if not clip.is_shake) / hours


def false_from_rest(detector: Detector, corpus: Sequence[Clip], model: Array, threshold: float) -> float:
    """False shakes an hour if every window came straight after rest, with no background to raise the bar."""
    fired = [
        len(detector.shakes(window, model, threshold)) > 0
        for clip in corpus
        if not clip.is_shake
        for window in np.array_split(clip.rows, max(1, round(clip.rows[-1, 0] / WINDOW)))
    ]
    return statistics.mean(fired) * 3600 / WINDOW


def thresholds(detector: Detector, corpus: Sequence[Clip], model: Array) -> dict[str, float]:
    chosen = {}
    for name, allowed in FALSE_PER_HOUR.items():
        low, high = -16.0, 16.0
        while high - low > 0.1:
            middle = (low + high) / 2
            rate = false_per_hour([(clip, detector.shakes(clip.rows, model, middle)) for clip in corpus])
            low, high = (middle, high) if rate > allowed else (low, middle)
        chosen[name] = round(high, 2)
    return chosen


def report(title: str, results: Sequence[tuple[Clip, Array]]) -> None:
    found: dict[str, list[bool]] = {}
    delays = []
    for clip, shakes in results:
        if clip.is_shake:
            times = [time - (clip.onset or 0) for time in shakes[:, 1] if time >= (clip.onset or 0) - 0.3]
            found.setdefault(clip.group, []).append(bool(times))
            delays += times[:1] if clip.onset else []
    share = statistics.mean(hit for hits in found.values() for hit in hits)
    line = f"{title:30} found {share:6.1%}, delay {statistics.median(delays):.2f} s"
    if everyday := [(clip, shakes) for clip, shakes in results if clip.is_everyday]:
        line += f", {false_per_hour(results):.1f} false/h, {false_per_hour(everyday):.2f} everyday"
    print(line, "|", ", ".join(f"{group} {sum(hits)}/{len(hits)}" for group, hits in found.items()), flush=True)


def estimate(detector: Detector, corpus: Sequence[Clip], material: Sequence[Stretch]) -> None:
    """Scores each fold with a model and thresholds that come from the other folds alone."""
    chance = np.random.default_rng(2)
    results: dict[str, list[tuple[Clip, Array]]] = {}
    for fold in range(examples.FOLDS):
        model = train([stretch for stretch in material if stretch.fold != fold])
        unseen = [clip for clip in corpus if clip.fold == fold]
        varied = [examples.varied_shake(chance, clip) for clip in unseen if clip.is_shake for _ in range(10)]
        for name, threshold in thresholds(detector, [clip for clip in corpus if clip.fold != fold], model).items():
            for title, clips in ((f"{name}, left out", unseen), (f"{name}, left out and varied", varied)):
                results.setdefault(title, []).extend((c, detector.shakes(c.rows, model, threshold)) for c in clips)
    for title, result in results.items():
        report(title, result)


def write(model: Array, chosen: dict[str, float]) -> None:
    path = SOURCES / "ShakeModel+Fitted.swift"
    rows = "\n".join(f"// {name}\n" + " ".join(f"{n:.3f}," for n in row) for name, row in zip(ROWS, model, strict=True))
    cases = "\n".join(f"case .{name}: {threshold}" for name, threshold in chosen.items())
    path.write_text(
        "// Written by Tests/Fitting/fit.py. Docs/detection.md explains the fit.\n\n"
        f"extension ShakeModel {{\nstatic let fitted = ShakeModel(weights: [\n{rows}\n])\n\n"
        "/// The score above which a shake begins.\n"
        f"static func threshold(for sensitivity: Sensitivity) -> Double {{\nswitch sensitivity {{\n{cases}\n"
        "}\n}\n}\n"
    )
    subprocess.run(["swift", "format", "--in-place", str(path)], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with clips.tsv and the recordings that it lists")
    source = parser.parse_args().corpus
    corpus = list(examples.read_corpus(source))
    with tempfile.TemporaryDirectory() as folder:
        detector = Detector(Path(folder))
    material = lessons(detector, corpus + examples.read_pairs(source))
    model = train(material)
    chosen = thresholds(detector, corpus, model)
    write(model, chosen)
    for name, threshold in chosen.items():
        report(name, [(clip, detector.shakes(clip.rows, model, threshold)) for clip in corpus])
        print(f"{name}, from rest: {false_from_rest(detector, corpus, model, threshold):.1f} false/h")
    estimate(detector, corpus, material)


if __name__ == "__main__":
    main()
