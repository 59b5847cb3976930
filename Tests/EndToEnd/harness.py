"""Drives the built command as a user would, and collects what it prints."""

import json
import os
import re
import shutil
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("SHAKEMATCH", ROOT / ".build/debug/shakematch")).resolve()
RECORDINGS = ROOT / "Samples/Recordings"
PROFILES = ROOT / "Samples/Profiles"
SHARED = ROOT.parent / "shared"
PATIENCE = 40  # seconds; only a failing test waits this long


def unavailable(reason):
    """Skips the test, or fails it where everything is meant to be there."""
    (pytest.fail if os.environ.get("SHAKEMATCH_NO_SKIPS") else pytest.skip)(reason)


def shared(relative):
    """A path in the corpus of other people's recordings, which is not part of the project."""
    if not (SHARED / relative).exists():
        unavailable(f"needs ../shared/{relative}")
    return SHARED / relative


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            unavailable(f"needs the program {program}")


def shakematch(*arguments, status=0, prefix=(), **options):
    """Runs the command to its end and checks its status, unless that is None."""
    options = {"capture_output": True, "text": True, "timeout": 2 * PATIENCE} | options
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run([*prefix, PROGRAM, *map(str, arguments)], check=False, **options)
    assert status is None or done.returncode == status, f"status {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def code_blocks(page, language):
    """The fenced examples on a page of the manual."""
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def eventually(condition, timeout=PATIENCE):
    """Polls until the condition gives something true, and returns that."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout} s"
        time.sleep(0.05)
    return result


class Process:
    """A running program. `conftest.py` ends whatever a test leaves running, and shows its output on a failure."""

    started = []

    def __init__(self, command, name=None, **options):
        self.name = name or Path(str(command[0])).name
        self.lines, self.error_lines, self.events = [], [], []
        self._changed = threading.Condition()
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        self.popen = subprocess.Popen(list(map(str, command)), text=True, errors="replace", **options)
        self.pid = self.popen.pid
        self._readers = [
            threading.Thread(target=self._read, args=pair, daemon=True)
            for pair in [(self.popen.stdout, self.lines), (self.popen.stderr, self.error_lines)]
            if pair[0]
        ]
        for reader in self._readers:
            reader.start()
        Process.started.append(self)

    def _read(self, stream, lines):
        with stream:
            for line in stream:
                with self._changed:
                    lines.append(line.rstrip("\n"))
                    if lines is self.lines and line.startswith("{") and line.endswith("}\n"):
                        self.events.append(json.loads(line))
                    self._changed.notify_all()

    @property
    def text(self):
        """Standard output, then standard error."""
        return "\n".join(self.lines + self.error_lines)

    @property
    def address(self):
        return self.wait_for("ready")["address"]

    def seen(self, event, **keys):
        return [e for e in list(self.events) if e.get("event") == event and keys.items() <= e.items()]

    def wait_for(self, event, count=1, timeout=PATIENCE, **keys):
        """Waits for the `count`th JSON event of this kind with these values, and returns it."""
        self.wait_until(lambda: len(self.seen(event, **keys)) >= count, f"{event} {keys} x{count}", timeout)
        return self.seen(event, **keys)[count - 1]

    def wait_for_text(self, text, timeout=PATIENCE):
        self.wait_until(lambda: text in self.text, repr(text), timeout)

    def wait_until(self, condition, what, timeout=PATIENCE):
        deadline = time.monotonic() + timeout
        with self._changed:
            while not condition():
                assert any(reader.is_alive() for reader in self._readers), f"{self.name} ended before {what}"
                assert time.monotonic() < deadline, f"{self.name} showed no {what} in {timeout} s"
                self._changed.wait(0.1)

    def type(self, line):
        self.popen.stdin.write(line + "\n")
        self.popen.stdin.flush()

    def finish(self, timeout=PATIENCE):
        """Waits for the end, and returns the status."""
        status = self.popen.wait(timeout)
        for reader in self._readers:
            reader.join(2)
        return status

    def stop(self, number=signal.SIGTERM):
        self.popen.send_signal(number)
        return self.finish()


class Device:
    """One person's data folder, on a host of a `Lan` or else on this machine's loopback with no discovery."""

    def __init__(self, folder, name, host=None):
        self.folder, self.name, self.host = folder, name, host
        self.prefix = host.prefix if host else []

    def command(self, *arguments, **options):
        return shakematch(*arguments, "--data-dir", self.folder, prefix=self.prefix, **options)

    def start(self, *arguments, json=True, **options):
        """Starts `run`. On loopback, give the second device `"--peer", first.address`."""
        extra = ["--json"] * json
        if not self.host:
            extra += ["--no-discovery"] + ["--listen", "127.0.0.1:0"] * ("--listen" not in arguments)
        command = [*self.prefix, PROGRAM, "run", "--data-dir", self.folder, *extra, *arguments]
        return Process(command, self.name, **options)

    def profile(self):
        return json.loads(self.command("profile", "show", "--json").stdout)

    def received(self):
        return json.loads(self.command("received", "--json").stdout)

    def received_names(self):
        return [contact["profile"]["userName"] for contact in self.received()]


def meet(devices, *flags):
    """Starts the devices on loopback, each with its own flags, and waits until all have found all."""
    runs = []
    for device, own in zip(devices, flags, strict=True):
        runs.append(device.start(*own, *[word for run in runs for word in ("--peer", run.address)]))
    for run in runs:
        run.wait_for("peerFound", count=len(runs) - 1)
    return runs


def shake(*devices, seconds=3):
    """Has the running devices act as if shaken, all at once."""
    commands = [Process([*d.prefix, PROGRAM, "shake", "--seconds", seconds, "--data-dir", d.folder]) for d in devices]
    assert [command.finish() for command in commands] == [0] * len(devices)
