"""`detect` and `compare`, on the samples, on files made from them, and on real apps' exports."""

import csv
import gzip
import json
import os
import pty
import subprocess
import threading
import zipfile
from xml.etree import ElementTree

import pytest
from harness import PROGRAM, RECORDINGS, shakematch, shared

SHAKE = RECORDINGS / "shake-aiko.csv"
HEADER = "time (s),x (g),y (g),z (g)\n"


def detect(*arguments, **options):
    report = json.loads(shakematch("detect", "--json", *arguments, **options).stdout)
    del report["file"]
    return report


def rows(path):
    lines = [line for line in path.read_text().splitlines() if not line.startswith("#")]
    return [[float(cell) for cell in line.split(",")] for line in lines[1:]]


def table(samples):
    return HEADER + "".join(f"{t:.3f},{x},{y},{z}\n" for t, x, y, z in samples)


def sensor_logger(samples, first=1, scale=9.80665):
    """Records as Sensor Logger writes them, of the three columns from `first`."""
    return [
        {"time": 1700000000 * 10**9 + round(row[0] * 1e9), "seconds_elapsed": row[0]}
        | {axis: row[first + "xyz".index(axis)] * scale for axis in "zyx"}
        for row in samples
    ]


def as_csv(records):
    return "\n".join(",".join(map(str, row)) for row in [records[0], *(record.values() for record in records)]) + "\n"


def archive(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in files.items():
            file.writestr(name, content)
    return path


def test_reports_a_shake_for_programs_and_for_people():
    report, samples = detect(SHAKE), rows(SHAKE)
    assert report["samples"] == len(samples)
    assert report["seconds"] == pytest.approx(samples[-1][0] - samples[0][0])
    assert report["peak"] == pytest.approx(max(sum(v * v for v in row[1:4]) ** 0.5 for row in samples), abs=1e-4)
    [shake] = report["shakes"]
    assert 1 < shake["start"] < shake["detected"] < shake["end"] < 5.5
    text = shakematch("detect", SHAKE, RECORDINGS / "walking.csv").stdout
    assert "shake-aiko.csv: 1 shake" in text and "walking.csv: no shake" in text
    assert f"detected at {shake['detected']:.2f} s" in text


def test_real_exports_have_their_known_length_and_peak():
    index = shared("files/index.tsv")
    with index.open() as file:
        entries = [entry for entry in csv.DictReader(file, delimiter="\t") if not entry["file"].startswith("vcard")]
    for entry in entries:
        path = index.parent / entry["file"]
        if "NOT-A-SENSOR" in path.name:
            assert "is not a motion sensor" in shakematch("detect", path, status=2).stderr
        elif entry["seconds"] == "needs --rate":
            assert "--rate" in shakematch("detect", path, status=2).stderr
            assert detect(path, "--rate", 50)["peak"] == pytest.approx(float(entry["peak g"]), rel=0.02), path
        elif entry["seconds"]:
            report = detect(path)
            expected = (float(entry["seconds"]), float(entry["peak g"]))
            assert (report["seconds"], report["peak"]) == pytest.approx(expected, rel=0.02), path
        elif "events" in path.name:
            assert detect(path)["peak"] == pytest.approx(1, abs=0.05), path
        else:
            assert "describes the motion sensor" in shakematch("detect", path, status=2).stderr


def test_containers_and_pipes_give_the_result_of_the_plain_file(tmp_path):
    records = sensor_logger(rows(SHAKE))
    mixed = [{"sensor": "Light", "lux": "3"}] + [{"sensor": "Accelerometer"} | record for record in records]
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(SHAKE.read_bytes()))
    (tmp_path / "a.json").write_text(json.dumps(mixed))
    archive(tmp_path / "phyphox.zip", {"meta/time.csv": "event\n", "Raw Data.csv": SHAKE.read_text()})
    archive(
        tmp_path / "logger.zip",
        {
            "__MACOSX/walk/._Accelerometer.csv": "\0",
            "walk/Magnetometer.csv": as_csv(sensor_logger(rows(SHAKE), scale=50)),
            "walk/TotalAcceleration.csv": "",
            "walk/Accelerometer.csv": as_csv(records),
        },
    )
    expected = detect(SHAKE)
    for path in tmp_path.iterdir():
        assert detect(path) == expected, path
        assert detect("-", input=path.read_bytes(), text=False) == expected, path


def test_a_gyroscope_in_a_file_of_its_own_shows_a_twist(tmp_path):
    twist = rows(RECORDINGS / "twist.csv")
    files = {"Accelerometer.csv": sensor_logger(twist), "Gyroscope.csv": sensor_logger(twist, first=4, scale=1)}
    path = archive(tmp_path / "a.zip", {name: as_csv(records) for name, records in files.items()})
    assert detect(path)["shakes"] == detect(RECORDINGS / "twist.csv")["shakes"] != []


def test_bad_files_are_reported_and_the_rest_are_done(tmp_path):
    (tmp_path / "cell.csv").write_text(HEADER + "0,0,0,1\n0.1,0,oops,1\n0.2,0,0,1\n")
    (tmp_path / "empty.csv").touch()
    (tmp_path / "cut.gz").write_bytes(gzip.compress(SHAKE.read_bytes())[:900])
    (tmp_path / "cut.zip").write_bytes(archive(tmp_path / "a.zip", {"a.csv": SHAKE.read_text()}).read_bytes()[:900])
    archive(tmp_path / "book.xlsx", {"xl/workbook.xml": ""})
    reasons = {
        "cell.csv": 'line 3, column 3 (y (g)): "oops" is not a number',
        "empty.csv": "it is empty",
        "cut.gz": "the archive is damaged",
        "cut.zip": "the archive is damaged",
        "book.xlsx": "it is an Excel workbook",
        "missing.csv": "no such file",
        ".": "is a directory",
    }
    done = shakematch("detect", "--json", SHAKE, *reasons, "a.zip", status=2, cwd=tmp_path)
    assert [json.loads(line)["file"] for line in done.stdout.splitlines()] == [str(SHAKE), "a.zip"]
    for name, reason in reasons.items():
        assert f"Cannot read {name}: {reason}" in done.stderr


def test_archives_that_unpack_too_far_are_refused(tmp_path):
    padding = HEADER.encode() + b"0,0,0,1\n" + (b"#" + b" " * 30_000 + b"\n") * 1000
    (tmp_path / "a.gz").write_bytes(gzip.compress(padding))
    for path in [tmp_path / "a.gz", archive(tmp_path / "a.zip", {"a.csv": padding})]:
        assert "unpacks past the limit" in shakematch("detect", path, status=2).stderr


def test_options_supply_what_a_file_lacks():
    samples = rows(SHAKE)
    bare = "".join(f"{z * 1000} {y * 1000} {x * 1000}\n" for _, x, y, z in samples)
    options = []
    for option, value in [("--columns", "3,2,1"), ("--rate", round(1 / (samples[1][0] - samples[0][0])))]:
        assert option in shakematch("detect", "-", *options, input=bare, status=2).stderr
        options += [option, value]
    assert detect("-", *options, "--unit", "mg", input=bare) == detect(SHAKE)
    for option, value in [("--rate", "0"), ("--rate", "nan"), ("--columns", "1,2"), ("--unit", "ft")]:
        assert option in shakematch("detect", SHAKE, option, value, status=2).stderr


@pytest.mark.parametrize(("rate", "warns"), [(10, True), (20, False)])
def test_warns_below_20_hertz(rate, warns):
    done = shakematch("detect", "-", input=table((n / rate, 0, 0, 1) for n in range(50)))
    assert ("below 20 Hz" in done.stderr) == warns


def test_memory_does_not_grow_with_length():
    def peak_kilobytes(count):
        """Read from /proc while the program waits for the end of its input."""
        with subprocess.Popen([PROGRAM, "detect", "-"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
            process.stdin.write(table((n / 1000, n % 7 / 100, 0, 1) for n in range(count)).encode())
            process.stdin.flush()
            with open(f"/proc/{process.pid}/status") as status:
                peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
        assert process.returncode == 0
        return peak

    assert peak_kilobytes(300_000) < peak_kilobytes(30_000) + 3000


def test_progress_shows_on_a_terminal_and_is_cleared():
    leader, follower = pty.openpty()
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": follower}
    shown = threading.Event()

    def feed(stream):
        with stream:
            stream.write(HEADER.encode())
            for n in range(20_000_000):
                stream.write(b"%.3f,0,0,1\n" % (n / 1000))
                if shown.is_set():
                    break

    with subprocess.Popen([PROGRAM, "detect", "-"], **options) as process, open(leader, "rb", buffering=0) as terminal:
        os.close(follower)
        threading.Thread(target=feed, args=[process.stdin]).start()
        screen = b""
        while not screen.endswith(b"\r\x1b[K"):
            screen += terminal.read(1000)
            shown.set()
        assert process.wait() == 0
    assert b"samples  standard input" in screen


def test_plot_draws_three_axes_and_the_shake(tmp_path):
    awkward = tmp_path / "<a & b>.csv"
    awkward.write_bytes(SHAKE.read_bytes())
    [shake] = detect(awkward.name, "--plot", "a.svg", cwd=tmp_path)["shakes"]
    picture = ElementTree.parse(tmp_path / "a.svg")
    assert [len(line.get("points").split()) for line in picture.findall(".//{*}polyline")] == [len(rows(SHAKE))] * 3
    labels = {text.text for text in picture.findall(".//{*}text")}
    assert {"x", "y", "z", awkward.name, f"detected at {shake['detected']:.2f} s"} <= labels

    assert ".svg" in shakematch("detect", "--plot", awkward, SHAKE, status=2).stderr
    assert awkward.read_bytes() == SHAKE.read_bytes()


def test_compare_reads_both_files_on_one_clock(tmp_path):
    def compare(a, b):
        done = shakematch("compare", "--json", a, b)
        return json.loads(done.stdout), done.stderr

    def moved(name, offset, rest=0):
        """A copy on another clock, after some seconds of rest."""
        samples = [(t + offset, x, y, z) for t, x, y, z in rows(RECORDINGS / name)]
        path = tmp_path / f"{offset}-{name}"
        path.write_text(table([(offset - rest + n / 25, *samples[0][1:]) for n in range(rest * 25)] + samples))
        return path

    a = RECORDINGS / "together-a.csv"
    assert compare(a, RECORDINGS / "together-b.csv")[0]["together"]
    assert not compare(a, SHAKE)[0]["together"]
    assert compare(moved("together-a.csv", 1.7e9, rest=57), moved("together-b.csv", 1.7e9))[0]["together"]
    report, note = compare(a, moved("together-b.csv", 100))
    assert report == {"together": False, "score": 0} and "one clock" in note
    assert "Shaken as one" in shakematch("compare", a, a).stdout
    assert "missing.csv" in shakematch("compare", a, "missing.csv", status=2).stderr
