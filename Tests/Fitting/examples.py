"""What the network learns from: the corpus, varied copies of it, and synthetic motion that it lacks."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from corpus import Array, Clip, Kind

Chance = np.random.Generator
RATES = (20, 25, 25, 50, 100, 100)
COPIES_PER_SHAKER = 300
# The activities that differ most from person to person, and come nearest to a shake.
VIGOROUS = ("wrist-kick", "wrist-dribble", "wrist-catch", "phone-chop")
FAULTS = ("clipped", "two axes", "no gravity")


def lessons(corpus: Sequence[Clip], chance: Chance) -> Iterator[Clip]:
    by_shaker = defaultdict(list)
    for clip in corpus:
        if clip.shaker:
            by_shaker[clip.shaker].append(clip)
        elif clip.is_gesture:
            yield clip
            yield from (varied_gesture(chance, clip) for _ in range(10))
            if clip.group != "rest":
                yield from (vigorous_gesture(chance, clip) for _ in range(5))
        elif clip.kind is Kind.OTHER:
            # With nothing before it, or no gravity to show the footfalls, only its shape tells a jog from a shake.
            is_jog = clip.group == "pocket-jog"
            faults = [*FAULTS, "no gravity"] if is_jog else [chance.choice(FAULTS)]
            poorer = [on_poorer_sensor(chance, clip, fault) for fault in faults]
            yield from (clip, livelier(chance, clip), *poorer)
            if clip.group in VIGOROUS:
                yield from (livelier(chance, clip) for _ in range(2))
            yield from (sudden(chance, whole) for whole in (clip, *poorer) for _ in range(10 if is_jog else 4))
    # Nearly evenly by person, since one person's shakes are all alike.
    for clips in by_shaker.values():
        yield from clips
        for index in chance.integers(len(clips), size=int(COPIES_PER_SHAKER * (len(clips) / 5) ** 0.25)):
            yield varied_shake(chance, clips[index], Kind.ATTEMPT if chance.random() < 0.2 else Kind.SHAKE)
        yield from (slow_shake(chance, clips[index]) for index in chance.integers(len(clips), size=150))
        yield from (slow_attempt(chance, clips[index]) for index in chance.integers(len(clips), size=50))
    yield from (synthetic_tone(chance, kind) for kind in (Kind.SHAKE, Kind.SHAKE, Kind.ATTEMPT) for _ in range(700))
    yield from (synthetic_shake(chance) for _ in range(4000))
    yield from (synthetic_other(chance) for _ in range(5000))


def weakest_shake(hertz: float) -> float:
    """As a deviation in g. Weaker motion is a toothbrush or, if it is slow, an arm's swing."""
    return float(np.interp(hertz, [1.2, 1.6, 2.5, 4, 6, 8], [1.5, 1.15, 0.9, 0.75, 0.75, 1.0]))


def log_uniform(chance: Chance, low: float, high: float) -> float:
    return math.exp(chance.uniform(math.log(low), math.log(high)))


def orientation(chance: Chance) -> Array:
    axes: Array = np.linalg.qr(chance.normal(size=(3, 3)))[0]
    return axes


def any_gravity(chance: Chance) -> Array:
    direction = chance.normal(size=3)
    return direction / float(np.linalg.norm(direction))


def sensed(chance: Chance, times: Array, motion: Array, gravity: Array) -> Array:
    """Motion as some sensor reports it: perhaps without gravity, clipped or short of an axis."""
    felt = motion + gravity * (chance.random() > 0.06)
    if chance.random() < 0.5:
        felt = felt @ orientation(chance)
    limit = chance.choice([2, 4, 16], p=[0.13, 0.2, 0.67])
    felt = felt.clip(-limit, limit)
    if chance.random() < 0.05:
        felt[:, felt.var(axis=0).argmin()] = 0
    rows = np.column_stack([times, felt + chance.normal(0, 0.01, felt.shape)])
    if chance.random() < 0.05:
        return rows[(times + chance.uniform(0, 1.5)) % 1.5 < 1.3]
    return rows


def interpolated(values: Array, positions: Array) -> Array:
    """Catmull-Rom, since straight lines would flatten the strokes of a 25 Hz recording."""
    index = positions.astype(int)
    part = (positions % 1)[:, None]
    a, b, c, d = (values[(index + step).clip(0, len(values) - 1)] for step in (-1, 0, 1, 2))
    curve: Array = b + part / 2 * (c - a + part * (2 * a - 5 * b + 4 * c - d + part * (3 * (b - c) + d - a)))
    return curve


def replayed(chance: Chance, clip: Clip, scale: float, tempo: float, lopsidedness: float = 0) -> Array:
    """The same gesture by a gentler or firmer, slower or quicker hand, on another sensor."""
    step = 1 / chance.choice(RATES)
    # Most clips begin with the gesture, but a live sensor has seen the rest before it.
    lead = chance.uniform(0.3, 1) * (chance.random() < 0.4)
    times = np.arange(chance.random() * step, lead + clip.seconds / tempo, step)
    positions = np.interp((times - lead) * tempo, clip.rows[:, 0], np.arange(len(clip.rows)))
    mean = clip.rows[:, 1:].mean(axis=0)
    motion = interpolated(clip.rows[:, 1:] - mean, positions) * (times >= lead)[:, None]
    if lopsidedness:
        axis = np.linalg.eigh(motion.T @ motion)[1][:, -1]
        along = motion @ axis
        bend = along**2 / along.std()
        motion += np.outer(bend - bend.mean(), axis * lopsidedness)
    gravity = any_gravity(chance) if chance.random() < 0.4 else mean
    return sensed(chance, times, motion * scale * chance.uniform(0.85, 1.15, 3), gravity)


def varied_shake(chance: Chance, clip: Clip, kind: Kind = Kind.SHAKE) -> Clip:
    hertz = float(np.clip(clip.hertz * log_uniform(chance, 0.75, 1.3), 1.2, 8))
    weakest = min(weakest_shake(hertz), 0.95 * clip.strength)
    if kind is Kind.ATTEMPT:
        strength = weakest * chance.uniform(0.4, 0.7)
    else:
        gentlest = max(weakest, clip.strength * chance.choice([0.35, 0.7]))
        strength = chance.uniform(gentlest, max(1.25 * clip.strength, 2))
    lopsidedness = chance.normal(0, 0.12) * (chance.random() < 0.3)
    rows = replayed(chance, clip, strength / clip.strength, hertz / clip.hertz, lopsidedness)
    if clip.onset and chance.random() < 0.4:
        # Without such cuts the network learns how these few shakes begin, and misses the same shakes under way.
        rows = rows[rows[:, 0] > (clip.onset + 1) * clip.hertz / hertz]
        rows[:, 0] -= rows[0, 0]
    return Clip(rows, kind, clip.group, clip.fold)


def slow_shake(chance: Chance, clip: Clip) -> Clip:
    """Few people shake slowly and gently, so everyone's shakes stand in for theirs."""
    hertz = float(np.clip(clip.hertz * log_uniform(chance, 0.5, 1), 1.4, 8))
    strength = weakest_shake(hertz) * chance.uniform(0.8, 1.5)
    return Clip(replayed(chance, clip, strength / clip.strength, hertz / clip.hertz), Kind.SHAKE, clip.group, clip.fold)


def slow_attempt(chance: Chance, clip: Clip) -> Clip:
    hertz = log_uniform(chance, 1, 1.8)
    strength = weakest_shake(hertz) * chance.uniform(0.45, 0.8)
    rows = replayed(chance, clip, strength / clip.strength, hertz / clip.hertz)
    return Clip(rows, Kind.ATTEMPT, clip.group, clip.fold)


def vigorous_gesture(chance: Chance, clip: Clip) -> Clip:
    """Some people draw a letter as hard as others shake."""
    return replace(clip, rows=replayed(chance, clip, log_uniform(chance, 1, 2), log_uniform(chance, 1, 1.4)))


def varied_gesture(chance: Chance, clip: Clip) -> Clip:
    return replace(clip, rows=replayed(chance, clip, log_uniform(chance, 0.7, 1.3), log_uniform(chance, 0.8, 1.2)))


def livelier(chance: Chance, clip: Clip) -> Clip:
    mean = clip.rows[:, 1:].mean(axis=0)
    felt = mean + (clip.rows[:, 1:] - mean) * chance.uniform(0.9, 1.35, 3)
    # It is the same sensor, and if that clipped before it clips now.
    limit = abs(clip.rows[:, 1:]).max()
    return replace(clip, rows=np.column_stack([clip.rows[:, 0] * chance.uniform(0.82, 1.12), felt.clip(-limit, limit)]))


def on_poorer_sensor(chance: Chance, clip: Clip, fault: str) -> Clip:
    """The same activity on the sensors that shakes get, lest the network take those for signs of a shake."""
    times = np.arange(0, clip.seconds, 1 / chance.choice([20, 50]))
    felt = interpolated(clip.rows[:, 1:], np.interp(times, clip.rows[:, 0], np.arange(len(clip.rows))))
    if fault == "clipped":
        felt = felt.clip(-2, 2)
    elif fault == "two axes":
        felt[:, 2] = 0
    else:
        felt -= felt.mean(axis=0)
    return replace(clip, rows=np.column_stack([times, felt]))


def sudden(chance: Chance, clip: Clip) -> Clip:
    """Three seconds of an activity with nothing before them, as the shake clips have."""
    start = chance.uniform(0, max(0, clip.seconds - 3))
    return replace(clip, rows=clip.rows[slice(*np.searchsorted(clip.rows[:, 0], [start, start + 3]))])


def synthetic_shake(chance: Chance) -> Clip:
    """A firm shake from the wrist or the elbow: along an arc, perhaps lopsided, and perhaps only a few strokes."""
    hertz = math.exp(chance.triangular(math.log(1.15), math.log(3), math.log(7.5)))
    strokes = chance.uniform(3, 7) + (chance.random() < 0.3) * hertz
    lead = chance.uniform(0.1, 1)
    times = np.arange(0, lead + strokes / hertz + 0.4, 1 / 200)

    def wander(size: float) -> Array:
        wave: Array = size * np.sin(chance.uniform(2, 7) * times + chance.uniform(0, math.tau))
        return wave

    cycles = (times - lead) * hertz + wander(chance.uniform(0, 0.1))
    envelope = np.minimum(cycles / chance.uniform(0.2, 1.2), (strokes - cycles) / chance.uniform(0.2, 1)).clip(0, 1)
    envelope *= 1 + wander(0.15)
    phase = math.tau * (cycles + chance.random())
    # A hand that stops hard at one end gives a narrow peak there, and a broad trough at the other.
    peaked = np.exp(chance.uniform(0.01, 2.2) * np.cos(phase + chance.normal(0, 0.25) * np.cos(phase)))
    along = envelope * (peaked - peaked.mean()) / peaked.std()
    speed = np.cumsum(along)
    speed = (speed - np.convolve(speed, np.ones(int(200 / hertz)) / int(200 / hertz), "same")) * envelope
    speed /= speed.std()
    # The arc pulls towards its centre on the way out and on the way back.
    inward = chance.uniform(0, 0.6) * speed**2 + chance.normal(0, 0.25) * speed
    across = envelope * sum(np.sin(n * phase + chance.uniform(0, math.tau)) * chance.normal(0, 0.15) for n in (1, 2, 3))
    motion = np.column_stack([along, inward, across]) + envelope[:, None] * chance.normal(0, 0.15, (len(times), 3))
    motion *= log_uniform(chance, max(1.3, 1.15 * weakest_shake(hertz)), 3.8) / motion[envelope > 0.5].std() / 3**0.5
    kept = slice(None, None, 200 // chance.choice([25, 50, 100]))
    gravity = np.array([1.0, 0, 0]) if chance.random() < 0.3 else any_gravity(chance)
    return Clip(sensed(chance, times[kept], motion[kept], gravity), Kind.SHAKE, "synthetic")


def synthetic_tone(chance: Chance, kind: Kind) -> Clip:
    """A tone with overtones, from a slow, hard shake to a quick, light one."""
    hertz = log_uniform(chance, 1.3, 8.5)
    size = log_uniform(chance, 1.35 * weakest_shake(hertz), chance.choice([3, 7]))
    seconds = 1.5 + 3 / hertz
    if kind is Kind.ATTEMPT and chance.random() < 0.7:
        size = chance.uniform(0.35, 1) * weakest_shake(hertz)
    elif kind is Kind.ATTEMPT:
        seconds = chance.uniform(1.1, 2) / hertz
    times = np.arange(0, 1.5 + seconds, 1 / chance.choice(RATES))
    phase = math.tau * hertz * (times - 1) + chance.uniform(0, 0.15 * hertz) * np.sin(chance.uniform(2, 6) * times)
    impurity = chance.uniform(0, 0.06 * size + 0.1) * (chance.random() < 0.8)
    motion = np.outer(np.sin(phase), [1, 0, 0])
    for overtone in (1, 2, 3):
        shifted = overtone * phase[:, None] + chance.uniform(0, math.tau, 3)
        motion += np.sin(shifted) * chance.normal(0, impurity, 3) / overtone
    motion *= size * ((times[:, None] - 1) / chance.uniform(0.01, 0.3)).clip(0, 1) * (times[:, None] < 1 + seconds)
    return Clip(sensed(chance, times, motion, any_gravity(chance)), kind, "synthetic")


def synthetic_other(chance: Chance) -> Clip:
    """A tremor, a flick, a slow swing or turn, a machine's vibration, or a few knocks or bounces, which ring."""
    what = chance.choice(["tremor", "flick", "swing", "turn", "vibration", "knocks", "drop"])
    times = np.arange(0, 4.5, 1 / (200 if what == "vibration" else chance.choice(RATES)))
    since = (times - 1).clip(0)
    if what == "turn":
        turning = math.tau * chance.uniform(0.5, 2) * since
        angle = turning if chance.random() < 0.5 else chance.uniform(0.8, 1.8) * np.sin(turning / 1.7)
        return Clip(np.column_stack([times, np.sin(angle), 0 * angle, np.cos(angle)]), Kind.OTHER, "synthetic")
    if what == "swing":
        hertz = chance.uniform(0.8, 1.5)
        wave = chance.uniform(0.5, 1.1) * weakest_shake(hertz) * np.sin(math.tau * hertz * since)
    elif what == "tremor":
        hertz = chance.uniform(3, 12)
        wave = chance.uniform(0.4, 0.8) * weakest_shake(hertz) * np.sin(math.tau * hertz * since)
    elif what == "flick":
        cycles = (chance.uniform(2, 6) * since).clip(0, chance.choice([0.5, 1]))
        wave = log_uniform(chance, 1.5, 6) * np.sin(math.tau * cycles)
    elif what == "vibration":
        wave = chance.uniform(0.5, 3) * np.sin(math.tau * chance.uniform(13, 30) * since)
    else:
        wave = impacts(chance, times, is_dropped=what == "drop")
    gravity = np.array([1.0, 0, 0]) if what == "drop" else any_gravity(chance)
    kind = Kind.AMBIGUOUS if what in ("swing", "tremor", "flick") else Kind.OTHER
    return Clip(sensed(chance, times, np.outer(wave, [1, 0, 0]), gravity), kind, "synthetic")


def impacts(chance: Chance, times: Array, is_dropped: bool) -> Array:
    wave = np.zeros_like(times)
    size = log_uniform(chance, 2, 16)
    fading = chance.uniform(0.3, 1)
    spacing = chance.uniform(0.15, 0.5)
    ring = chance.uniform(8, 60)
    decay = chance.uniform(0.01, 0.05)
    for knock in range(chance.integers(1, 4 if is_dropped else 6)):
        since = times - 1 - knock * spacing
        if is_dropped:
            wave -= (since < 0) & (since > 0.04 - spacing)
        wave += size * fading**knock * np.exp(-abs(since) / decay) * np.cos(math.tau * ring * since) * (since >= 0)
    return wave
