"""`devices` and `record` with no VM: bad input, and an IIO sensor that umockdev makes up."""

import json
import os
import pty
import signal
import subprocess

import pytest
from harness import PROGRAM, Process, eventually, need, shakematch

SENSOR = """P: /devices/platform/accel/iio:device0
E: SUBSYSTEM=iio
A: name=bmi160\\n
A: in_accel_x_raw=0\\n
A: in_accel_y_raw=-600\\n
A: in_accel_z_raw=800\\n
A: in_accel_scale=0.00980665\\n
"""


@pytest.fixture
def mocked(tmp_path):
    """The words that run a program beside the made-up sensor."""
    need("umockdev-run")
    (tmp_path / "sensor").write_text(SENSOR)
    return ["umockdev-run", "--device", tmp_path / "sensor", "--"]


@pytest.mark.parametrize("command", [["devices"], ["devices", "--watch"], ["record", "-"], ["run", "--receive-only"]])
@pytest.mark.parametrize(("name", "reason"), [("missing", "no such file"), (".", "is not a motion sensor")])
def test_a_path_that_is_no_sensor_is_refused(tmp_path, command, name, reason):
    offline = ["--no-discovery", "--listen", "127.0.0.1:0"] * (command[0] == "run")
    errors = shakematch(*command, *offline, "--device", tmp_path / name, status=2).stderr
    assert reason in errors
    assert "shakematch devices" in errors


def test_record_checks_its_file_before_it_waits(tmp_path):
    (tmp_path / "old.csv").write_text("precious")
    assert "--force" in shakematch("record", tmp_path / "old.csv", status=2).stderr
    assert (tmp_path / "old.csv").read_text() == "precious"
    assert "is a folder" in shakematch("record", tmp_path, status=2).stderr
    assert "no such file" in shakematch("record", tmp_path / "nowhere/new.csv", status=2).stderr


def test_record_reports_a_full_disk(mocked):
    assert "no space left" in shakematch("record", "/dev/full", prefix=mocked, status=1).stderr


@pytest.mark.parametrize("name", ["out.csv", "out.csv.gz"])
def test_an_interrupted_recording_is_whole_and_showed_a_meter(mocked, tmp_path, name):
    screen, terminal = pty.openpty()
    record = Process([*mocked, PROGRAM, "record", tmp_path / name, "--json"], stderr=terminal)
    os.close(terminal)
    shown = bytearray()
    eventually(lambda: shown.extend(os.read(screen, 4096)) or shown.count(b"0.00 -0.60  0.80 g") >= 3)
    assert record.stop(signal.SIGINT) == 0
    os.close(screen)
    replayed = json.loads(shakematch("detect", tmp_path / name, "--json").stdout)
    assert replayed["samples"] == record.events[0]["samples"]
    assert replayed["peak"] == pytest.approx(1)


def test_a_recording_describes_its_sensor(mocked):
    record = Process([*mocked, PROGRAM, "record", "-"])
    record.wait_for_text("0.000000,-0.600000,0.800000")
    assert record.stop() == 0
    assert "# device: bmi160" in record.lines


def test_watching_ends_when_its_reader_goes(mocked):
    watch = Process([*mocked, PROGRAM, "devices", "--watch"], stdout=(pipe := os.pipe())[1], stdin=subprocess.DEVNULL)
    os.close(pipe[1])
    with os.fdopen(pipe[0]) as lines:
        assert "0.00 -0.60  0.80 g" in lines.readline()
    watch.finish()
    assert watch.error_lines == []
