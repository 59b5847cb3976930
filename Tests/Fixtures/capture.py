#!/usr/bin/env python3
"""capture.py PROGRAM FOLDER: keeps what this version stores and sends, for every later version to read.

Run it into a new folder when a format changes, and leave the old ones as they are. The profiles are invented, and
the device key is a throw-away one that protects nothing. A folder's browser.json is not made here: it is the storage of
a guest's page of that version, read out of Chromium after one exchange.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from runpy import run_path

ROOT = Path(__file__).resolve().parents[2]
CLIENT = run_path(str(ROOT / "Tests/Support/PythonPeer/peer.py"))


def main() -> None:
    program, out = sys.argv[1], Path(sys.argv[2])
    with tempfile.TemporaryDirectory() as folder:

        def command(*words: str) -> bytes:
            return subprocess.check_output([program, *words, "--data-dir", folder])

        command("profile", "set", "--name", "Aiko", "--given-name", "Aiko", "--phone", "cell:+1 202 555 0199")
        command("profile", "new", "work")
        command("received", "event", "Maps Expo")
        command("profile", "import", str(ROOT / "Samples/Profiles/aiko.json"))
        command("block", "0123456789abcdef" * 4)
        options = [
            "--json",
            "--once",
            "--no-confirm",
            "--no-discovery",
            "--listen",
            "127.0.0.1:0",
            "--data-dir",
            folder,
        ]
        with subprocess.Popen([program, "run", *options], stdout=subprocess.PIPE) as run:
            assert run.stdout
            address = CLIENT["parse_address"](json.loads(run.stdout.readline())["address"])
            peer = CLIENT["Peer"](address, CLIENT["Identity"]())
            transcript = []
            peer.send_datagram(CLIENT["HELLO"])
            transcript.append({"datagram": peer.udp.recv(2048).hex()})
            peer.greet()
            command("shake")
            while (datagram := peer.udp.recv(2048))[5] != CLIENT["HINT"]:
                pass
            transcript.append({"datagram": datagram.hex()})
            peer.next_shaking_hint()
            peer.exchange(json.loads((ROOT / "Samples/Profiles/ben.json").read_text()))
            run.communicate()

        # Something for each of the store's tables.
        card: dict[str, object] = {
            "userName": "Benjamin Okafor",
            "nameParts": {"family": "Okafor"},
            "emails": ["b@example.net"],
        }
        card["labels"] = {"b@example.net": "home"}
        card["userImage"] = json.loads((ROOT / "Samples/Profiles/aiko.json").read_text())["userImage"]
        Path(folder, "card.json").write_text(json.dumps(card))
        command("received", "import", f"{folder}/card.json")
        for words in ["merge 1 2", "note 1 Wants the tide tables", "tag 1 maps follow-up"]:
            command("received", *words.split())

        (out / "data").mkdir(parents=True)
        command("backup", str(out / "data.backup"))
        (out / "wire.jsonl").write_text("".join(json.dumps(line) + "\n" for line in transcript))
        expected = {
            "received": json.loads(command("received", "--json")),
            "profile": json.loads(command("profile", "show", "--json")),
            "blocked": json.loads(command("block", "--json")),
            "shown": json.loads(command("received", "show", "1", "--json")),
            "cards": json.loads(command("profile", "list", "--json")),
            "fingerprint": peer.their_key,
        }
        (out / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
        for name in ["contacts.sqlite", "device-key.pem"]:
            shutil.copy(f"{folder}/{name}", out / "data")


if __name__ == "__main__":
    main()
