"""Trains the model. A stretch of motion is judged by its highest-scoring moment, as the detector judges it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from detector import Array

UNITS = 16
STEPS = 6000
BATCH = 128
DECAY = 1e-3
# The share of shakes that must be found promptly, and of those that follow other activity, such as walking.
HURRIED = 0.15
BUSY = 0.3


@dataclass(frozen=True)
class Stretch:
    """The judged moments of a shake, or of 10 s of other motion: rows of time and features."""

    moments: Array
    is_shake: bool
    fold: int
    weight: float = 1
    deadline: float = math.inf


def train(stretches: Sequence[Stretch], seed: int = 0) -> Array:
    """Returns a column for each unit, as ShakeModel reads them: its weight in the score, its bias, its weights."""
    chance = np.random.default_rng(seed)
    moments = np.concatenate([stretch.moments for stretch in stretches])
    mean, deviation = moments[:, 1:].mean(axis=0), moments[:, 1:].std(axis=0)
    times, features = moments[:, 0], (moments[:, 1:] - mean) / deviation
    lengths = np.array([len(stretch.moments) for stretch in stretches])
    firsts = np.cumsum(lengths) - lengths
    is_shake = np.array([stretch.is_shake for stretch in stretches])
    weights = np.array([stretch.weight for stretch in stretches])
    deadlines = np.array([stretch.deadline for stretch in stretches])
    shakes, others = np.flatnonzero(is_shake), np.flatnonzero(~is_shake)

    units = chance.normal(0, 0.3, (UNITS, 2 + features.shape[1]))
    offset = 0.0  # Only the threshold needs it, so it isn't returned.
    momentum, spread = np.zeros_like(units), np.zeros_like(units)

    def activations(inputs: Array) -> Array:
        sums: Array = inputs @ units[:, 2:].T + units[:, 1]
        return sums.clip(0)

    for step in range(STEPS):
        # Most other motion is easy, so draw the hard stretches more often, and weigh them less to match.
        if step % 250 == 0:
            peaks = np.maximum.reduceat(activations(features) @ units[:, 0], firsts)[others] + offset
            odds = weights[others] * (1 / (1 + np.exp(-peaks - 1)) + 0.01)
            odds /= odds.sum()
        drawn = chance.choice(len(others), BATCH // 2, p=odds)
        batch = np.concatenate([chance.choice(shakes, BATCH // 2), others[drawn]])
        importance = weights[batch] * np.concatenate([np.ones(BATCH // 2), 2 / (odds[drawn] * len(others))])

        owner = np.repeat(np.arange(BATCH), lengths[batch])
        starts = np.cumsum(lengths[batch]) - lengths[batch]
        rows = np.arange(len(owner)) - starts[owner] + firsts[batch][owner]
        inputs = features[rows]
        background = chance.uniform(0, np.where(chance.random(BATCH) < BUSY, 0.8, 0.25)) * is_shake[batch]
        inputs[:, -1] = np.maximum(inputs[:, -1], ((background - mean[-1]) / deviation[-1])[owner])
        is_late = times[rows] > np.where(chance.random(BATCH) < HURRIED, deadlines[batch], math.inf)[owner]
        best = np.lexsort((-activations(inputs) @ units[:, 0], is_late, owner))[starts]

        hidden = activations(inputs[best])
        error = importance * (1 / (1 + np.exp(-hidden @ units[:, 0] - offset)) - is_shake[batch]) * 2 / BATCH
        backward = np.outer(error, units[:, 0]) * (hidden > 0)
        gradient = np.column_stack([hidden.T @ error, backward.sum(axis=0), backward.T @ inputs[best]]) + DECAY * units
        # Adam, slowing to a stop.
        rate = 0.03 * (1 - step / STEPS)
        momentum += 0.1 * (gradient - momentum)
        spread += 0.01 * (gradient**2 - spread)
        units -= rate * momentum / (np.sqrt(spread / (1 - 0.99 ** (step + 1))) + 1e-6)
        offset -= rate * float(np.clip(error.sum(), -1, 1))

    units[:, 2:] /= deviation
    units[:, 1] -= units[:, 2:] @ mean
    return np.ascontiguousarray(units.T.round(3))
