"""`profile set`, `show` and `import`, and what becomes of a photo."""

import base64
import io
import json
import os
import pty
import socket

import pytest
import vobject
from harness import PROFILES, PROGRAM, Device, Process, shared
from PIL import Image, ImageChops, ImageOps, ImageStat

ORIENTATION, GPS = 0x0112, 0x8825


@pytest.fixture
def device(tmp_path):
    return Device(tmp_path / "data", "me")


def picture_of(device):
    return base64.b64decode(device.profile()["userImage"])


def quadrants(size):
    """An image that looks different in each of the eight orientations."""
    corners = Image.new("RGB", (2, 2))
    corners.putdata([(220, 30, 30), (30, 200, 30), (30, 30, 220), (240, 240, 240)])
    return corners.resize(size, Image.Resampling.NEAREST)


def assert_looks_like(data, expected):
    image = Image.open(io.BytesIO(data))
    assert image.width / image.height == pytest.approx(expected.width / expected.height, rel=0.01)
    difference = ImageChops.difference(image.convert("RGB"), expected.convert("RGB").resize(image.size))
    assert max(ImageStat.Stat(difference).mean) < 6


def vcard(*lines):
    return "\r\n".join(["BEGIN:VCARD", "VERSION:3.0", *lines, "END:VCARD", ""])


def test_set_changes_only_what_is_named(device):
    device.command("profile", "set", "--name", "愛子 🎉", "--email", "a@example.org", "--email", "b@example.org")
    first = device.profile()
    assert first["userName"] == "愛子 🎉" and first["userID"] and first["userImage"] is None
    device.command("profile", "set", "--title", "Engineer", "--phone", "+1 202")
    assert device.profile() == first | {"title": "Engineer", "phones": ["+1 202"]}
    device.command("profile", "set", "--clear", "phones", "--title", "")
    assert device.profile() == first


def test_parts_labels_and_slips(device):
    name = ["--name", "森田 花", "--family-name", "森田", "--given-name", "花"]
    done = device.command("profile", "set", *name, "--phone", "cell:+81 90 0000", "--email", "hana@example")
    assert "can't be an e-mail address" in done.stderr
    assert {"N:森田;花;;;", "TEL;TYPE=CELL:+81 90 0000"} < set(device.command("profile", "--vcard").stdout.splitlines())
    assert "needs a name" in device.command("profile", "set", "--clear", "name", status=2).stderr
    device.command("profile", "set", "--name", "Ben")
    assert "nameParts" not in device.profile()


def test_a_new_card_starts_empty(device):
    device.command("profile", "import", PROFILES / "aiko.json")
    first = device.profile()
    device.command("profile", "new", "work")
    device.command("profile", "show", status=2)
    device.command("profile", "set", "--name", "Dr. Tanaka")
    assert (
        device.profile().keys() == {"userName", "userID", "userImage"} and device.profile()["userID"] != first["userID"]
    )
    assert "* work" in device.command("profile", "list").stdout
    assert json.loads(device.command("profile", "use", "main", "--json").stdout) == first


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["show"], "profile set --name"),
        (["set"], "Say what to set"),
        (["set", "--email", "a@example.org"], "needs a name"),
        (["set", "--name", "x" * 2000], "allows 1024"),
        (["set", "--name", "A", "--image", "/no/such.jpg"], "no such file"),
        (["set", "--name", "A", "--image", __file__], "not a JPEG or PNG"),
        (["set", "--name", "A", "--image", "/dev/zero"], "too large"),
        (["import", "/dev/null"], "empty"),
        (["import", "/"], "is a directory"),
    ],
)
def test_a_mistake_is_explained_and_makes_no_folder(device, arguments, words):
    assert words in device.command("profile", *arguments, status=2).stderr
    assert not device.folder.exists()


def test_show_and_import_agree(device, tmp_path):
    device.command("profile", "import", PROFILES / "aiko.json")
    assert device.profile() == json.loads((PROFILES / "aiko.json").read_text())
    for form in ["--json", "--vcard"]:
        other = Device(tmp_path / form, "other")
        other.command("profile", "import", "-", input=device.command("profile", "show", form).stdout)
        assert other.profile() == device.profile()
    assert vobject.readOne(device.command("profile", "show", "--vcard").stdout).photo.value == picture_of(device)


@pytest.mark.parametrize(
    "text", ["{}", '{"name": "A"}', '{"userName": "A"', "BEGIN:VCARD\nFN:A\n", vcard(), vcard("FN:" + "x" * 2000)]
)
def test_a_failed_import_changes_nothing(device, text):
    device.command("profile", "import", PROFILES / "ben.json")
    before = device.profile()
    device.command("profile", "import", "-", input=text, status=2)
    assert device.profile() == before


def test_an_import_withholds_what_is_private_and_can_be_undone(device):
    device.command("profile", "import", PROFILES / "ben.json")
    before = device.profile()
    private = ["BDAY:1990-05-09", "ADR;TYPE=HOME:;;Cabin Road;;;;", "RELATED:Grandma"]
    done = device.command("profile", "import", "-", input=vcard("FN:Mira", "ADR;TYPE=WORK:;;Birch Lane;;;;", *private))
    given = done.stdout + "".join(device.command("profile", form).stdout for form in ["--json", "--vcard"])
    for words in ["1990", "Cabin Road", "Grandma"]:
        assert words in done.stderr and words not in given
    assert given.count("Birch Lane") == 3 and "--give addresses,birthday,other" in done.stderr
    device.command("profile", "set", "--give", "birthday")
    assert device.profile()["birthday"] == "1990-05-09" and len(device.profile()["addresses"]) == 1
    device.command("profile", "undo")
    assert device.profile() == before


def test_a_card_with_no_id_gets_one_and_keeps_it(device):
    ids = []
    for name in ["Aiko", "Aiko", "Ben"]:
        device.command("profile", "import", "-", input=vcard("FN:" + name))
        ids.append(device.profile()["userID"])
    assert all(ids) and ids[0] == ids[1] != ids[2]


def test_several_cards_ask_which(device, tmp_path):
    path = tmp_path / "all.vcf"
    path.write_text(vcard("FN:Aiko") + vcard("FN:Ben") + vcard("FN:Benita"))
    assert "2  Ben" in device.command("profile", "import", path, status=2).stderr
    for choice in ["0", "4", "be", "Carl"]:
        device.command("profile", "import", path, "--card", choice, status=2)
    for choice, name in [("3", "Benita"), ("ben", "Ben")]:
        device.command("profile", "import", path, "--card", choice)
        assert device.profile()["userName"] == name
    keyboard, terminal = pty.openpty()
    asking = Process([PROGRAM, "profile", "import", path, "--data-dir", device.folder], stdin=terminal, stderr=terminal)
    os.write(keyboard, b"1\n")
    assert asking.finish() == 0 and device.profile()["userName"] == "Aiko"
    os.close(keyboard)
    os.close(terminal)


def test_a_remote_or_damaged_picture_is_left_out_and_never_fetched(device):
    cut = base64.b64encode((PROFILES / "ben.png").read_bytes()[:900]).decode()
    with socket.create_server(("127.0.0.1", 0)) as server:
        remote = f"PHOTO;VALUE=uri:http://127.0.0.1:{server.getsockname()[1]}/a.png"
        for line in [remote, f"PHOTO;VALUE=uri:file://{PROFILES}/ben.png", "PHOTO;ENCODING=b:" + cut]:
            done = device.command("profile", "import", "-", input=vcard("FN:Ben", line))
            assert "picture was left out" in done.stderr and device.profile()["userImage"] is None
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    "file, card, name, email, has_picture",
    [
        ("2.1-android-quoted-printable.vcf", 1, None, "john.doe@company.com", False),
        ("2.1-android-quoted-printable.vcf", 5, "Ñ Ñ Ñ Ñ", "bob@company.com", False),
        ("2.1-android-quoted-printable.vcf", 6, "ÑÑÑÑ", "henry@company.com", False),
        ("3.0-iphone-photo.vcf", 1, "Mr. John Richter James Doe Sr.", "john.doe@ibm.com", True),
        ("3.0-mac-photo.vcf", 1, "Mr. John Richter,James Doe Sr.", "john.doe@ibm.com", True),
        ("4.0-fullcontact.vcf", 1, "Prefix FirstName MiddleName LastName Suffix", "home@example.com", False),
    ],
)
def test_cards_from_real_address_books(device, file, card, name, email, has_picture):
    device.command("profile", "import", shared("files/vcard/" + file), "--card", card)
    profile = device.profile()
    assert (profile["userName"], profile["emails"][0], bool(profile["userImage"])) == (name, email, has_picture)


@pytest.mark.parametrize(
    "kind, size, orientation",
    [("JPEG", (4032, 3024), 6), ("PNG", (4032, 3024), 8)] + [("JPEG", (120, 80), turn) for turn in range(1, 9)],
)
def test_a_photo_is_upright_small_and_bare(device, tmp_path, kind, size, orientation):
    exif = Image.Exif()
    exif[ORIENTATION], exif[0x010F], exif[GPS] = orientation, "SecretCam", {1: "N", 2: (51.0, 30.0, 0.0)}
    path = tmp_path / "photo"
    quadrants(size).save(path, kind, exif=exif, compress_level=1)
    device.command("profile", "set", "--name", "A", "--image", path)
    data = picture_of(device)
    image = Image.open(io.BytesIO(data))
    assert min(400, max(size)) <= max(image.size) <= 640 and not image.getexif() and b"SecretCam" not in data
    assert_looks_like(data, ImageOps.exif_transpose(Image.open(path)))


@pytest.mark.parametrize(
    "kind, mode, options",
    [
        ("JPEG", "L", {}),
        ("JPEG", "CMYK", {}),
        ("JPEG", "RGB", {"progressive": True}),
        ("PNG", "P", {}),
        ("PNG", "RGBA", {}),
        ("PNG", "LA", {}),
    ],
)
def test_every_kind_of_picture_is_kept_when_small_and_scaled_when_large(device, tmp_path, kind, mode, options):
    path = tmp_path / "picture"
    quadrants((90, 60)).convert(mode).save(path, kind, **options)
    device.command("profile", "set", "--name", "A", "--image", path)
    assert picture_of(device) == path.read_bytes()
    quadrants((2101, 701)).convert(mode).save(path, kind, **options)
    device.command("profile", "set", "--image", path)
    assert_looks_like(picture_of(device), Image.open(path))


def test_noise_is_compressed_until_it_fits(device, tmp_path):
    Image.frombytes("RGB", (640, 640), os.urandom(640 * 640 * 3)).save(tmp_path / "noise.png")
    device.command("profile", "set", "--name", "A", "--image", tmp_path / "noise.png")
    assert len(picture_of(device)) <= 224_000
