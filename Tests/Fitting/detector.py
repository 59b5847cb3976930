"""The product's Swift detector, compiled into a library and called on arrays of (time, x, y, z) rows."""

import ctypes
import subprocess
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
HERE = Path(__file__).resolve().parent
SOURCES = HERE.parents[1] / "Sources" / "ShakeMotion"


class Detector:
    def __init__(self, folder: Path) -> None:
        library = folder / "libdetector.so"
        sources = [*sorted(SOURCES.glob("*.swift")), HERE / "Bridge.swift"]
        options = ["-O", "-wmo", "-emit-library", "-package-name", "fitting", "-o", str(library)]
        subprocess.run(["swiftc", *options, *map(str, sources)], check=True)
        self.library = ctypes.CDLL(str(library))
        self.feature_count: int = self.library.feature_count()

    def features(self, rows: Array) -> Array:
        """For each moment that the model would judge: its time, then its features."""
        return self._call("features", rows).reshape(-1, 1 + self.feature_count)

    def shakes(self, rows: Array, weights: Array, threshold: float) -> Array:
        """For each shake: start, detected, end."""
        model = (ctypes.c_void_p(weights.ctypes.data), ctypes.c_long(weights.size), ctypes.c_double(threshold))
        return self._call("shakes", rows, *model).reshape(-1, 3)

    def _call(self, name: str, rows: Array, *more: object) -> Array:
        rows = np.ascontiguousarray(rows)
        most_frames = int(np.ptp(rows[:, 0]) * 25) + 1
        output = np.empty(most_frames * (1 + self.feature_count))
        pointers = ctypes.c_void_p(rows.ctypes.data), ctypes.c_long(len(rows)), ctypes.c_void_p(output.ctypes.data)
        count: int = getattr(self.library, name)(*pointers, *more)
        return output[:count].copy()
