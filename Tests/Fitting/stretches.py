"""Cuts the detector's evaluations of a clip into stretches of one length, each with what should be made of it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from corpus import Array, Clip, Kind
from numpy.typing import NDArray

EVALUATIONS = 48
EVALUATION_SECONDS = 0.08
# Columns of the features that lessons refer to.
LOG_STRENGTH = 0
ROOT_BACKGROUND = 1
# A shake should be found within this many seconds or, if it is slow, this many strokes.
PROMPT_SECONDS = 0.5
PROMPT_STROKES = 2.2
# How much worse than at the wrist a false shake is.
CARRIED_WEIGHT = 5
GESTURE_WEIGHT = 4.0


@dataclass(frozen=True)
class Stretch:
    features: NDArray[np.float32]
    kind: Kind
    fold: int
    weight: float = 1
    deadline: int = EVALUATIONS  # The evaluation by which a shake should be found.


def runs(evaluations: NDArray[np.float32]) -> list[NDArray[np.float32]]:
    """The network forgets everything when motion stops, so each unbroken run of evaluations stands alone."""
    breaks = np.flatnonzero(np.diff(evaluations[:, 0]) > 1.5 * EVALUATION_SECONDS) + 1
    return [run[:, 1:] for run in np.split(evaluations, breaks) if len(run) >= 4]


def stretches(clip: Clip, evaluations: NDArray[np.float32]) -> Iterator[Stretch]:
    if clip.kind in (Kind.OTHER, Kind.AMBIGUOUS):
        weight = CARRIED_WEIGHT if clip.is_carried else GESTURE_WEIGHT if clip.is_gesture else 1
        for run in runs(evaluations):
            for start in range(0, max(1, len(run) - EVALUATIONS // 4), EVALUATIONS):
                yield Stretch(run[start : start + EVALUATIONS], clip.kind, clip.fold, weight)
    elif found := runs(evaluations):
        run = max(found, key=lambda run: float(np.exp(2 * run[:, LOG_STRENGTH]).sum()))
        strength: Array = np.exp(run[:, LOG_STRENGTH])
        onset = int((strength > 0.45 * strength.max()).argmax())
        start = max(0, onset - EVALUATIONS // 4)
        deadline = onset - start + round(max(PROMPT_SECONDS, PROMPT_STROKES / clip.hertz) / EVALUATION_SECONDS) - 1
        # To miss a hard shake is worse than to miss a gentle one: its owner has nothing more to give.
        weight = float(np.clip(clip.strength / 1.7, 0.5, 1.5))
        yield Stretch(run[start : start + EVALUATIONS], clip.kind, clip.fold, weight, deadline)
