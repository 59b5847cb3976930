"""`demo`, in a terminal."""

import json
import re
import subprocess
import time

import pytest
from harness import PROFILES, PROGRAM, RECORDINGS, Process, need, shakematch


def events_of(*arguments, **options):
    done = shakematch("demo", "--json", *arguments, **options)
    return [json.loads(line) for line in done.stdout.splitlines()], done.stderr


def cards_by_device(events):
    return {event["device"]: event["userName"] for event in events if event["event"] == "received"}


def test_it_needs_nothing_fits_a_terminal_and_prints_commands_that_work(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    done = shakematch("demo", cwd="/")
    output = done.stdout
    assert "\x1b" not in output and "Aiko Tanaka has your card" in output and "Ben Okafor has your card" in output
    first, second = re.findall(r"\d{3} \d{3}", output)
    assert first == second
    story = (output + done.stderr).split("To see")[0].splitlines()
    assert len(story) <= 17 and max(map(len, story)) <= 80
    cards = [json.loads(subprocess.check_output(line, shell=True)) for line in re.findall(r".* received .*", output)]
    assert [card[0]["profile"] for card in cards] == [
        json.loads((PROFILES / f"{name}.json").read_text()) for name in ["ben", "aiko"]
    ]
    assert json.loads(shakematch("received", "--json").stdout) == []


def test_no_match_is_shown_too_and_long_waits_are_skipped(tmp_path):
    rows = [line.split(",", 1) for line in (RECORDINGS / "shake-aiko.csv").read_text().splitlines()[2:]]
    still = [f"{step / 100},{rows[0][1]}" for step in range(10_000)]
    late = [f"{100 + float(seconds)},{axes}" for seconds, axes in rows]
    after = [f"{120 + step / 100},{rows[0][1]}" for step in range(10_000)]
    (tmp_path / "late.csv").write_text("\n".join(["time (s),x (g),y (g),z (g)", *still, *late, *after]))
    began = time.monotonic()
    events, notes = events_of(tmp_path / "late.csv", RECORDINGS / "rest.csv", "--data-dir", tmp_path, status=3)
    assert [(e["device"], e["reason"]) for e in events if e["event"] == "noMatch"] == [("aiko", "nobody")]
    assert time.monotonic() - began < 50
    assert "holds no shake" in notes and "Ended with no exchange" in notes


def test_it_takes_profiles_and_shows_a_check_code(tmp_path):
    (tmp_path / "mei.vcf").write_text("BEGIN:VCARD\nVERSION:3.0\nFN:Mei Lin\nEND:VCARD\n")
    cards = ["--profile", tmp_path / "mei.vcf", "--profile", PROFILES / "dev.json"]
    events, _ = events_of(*cards, "--confirm", "--data-dir", tmp_path)
    assert len({event["code"] for event in events if event["event"] == "confirm"}) == 1
    assert cards_by_device(events) == {"mei": "Dev Rao", "dev": "Mei Lin"}


@pytest.mark.parametrize("flags", [[], ["--match", "pair"]], ids=["by motion", "by number"])
def test_two_couples_each_get_their_own_partner(tmp_path, flags):
    events, _ = events_of("--couples", *flags, "--data-dir", tmp_path)
    partners = {"aiko": "Ben Okafor", "ben": "Aiko Tanaka", "chloe": "Dev Rao", "dev": "Chloé Martin"}
    assert cards_by_device(events) == partners
    assert {event["device"] for event in events if event["event"] == "confirm"} == set(partners)


@pytest.mark.parametrize("mode", ["pair", "together"])
def test_in_a_terminal_it_shows_the_code_and_needs_no_key(tmp_path, mode):
    need("script")
    done = Process(["script", "-qec", f"{PROGRAM} demo --match {mode} --data-dir {tmp_path}", "/dev/null"])
    assert done.finish() == 0 and done.text.count("A new contact") == 2
    first, second = re.findall(r"\d{3} \d{3}", done.text)
    assert first == second
