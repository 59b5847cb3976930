"""`--stream`: a board's lines from a pseudo-terminal, a FIFO and standard input."""

import contextlib
import fcntl
import json
import math
import os
import subprocess
import sys
import termios
import time

import pytest
from harness import PROGRAM, ROOT, Process, eventually, shakematch


def lines(seconds, strength=2500):
    """Bare readings in mg, 50 for each second, with a shake from 1 s to 3 s."""
    times = (index / 50 for index in range(int(seconds * 50)))
    return [f"{strength * math.sin(8 * math.pi * t) * (1 <= t < 3):.0f},0,1000\r\n" for t in times]


def play(descriptor, rows, burst=5):
    start = time.monotonic()
    for index in range(0, len(rows), burst):
        time.sleep(max(0, start + (index + burst) / 50 - time.monotonic()))
        os.write(descriptor, "".join(rows[index : index + burst]).encode())


class Port:
    """A serial port that can be plugged in and unplugged, as a link to a pseudo-terminal."""

    def __init__(self, path):
        self.path = path

    def plug(self):
        self.board, host = os.openpty()
        self.path.symlink_to(os.ttyname(host))
        os.close(host)

    def unplug(self):
        self.path.unlink()
        os.close(self.board)


def test_record_waits_for_a_port_and_follows_it_when_it_is_plugged_in_again(tmp_path):
    port = Port(tmp_path / "ttyACM0")
    record = Process([PROGRAM, "record", tmp_path / "a.csv", "--stream", port.path, "--baud", "9600", "--json"])
    record.wait_for_text("to be plugged in")
    for turn in (1, 2):
        port.plug()
        eventually(lambda turn=turn: record.text.count("Recording ") == turn)
        settings = termios.tcgetattr(port.board)
        assert settings[4] == termios.B9600 and not settings[3] & termios.ECHO
        play(port.board, ["00,1000\r\n", "MPU6050 ready\r\n", *lines(4.5)])
        port.unplug()
        eventually(lambda turn=turn: record.text.count("is gone") == turn)
    assert record.stop() == 0
    assert record.events[0]["shakes"] == 2
    found = json.loads(shakematch("detect", tmp_path / "a.csv", "--json").stdout)
    assert found["peak"] == pytest.approx(2.69, abs=0.05)
    assert [shake["end"] - shake["start"] for shake in found["shakes"]] == pytest.approx([2, 2], abs=0.4)


def test_a_port_that_is_busy_at_the_start_is_waited_for(person, tmp_path):
    port = Port(tmp_path / "ttyACM0")
    port.plug()
    # As ModemManager holds a new port. That doesn't keep root out, so the device runs in a user namespace.
    holder = os.open(port.path, os.O_RDWR | os.O_NOCTTY)
    fcntl.ioctl(holder, termios.TIOCEXCL)
    aiko = person("Aiko")
    aiko.prefix = ["unshare", "--map-current-user"]
    run = aiko.start("--stream", port.path)
    run.wait_for_text("ModemManager")
    fcntl.ioctl(holder, termios.TIOCNXCL)
    os.close(holder)
    run.wait_for_text("Reading motion from")
    play(port.board, lines(2.5))
    run.wait_for("shakeBegan")
    port.unplug()


@pytest.mark.parametrize("header", ["", "x (g),y (g),z (g)\n"])
def test_a_sleeping_chip_is_named_and_read_once_it_wakes(person, tmp_path, header):
    os.mkfifo(tmp_path / "motion")
    run = person("Aiko").start("--stream", tmp_path / "motion")
    with open(tmp_path / "motion", "wb") as fifo:
        play(fifo.fileno(), [header] + ["0,0,0\n"] * 180)
        run.wait_for_text("the chip is asleep")
        assert "--unit" not in run.text
        rows = [row.strip().split(",") for row in lines(1) + lines(1) + lines(2.5)]
        play(fifo.fileno(), [f"{int(x) / 1000},0,1\n" for x, _, _ in rows])
    run.wait_for("shakeBegan")


def test_the_sample_script_is_read_until_it_ends(tmp_path):
    (tmp_path / "sense_hat.py").write_text(
        "import sys\n"
        "class SenseHat:\n"
        "    left = 100\n"
        "    def get_accelerometer_raw(self):\n"
        "        self.left -= 1\n"
        "        return {'x': 0.0, 'y': 0.0, 'z': 1.0} if self.left >= 0 else sys.exit()\n"
    )
    command = [sys.executable, ROOT / "Samples/Boards/sense-hat.py"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env={"PYTHONPATH": str(tmp_path)}) as script:
        done = shakematch("record", tmp_path / "a.csv", "--stream", "-", "--json", stdin=script.stdout)
    assert json.loads(done.stdout)["samples"] == 100
    assert "unit" not in done.stderr


def test_what_is_no_stream_is_refused(tmp_path):
    (tmp_path / "saved.csv").write_text("0,0,1\n")
    assert "--replay" in shakematch("record", "-", "--stream", tmp_path / "saved.csv", status=2).stderr
    assert "--stream" in shakematch("record", "-", "--baud", "9600", status=2).stderr
    port = Port(tmp_path / "ttyUSB0")
    port.plug()
    assert "standard rate" in shakematch("record", "-", "--stream", port.path, "--baud", "1234", status=2).stderr
    port.unplug()


def test_a_device_on_a_fifo_is_nudged_and_then_exchanges(person, tmp_path):
    os.mkfifo(tmp_path / "motion")
    aiko, ben = person("Aiko"), person("Ben")
    streamed = aiko.start("--stream", tmp_path / "motion", "--once", "--no-confirm")
    pressed = ben.start("--peer", streamed.address, "--once", "--no-confirm")
    streamed.wait_for("peerFound")
    # Each writer comes and goes, and the FIFO is read on.
    with open(tmp_path / "motion", "wb") as fifo:
        play(fifo.fileno(), lines(3, strength=500))
    assert streamed.wait_for("nudge")["advice"] == "harder"
    assert not streamed.seen("shakeBegan") and not pressed.seen("state")

    with open(tmp_path / "motion", "wb") as fifo:
        rows = lines(4.5)
        play(fifo.fileno(), rows[:50])
        press = Process([PROGRAM, "shake", "--data-dir", ben.folder])
        with contextlib.suppress(BrokenPipeError):
            play(fifo.fileno(), rows[50:])
    assert press.finish() == streamed.finish() == 0
    assert aiko.received_names() == ["Ben"]
