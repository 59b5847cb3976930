#!/usr/bin/env python3
"""Write the synthetic sample recordings beside this script, or into the folder given. Every run gives the same."""

import math
import random
import sys
from collections.abc import Callable
from pathlib import Path

Vector = tuple[float, float, float]
Signal = Callable[[float], float]
Motion = Callable[[float], Vector]


def wander(seed: int, low: float, high: float) -> Signal:
    """Smooth noise between two frequencies, with a deviation of about 0.7."""
    chance = random.Random(seed)
    waves = [(low + (high - low) * (n + chance.random()) / 6, math.tau * chance.random()) for n in range(6)]
    return lambda t: sum(math.sin(math.tau * hertz * t + phase) for hertz, phase in waves) / math.sqrt(len(waves))


def envelope(t: float, start: float, seconds: float) -> float:
    """1 during a gesture and 0 outside it, with a quick rise and a slower fall."""
    return max(0.0, min(1.0, (t - start) / 0.12, (start + seconds - t) / 0.25))


def rest(seed: int) -> Motion:
    """Held in a steady hand, face up and tilted a little."""
    x, y = wander(seed, 0.2, 1.5), wander(seed + 1, 0.2, 1.5)
    return lambda t: (0.05 + 0.01 * x(t), 0.30 + 0.01 * y(t), 0.95)


def shake(seed: int, start: float, seconds: float, hertz: float, strength: float, unevenness: float) -> Motion:
    """Side to side along an arc, drifting in tempo and strength as a hand does."""
    hand = rest(seed)
    tempo, vigour = wander(seed + 2, 0.2, 0.9), wander(seed + 3, 0.3, 1.4)
    sway, bob = wander(seed + 4, 2, 7), wander(seed + 5, 2, 7)

    def motion(t: float) -> Vector:
        phase = math.tau * hertz * (t - start) + 1.5 * unevenness * (tempo(t) - tempo(start))
        size = strength * envelope(t, start, seconds) * (1 + 0.15 * unevenness * vigour(t))
        x, y, z = hand(t)
        return (
            x + size * math.sin(phase),
            y + size * (0.12 * math.cos(2 * phase) + 0.15 * unevenness * sway(t)),
            z + size * (0.10 * math.cos(phase) + 0.12 * unevenness * bob(t)),
        )

    return motion


def walking(t: float) -> Vector:
    """Upright in a trouser pocket, at 110 steps a minute, with a jolt at each heel strike."""
    step = math.tau * 110 / 60 * t
    jolt = max(0.0, math.cos(step)) ** 12
    return (0.2 * math.sin(step / 2), 0.9 + 0.3 * math.sin(step + 1) + 0.7 * jolt, 0.1 + 0.3 * math.sin(step / 2 + 2))


def twist_rate(t: float) -> Vector:
    """Five turns there and back about z, of 1.4 radians each way."""
    hertz = 2.0
    return (0.0, 0.0, envelope(t, 1.5, 2.5) * 0.7 * math.tau * hertz * math.sin(math.tau * hertz * (t - 1.5)))


def turned(motion: Motion, about_z: float, about_x: float) -> Motion:
    """The same motion as felt by a device that is held another way round."""

    def felt(t: float) -> Vector:
        x, y, z = motion(t)
        x, y = x * math.cos(about_z) - y * math.sin(about_z), x * math.sin(about_z) + y * math.cos(about_z)
        return (x, y * math.cos(about_x) - z * math.sin(about_x), y * math.sin(about_x) + z * math.cos(about_x))

    return felt


def write(path: Path, what: str, motion: Motion, seconds: int, rate: int, gyroscope: Motion | None = None) -> None:
    chance = random.Random(path.name)
    header = "time (s),x (g),y (g),z (g)" + (",gyro x (rad/s),gyro y (rad/s),gyro z (rad/s)" if gyroscope else "")
    lines = [f"# Synthetic, made by generate.py: {what}", header]
    for index in range(seconds * rate + 1):
        t = index / rate
        values = [*motion(t), *(gyroscope(t) if gyroscope else ())]
        lines.append(",".join([f"{t:.2f}", *(f"{value + 0.02 * (chance.random() - 0.5):.3f}" for value in values)]))
    path.write_text("\n".join(lines) + "\n")


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    aiko = shake(10, start=1.5, seconds=3.0, hertz=5.2, strength=2.6, unevenness=0.6)
    ben = turned(shake(20, start=4.0, seconds=3.2, hertz=4.1, strength=2.9, unevenness=0.6), 1.2, 0.5)
    both = shake(30, start=1.5, seconds=4.0, hertz=4.7, strength=2.6, unevenness=1.0)
    write(folder / "shake-aiko.csv", "a quick shake from 1.5 s to 4.5 s", aiko, 6, 100)
    write(folder / "shake-ben.csv", "a slower shake from 4 s to 7.2 s", ben, 9, 50)
    write(folder / "together-a.csv", "one of two devices shaken as one from 1.5 s to 5.5 s", both, 7, 100)
    write(folder / "together-b.csv", "the other of two devices shaken as one", turned(both, 2.1, 2.6), 7, 50)
    others = shake(60, start=1.5, seconds=4.0, hertz=4.0, strength=2.8, unevenness=1.0)
    write(folder / "together-c.csv", "one device of another couple, who shake at the same time", others, 7, 50)
    write(folder / "together-d.csv", "the other device of that couple", turned(others, 0.7, 1.9), 7, 50)
    write(folder / "walking.csv", "walking with the device in a pocket", walking, 10, 50)
    write(folder / "rest.csv", "held still", rest(40), 6, 50)
    write(folder / "twist.csv", "twisted back and forth from 1.5 s to 4 s", rest(50), 6, 50, twist_rate)


if __name__ == "__main__":
    main()
