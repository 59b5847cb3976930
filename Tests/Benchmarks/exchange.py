"""From the later detection to both cards stored, with 100 KB pictures, beside bare TLS and Magic Wormhole."""

import json
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench import RECORDINGS, Device, free_address, isolate, report
from PIL import Image

ROUNDS = 15


def make_picture(path: Path) -> None:
    """Noise doesn't compress, so this PNG has just over 100,000 bytes."""
    Image.frombytes("RGB", (183, 183), random.Random(1).randbytes(183 * 183 * 3)).save(path)


def shakematch_times(program: Path, folder: Path, picture: Path) -> list[float]:
    replay = ["--replay", RECORDINGS / "shake-aiko.csv", "--loop", "--no-confirm"]
    with (
        Device(program, folder / "a", *replay, picture=picture) as first,
        Device(program, folder / "b", *replay, "--peer", first.address, picture=picture) as second,
    ):
        time.sleep(ROUNDS * 8 - 4)
        for device in first, second:
            device.wait_for("received", ROUNDS)
        assert len(json.loads(first.command("received", "--json"))[0]["profile"]["userImage"]) > 133_000

        def later(name: str, index: int) -> float:
            return max(float(device.seen(name)[index]["time"]) for device in [first, second])

        return [later("received", index) - later("shakeBegan", index) for index in range(ROUNDS)]


def bare_times(folder: Path, size: int) -> list[float]:
    source, program, pem = Path(__file__).with_name("bare-exchange.c"), folder / "bare-exchange", folder / "key.pem"
    subprocess.run(["cc", "-O2", "-o", program, source, "-lssl", "-lcrypto", "-lsqlite3"], check=True)
    key = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bare".split()
    subprocess.run([*key, "-keyout", pem, "-out", pem], check=True, capture_output=True)
    return [float(line) for line in subprocess.check_output([program, pem, folder, str(size), str(ROUNDS)]).split()]


def wormhole_times(folder: Path, picture: Path) -> list[float]:
    """The sender is up and waiting; the clock runs from starting the receiver until it has the file."""
    host, port = free_address().split(":")
    mailbox = [sys.executable, "-m", "twisted", "wormhole-mailbox", f"--port=tcp:{port}:interface={host}"]
    server = subprocess.Popen(mailbox, cwd=folder, stdout=subprocess.DEVNULL)
    wormhole = ["wormhole", "--relay-url", f"ws://{host}:{port}/v1", "--transit-helper", f"tcp:{free_address()}"]
    times = []
    try:
        for _ in range(100):
            with socket.socket() as probe:
                if probe.connect_ex((host, int(port))) == 0:
                    break
            time.sleep(0.1)
        for index in range(1, 6):
            code, target = f"{index}-bench-mark", folder / f"received-{index}"
            with subprocess.Popen([*wormhole, "send", "--code", code, picture], stderr=subprocess.DEVNULL):
                time.sleep(3)
                start = time.time()
                receive = [*wormhole, "receive", "--accept-file", "-o", target.name, code]
                subprocess.run(receive, cwd=folder, check=True, capture_output=True, timeout=60)
                times.append(target.stat().st_ctime - start)
            assert target.read_bytes() == picture.read_bytes()
    finally:
        server.terminate()
        server.wait()
    return times


def main() -> None:
    program = isolate()
    # Beside the build, since /tmp may be in memory, where a commit costs nothing.
    with tempfile.TemporaryDirectory(dir=program.parent) as name:
        folder = Path(name)
        picture = folder / "picture.png"
        make_picture(picture)
        ours = statistics.median(shakematch_times(program, folder, picture))
        bare = statistics.median(bare_times(folder, picture.stat().st_size))
        wormhole = statistics.median(wormhole_times(folder, picture))
    work, took = "detection to stored", f"median {ours * 1000:.1f} ms"
    figure = f"{took}, {ours / bare:.1f} times bare TLS and SQLite ({bare * 1000:.1f} ms)"
    report(work, figure, "at most 3 times", ours <= 3 * bare)
    figure = f"{took}, {wormhole / ours:.0f} times faster than Magic Wormhole ({wormhole * 1000:.0f} ms)"
    report(work, figure, "at least 20 times", wormhole >= 20 * ours)


if __name__ == "__main__":
    main()
