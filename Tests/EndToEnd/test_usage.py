"""Mistakes get a clear message, and options come from the command line or a file."""

import json
import os
import pty
import socket
import subprocess
from pathlib import Path

import pytest
from harness import PROGRAM, RECORDINGS, Process, shakematch

SHAKE = RECORDINGS / "shake-aiko.csv"
ALONE = ["--no-discovery", "--listen", "127.0.0.1:0"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("recieved", "Did you mean `received`?"),
        ("received exprot", "Did you mean `received export`?"),
        ("profile sett", "Did you mean `profile set`?"),
        ("run --replya x", "Did you mean `--replay`?"),
        ("run --match togther", "Did you mean `together`?"),
        ("run --replay", "--replay needs a value"),
        ("run --room a --room b", "given twice"),
        ("run --loop", "--loop goes with --replay"),
        ("run --timeout nan", "--timeout takes a number"),
        ("run --share name,shoes", "shoes"),
        ("run --receive-only --share name", "rule each other out"),
        ("run --confirm --no-confirm", "rule each other out"),
        ("run --button --no-confirm", "rule each other out"),
        ("run --button BTN_NONSENSE", "BTN_NONSENSE"),
        ("run --button --match group", "can't answer for a group"),
        ("host --no-confirm", "has no option --no-confirm"),
        ("pick", "needs more words"),
        ("run --receive-only --no-discovery --listen nonsense:port", "nonsense:port"),
        ("run --receive-only --no-discovery --listen 127.0.0.1:0 --peer nonsense", "nonsense"),
        ("run --receive-only --no-discovery --listen 127.0.0.1:0 --device /dev/null", "/dev/null"),
        ("run", "shakematch profile set --name"),
        ("demo one.csv", "two recordings"),
        ("shake --seconds 0", "from 0.1 to 60"),
        ("block 7", "There is no contact '7'"),
        ("--json run", "Name a command first"),
    ],
)
def test_wrong_usage_names_the_cause(words, message):
    done = shakematch(*words.split(), status=2)
    assert message in done.stderr and done.stdout == ""


def test_options_may_stand_between_the_words_of_a_command(person):
    aiko = person("Aiko")
    assert shakematch("received", "--data-dir", aiko.folder, "--json", "list").stdout.strip() == "[]"
    assert shakematch("received", "--search", "show", "--json").stdout.strip() == "[]"


def test_a_missing_or_empty_recording_is_named(person, tmp_path):
    aiko = person("Aiko")
    (tmp_path / "empty.csv").touch()
    for name, cause in [("absent.csv", "no such file"), ("empty.csv", "empty")]:
        for command in [["run", *ALONE, "--replay"], ["demo", SHAKE], ["detect"]]:
            message = aiko.command(*command, tmp_path / name, status=2).stderr
            assert name in message and cause in message.lower().replace(name, "")


def test_a_port_in_use_is_named(person):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        message = person("Aiko").command("run", "--no-discovery", "--listen", address, status=1).stderr
    assert address in message and "in use" in message


def test_an_unwritable_data_folder_is_named(person, lan, tmp_path):
    (host,) = lan(1, avahi=False, wired=False).hosts
    aiko = person("Aiko", host)
    # Permissions don't stop root, but a read-only mount does.
    host.shell(f"mount --bind -o ro {aiko.folder} {aiko.folder}")
    message = aiko.command("run", status=1).stderr
    assert str(aiko.folder) in message and "read-only" in message
    (tmp_path / "file").touch()
    assert "not a directory" in shakematch("run", *ALONE, "--data-dir", tmp_path / "file/below", status=1).stderr


def test_a_second_device_on_one_folder_is_told_a_line_that_works(person, monkeypatch):
    aiko = person("Aiko")
    first = aiko.start("--replay", SHAKE)
    first.wait_for("ready")
    line = aiko.command("run", *ALONE, "--replay", SHAKE, status=2).stderr.splitlines()[-1]
    monkeypatch.setenv("PATH", f"{PROGRAM.parent}:{os.environ['PATH']}")
    assert Process(["sh", "-c", line]).finish() == 0
    assert first.finish() == 0 and aiko.received_names() == ["Second device"]
    aiko.start().wait_for("ready")
    assert f"{aiko.folder}-3" in aiko.command("run", *ALONE, status=2).stderr


def test_sharing_only_fields_that_are_empty_is_refused(person):
    assert "none of the fields" in person("Aiko").command("run", *ALONE, "--share", "emails", status=2).stderr


def test_commands_for_a_running_device_say_when_there_is_none_even_after_a_crash(person):
    aiko = person("Aiko" + "o" * 120)  # A folder too long for a socket's path.
    assert "No device is running" in aiko.command("shake", status=1).stderr
    for _ in range(2):
        run = aiko.start()
        run.wait_for("ready")
        assert "no code to answer" in aiko.command("accept", status=1).stderr
        aiko.command("shake")
        run.wait_for("shakeBegan")
        run.stop(9)
        assert "No device is running" in aiko.command("shake", status=1).stderr


def test_a_terminal_gets_colour(tmp_path):
    controller, terminal = pty.openpty()
    environment = {"TERM": "xterm", "TMPDIR": str(tmp_path)}
    with subprocess.Popen([PROGRAM, "demo"], stdout=terminal, stderr=subprocess.DEVNULL, env=environment) as demo:
        assert demo.wait(60) == 0
    assert b"\x1b[1;32m" in os.read(controller, 65536)
    os.close(controller)
    os.close(terminal)


def test_a_closed_pipe_ends_a_run(person):
    aiko = person("Aiko")
    reader, writer = os.pipe()
    os.close(reader)
    assert aiko.start(stdout=writer).finish() == 0
    os.close(writer)


def configure(text, encoding="utf-8"):
    path = Path(os.environ["XDG_CONFIG_HOME"]) / "shakematch/config"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_options_can_stand_in_a_file_and_the_command_line_wins(person, encoding):
    aiko = person("Aiko")
    configure(
        f'# Mine\r\nversion = 1 # of the format\r\ndata-dir = "{aiko.folder}"\r\n\r\n[profile show]\r\njson = TRUE\r\n',
        encoding,
    )
    assert '"userName":"Aiko"' in shakematch("profile", "show").stdout
    plain = shakematch("profile", "show", "--json=false").stdout
    assert "Aiko" in plain and "userName" not in plain
    assert shakematch("received").stdout.strip() != "[]"


def test_an_empty_file_sets_nothing():
    configure("")
    shakematch("received")


def test_a_comment_ends_a_value_unless_it_is_quoted():
    configure("[profile set]\nname = O'Neil # me\nnote = 'We are # 1' # true\nlink = https://example.org/#top\n")
    shakematch("profile", "set")
    profile = json.loads(shakematch("profile", "show", "--json").stdout)
    assert (profile["userName"], profile["note"]) == ("O'Neil", "We are # 1")
    assert profile["links"] == ["https://example.org/#top"]


def test_the_command_line_chooses_the_motion_over_the_file(person):
    configure("device = /dev/input/event999\nshare = name\n")
    assert person("Aiko").start("--replay", SHAKE, "--receive-only", "--timeout", 0).finish() == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nrooom = attic", "line 2: there is no option 'rooom'. Did you mean `room`?"),
        ("[run]\nmatch = trio", "line 2: --match takes one of"),
        ("[rnu]", "line 1: There is no command 'rnu'"),
        ("room", "write it as `room = NAME`"),
        ("version = 2", "reads version 1"),
        ("#" * 70_000, "the limit is 65536 bytes"),
    ],
    ids=range(6),
)
def test_a_fault_in_the_file_is_named_by_line(text, message):
    configure(text)
    assert message in shakematch("received", status=2).stderr
