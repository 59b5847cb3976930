"""Plays many scenes in one boot of the VM, and keeps what the command printed in each."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from fake_sensors import Fake, Motion, build_player, joined, read_motion, shake_file, still
from harness import PROGRAM, RECORDINGS
from vm import run_in_vm

# The guest's clock doesn't depend on the host's load, so the scripts may sleep.
PRELUDE = """
cd /data/motion
exec >>/out/log 2>&1
scene() { echo "SCENE $1"; }
start_run() { shakematch run --json --no-discovery "$@" & run=$!; sleep 2; }
stop() { kill "$1"; wait "$1"; echo "STATUS $?"; }
# A thread that the loop starts inherits its name for a while, but has a higher id.
loop_of() { grep -l event-loop /proc/"$1"/task/*/comm | cut -d/ -f5 | sort -n | head -n 1; }
wakings() { awk '/^vol/ { print "WOKE", $2 }' /proc/"$1"/task/"$(loop_of "$1")"/status; }
plug() { rm -f /tmp/in; mkfifo /tmp/in; fake-sensor "$1" </tmp/in & exec 3>/tmp/in; sleep 1; }
feed() { cat "$@" >&3 & sleep "$(awk '{ sum += $1 } END { print sum / 1e6 }' "$@")"; }
unplug() { exec 3>&-; sleep 3; }
suspend() {
    echo 0 >/sys/module/suspend/parameters/pm_test_delay
    echo devices >/sys/power/pm_test
    echo freeze >/sys/power/state && echo RESUMED
}
shakematch profile set --name Aiko --id aiko
"""


class Scene:
    def __init__(self, text: str):
        self.text = text
        self.values = [json.loads(line) for line in text.splitlines() if line.startswith(("{", "[{", "[]"))]

    def events(self, name: str) -> list[dict[str, Any]]:
        return [value for value in self.values if isinstance(value, dict) and value.get("event") == name]

    @property
    def shakes(self) -> int:
        assert len(self.events("shakeBegan")) == len(self.events("shakeEnded"))
        return len(self.events("shakeBegan"))

    @property
    def listing(self) -> Any:
        """What `devices --json` or `received --json` printed."""
        return next(value for value in self.values if isinstance(value, list))

    @property
    def readings(self) -> list[dict[str, Any]]:
        return [value for value in self.values if "acceleration" in value]

    def numbers(self, label: str) -> list[float]:
        return [float(number) for number in re.findall(rf"^{label} (\S+)$", self.text, re.MULTILINE)]


class Scenes:
    def __init__(self, out: Path):
        self.out = out
        parts = re.split(r"^SCENE (\S+)\n", (out / "log").read_text(), flags=re.MULTILINE)
        self._texts = dict(zip(parts[1::2], parts[2::2], strict=True))

    def __getitem__(self, name: str) -> Scene:
        print(self._texts[name][:6000])
        return Scene(self._texts[name])


def gestures() -> dict[str, Motion]:
    shake = [row for row in read_motion(shake_file()) if row[0] <= 6]
    return {
        "rest": still(3),
        "shake": joined(still(1.5), shake, still(2.5)),
        "twist": joined(read_motion(RECORDINGS / "twist.csv"), still(3)),
        "cut": [row for row in joined(still(1), shake) if row[0] < 5.5],
    }


def play(
    folder: Path,
    script: str,
    devices: dict[str, Fake],
    modules: Iterable[str],
    programs: Iterable[object] = (),
    files: Iterable[object] = (),
) -> Scenes:
    """Boots the VM. The script finds each gesture, in each device's units, in the file DEVICE.GESTURE."""
    (folder / "motion").mkdir()
    for gesture, motion in gestures().items():
        for key, device in devices.items():
            (folder / "motion" / f"{key}.{gesture}").write_text(device.reports(motion))
    programs = [f"{PROGRAM}:shakematch", build_player(folder), *programs]
    return Scenes(run_in_vm(PRELUDE + script + "\ntrue", folder, modules, programs, [folder / "motion", *files]))
