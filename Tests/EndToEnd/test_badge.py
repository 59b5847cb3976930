"""A badge's signals, as an emulated DualSense gets them from the kernel's own driver."""

import math
import re

import pytest
from fake_sensors import DUALSENSE, REST, joined, still
from sensor_scenes import play

pytestmark = pytest.mark.xdist_group("badge")

SCRIPT = """
plug dualsense; feed pad.rest
scene start
shakematch run --json --no-discovery --listen 127.0.0.1:4100 --light player-3 --rumble >/tmp/aiko 3>&- & aiko=$!
sleep 4
scene alone; feed pad.shake; sleep 6
scene gentle; feed /data/gentle; sleep 20

# The others must not find the controller, or they would make it buzz too.
join() {
    shakematch profile set --name $1 --data-dir /tmp/$1
    unshare -m sh -c 'mount -t tmpfs none /dev/input; mount -t tmpfs none /sys/class; exec "$@"' - \\
        shakematch run --data-dir /tmp/$1 --no-discovery --listen 127.0.0.1:$2 --peer 127.0.0.1:4100 >/dev/null 3>&- &
}
join ben 4101; join cleo 4102; sleep 6
scene crowd; shakematch shake; shakematch shake --data-dir /tmp/ben; shakematch shake --data-dir /tmp/cleo
until grep -q '"event":"shakeAgain"' /tmp/aiko; do sleep 0.2; done; sleep 2
scene second-shake; shakematch shake; shakematch shake --data-dir /tmp/ben; sleep 8
scene paused; shakematch pause; feed pad.shake; sleep 4
scene end; stop $aiko; sleep 1; shakematch received --json
"""


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("badge")
    # Half a g, four times a second.
    gentle = [[step / 100, 0.5 * math.sin(math.tau * 4 * step / 100), *REST[1:]] for step in range(300)]
    (folder / "gentle").write_text(DUALSENSE.reports(joined(still(1), gentle, still(1))))
    return play(folder, SCRIPT, {"pad": DUALSENSE}, ["evdev", "uhid", "hid-playstation"], files=[folder / "gentle"])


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
        ("crowd", "." + "." * 8, "O" + "." * 8),
        ("second-shake", ".=", "O="),
        ("paused", "", ""),
    ],
)
def test_each_state_has_its_rhythm(scenes, name, motor, light):
    assert (rhythm(scenes[name], "motor"), rhythm(scenes[name], "lights")) == (motor, light)


def test_the_cue_leads_to_a_card_and_the_light_is_given_back(scenes):
    assert [contact["profile"]["userName"] for contact in scenes["end"].listing] == ["ben"]
    # The driver lights the middle one for the first player.
    assert not changes(scenes["start"], "lights")[-1][1]
    assert changes(scenes["end"], "lights")[-1][1]
