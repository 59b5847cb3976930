"""Devices as the kernel's drivers describe them, and motion in their own units, for Tests/Support/Rigs/FakeSensor."""

import bisect
import gzip
import math
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from harness import RECORDINGS, ROOT, SHARED, need

# Seconds, then x, y and z in g, then three rotation rates in radians a second.
Motion = list[list[float]]
REST = [0.0, 0.0, 1.0, 0.0, 0.0, 0.0]


def build_player(folder: Path) -> Path:
    need("cc")
    sources = sorted((ROOT / "Tests/Support/Rigs/FakeSensor").glob("*.c"))
    subprocess.run(["cc", "-O", "-Wall", "-Wextra", "-pthread", "-o", folder / "fake-sensor", *sources], check=True)
    return folder / "fake-sensor"


def read_motion(path: Path) -> Motion:
    text = gzip.decompress(path.read_bytes()).decode() if path.suffix == ".gz" else path.read_text()
    rows = [[float(cell) for cell in line.split(",")] for line in text.splitlines() if line[0].isdigit()]
    return [[row[0] - rows[0][0], *row[1:]] + [0.0] * (7 - len(row)) for row in rows]


def shake_file() -> Path:
    """A real person's shake where the corpus is at hand, and a synthetic one elsewhere."""
    real = SHARED / "motion/shake/phone/p05-1.csv.gz"
    return real if real.exists() else RECORDINGS / "shake-aiko.csv"


def still(seconds: float) -> Motion:
    return [[0.0, *REST], [seconds, *REST]]


def joined(*parts: Motion) -> Motion:
    whole: Motion = []
    for part in parts:
        start = whole[-1][0] + 0.1 if whole else 0
        whole += [[start + row[0], *row[1:]] for row in part]
    return whole


def at(motion: Motion, time: float) -> list[float]:
    index = min(max(bisect.bisect(motion, [time]), 1), len(motion) - 1)
    before, after = motion[index - 1], motion[index]
    share = (time - before[0]) / (after[0] - before[0])
    return [a + (b - a) * share for a, b in zip(before[1:], after[1:], strict=True)]


@dataclass(frozen=True)
class Fake:
    name: str
    counts_per_g: float
    limit: int
    rate: float
    fuzz: int = 0
    identity: str = "18:0:0"
    axes: tuple[int, ...] = (0, 1, 2)
    states_scale: bool = False
    counts_per_degree: float = 0
    has_clock: bool = False
    frames_in_packet: int = 1
    extras: tuple[str, ...] = ()
    kind: str = "uinput"
    faces_y: bool = False  # The gyroscope's axis out of the face, which for the motion here is z.

    @property
    def command(self) -> str:
        if self.kind != "uinput":
            return f"fake-sensor {self.kind}"
        resolution = round(self.counts_per_g) * self.states_scale
        words = [f"name={self.name}", f"id={self.identity}", *["property=6"] * self.states_scale]
        words += [f"abs={code}:{-self.limit}:{self.limit}:{self.fuzz}:{resolution}" for code in self.axes]
        if rate := round(self.counts_per_degree):
            words += [f"abs={code}:{-2048 * rate}:{2048 * rate}:{self.fuzz}:{rate}" for code in (3, 4, 5)]
        return shlex.join(["fake-sensor", "uinput", *words, *["msc=5"] * self.has_clock, *self.extras])

    def reports(self, motion: Motion) -> str:
        """The player's input. A device's clock wraps four seconds in."""
        step = round(1e6 / self.rate)
        lines = []
        for index in range(int(motion[-1][0] * self.rate)):
            values = at(motion, index / self.rate)
            counts = [max(-self.limit, min(self.limit, g * self.counts_per_g)) for g in values[: len(self.axes)]]
            if self.counts_per_degree:
                most = 2048 * self.counts_per_degree if self.kind == "uinput" else 32767
                x, y, z = values[3:]
                rates = [x, z, -y] if self.faces_y else [x, y, z]
                counts += [max(-most, min(most, math.degrees(rate) * self.counts_per_degree)) for rate in rates]
            counts += [2**32 - 4_000_000 + index * step] * self.has_clock
            pause = step * self.frames_in_packet * (index % self.frames_in_packet == 0)
            lines.append(" ".join(str(round(number)) for number in [pause, *counts]) + "\n")
        return "".join(lines)


SIX_AXES = {"states_scale": True, "has_clock": True}
SONY = "Sony Interactive Entertainment Wireless Controller Motion Sensors"
TABLE = {
    "dualshock4": Fake(SONY, 8192, 32768, 250, 16, "3:54c:9cc", counts_per_degree=1024, **SIX_AXES),
    "dualsense": Fake(SONY, 8192, 32768, 250, 16, "5:54c:ce6", counts_per_degree=1024, **SIX_AXES),
    "sixaxis": Fake("Sony PLAYSTATION(R)3 Controller Motion Sensors", 113, 511, 100, 4, "3:54c:268", states_scale=True),
    "joycon": Fake(
        "Joy-Con (L) (IMU)", 4096, 32767, 200, 10, "5:57e:2006", counts_per_degree=14247, frames_in_packet=3, **SIX_AXES
    ),
    "steamdeck": Fake(
        "Steam Deck Motion Sensors", 16384, 32768, 250, 32, "3:28de:1205", counts_per_degree=16, **SIX_AXES
    ),
    # Its scale is known only roughly, so this one differs from the typical figure, and gravity has to tell.
    "wiimote": Fake("Nintendo Wii Remote Accelerometer", 120, 500, 100, 2, "5:57e:306", axes=(3, 4, 5)),
    "lis3lv02d": Fake("ST LIS3LV02DL Accelerometer", 1000, 2304, 20, 18),
    "adxl34x": Fake("ADXL34x accelerometer", 256, 4096, 25, 3, extras=("key=330",)),
    "mma8450": Fake("mma8450", 1024, 2047, 50, 32),
    "bma150": Fake("bma150", 256, 511, 100),
    "applesmc": Fake("applesmc", 256, 256, 20, 4, axes=(0, 1)),
    "hdaps": Fake("hdaps", 256, 256, 20, 4, axes=(0, 1)),
    "unlisted": Fake("Acer BMA150 accelerometer", 3000, 16384, 50),
}
DECOYS = {
    "gamepad": Fake("Gamepad", 16000, 32767, 50, identity="3:45e:28e", counts_per_degree=16, extras=("key=304",)),
    "touchpad": Fake("Touchpad", 500, 1000, 50, axes=(0, 1), extras=("key=272", "key=325", "key=330", "property=0")),
    "tablet": Fake("Wacom Intuos Pad", 400, 900, 50, identity="3:56a:bc", states_scale=True),
    "keyboard": Fake("Keyboard", 1, 1, 1, axes=(), extras=tuple(f"key={code}" for code in range(1, 58))),
}
GPIO_KEYS = {
    key: Fake(f"button@{code}", 1, 1, 1, identity="19:1:1", axes=(), extras=("phys=gpio-keys/input0", f"button={code}"))
    for key, code in [("yes", 304), ("power", 116)]
}
DUALSENSE = Fake(SONY, 8192, 32767, 250, counts_per_degree=16, has_clock=True, kind="dualsense", faces_y=True)
SENSOR_HUB = Fake("accel_3d", 1000, 8000, 100, counts_per_degree=10, kind="sensor-hub")
MPU6050 = Fake("mpu6050", 16384, 32767, 100, counts_per_degree=16.4, kind="mpu6050")
LSM9DS1 = Fake("lsm9ds1-imu_accel", 16393, 32767, 100, counts_per_degree=114.3, kind="lsm9ds1")
