"""The product's Swift detector, compiled into a library and called on arrays of (time, x, y, z) rows."""

import ctypes
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from corpus import Array
from numpy.typing import NDArray

Floats = NDArray[np.float32]
HERE = Path(__file__).resolve().parent
SOURCES = HERE.parents[1] / "Sources/Core/Motion"


@dataclass(frozen=True)
class Verdict:
    nudges: int
    shakes: Floats  # For each: when it was detected, and when it ended.


class Detector:
    def __init__(self, folder: Path) -> None:
        library = folder / "libdetector.so"
        sources = [*sorted(SOURCES.glob("*.swift")), HERE / "Bridge.swift"]
        options = ["-O", "-wmo", "-emit-library", "-package-name", "fitting", "-o", str(library)]
        subprocess.run(["swiftc", *options, *map(str, sources)], check=True)
        self.library = ctypes.CDLL(str(library))
        self.feature_count: int = self.library.feature_count()

    def evaluations(self, rows: Array) -> Floats:
        """For each evaluation that the network would make: its time, then its features."""
        return self._call("evaluations", rows).reshape(-1, 1 + self.feature_count)

    def verdict(self, rows: Array, weights: Floats, threshold: float, attempt_threshold: float) -> Verdict:
        network = ctypes.c_void_p(weights.ctypes.data), ctypes.c_long(weights.size)
        numbers = self._call("verdict", rows, *network, ctypes.c_double(threshold), ctypes.c_double(attempt_threshold))
        return Verdict(int(numbers[0]), numbers[1:].reshape(-1, 2))

    def _call(self, name: str, rows: Array, *more: object) -> Floats:
        rows = np.ascontiguousarray(rows)
        most_evaluations = int(np.ptp(rows[:, 0]) * 13) + 2
        output = np.empty(most_evaluations * (1 + self.feature_count), np.float32)
        pointers = ctypes.c_void_p(rows.ctypes.data), ctypes.c_long(len(rows)), ctypes.c_void_p(output.ctypes.data)
        count: int = getattr(self.library, name)(*pointers, *more)
        return output[:count].copy()
