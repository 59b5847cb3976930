"""What the benchmarks share: a network of their own, devices to run, and one way to print a figure."""

import contextlib
import csv
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
RECORDINGS = ROOT / "Samples/Recordings"
CORPUS = ROOT.parent / "shared/motion"
Event = dict[str, Any]


def isolate() -> Path:
    """Starts the script again with no network but its own loopback, and returns the built command."""
    if len(sys.argv) < 2:
        sys.exit(f"Usage: {sys.argv[0]} RELEASE_FOLDER")
    if not os.environ.get("SHAKEMATCH_ISOLATED"):
        user = [] if os.geteuid() == 0 else ["--user", "--map-root-user"]
        unshare = ["unshare", *user, "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
        path = os.environ["PATH"] + ":/usr/sbin:/sbin"
        environment = os.environ | {"SHAKEMATCH_ISOLATED": "1", "PATH": path, "XDG_CONFIG_HOME": "/nonexistent"}
        os.execvpe("unshare", [*unshare, sys.executable, *sys.argv], environment)
    return Path(sys.argv[1]).resolve() / "shakematch"


def report(work: str, figure: str, goal: str, is_met: bool) -> None:
    print(f"{'ok  ' if is_met else 'MISS'} {work}: {figure} (goal: {goal})", flush=True)


def corpus_table(name: str) -> list[dict[str, str]]:
    """Empty where the corpus is not at hand."""
    if not (CORPUS / name).exists():
        return []
    with (CORPUS / name).open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def free_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


class Device:
    """A running `shakematch run`. Its events go to a file, so that nothing here competes with it while it works."""

    def __init__(self, program: Path, folder: Path, *options: object, picture: Path | None = None) -> None:
        self.words = [str(program), "--data-dir", str(folder)]
        self.command("profile", "set", "--name", folder.name, *(["--image", str(picture)] if picture else []))
        self.log = folder / "events"
        command = [str(program), "run", *self.words[1:], "--json", "--no-discovery", "--listen", "127.0.0.1:0"]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*command, *map(str, options)], stdin=subprocess.DEVNULL, stdout=log, stderr=subprocess.DEVNULL
            )
        self.address: str = self.wait_for("ready")["address"]

    def __enter__(self) -> "Device":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()

    def command(self, *words: str) -> str:
        return subprocess.check_output([self.words[0], *words, *self.words[1:]], text=True, stderr=subprocess.DEVNULL)

    def request(self, action: str, **keys: object) -> Event:
        """Does what a command would, through the control socket, without the time that a process takes to start."""
        with contextlib.chdir(self.log.parent), socket.socket(socket.AF_UNIX) as control:
            control.connect("control.socket")
            control.sendall(json.dumps({"version": 1, "action": action} | keys).encode())
            control.shutdown(socket.SHUT_WR)
            with control.makefile() as reply:
                return dict(json.load(reply))

    def seen(self, name: str) -> list[Event]:
        lines = self.log.read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines if f'"event":"{name}"' in line]

    def wait_for(self, name: str, count: int = 1, timeout: float = 30) -> Event:
        deadline = time.monotonic() + timeout
        while len(events := self.seen(name)) < count:
            if time.monotonic() > deadline:
                raise TimeoutError(f"{self.log} has no {name} event number {count}")
            time.sleep(0.05)
        return events[count - 1]

    def status(self, field: str) -> int:
        """A number from /proc/PID/status, such as VmRSS in KiB."""
        return status_field(Path(f"/proc/{self.process.pid}/status"), field)


def status_field(path: Path, field: str) -> int:
    return next(int(line.split()[1]) for line in path.read_text().splitlines() if line.startswith(field + ":"))


def peers(devices: list[Device]) -> list[str]:
    return [word for device in devices for word in ["--peer", device.address]]
