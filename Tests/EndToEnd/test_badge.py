"""A badge's signals and button, on an emulated DualSense under the kernel's own driver."""

import math
import re

import pytest
from fake_sensors import DUALSENSE, GPIO_KEYS, REST, joined, still
from sensor_scenes import play

pytestmark = pytest.mark.xdist_group("badge")

SCRIPT = f"""
plug dualsense; feed pad.rest
scene start
shakematch run --json --no-discovery --listen 127.0.0.1:4100 --light player-3 --rumble --button >/tmp/aiko 3>&- &
aiko=$!; sleep 4
scene alone; feed pad.shake; sleep 6
scene gentle; feed /data/gentle; sleep 20

# The others must not find the controller, or they would make it buzz too.
join() {{
    shakematch profile set --name $1 --data-dir /tmp/$1
    unshare -m sh -c 'mount -t tmpfs none /dev/input; mount -t tmpfs none /sys/class; exec "$@"' - \\
        shakematch run --data-dir /tmp/$1 --no-discovery --listen 127.0.0.1:$2 --peer 127.0.0.1:4100 $3 \\
        >/dev/null 3>&- &
}}
shake_with() {{ shakematch shake; for name; do shakematch shake --data-dir /tmp/$name; done; }}
cross() {{ echo "0 0 0 8192 0 0 0 0 $1" >&3; sleep $2; }}
join ben 4101 --no-confirm; join cleo 4102; sleep 6
scene crowd; shake_with ben cleo; sleep 5; cross 1 0.2; cross 0 8; shakematch received --json
scene gripped; shake_with ben; sleep 1; cross 1 0.2; cross 0 1; cross 1 5; cross 0 2; shakematch received --json
scene pressed; cross 1 0.2; cross 0 6; shakematch received --json
scene gpio; printf '12000000 1\\n200000 0\\n1000000 0\\n' | {GPIO_KEYS["yes"].command} 3>&- &
sleep 5; shake_with cleo; sleep 4; shakematch accept --data-dir /tmp/cleo; sleep 8
scene paused; shakematch pause; feed pad.shake; sleep 4
scene end; stop $aiko; sleep 1; shakematch received --json | tr -d '\\n'
"""


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("badge")
    # Half a g, four times a second.
    gentle = [[step / 100, 0.5 * math.sin(math.tau * 4 * step / 100), *REST[1:]] for step in range(300)]
    (folder / "gentle").write_text(DUALSENSE.reports(joined(still(1), gentle, still(1))))
    modules = ["evdev", "uinput", "uhid", "hid-playstation"]
    return play(folder, SCRIPT, {"pad": DUALSENSE}, modules, files=[folder / "gentle"])


def changes(scene, output):
    """When the left motor or the middle light was set, and whether to on."""
    mask = {"motor": 0xFF, "lights": 0b100}[output]
    found = re.findall(rf"^at (\S+) {output} (\d+)$", scene.text, re.MULTILINE)
    return [(float(time), int(value) & mask != 0) for time, value in found]


def rhythm(scene, output):
    """Each pulse by its length: "." under 0.25 s, "-" under 0.6 s, "=" under 1.5 s, and "O" for staying on."""
    marks, since = "", None
    for time, is_on in changes(scene, output):
        if is_on and since is None:
            since = time
        elif not is_on and since is not None:
            marks += ".-=O"[sum(time - since > limit for limit in (0.25, 0.6, 1.5))]
            since = None
    return marks + "O" * (since is not None)


@pytest.mark.parametrize(
    ("name", "motor", "light"),
    [
        ("alone", ".---", "O---"),
        ("gentle", "..", ".."),
        ("gripped", "." + "." * 8, "O" + "." * 7 + "O"),
        ("pressed", "=", "="),
        ("paused", "", ""),
    ],
)
def test_each_state_has_its_rhythm(scenes, name, motor, light):
    assert (rhythm(scenes[name], "motor"), rhythm(scenes[name], "lights")) == (motor, light)


def names(scene):
    return [contact["profile"]["userName"] for contact in scene.listing]


def test_in_a_crowd_it_fails_and_the_button_gives_nothing(scenes):
    assert rhythm(scenes["crowd"], "motor").endswith("---") and names(scenes["crowd"]) == []


def test_only_a_press_after_the_question_is_a_yes(scenes):
    assert (names(scenes["gripped"]), names(scenes["pressed"])) == ([], ["ben"])


def test_a_gpio_button_is_a_yes_too(scenes):
    assert names(scenes["end"]) == ["ben", "cleo"]


def test_the_light_is_given_back(scenes):
    # The driver lights the middle one for the first player.
    assert not changes(scenes["start"], "lights")[-1][1]
    assert changes(scenes["end"], "lights")[-1][1]
