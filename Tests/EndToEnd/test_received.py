"""`received`: the table, search, exports and the store's refusals."""

import base64
import contextlib
import csv
import io
import json
import os
import re
import sqlite3
import subprocess
import unicodedata
from pathlib import Path

import jsonschema
import pytest
import vobject
from contacts import HOSTILE, add_contacts
from harness import PROFILES, PROGRAM, ROOT, Device, code_blocks, need, shared, unavailable
from PIL import Image

AIKO, BEN = (json.loads((PROFILES / f"{name}.json").read_text()) for name in ["aiko", "ben"])
AWKWARD = {
    "userName": "田中 Zoë, Jr; 🎉",
    "userID": "z;o,e",
    "userImage": None,
    "links": ["https://example.org/?a=1,2;3"],
    "organisation": "A; B, C\\D",
    "note": "שלום\n" + "長い" * 100,
}
NAMELESS = {"userName": None, "userID": None, "userImage": None}
EVERYONE = [AIKO, BEN, AWKWARD, HOSTILE, NAMELESS]
NEW_FIELDS = [
    *["--reading", "たなか; あいこ", "--nickname", "Ai", "--pronouns", "she/her", "--department", "Sea Charts"],
    *["--handle", "GitHub: aiko", "--handle", "Signal: aiko.01", "--birthday", "05-09"],
    *["--address", "work: 1 Birch Lane; Oslo;; 0150; Norway", "--link", "My Maps: example.org/maps"],
]
FORMATS = ["json", "vcard", "csv", "outlook"]


@pytest.fixture
def me(person):
    device = person("Me")
    add_contacts(device, EVERYONE)
    return device


def export(device, *arguments):
    return device.command("received", "export", *arguments, text=False).stdout.decode()


def ids(device, *arguments, **options):
    return [contact["id"] for contact in json.loads(device.command("received", "--json", *arguments, **options).stdout)]


def steering(text):
    return [c for c in text if (unicodedata.category(c) == "Cc" and c not in "\r\n") or c == "\u202e"]


def test_with_no_store_nothing_is_made(tmp_path):
    device = Device(tmp_path / "none", "nobody")
    assert device.received() == [] and "No cards" in device.command("received").stderr
    assert export(device, "--format", "vcard") == ""
    for command in ["show", "delete", "picture"]:
        assert "no contact '1'" in device.command("received", command, "1", status=2).stderr
    assert not device.folder.exists()


def test_json_is_whole_and_follows_its_schema(me):
    schema = json.loads((ROOT / "Docs/contacts.schema.json").read_text())
    contacts = json.loads(export(me, "--format", "json"))
    jsonschema.validate(contacts, schema)
    assert contacts == me.received() and [contact["profile"] for contact in contacts] == EVERYONE
    assert contacts[0]["receivedAt"] == "2026-01-31T09:30:00Z"
    bare = json.loads(export(me, "--no-images"))
    jsonschema.validate(bare, schema)
    assert [contact["profile"] for contact in bare] == [profile | {"userImage": None} for profile in EVERYONE]


def test_the_schema_names_every_key(person):
    schema = json.loads((ROOT / "Docs/contacts.schema.json").read_text())
    me = person("Me")
    card = AIKO | {"nameParts": {"family": "Tanaka"}, "labels": {AIKO["emails"][0]: "work"}}
    card["otherProperties"] = [{"name": "GENDER", "value": "F"}]
    for title in ["Engineer", "Lead"]:
        me.command("received", "import", "-", input=json.dumps(card | {"title": title}))
    for words in ["note 1 Owes me tea", "tag 1 maps", "event Expo 1"]:
        me.command("received", *words.split())
    me.command("received", "edit", "aiko", *NEW_FIELDS)
    contact = json.loads(me.command("received", "show", "1", "--json").stdout)
    jsonschema.validate([contact], schema)
    assert set(contact) == set(schema["$defs"]["contact"]["properties"])
    assert set(contact["profile"]) == set(schema["$defs"]["profile"]["properties"])
    shown = me.command("received", "show", "1").stdout
    assert all(words in shown for words in ["Owes me tea", "maps", "Expo", "title: Engineer → Lead", "(work)"])


def test_vobject_reads_the_vcards_whole(me):
    text = export(me, "--format", "vcard")
    cards = list(vobject.readComponents(text, validate=True))
    assert len(cards) == len(EVERYONE) == len({card.uid.value for card in cards})
    for card, profile in zip(cards[:3], [AIKO, BEN, AWKWARD], strict=True):
        values = {name: [line.value for line in lines] for name, lines in card.contents.items()}
        assert values["fn"] == [profile["userName"]] and values["x-shakematch-id"] == [profile["userID"]]
        assert values["org"] == [[profile["organisation"]]] and values["note"] == [profile["note"]]
        assert values.get("title", [None]) == [profile.get("title")]
        for name, key in [("email", "emails"), ("tel", "phones")]:
            assert values.get(name) == profile.get(key)
        # vobject takes a URI for text, and cuts it at a comma.
        assert all(f"\r\nURL:{link}\r\n" in text for link in profile["links"])
    assert cards[0].photo.value == base64.b64decode(AIKO["userImage"])
    assert "photo" not in cards[3].contents and "FN:Forged" in cards[3].email.value


def test_csv_has_a_row_each_and_no_formula(me):
    text = export(me, "--format", "csv")
    assert text.startswith("\ufeff")
    rows = list(csv.DictReader(io.StringIO(text[1:], newline="")))
    assert [row["userName"] for row in rows[:3]] == [profile["userName"] for profile in EVERYONE[:3]]
    assert len(rows) == len(EVERYONE) and rows[2]["note"] == AWKWARD["note"]
    for delimiter in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]


@pytest.mark.parametrize(
    "arguments",
    ["list", "show 4", "show 4 --json", "delete 4"] + [f"export --format {form}" for form in FORMATS],
)
def test_a_peers_text_cannot_steer_the_terminal(me, arguments):
    text = me.command("received", *arguments.split()).stdout
    assert "calc" in text and not steering(text)


def test_the_table_lines_up_in_any_script(me):
    lines = me.command("received", env=os.environ | {"TZ": "JST-9"}).stdout.splitlines()
    assert len(lines) == 1 + len(EVERYONE) and "2026-01-31 18:30" in lines[1]
    before_dates = [line[: line.index("2026-")] for line in lines[1:]]
    widths = {sum(1 + (unicodedata.east_asian_width(c) == "W") for c in text) for text in before_dates}
    assert widths == {lines[0].index("LAST MET")}


def test_search_and_since(me):
    assert ids(me, "--search", "TIDEWATER ben") == [2] and ids(me, "--search", "田中") == [3]
    for since, first in [
        ("2026-02-02", 3),
        ("2026-02-01T09:30:00Z", 2),
        ("2026-02-01T09:30:01.5+00:00", 3),
        ("2026-02-01T04:30-05:00", 2),
        ("2026-02-01 18:30", 2),
        ("2026-02-01 18:31", 3),
        ("9999w", 1),
    ]:
        assert ids(me, "--since", since, env=os.environ | {"TZ": "JST-9"})[0] == first, since
    for since in ["01/02/2026", "01-02-2026", "2026-02-31", "2026-02-01T25:00", "2026-02-01 soon", "soon", ""]:
        assert "--since takes" in me.command("received", "--since", since, status=2).stderr


def test_a_namesake_is_flagged(person):
    me = person("Me")
    add_contacts(me, [AIKO, BEN, BEN])
    assert [contact["hasNamesake"] for contact in me.received()] == [False, True, True]
    assert "Another device" in me.command("received").stdout
    assert "Another device" in me.command("received", "show", "3").stdout


def test_saving_a_picture(me, tmp_path):
    assert me.command("received", "picture", "1", cwd=tmp_path).stdout == "contact-1.png\n"
    assert (tmp_path / "contact-1.png").read_bytes() == (PROFILES / "aiko.png").read_bytes()
    assert "exists already" in me.command("received", "picture", "1", cwd=tmp_path, status=2).stderr
    for contact in ["3", "4"]:
        assert "no picture" in me.command("received", "picture", contact, cwd=tmp_path, status=2).stderr


def test_export_to_a_file(me, tmp_path):
    me.command("received", "export", "2", "--output", tmp_path / "ben.vcf")
    assert vobject.readOne((tmp_path / "ben.vcf").read_text()).fn.value == "Ben Okafor"
    assert "no such file" in me.command("received", "export", "--output", tmp_path / "no/such.csv", status=2).stderr
    assert "no space" in me.command("received", "export", "--output", "/dev/full", status=1).stderr


def test_a_workbook_is_refused(me, tmp_path):
    assert "x.csv" in me.command("received", "export", "--output", tmp_path / "x.XLSX", status=2).stderr
    assert not list(tmp_path.glob("x.*"))


def test_khard_reads_the_folder_and_vdirsyncer_copies_it(me, tmp_path):
    need("khard", "vdirsyncer")
    cards, copies = tmp_path / "cards", tmp_path / "copies"
    copies.mkdir()
    (tmp_path / "khard.conf").write_text(f"[addressbooks]\n[[met]]\npath = {cards}\n")
    (tmp_path / "sync.conf").write_text(
        f'[general]\nstatus_path = "{tmp_path}/status"\n[pair met]\na = "a"\nb = "b"\ncollections = null\n'
        f'[storage a]\ntype = "filesystem"\npath = "{cards}"\nfileext = ".vcf"\n'
        f'[storage b]\ntype = "filesystem"\npath = "{copies}"\nfileext = ".vcf"\n'
    )
    me.command("received", "export", "--format", "vdir", "--output", cards)
    me.command("received", "note", "1", "Owes me tea")
    me.command("received", "delete", "2")
    summary = json.loads(me.command("received", "export", "--output", cards, "--json").stdout)
    assert summary == {"written": 1, "unchanged": 3, "removed": 1, "edited": []}

    khard = ["khard", "-c", tmp_path / "khard.conf"]
    assert len(subprocess.check_output([*khard, "list", "--parsable"], text=True).splitlines()) == 4
    shown = subprocess.check_output([*khard, "show", "Aiko"], text=True)
    assert AIKO["emails"][0] in shown and "Owes me tea" in shown
    for step in ["discover", "sync"]:
        subprocess.run(["vdirsyncer", "-c", tmp_path / "sync.conf", step], check=True)
    assert sorted(map(Path.read_bytes, copies.iterdir())) == sorted(map(Path.read_bytes, cards.iterdir()))


def test_other_readers_find_every_field(person, tmp_path):
    need("khard")
    me = person("Me")
    add_contacts(me, [{"userName": "Aiko", "organisation": "Birch Works"}])
    me.command("received", "edit", "1", *NEW_FIELDS)
    me.command("received", "export", "--output", f"{tmp_path}/cards/")
    card = vobject.readOne(export(me, "--format", "vcard"), validate=True)
    assert (card.org.value, card.nickname.value, card.bday.value) == (["Birch Works", "Sea Charts"], "Ai", "--05-09")
    assert card.adr.value == vobject.vcard.Address("1 Birch Lane", "Oslo", code="0150", country="Norway")
    assert card.x_phonetic_last_name.value == "たなか" and card.note.value == "Pronouns: she/her\nSignal: aiko.01"
    (tmp_path / "khard.conf").write_text(f"[addressbooks]\n[[met]]\npath = {tmp_path}/cards\n")
    shown = subprocess.check_output(["khard", "-c", tmp_path / "khard.conf", "show", "Aiko"], text=True)
    for words in ["Sea Charts", "Birthday: --05-09", "0150 Oslo", "GitHub: https://github.com/aiko", "My Maps: https"]:
        assert words in shown

    other = person("Other")
    other.command("received", "import", tmp_path / "cards")
    assert other.received() == me.received()


@pytest.mark.parametrize("name", ["3.0-iphone-photo.vcf", "3.0-mac-photo.vcf", "4.0-fullcontact.vcf"])
def test_every_property_of_a_real_card_is_exported_again(person, name):
    def properties(text):
        lines = re.sub(r"\n[ \t]", "", text.replace("\r", "")).splitlines()
        pairs = [line.split(":", 1) for line in lines if line]
        return {(re.sub(r"^\w+\.|;.*", "", head).upper(), re.sub(r"[\\ ]", "", value)) for head, value in pairs}

    me = person("Me")
    path = shared("files/vcard/" + name)
    done = me.command("received", "import", path)
    assert "1 added" in done.stdout and not done.stderr
    text = export(me, "--format", "vcard")
    vobject.readOne(text, validate=True)
    assert {name for name, _ in properties(path.read_bytes().decode()) - properties(text)} <= {"VERSION", "PRODID"}
    assert "1 unchanged" in me.command("received", "import", "-", input=text).stdout


def test_an_import_reports_its_doubts_and_a_bad_file_changes_nothing(person, tmp_path):
    me = person("Me")
    cards = [
        "FN:Choir\nKIND:group\nMEMBER:urn:uuid:m1",
        "FN:Jo Berg\nUID:m1",
        "FN:Jo Berg\nUID:m2",
        "FN:Huge\n" + "\n".join(f"TEL:{number}" for number in range(1001)),
    ]
    text = "".join(f"BEGIN:VCARD\n{card}\nEND:VCARD\n" for card in cards)
    done = me.command("received", "import", "-", input=text)
    assert "2 added" in done.stdout and "1 skipped" in done.stdout
    assert "received merge 1 2" in done.stderr and "Huge: It was skipped" in done.stderr
    before = me.received()
    assert [contact.get("tags") for contact in before] == [["Choir"], None]
    assert "2  Jo Berg" in me.command("received", "delete", "jo berg", status=2).stderr

    me.command("received", "import", "-", input="BEGIN:VCARD\nFN:A\nEND:VCARD\nBEGIN:VCARD\n", status=2)
    path = tmp_path / "old.csv"
    path.write_bytes("Name\nAl\n森 花子\n".encode("shift_jis"))
    assert "--encoding" in me.command("received", "import", path, status=2).stderr
    assert me.received() == before
    me.command("received", "import", path, "--encoding", "shift_jis")
    assert me.received_names()[-1] == "森 花子"


def test_blocking_a_merged_contact_stops_all_its_keys(me):
    keys = [contact["device"] for contact in me.received()[:2]]
    me.command("received", "merge", "Aiko", "Ben Okafor")
    assert json.loads(me.command("block", "1", "--json").stdout) == keys
    me.command("unblock", "1")
    assert json.loads(me.command("block", "--json").stdout) == []


def test_only_a_backup_replaces_a_backup(me, tmp_path):
    for _ in range(2):
        me.command("backup", tmp_path / "saved")
    assert "is a backup" in me.command("received", "export", "--output", tmp_path / "saved", status=2).stderr
    me.command("restore", tmp_path / "saved")


def test_a_vcards_picture_is_small_enough_for_icloud(person):
    file = io.BytesIO()
    Image.frombytes("RGB", (285, 285), os.urandom(285 * 285 * 3)).save(file, "PNG")
    me = person("Me")
    add_contacts(me, [BEN | {"userImage": base64.b64encode(file.getvalue()).decode()}])
    photo = vobject.readOne(export(me, "--format", "vcard")).photo.value
    assert len(photo) <= 224_000 < len(file.getvalue()) and Image.open(io.BytesIO(photo)).size == (285, 285)


def test_the_guide_runs_as_it_is_typed(person, tmp_path):
    me = person("Me")
    add_contacts(me, [BEN, AWKWARD])
    script = f'shakematch() {{ "{PROGRAM}" "$@" --data-dir "{me.folder}"; }}\n'
    script += "".join(code_blocks("Docs/Guides/contacts.md", "sh"))
    subprocess.run(["bash", "-e", "-c", script], cwd=tmp_path, check=True)
    (contact,) = me.received()
    assert contact["tags"] == ["follow-up"] and contact["timesMet"] == 2
    assert me.profile()["nameParts"] == {"family": "Tanaka", "given": "Aiko"}
    assert len(list(tmp_path.glob("cards/*.vcf"))) == 1 and "Last Name" in (tmp_path / "outlook.csv").read_text()


def test_delete_takes_all_or_none(me):
    me.command("received", "delete", "1", "99", status=2)
    me.command("received", "delete", "2", "4")
    assert ids(me) == [1, 3, 5]


@pytest.mark.parametrize("fault, words", [("newer", "a newer shakematch"), ("cut", "damaged"), ("page", "damaged")])
def test_an_unusable_store_is_refused_untouched(me, fault, words):
    path = me.folder / "contacts.sqlite"
    if fault == "newer":
        with contextlib.closing(sqlite3.connect(path)) as store:
            store.execute("PRAGMA user_version = 99")
    elif fault == "cut":
        os.truncate(path, 10_000)
    else:
        path.write_bytes(path.read_bytes()[:-4096] + b"\xaa" * 4096)
    before = path.read_bytes()
    for command in ["received --json", "received delete 1", "profile set --name X"]:
        done = me.command(*command.split(), status=1)
        assert words in done.stderr and not done.stdout
    assert path.read_bytes() == before and os.listdir(me.folder) == [path.name]


def test_on_a_full_disk_the_store_stays_whole_and_readable(me, tmp_path):
    need("unshare")
    disk = tmp_path / "disk"
    disk.mkdir()
    script = """
        mount -t tmpfs -o size=512k none "$1" && cp "$2/contacts.sqlite" "$1" || exit 77
        cat /dev/zero > "$1/filler" 2> /dev/null
        "$3" profile set --name Changed --data-dir "$1"; echo "status $?"
        "$3" received --json --data-dir "$1" | wc -l
        rm "$1/filler"; "$3" profile show --json --data-dir "$1"
    """
    command = ["unshare", "-rm", "sh", "-c", script, "sh", disk, me.folder, PROGRAM]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if not done.stdout:
        unavailable("this user may not mount a small disk")
    status, count, profile = done.stdout.splitlines()
    assert (status, int(count), json.loads(profile)) == ("status 1", len(EVERYONE), me.profile())
    assert "the disk is full" in done.stderr


def test_a_large_export_streams(person):
    me = person("Me")
    add_contacts(me, [BEN | {"userImage": base64.b64encode(bytes(200_000)).decode()}] * 300)
    limited = ["prlimit", f"--data={64 << 20}", PROGRAM, "received", "export", "--data-dir", me.folder]
    need("prlimit")
    assert len(subprocess.run(limited, capture_output=True, check=True).stdout) > 80_000_000
