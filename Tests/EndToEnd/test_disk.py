"""Backups, migration, and disks that are read-only, or changed under a running device."""

import base64
import contextlib
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest
from contacts import add_contacts
from harness import PROGRAM, ROOT, Device, Process, need

RELEASED = ROOT / "Tests/Fixtures/1"
# Without these, root may write anywhere.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override,-dac_read_search,-fowner"] if os.geteuid() == 0 else []
GROUP = ("--match", "group", "--no-confirm")
ALONE = ("--no-discovery", "--listen", "127.0.0.1:0")


def released(tmp_path, name="released"):
    return Device(shutil.copytree(RELEASED / "data", tmp_path / name), name)


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def start_pair(aiko, ben):
    first = aiko.start(*GROUP)
    second = ben.start(*GROUP, "--peer", first.address)
    for run in [first, second]:
        run.wait_for("peerFound")
    return first, second


def shake(*devices):
    for device in devices:
        device.command("shake", "--seconds", 3)


def data_problems(device):
    findings = json.loads(device.command("doctor", "--json", "--no-discovery", status=None).stdout)
    return " ".join(finding["detail"] for finding in findings if finding["check"] in ["data", "key"])


def test_a_backup_of_a_running_device_comes_back_after_a_kill(person, tmp_path):
    aiko, ben = person("Aiko"), person("Ben")
    first, _ = start_pair(aiko, ben)
    backup = tmp_path / "aiko.backup"
    aiko.command("received", "import", "-", input='{"userName": "Cleo"}')
    guests = aiko.folder / "guests.json"
    guests.write_text("{}")
    aiko.command("backup", backup)
    aiko.command("backup", guests, status=2)
    guests.unlink()
    assert "Nothing was changed" in aiko.command("restore", __file__, status=2).stderr
    saved, key = aiko.received(), (aiko.folder / "device-key.pem").read_bytes()
    assert backup.stat().st_mode & 0o077 == 0
    assert "a device is running" in aiko.command("restore", backup, status=2).stderr
    shake(aiko, ben)
    first.wait_for("received")
    first.stop(signal.SIGKILL)
    (aiko.folder / "device-key.pem").write_text("")
    assert "not a P-256" in data_problems(aiko)

    report = json.loads(aiko.command("restore", backup, "--json").stdout)
    assert aiko.received() == saved and (aiko.folder / "device-key.pem").read_bytes() == key
    assert guests.read_text() == "{}"
    assert Device(report["setAside"], "earlier").received_names() == ["Cleo", "Ben"]
    assert data_problems(aiko) == ""

    shutil.copy(backup, aiko.folder / "contacts.sqlite")
    assert "shakematch restore" in aiko.command("received", status=1).stderr


def test_no_receipt_is_sent_for_a_store_that_is_gone(person):
    aiko, ben = person("Aiko"), person("Ben")
    first, second = start_pair(aiko, ben)
    (aiko.folder / "contacts.sqlite").unlink()
    shake(aiko, ben)
    second.wait_for("peerCouldNotStore")
    first.wait_for_text("deleted or replaced")
    assert not second.seen("state", state="sent") and not first.seen("received")


def test_no_output_replaces_the_store_or_the_key(tmp_path):
    me, other = released(tmp_path), released(tmp_path, "other")
    me.received()
    (tmp_path / "soft").symlink_to(me.folder / "contacts.sqlite")
    (tmp_path / "hard").hardlink_to(me.folder / "device-key.pem")
    before = files(me.folder), files(other.folder)
    targets = [
        me.folder / "contacts.sqlite-wal",
        other.folder / "contacts.sqlite",
        tmp_path / "soft",
        tmp_path / "hard",
        Path(os.environ["XDG_CONFIG_HOME"], "shakematch/config"),
    ]
    targets[-1].parent.mkdir(parents=True)
    targets[-1].touch()
    for command in ["received export --output", "received picture 1 --output", "backup"]:
        for target in targets:
            assert "Name another" in me.command(*command.split(), target, status=2).stderr
    assert (files(me.folder), files(other.folder)) == before


def test_an_emptied_store_never_replaces_a_good_backup(tmp_path):
    me = released(tmp_path)
    me.command("backup", tmp_path / "nightly")
    good = (tmp_path / "nightly").read_bytes()
    (me.folder / "contacts.sqlite").write_bytes(b"")
    assert "nothing to back up" in me.command("backup", tmp_path / "nightly", status=2).stderr
    assert (tmp_path / "nightly").read_bytes() == good


@pytest.mark.parametrize("command", ["received export --output", "backup"])
def test_a_failed_or_interrupted_output_keeps_the_earlier_one(person, tmp_path, command):
    need("prlimit")
    me = person("Me")
    add_contacts(me, [{"userImage": base64.b64encode(bytes(200_000)).decode()}] * 200)
    out = tmp_path / "out"
    out.mkdir()
    (out / "earlier").write_text("earlier")
    (out / "link").symlink_to("earlier")
    line = [PROGRAM, *command.split(), out / "link", "--data-dir", me.folder]
    limited = ["sh", "-c", 'trap "" XFSZ; exec prlimit --fsize=100000 "$@"', "sh", *line]
    assert subprocess.run(limited, capture_output=True, check=False).returncode == 1
    assert files(out) == {"earlier": b"earlier", "link": b"earlier"}

    process = Process(line)
    while process.popen.poll() is None and not writes_much(process):
        time.sleep(0.001)
    process.stop()
    assert sorted(os.listdir(out)) == ["earlier", "link"] and (out / "link").is_symlink()
    assert (out / "earlier").stat().st_size == 7 or (out / "earlier").stat().st_size > 40_000_000


def writes_much(process, bytes_written=1_000_000):
    with contextlib.suppress(OSError), open(f"/proc/{process.pid}/io") as counters:
        return int(dict(line.split(": ") for line in counters)["wchar"]) > bytes_written
    return False


@pytest.mark.parametrize("migrated", [False, True])
@pytest.mark.parametrize("locked", [".", "contacts.sqlite"])
def test_a_read_only_store_is_read_and_takes_no_exchange(tmp_path, migrated, locked):
    me = released(tmp_path)
    if migrated:
        me.received()
    (me.folder / locked).chmod(0o500)
    before = files(me.folder)
    me.prefix = UNPRIVILEGED
    assert me.received_names() == ["Ben Okafor"] and me.profile()["userName"] == "Aiko Tanaka"
    me.command("backup", tmp_path / "backup")
    assert "read-only" in me.command("received", "delete", "1", status=1).stderr
    refusal = me.command("run", *ALONE, "--json", status=1)
    assert "permission denied" in refusal.stderr and not refusal.stdout
    assert "could not be kept" in data_problems(me)
    assert files(me.folder) == before


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_root_leaves_no_key_of_its_own_and_doctor_finds_an_old_one(tmp_path):
    me = Device(tmp_path / "data", "Me")
    me.folder.mkdir()
    os.chown(me.folder, 1234, 1234)
    me.command("run", *ALONE, "--receive-only", "--timeout", 0, status=3)
    assert data_problems(me) == ""
    os.chown(me.folder / "device-key.pem", 0, 0)
    assert "device-key.pem belongs to root" in data_problems(me)


def test_a_kill_at_any_point_of_the_migration_loses_nothing(tmp_path):
    first = released(tmp_path)
    with contextlib.closing(sqlite3.connect(first.folder / "contacts.sqlite")) as store:
        store.executescript(
            """
            WITH RECURSIVE numbers (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < 8000)
            INSERT INTO contacts SELECT n, n, user_id, n, n, 1, folded_name, folded_text, json FROM contacts, numbers;
            INSERT INTO meetings SELECT device, 'test', id, id FROM contacts WHERE id > 1;
            """
        )
    size = (first.folder / "contacts.sqlite").stat().st_size
    counts = "SELECT (SELECT count(*) FROM contacts), (SELECT count(*) FROM meetings), (SELECT count(*) FROM pictures)"
    # It writes about four times the store's size: to the log, and then from there to the file.
    for share in [0.1, 1, 2, 3]:
        me = Device(shutil.copytree(first.folder, tmp_path / f"at-{share}"), "Me")
        process = Process([PROGRAM, "profile", "--data-dir", me.folder])
        while process.popen.poll() is None and not writes_much(process, share * size):
            time.sleep(0.001)
        process.stop(signal.SIGKILL)
        assert me.profile()["userName"] == "Aiko Tanaka"
        with contextlib.closing(sqlite3.connect(me.folder / "contacts.sqlite")) as store:
            assert store.execute(counts).fetchone() == (8000, 8000, 1)
            assert store.execute("PRAGMA integrity_check").fetchone() == ("ok",)
