"""A 1 GB resource between two NearbyPeers sessions, beside a bare OpenSSL pipe that writes and syncs the same file."""

import filecmp
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from bench import Event, isolate, report, status_field

SIZE = 1_000_000_000
ROUNDS = 7


class Driver:
    def __init__(self, program: Path, name: str, folder: Path) -> None:
        setup = json.dumps({"name": name, "discovery": False, "listen": "127.0.0.1:0", "folder": str(folder)})
        self.process = subprocess.Popen([program, setup], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.data: str = self.wait_for("ready")["data"]

    def wait_for(self, name: str) -> Event:
        for line in self.process.stdout or []:
            event: Event = json.loads(line)
            assert event["event"] != "failed", event
            if event["event"] == name:
                return event
        raise EOFError(f"The driver ended before its {name} event")

    def do(self, **command: str) -> float:
        print(json.dumps(command), file=self.process.stdin, flush=True)
        return float(self.wait_for("done")["seconds"])

    def finish(self) -> float:
        """Returns the most memory that it held, in MB."""
        peak = status_field(Path(f"/proc/{self.process.pid}/status"), "VmHWM") * 1024 / 1e6
        self.process.communicate()
        return peak


def build_reference(folder: Path) -> list[Path]:
    source, program, pem = Path(__file__).with_name("bare-pipe.c"), folder / "bare-pipe", folder / "key.pem"
    subprocess.run(["cc", "-O2", "-o", program, source, "-lssl", "-lcrypto"], check=True)
    key = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bare".split()
    subprocess.run([*key, "-keyout", pem, "-out", pem], check=True, capture_output=True)
    return [program, pem]


def check_and_remove(copy: Path, source: Path) -> None:
    assert filecmp.cmp(copy, source, shallow=False)
    copy.unlink()


def main() -> None:
    program = isolate().with_name("NearbyDriver")
    with tempfile.TemporaryDirectory(dir=program.parent) as name:
        folder = Path(name)
        source, reference = folder / "source", build_reference(folder)
        with source.open("wb") as file:
            file.writelines(os.urandom(SIZE // 1000) for _ in range(1000))
            os.fsync(file)
        sender, receiver = Driver(program, "Aiko", folder), Driver(program, "Ben", folder)
        sender.do(command="connect", text=receiver.data)
        ours, bare = [], []
        for _ in range(ROUNDS):
            bare.append(float(subprocess.check_output([*reference, source, folder / "copy"])))
            check_and_remove(folder / "copy", source)
            ours.append(sender.do(command="file", peer="Ben", text=str(source)))
            check_and_remove(Path(receiver.wait_for("done")["result"]), source)
        peaks = sender.finish(), receiver.finish()
    speed, bare_speed = (SIZE / 1e6 / statistics.median(times) for times in [ours, bare])
    figure = f"{speed:.0f} MB/s, {speed / bare_speed:.0%} of a bare OpenSSL pipe's {bare_speed:.0f} MB/s"
    report("1 GB resource, speed", figure, "at least 80%", speed >= 0.8 * bare_speed)
    figure = f"{peaks[0]:.0f} MB sending, {peaks[1]:.0f} MB receiving"
    report("1 GB resource, memory", figure, "under 50 MB", max(peaks) < 50)


if __name__ == "__main__":
    main()
