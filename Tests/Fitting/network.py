"""Trains the network of ShakeNetwork.swift. A stretch is judged by its highest score, as the detector judges it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from corpus import Kind
from numpy.typing import NDArray
from stretches import EVALUATIONS, LOG_STRENGTH, ROOT_BACKGROUND, Stretch

Tensor = Any
# For each layer: a row of biases, then a row for each input.
Layers = list[Tensor]

UNITS = 16
# Each later layer sees the units of the one before, and their running means, which move this far in a step.
MEMORY_RATES = [(0.5, 0.2), (0.25, 0.07)]
STEPS = 8000
SHAKES_IN_BATCH = 40
OTHERS_IN_BATCH = 72
STEPS_BETWEEN_MINING = 500
LEARNING_RATE = 0.01
DECAY = 0.15
# Beside finding a shake at all: finding it promptly, holding it while it lasts, and knowing a try at one.
PROMPT_WEIGHT = 0.25
HOLD_WEIGHT = 0.15
ATTEMPT_WEIGHT = 0.2
# The share of shakes that are made to follow other activity, such as walking.
BUSY = 0.25
# Each stretch's features are shifted by this many deviations. Without it, the network learns the corpus's own people.
NOISE = 0.42
# What all other motion weighs against all shakes, and the most that one stretch of it may cost.
OTHERS_WEIGHT = 8
MOST_COST = 4


class Batch(NamedTuple):
    """A row for each stretch. The masks mark the evaluations that exist, are in time, and lie amid a shake."""

    features: Tensor
    is_evaluation: Tensor
    is_prompt: Tensor
    is_held: Tensor
    kind: Tensor
    weight: Tensor


def running_mean(units: Tensor, rate: float) -> Tensor:
    age = np.subtract.outer(np.arange(units.shape[1]), np.arange(units.shape[1]))
    return jnp.einsum("ts,bsu->btu", np.tril(rate * (1 - rate) ** abs(age)).astype(np.float32), units)


def scores(layers: Layers, features: Tensor) -> Tensor:
    """For each evaluation, the log of the odds of a shake and of an attempt at one."""

    def apply(layer: Tensor, inputs: Tensor) -> Tensor:
        return inputs @ layer[1:] + layer[0]

    units = jax.nn.relu(apply(layers[0], features))
    for layer, rates in zip(layers[1:-1], MEMORY_RATES, strict=True):
        inputs = jnp.concatenate([units, *(running_mean(units, rate) for rate in rates)], axis=-1)
        units = jax.nn.relu(apply(layer, inputs))
    return apply(layers[-1], units)


def highest(score: Tensor, among: Tensor) -> Tensor:
    return jnp.where(among, score, -1e4).max(axis=1)


def loss(layers: Layers, batch: Batch) -> Tensor:
    shake, attempt = jnp.moveaxis(scores(layers, batch.features), -1, 0)
    is_shake = batch.kind == Kind.SHAKE.value
    is_attempt = batch.kind == Kind.ATTEMPT.value
    entropy = optax.sigmoid_binary_cross_entropy
    peak = highest(shake, batch.is_evaluation)
    # Some other motion is a shake in all but its label, so no one stretch of it may cost much.
    found = (entropy(peak, is_shake) - ~is_shake * jax.nn.softplus(peak - MOST_COST)) * ~is_attempt
    late = jax.nn.softplus(-highest(shake, batch.is_prompt))
    dropped = (jax.nn.softplus(-shake) * batch.is_held).sum(axis=1) / (batch.is_held.sum(axis=1) + 1)
    tried = entropy(highest(attempt, batch.is_evaluation), is_shake | is_attempt) * (batch.kind != Kind.AMBIGUOUS.value)
    total = found + is_shake * (PROMPT_WEIGHT * late + HOLD_WEIGHT * dropped) + ATTEMPT_WEIGHT * tried
    return (total * batch.weight).mean()


optimizer = optax.chain(
    optax.clip_by_global_norm(1),
    optax.adamw(optax.warmup_cosine_decay_schedule(0, LEARNING_RATE, 100, STEPS), weight_decay=DECAY),
)


def step(layers: Layers, state: Any, batch: Batch) -> tuple[Layers, Any]:
    updates, state = optimizer.update(jax.grad(loss)(layers, batch), state, layers)
    return optax.apply_updates(layers, updates), state


def peak_scores(layers: Layers, features: Tensor, is_evaluation: Tensor) -> Tensor:
    return highest(scores(layers, features)[..., 0], is_evaluation)


learn = jax.jit(step)
peaks = jax.jit(peak_scores)


class Material:
    """Stretches as arrays, with features in standard units."""

    def __init__(self, stretches: Sequence[Stretch]) -> None:
        self.features = np.zeros((len(stretches), EVALUATIONS, stretches[0].features.shape[1]), np.float32)
        for padded, stretch in zip(self.features, stretches, strict=True):
            padded[: len(stretch.features)] = stretch.features
        deadline = np.array([[stretch.deadline] for stretch in stretches])
        self.is_evaluation = np.arange(EVALUATIONS) < np.array([[len(stretch.features)] for stretch in stretches])
        self.is_prompt = self.is_evaluation & (np.arange(EVALUATIONS) <= deadline)
        strength = np.exp(self.features[..., LOG_STRENGTH]) * self.is_evaluation
        self.strength = strength.max(axis=1)
        self.is_held = (np.arange(EVALUATIONS) > deadline + 2) & (strength > 0.85 * self.strength[:, None])
        self.kind = np.array([stretch.kind.value for stretch in stretches])
        self.weight = np.array([stretch.weight for stretch in stretches])
        is_shaken = np.isin(self.kind, [Kind.SHAKE.value, Kind.ATTEMPT.value])
        self.shakes = np.flatnonzero(is_shaken)
        self.others = np.flatnonzero(~is_shaken)
        self.total = self.weight[self.others].sum()
        evaluations = self.features[::10][self.is_evaluation[::10]]
        self.mean = evaluations.mean(axis=0)
        self.deviation = evaluations.std(axis=0)

    def standard(self, features: Tensor) -> Tensor:
        return (features - self.mean) / self.deviation

    def odds_of_others(self, layers: Layers) -> Tensor:
        """Most other motion is easy, so the hard stretches are drawn more often, and weigh less to match."""
        parts = np.resize(self.others, (len(self.others) // 512 + 1, 512))
        peak = np.concatenate([peaks(layers, self.standard(self.features[p]), self.is_evaluation[p]) for p in parts])
        odds = self.weight[self.others] * (np.exp(-np.logaddexp(0, -1.0 - peak[: len(self.others)])) + 0.03)
        return odds / odds.sum()

    def draw(self, chance: np.random.Generator, odds: Tensor, cumulative: Tensor) -> Batch:
        shakes = chance.choice(self.shakes, SHAKES_IN_BATCH)
        drawn = np.searchsorted(cumulative, chance.random(OTHERS_IN_BATCH) * cumulative[-1])
        share = self.weight[self.others[drawn]] / (self.total * odds[drawn])
        weight = np.concatenate([self.weight[shakes], share * OTHERS_WEIGHT * len(shakes) / len(drawn)])
        chosen = np.concatenate([shakes, self.others[drawn]])
        features = self.features[chosen]
        most = np.where(chance.random(len(shakes)) < BUSY, 0.25, 0.04) * self.strength[shakes]
        background = features[: len(shakes), :, ROOT_BACKGROUND]
        np.maximum(background, np.sqrt(chance.uniform(0, most))[:, None], out=background)
        noise = NOISE * chance.standard_normal((len(chosen), 1, features.shape[2]), np.float32)
        masks = self.is_evaluation[chosen], self.is_prompt[chosen], self.is_held[chosen]
        return Batch(self.standard(features) + noise, *masks, self.kind[chosen], weight.astype(np.float32))


def train(stretches: Sequence[Stretch], seed: int = 0) -> NDArray[np.float32]:
    """Returns the weights in the order that ShakeNetwork reads them."""
    chance = np.random.default_rng(seed)
    material = Material(stretches)
    shapes = [(len(material.mean), UNITS), *((UNITS * (1 + len(rates)), UNITS) for rates in MEMORY_RATES), (UNITS, 2)]
    layers = [jnp.array(chance.normal(0, inputs**-0.5, (1 + inputs, units)), "float32") for inputs, units in shapes]
    state = optimizer.init(layers)
    for _ in range(STEPS // STEPS_BETWEEN_MINING):
        odds = material.odds_of_others(layers)
        cumulative = odds.cumsum()
        for _ in range(STEPS_BETWEEN_MINING):
            layers, state = learn(layers, state, material.draw(chance, odds, cumulative))

    # The product feeds in the features as they are.
    fitted = [np.array(layer) for layer in layers]
    fitted[0][1:] /= material.deviation[:, None]
    fitted[0][0] -= material.mean @ fitted[0][1:]
    weights: NDArray[np.float32] = np.concatenate([layer.ravel() for layer in fitted]).round(3)
    return weights
