"""The detector and the comparison on real recordings, and on the samples that come with the program."""

import csv
import gzip
import json
import math
import random
import subprocess
import sys

import pytest
from harness import PROGRAM, RECORDINGS, shakematch, shared

EVERYDAY = ("pocket", "waist", "carried", "car")


def score(what):
    return json.loads(subprocess.check_output([sys.executable, shared("motion/score.py"), what, PROGRAM, "--json"]))


def table(name):
    with open(shared(f"motion/{name}"), newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def shakes(files, *flags):
    lines = shakematch("detect", "--json", *flags, *files).stdout.splitlines()
    assert len(lines) == len(files) > 0
    return [json.loads(line)["shakes"] for line in lines]


def test_corpus_figures():
    figures = score("detect")
    assert figures["found"] >= 0.97
    assert figures["falsePerHour"] <= 4
    assert figures["delay"] <= 0.65
    everyday = [clip for clip in table("clips.tsv") if clip["group"].startswith(EVERYDAY)]
    seconds = [(float(clip["seconds"]), float(figures["groups"][clip["group"]].split()[0])) for clip in everyday]
    assert sum(length * rate for length, rate in seconds) / sum(length for length, _ in seconds) <= 0.5


def test_comparison_figures():
    said = score("compare")
    together, pairs = said.pop("together")
    assert together / pairs >= 0.85
    assert said["apart-recorded"][0] == 0
    assert sum(wrong for wrong, _ in said.values()) / sum(total for _, total in said.values()) <= 0.01


def test_devices_shaken_as_one_agree_on_the_start():
    pairs = [pair for pair in table("pairs.tsv") if pair["label"] == "together"]
    firsts, seconds = (shakes([shared(f"motion/{pair[side]}") for pair in pairs]) for side in "ab")
    for pair, first, second in zip(pairs, firsts, seconds, strict=True):
        assert len(first) == len(second) == 1, pair
        assert abs(first[0]["start"] - second[0]["start"]) <= 0.15, pair


def test_walking_and_jogging_are_no_twist():
    assert not any(shakes(sorted(shared("motion/gyro").glob("*.csv.gz"))))


def at_rate(rows, hertz):
    index = 0
    for step in range(int(rows[-1][0] * hertz)):
        while rows[index + 1][0] <= step / hertz:
            index += 1
        before, after = rows[index : index + 2]
        share = (step / hertz - before[0]) / (after[0] - before[0])
        yield [a + (b - a) * share for a, b in zip(before, after, strict=True)]


def without_gravity(rows):
    gravity = [sum(row[axis] for row in rows) / len(rows) for axis in (1, 2, 3)]
    return [[t, *(value - mean for value, mean in zip(xyz, gravity, strict=True))] for t, *xyz in rows]


def jittered(rows):
    chance = random.Random(1)
    return [[t + chance.uniform(0, 0.8) * rows[1][0], *xyz] for t, *xyz in rows if chance.random() > 0.1]


SENSORS = {
    "turned": lambda rows: [[t, z, (x + y) / math.sqrt(2), (y - x) / math.sqrt(2)] for t, x, y, z in rows],
    "20 Hz": lambda rows: at_rate(rows, 20),
    "1000 Hz": lambda rows: at_rate(rows, 1000),
    "jitter and lost samples": jittered,
    "gaps": lambda rows: [row for row in rows if row[0] % 1.5 < 1.3],
    "clipped at 2 g": lambda rows: [[t, *(max(-2, min(2, value)) for value in xyz)] for t, *xyz in rows],
    "two axes": lambda rows: [[t, x, y, 0] for t, x, y, _ in rows],
    "no gravity": without_gravity,
}


@pytest.mark.parametrize("sensor", SENSORS)
def test_real_motion_on_another_sensor(sensor, tmp_path):
    clips = table("clips.tsv")
    files = {"shake": [], "other": []}
    jogs = [clip for clip in clips if clip["group"] == "pocket-jog"]
    for number, clip in enumerate([clip for clip in clips if clip["label"] == "shake"] + jogs):
        with gzip.open(shared(f"motion/{clip['file']}"), "rt") as file:
            header, *lines = file.read().splitlines()
        rows = SENSORS[sensor]([[float(cell) for cell in line.split(",")] for line in lines[:500]])
        path = tmp_path / f"{number}.csv"
        path.write_text(header + "\n" + "".join(",".join(f"{value:.4f}" for value in row) + "\n" for row in rows))
        files[clip["label"]].append(path)
    found = shakes(files["shake"])
    assert sum(len(gestures) == 1 for gestures in found) / len(found) >= 0.95
    # A jog that begins with the recording is the hardest everyday motion, since no background raises the bar.
    fooled = sum(map(bool, shakes(files["other"])))
    assert fooled <= 0.1 * len(jogs)


@pytest.mark.parametrize(
    ("name", "spans"),
    [
        ("shake-aiko", [(1.5, 4.5)]),
        ("shake-ben", [(4, 7.2)]),
        ("together-a", [(1.5, 5.5)]),
        ("together-b", [(1.5, 5.5)]),
        ("twist", [(1.5, 4)]),
        ("walking", []),
        ("rest", []),
    ],
)
@pytest.mark.parametrize("sensitivity", ["low", "normal", "high"])
def test_samples_hold_what_they_say(name, spans, sensitivity):
    [found] = shakes([RECORDINGS / f"{name}.csv"], "--sensitivity", sensitivity)
    assert [(shake["start"], shake["end"]) for shake in found] == [pytest.approx(span, abs=0.4) for span in spans]


@pytest.mark.parametrize(("other", "together"), [("together-b", True), ("shake-aiko", False), ("walking", False)])
def test_only_the_samples_held_together_compare_as_one(other, together):
    answer = shakematch("compare", "--json", RECORDINGS / "together-a.csv", RECORDINGS / f"{other}.csv")
    assert json.loads(answer.stdout)["together"] is together


def test_the_generator_makes_the_committed_samples(tmp_path):
    subprocess.run([sys.executable, RECORDINGS / "generate.py", tmp_path], check=True)
    made = {path.name: path.read_text() for path in tmp_path.glob("*.csv")}
    assert made == {path.name: path.read_text() for path in RECORDINGS.glob("*.csv")}
