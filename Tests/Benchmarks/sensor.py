"""What `run` costs on a silent, then still 250 Hz sensor: a DualSense on its kernel driver, in the virtual machine.

The guest's clock counts two nanoseconds for each instruction, so the share is that of a 500 MIPS core.
"""

import random
import subprocess
import tempfile
from pathlib import Path

from bench import ROOT, isolate, report

SECONDS = 20
CANNOT_RUN = 77
SCRIPT = f"""
options='--receive-only --no-discovery --json'
nanoseconds() {{ cat /proc/$run/task/*/schedstat | awk '{{ sum += $1 }} END {{ printf "%.0f", sum }}'; }}
measure() {{
    sleep 12; before=$(nanoseconds); sleep {SECONDS}
    echo $before $(nanoseconds) $(awk '/VmHWM/ {{ print $2 }}' /proc/$run/status) \\
        $(grep -c peerFound /tmp/log) >>/out/rows
}}
wakings() {{ cat /proc/$run/task/*/status | awk '/^voluntary_ctxt/ {{ printf "%s ", $2 }} END {{ print "" }}'; }}
mkfifo /tmp/pad; fake-sensor dualsense </tmp/pad & exec 3>/tmp/pad; sleep 2
shakematch run $options --listen 127.0.0.1:4100 >/tmp/log 2>/out/notices & run=$!
sleep 12; wakings >/out/wakings; sleep {SECONDS}; wakings >>/out/wakings
while cat /data/still; do :; done >&3 &
measure
for number in $(seq 50); do
    shakematch run $options --data-dir /tmp/$number --peer 127.0.0.1:4100 --replay /data/rest.csv \\
        --start-at 9999999999 >/dev/null 2>&1 &
    sleep 0.5
done
measure
"""


def main() -> None:
    program = isolate()
    noise = random.Random(1).gauss
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sources = (ROOT / "Tests/Support/Rigs/FakeSensor").glob("*.c")
        subprocess.run(["cc", "-O", "-pthread", "-o", folder / "fake-sensor", *sources], check=True)
        # The pause, acceleration at 8,192 for one g, rotation, and the pad's clock.
        rows = ([4000, *(round(noise(mean, 25)) for mean in [0, 8192, 0]), 0, 0, 0, n * 4000] for n in range(50_000))
        (folder / "still").write_text("".join(" ".join(map(str, row)) + "\n" for row in rows))
        (folder / "script").write_text(SCRIPT)
        command = [str(ROOT / "Tests/Support/Rigs/vm.sh"), "--out", f"{folder}/out", "--timeout", "900"]
        command += ["--module", "evdev", "--module", "uhid", "--module", "hid-playstation"]
        command += ["--program", str(program), "--program", f"{folder}/fake-sensor"]
        command += [
            "--file",
            f"{folder}/still",
            "--file",
            str(ROOT / "Samples/Recordings/rest.csv"),
            f"{folder}/script",
        ]
        if subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode == CANNOT_RUN:
            return
        assert "Motion Sensors" in (folder / "out/notices").read_text()
        earlier, later = (map(int, line.split()) for line in (folder / "out/wakings").read_text().splitlines())
        counts = [end - start for start, end in zip(earlier, later, strict=True) if end > start]
        figure = "wakings a second, by thread: " + ", ".join(f"{count / SECONDS:.2f}" for count in counts)
        # The window may catch a timer at both of its ends.
        report("run, a silent evdev sensor", figure, "no timer above 1", all(count <= SECONDS + 1 for count in counts))
        for line in (folder / "out/rows").read_text().splitlines():
            before, after, kibibytes, peers = map(int, line.split())
            share, megabytes = (after - before) / 1e9 / SECONDS, kibibytes * 1024 / 1e6
            figure = f"{share:.2%} of an emulated 500 MIPS core, {megabytes:.1f} MB"
            is_met = share <= 0.01 and megabytes <= 30
            report(f"run, a still 250 Hz evdev sensor among {peers} peers", figure, "at most 1% and 30 MB", is_met)


if __name__ == "__main__":
    main()
