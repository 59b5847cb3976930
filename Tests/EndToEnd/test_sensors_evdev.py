"""The built command on a real kernel, with evdev sensors made through uinput and hid-playstation."""

import json
import math
from dataclasses import replace

import pytest
from fake_sensors import DECOYS, DUALSENSE, TABLE, read_motion, shake_file
from harness import PROFILES, shakematch
from sensor_scenes import gestures, play

pytestmark = pytest.mark.xdist_group("evdev")

SLOW = replace(TABLE["mma8450"], rate=10)
BMA150, HDAPS, DUALSHOCK = (TABLE[key].command for key in ["bma150", "hdaps", "dualshock4"])
START_DECOYS = "\n".join(
    f'(while [ ! -e /tmp/enough ]; do cat {key}.shake; sleep 10; done | {decoy.command}) & decoys="$decoys $!"'
    for key, decoy in DECOYS.items()
)
ROWS = "\n".join(
    f"scene {key}; (sleep 1; cat {key}.shake) | {device.command}; sleep 1" for key, device in TABLE.items()
)
SCRIPT = f"""
scene empty; shakematch devices
scene waiting; start_run; shakematch shake --seconds 1; sleep 6
scene idle; wakings $run; sleep 20; wakings $run

scene decoys
{START_DECOYS}
sleep 10; shakematch devices --json
scene refusals; for node in /dev/input/event*; do shakematch devices --device $node; echo "STATUS $?"; done
shakematch devices --watch --json & watch=$!
{ROWS}
scene playstation-shake; plug dualsense; feed pad.shake
scene playstation-twist; feed pad.twist; touch /tmp/enough
scene watch-ends; stop $watch
scene listing; shakematch devices --json; shakematch devices; wait $decoys
scene streaming; cat pad.rest pad.rest pad.rest >&3 & sleep 2; wakings $run; sleep 5; wakings $run; sleep 4
scene recording; shakematch record /out/pad.csv.gz --json 3>&- & record=$!
sleep 1; feed pad.shake pad.twist; kill -INT $record; wait $record; echo "STATUS $?"; unplug

scene falls-silent; (sleep 1; cat bma150.cut; sleep 34) | {BMA150} & sleep 8
scene silent; sleep 4; wakings $run; sleep 20; wakings $run; wait $!
scene unplugged; (sleep 1; cat dualshock4.cut) | {DUALSHOCK}; sleep 2
scene replugged; (sleep 1; cat dualshock4.shake) | {DUALSHOCK}; sleep 1
scene suspended; cat dualshock4.rest dualshock4.shake | {DUALSHOCK} & sleep 2; suspend; wait $!
scene too-slow; (sleep 1; cat slow.shake) | {SLOW.command}; sleep 1
scene deck-asleep; sleep 5 | {TABLE["steamdeck"].command}; sleep 1

scene laptop; (cat hdaps.rest; sleep 14; cat hdaps.shake) | {HDAPS} & laptop=$!; sleep 2
scene controller-wins; (sleep 1; cat dualshock4.shake) | {DUALSHOCK}; sleep 1
scene laptop-again; wait $laptop; sleep 1

# While both readers are stopped, the device is turned on its side and then sends more than the queue holds.
scene overflow; shakematch record /out/overflow.csv & record=$!
awk '{{ $2 = 8192; $4 = 0; print }}' dualshock4.rest >/tmp/turned
(cat dualshock4.rest /tmp/turned; sleep 1; cat dualshock4.shake) | {DUALSHOCK} &
sleep 2.5; kill -STOP $run $record; sleep 1.5; kill -CONT $run $record; wait $!; stop $record
scene run-ends; stop $run

scene named; cat bma150.rest bma150.rest | {BMA150} & first=$!; sleep 1
ln -s /dev/input/$(ls $(dirname $(grep -l bma150 /sys/class/input/input*/name)) | grep ^event) /tmp/chosen
start_run --device /tmp/chosen; wait $first
(sleep 1; cat dualshock4.shake; sleep 12) | {DUALSHOCK} & other=$!; sleep 12
scene named-returns; (sleep 1; cat bma150.shake) | {BMA150}; stop $run; wait $other

# uinput can't make a polled driver's attributes, so a folder stands in for them.
scene polled; cat bma150.rest bma150.rest | {BMA150} & sleep 1; mount -t tmpfs none /sys/class/input
for node in $(ls /dev/input); do
    mkdir -p /sys/class/input/$node/device; echo 100 >/sys/class/input/$node/device/poll
done
intervals() {{ echo "POLL $(cat /sys/class/input/*/device/poll | sort -n | head -n 1)"; }}
shakematch record /tmp/polled.csv --seconds 2 & sleep 1.5; intervals; wait; intervals; umount /sys/class/input

scene exchange
shakematch profile set --data-dir /tmp/ben --name Ben --id ben --image /data/ben.png
start_run --listen 127.0.0.1:4100 --no-confirm
cat pad.rest pad.shake pad.rest | {DUALSENSE.command} & pad=$!
shakematch run --data-dir /tmp/ben --no-discovery --peer 127.0.0.1:4100 --replay /data/{shake_file().name} \
    --start-at $(($(date +%s) + 5)); echo "STATUS $?"
wait $pad; stop $run
scene aiko-has; shakematch received --json
scene ben-has; shakematch received --json --data-dir /tmp/ben
"""


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    devices = TABLE | DECOYS | {"pad": DUALSENSE, "slow": SLOW}
    modules = ["evdev", "uinput", "uhid", "hid-playstation"]
    return play(tmp_path_factory.mktemp("evdev"), SCRIPT, devices, modules, files=[shake_file(), PROFILES / "ben.png"])


def test_with_no_sensor_it_says_so_once_and_shake_works(scenes):
    assert "No motion sensor was found" in scenes["empty"].text
    assert scenes["waiting"].text.count("Waiting for a motion sensor") == 1
    assert scenes["waiting"].shakes == 1


def test_gamepads_touchpads_and_tablets_are_never_taken(scenes):
    assert scenes["decoys"].listing == []
    assert scenes["decoys"].shakes == 0
    refusals = scenes["refusals"]
    assert set(refusals.numbers("STATUS")) == {2}
    for reason in ["gamepad's sticks", "touchpad", "tablet", "no axes"]:
        assert reason in refusals.text


@pytest.mark.parametrize("key", TABLE)
def test_each_row_of_the_table_gives_one_shake_at_the_right_scale(scenes, key):
    scene, device = scenes[key], TABLE[key]
    assert scene.shakes == 1
    assert "samples a second" not in scene.text
    assert {reading["name"] for reading in scene.readings} == {device.name}
    assert ("rotationRate" in scene.readings[-1]) == bool(device.counts_per_degree)
    gravity = 1 if len(device.axes) == 3 else 0
    assert scene.readings[-1]["acceleration"] == pytest.approx([0, 0, gravity], abs=0.06)


def test_the_playstation_driver_gives_a_shake_and_a_twist(scenes):
    assert scenes["playstation-shake"].shakes == 1
    assert scenes["playstation-twist"].shakes == 1
    assert scenes["watch-ends"].numbers("STATUS") == [0]
    [pad] = scenes["listing"].listing
    assert {"model": "DualSense", "range": 4, "gyroscope": True, "chosen": True}.items() <= pad.items()
    assert f"* {pad['path']}" in scenes["listing"].text


def test_a_recording_replays_as_the_live_run_saw_it(scenes):
    scene, path = scenes["recording"], scenes.out / "pad.csv.gz"
    assert scene.numbers("STATUS") == [0]
    [summary] = [value for value in scene.values if "samples" in value]
    replayed = json.loads(shakematch("detect", path, "--json").stdout)
    assert (replayed["samples"], len(replayed["shakes"])) == (summary["samples"], summary["shakes"])
    live = [event["time"] for event in scene.events("shakeBegan")]
    again = [shake["detected"] for shake in replayed["shakes"]]
    assert len(live) == len(again) == 2
    assert live[1] - live[0] == pytest.approx(again[1] - again[0], abs=0.05)
    played = max(math.hypot(*[max(-4, min(4, g)) for g in row[1:4]]) for row in gestures()["shake"])
    assert replayed["peak"] == pytest.approx(played, rel=0.05)


@pytest.mark.parametrize(("name", "seconds", "most"), [("idle", 20, 1.5), ("silent", 20, 1.5), ("streaming", 5, 60)])
def test_it_wakes_seldom(scenes, name, seconds, most):
    """The network's heartbeat comes once a second, the search for a sensor every three, and a batch 50 times."""
    before, after = scenes[name].numbers("WOKE")
    assert after - before <= seconds * most


@pytest.mark.parametrize("name", ["falls-silent", "unplugged"])
def test_a_shake_ends_when_its_sensor_stops(scenes, name):
    assert scenes[name].shakes == 1


def test_it_carries_on_after_replugging_and_suspend(scenes):
    assert scenes["replugged"].shakes == 1
    assert "RESUMED" in scenes["suspended"].text
    assert scenes["suspended"].shakes == 1
    assert scenes["run-ends"].numbers("STATUS") == [0]


def test_an_overflow_loses_only_what_overflowed(scenes):
    assert scenes["overflow"].shakes == 1
    rows = read_motion(scenes.out / "overflow.csv")
    after_gap = next(b for a, b in zip(rows, rows[1:], strict=False) if b[0] - a[0] > 1)
    # The turn was among the lost events, and was never sent again.
    assert after_gap[1:4] == pytest.approx([1, 0, 0], abs=0.01)


def test_sensors_that_cannot_work_as_they_are_get_advice(scenes):
    assert scenes["too-slow"].text.count("gives 10 samples a second") == 1
    assert "gamepad mode" in scenes["deck-asleep"].text


def test_a_slow_polling_driver_is_hastened_for_the_run(scenes):
    assert scenes["polled"].numbers("POLL") == [20, 100]


def test_a_controller_takes_over_from_a_laptop_and_hands_back(scenes):
    assert scenes["controller-wins"].shakes == 1
    assert scenes["laptop-again"].shakes == 1


def test_a_named_sensor_is_followed_to_its_new_number(scenes):
    assert "Waiting for bma150" in scenes["named"].text
    assert scenes["named"].shakes == 0
    assert scenes["named-returns"].shakes == 1


def test_a_real_node_exchanges_with_a_replay_and_rumbles(scenes):
    assert scenes["exchange"].numbers("STATUS") == [0, 0]
    assert [contact["profile"]["userName"] for contact in scenes["aiko-has"].listing] == ["Ben"]
    assert [contact["profile"]["userName"] for contact in scenes["ben-has"].listing] == ["Aiko"]
    motors = [line for line in scenes["exchange"].text.splitlines() if line.startswith("motors")]
    assert motors == ["motors 176 176", "motors 0 0"]
