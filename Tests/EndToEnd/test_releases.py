"""What each released format stored and sent, as Tests/Fixtures/capture.py kept it, is still understood."""

import json
import shutil

import pytest
from harness import ROOT, Device, need
from peer import HINT, Identity, Peer, parse_address

pytestmark = pytest.mark.parametrize(
    "release", [path.parent for path in sorted(ROOT.glob("Tests/Fixtures/*/wire.jsonl"))], ids=lambda path: path.name
)


def includes(now, then):
    """Later versions may add keys, and nothing else."""
    if isinstance(then, dict):
        return all(key in now and includes(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(includes, now, then))
    return now == then


def test_its_store_and_key_open_whole(release, tmp_path):
    need("openssl")
    expected = json.loads((release / "expected.json").read_text())
    aiko = Device(shutil.copytree(release / "data", tmp_path / "data"), "Aiko")
    assert includes(aiko.received(), expected["received"])
    assert includes(aiko.profile(), expected["profile"])
    assert json.loads(aiko.command("block", "--json").stdout) == expected["blocked"]
    # The first release had neither.
    for key, words in [("shown", "received show 1"), ("cards", "profile list")]:
        assert includes(json.loads(aiko.command(*words.split(), "--json").stdout), expected.get(key, {}))

    peer = Peer(parse_address(aiko.start("--no-confirm").address), Identity())
    peer.greet()
    aiko.command("shake", "--seconds", 10)
    peer.next_shaking_hint()
    assert includes(peer.exchange({"userName": "Cleo"}), expected["profile"])
    assert peer.their_key == expected["fingerprint"]
    assert aiko.received_names() == ["Ben Okafor", "Cleo"]


def test_its_backup_is_restored(release, tmp_path):
    # Before there were backups, people copied the store.
    backup = next(release.glob("*.backup"), release / "data/contacts.sqlite")
    aiko = Device(tmp_path / "data", "Aiko")
    aiko.command("restore", backup)
    assert includes(aiko.received(), json.loads((release / "expected.json").read_text())["received"])
    if backup.suffix == ".backup":
        assert (aiko.folder / "device-key.pem").read_text() == (release / "data/device-key.pem").read_text()


def test_its_shake_is_heard_and_the_user_told_to_update_both(release, person):
    need("openssl")
    transcript = [json.loads(line) for line in (release / "wire.jsonl").read_text().splitlines()]
    welcome, hint = (bytes.fromhex(line["datagram"]) for line in transcript if "datagram" in line)
    ben = person("Ben")
    run = ben.start()
    old = Peer(parse_address(run.address), Identity())
    old.run_id = welcome[16:24]
    assert hint[5] == HINT
    old.greet()
    ben.command("shake", "--seconds", 2)
    old.next_shaking_hint()
    old.udp.send(hint)
    run.wait_for_text("update both")
    run.wait_for("noMatch", reason="incompatible")
