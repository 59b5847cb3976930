"""The built command on a real kernel's IIO drivers, and the udev rule under a real udevd."""

import shutil
from pathlib import Path

import pytest
from fake_sensors import DECOYS, DUALSENSE, GPIO_KEYS, LSM9DS1, MPU6050, SENSOR_HUB, TABLE, read_motion
from harness import ROOT, need, unavailable
from sensor_scenes import play

pytestmark = pytest.mark.xdist_group("iio")

RULES = [Path("/lib/udev/rules.d") / name for name in ["50-udev-default.rules", "60-input-id.rules"]]
PLUG_EVERYTHING = "\n".join(f"sleep 60 | {device.command} &" for device in (TABLE | DECOYS | GPIO_KEYS).values())
SCRIPT = f"""
printf '%s\\n' root:x:0:0::/:/bin/sh service:x:900:900::/tmp/service:/bin/sh guest:x:901:901::/tmp/guest:/bin/sh \
    >/etc/passwd
printf '%s\\n' root:x:0: input:x:104: shakematch:x:900: guest:x:901: >/etc/group
mkdir -p /usr; ln -s /bin /usr/bin; ln -s udevadm /bin/systemd-udevd
as() {{ su "$1" -c "exec $2"; }}
settings() {{
    cd /sys/bus/iio/devices
    cat iio*/*sampling_frequency iio*/buffer/enable iio*/buffer/length iio*/scan_elements/*_en 2>/dev/null |
        xargs echo SETTINGS
    cd /data/motion
}}

scene denied; cat pad.rest | {DUALSENSE.command} & sleep 1
as guest 'shakematch devices --json'
as guest "shakematch record /tmp/never.csv --device $(shakematch devices | grep -o '/dev/input/event[0-9]*')"
echo "STATUS $?"; wait

scene hub-before; plug sensor-hub; settings; shakematch devices --json
scene hub-shake; start_run 3>&-; settings; feed hub.shake
scene hub-twist; feed hub.twist
scene hub-suspended; suspend; feed hub.rest hub.shake
scene hub-after; stop $run; settings
scene hub-killed; start_run 3>&-; kill -KILL $run; wait $run; cat hub.rest hub.shake >&3 &
shakematch record /out/hub.csv --seconds 12 --json; sleep 3; settings
scene hub-unplugged; start_run 3>&-; unplug; sleep 1
scene hub-replugged; cat hub.rest hub.shake | {SENSOR_HUB.command}; sleep 1
scene mpu-shake; plug mpu6050; feed mpu.rest mpu.shake
scene mpu-twist; feed mpu.twist; stop $run
scene mpu-rate; echo 10 >/sys/bus/iio/devices/iio:device0/sampling_frequency; cat mpu.rest >&3
shakematch record /out/mpu.csv --seconds 3 3>&- & sleep 2; settings; wait $!; settings
scene mpu-guest; as guest 'shakematch record /tmp/guest.csv --seconds 1'; unplug

scene lsm-before; plug lsm9ds1; settings; shakematch devices --json
scene lsm-shake; start_run 3>&-; feed lsm.shake; settings
scene lsm-twist; feed lsm.twist; stop $run; settings
scene lsm-rate; shakematch record /tmp/lsm.csv --seconds 8 --json; unplug

scene hub-guest; cat hub.rest hub.shake | {SENSOR_HUB.command} & sleep 1
as guest 'shakematch record /tmp/polled.csv --seconds 11 --json'; wait
scene hub-shared; cat hub.rest hub.shake | {SENSOR_HUB.command} & sleep 1
accel=$(dirname $(grep -l accel_3d$ /sys/bus/iio/devices/*/name))
echo 1 >$accel/scan_elements/in_accel_x_en; echo 1 >$accel/buffer/enable
settings; shakematch record /tmp/shared.csv --seconds 10 --json; settings; wait

scene udev; systemd-udevd --daemon; sleep 1
scene service; cat hub.rest hub.shake | {SENSOR_HUB.command} & hub=$!; sleep 2; udevadm settle
as service 'shakematch record /tmp/service.csv --seconds 10 --json' & sleep 3; settings; wait $! $hub
scene permissions
{PLUG_EVERYTHING}
sleep 60 | {DUALSENSE.command} &
sleep 60 | {SENSOR_HUB.command} &
sleep 3; udevadm settle
for node in /dev/input/event* /dev/iio*; do
    name=$(cat /sys/class/input/${{node##*/}}/device/name /sys/bus/iio/devices/${{node##*/}}/name 2>/dev/null)
    rights=$(as service "sh -c 'true <$node && echo read; true >$node && echo write'" 2>/dev/null | xargs)
    echo "NODE $name|$rights|$(udevadm info $node | grep -c '^E: TAGS=.*uaccess')"
done
"""


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    need("udevadm", "setfacl")
    if not all(rule.exists() for rule in RULES):
        unavailable("needs udev's own rules")
    modules = ["evdev", "uinput", "uhid", "hid-playstation", "hid-sensor-accel-3d", "hid-sensor-gyro-3d"]
    modules += ["i2c-dev", "i2c-stub:chip_addr=0x68", "inv-mpu6050-i2c", "st_lsm6dsx_i2c"]
    rules = [*RULES, ROOT / "Packaging/70-shakematch.rules"]
    return play(
        tmp_path_factory.mktemp("iio"),
        SCRIPT,
        {"pad": DUALSENSE, "hub": SENSOR_HUB, "mpu": MPU6050, "lsm": LSM9DS1},
        modules,
        programs=map(shutil.which, ["udevadm", "setfacl"]),
        files=[f"{rule}:/etc/udev/rules.d/{rule.name}" for rule in rules],
    )


def settings(scene):
    """Each time that they were printed: the devices' rates, then whether their buffers run, then the rest."""
    lines = [line.split()[1:] for line in scene.text.splitlines() if line.startswith("SETTINGS")]
    return [[float(word) for word in words] for words in lines]


def summary(scene):
    return next(value for value in scene.values if "samples" in value)


def test_a_sensor_hub_is_listed_with_its_separate_gyroscope(scenes):
    [hub] = scenes["hub-before"].listing
    assert {"name": "accel_3d", "kind": "iio", "gyroscope": True, "chosen": True}.items() <= hub.items()


@pytest.mark.parametrize(
    "name", ["hub-suspended", "hub-replugged", *(f"{a}-{b}" for a in ["hub", "mpu", "lsm"] for b in ["shake", "twist"])]
)
def test_each_gesture_is_found(scenes, name):
    assert scenes[name].shakes == 1


def test_the_rate_is_raised_and_the_buffer_used_and_all_is_put_back(scenes):
    [before], [during], [after] = (settings(scenes[name]) for name in ["hub-before", "hub-shake", "hub-after"])
    assert before[:4] == [10, 10, 0, 0]
    assert during[:4] == [100, 100, 1, 1]
    assert after == before
    assert settings(scenes["mpu-rate"]) == [[100], [10]]


@pytest.mark.parametrize("name", ["hub.csv", "mpu.csv"])
def test_gravity_reads_one_g(scenes, name):
    assert read_motion(scenes.out / name)[20][1:] == pytest.approx([0, 0, 1, 0, 0, 0], abs=0.01)


def test_a_driver_that_waits_for_each_axis_gets_its_highest_rate(scenes):
    assert settings(scenes["lsm-shake"])[0][:2] == [952, 952]
    assert settings(scenes["lsm-twist"]) == settings(scenes["lsm-before"])
    assert summary(scenes["lsm-rate"])["samples"] > 8 * 25


def test_a_buffer_that_a_killed_run_left_is_taken_over_and_stopped(scenes):
    scene = scenes["hub-killed"]
    assert summary(scene)["shakes"] == 1
    assert summary(scene)["samples"] > 1000
    assert settings(scene)[0][2:4] == [0, 0]


def test_another_programs_buffer_is_left_running(scenes):
    before, after = settings(scenes["hub-shared"])
    assert sorted(before[2:4]) == [0, 1]
    assert after == before
    assert summary(scenes["hub-shared"])["shakes"] == 1


def test_an_unplugged_hub_is_waited_for(scenes):
    assert "Waiting for a motion sensor: none is connected" in scenes["hub-unplugged"].text


def test_a_user_without_rights_polls_and_hears_how_to_get_them(scenes):
    assert summary(scenes["hub-guest"])["samples"] > 200
    for name in ["hub-guest", "mpu-guest"]:
        assert "gives 10 samples a second" in scenes[name].text
        assert "group `shakematch`" in scenes[name].text


def test_permission_denied_names_the_fix(scenes):
    scene = scenes["denied"]
    [pad] = scene.listing
    assert (pad["readable"], pad["chosen"]) == (False, False)
    assert pad["problem"] == f"Cannot read {pad['path']} ({DUALSENSE.name}): permission denied."
    assert f"{pad['problem']}\n{pad['fix']}" in scene.text
    assert "udev rule" in pad["fix"]
    assert scene.numbers("STATUS") == [2]


def test_the_rule_lets_the_service_set_up_a_buffer(scenes):
    assert settings(scenes["service"])[0][:4] == [100, 100, 1, 1]
    assert summary(scenes["service"])["shakes"] == 1


def test_the_rule_opens_sensors_motors_and_buttons_and_nothing_else(scenes):
    nodes = [line[5:].split("|") for line in scenes["permissions"].text.splitlines() if line.startswith("NODE ")]
    sensors = {device.name for device in TABLE.values()} | {"accel_3d", "gyro_3d"}
    pad = DUALSENSE.name.removesuffix(" Motion Sensors")
    assert {name for name, _, _ in nodes} >= sensors | {pad} | {device.name for device in DECOYS.values()}
    assert {name for name, _, _ in nodes} >= {device.name for device in GPIO_KEYS.values()}
    for name, rights, for_the_seat in nodes:
        expected = "read" if name in sensors | {GPIO_KEYS["yes"].name} else "read write" if name == pad else ""
        assert (name, rights, for_the_seat) == (name, expected, "1" if expected else "0")
