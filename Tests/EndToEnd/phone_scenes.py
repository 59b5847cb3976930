"""More scenes with real browsers, which cost too much for every run: `make test-phones`."""

import importlib
import json
import sys
import time

import vobject
from contacts import HOSTILE
from harness import PROFILES, RECORDINGS
from phones import QUICK, SLOW, phone_fixture, shake, shake_until_matched, start_host  # noqa: F401
from PIL import Image

sys.path.append(str(RECORDINGS))
generate = importlib.import_module("generate")


def test_a_phone_and_a_linux_device_with_a_hostile_card(lan, phone, person, tmp_path):
    server, hand, desk = lan(3).hosts
    host = start_host(tmp_path / "host", machine=server)
    aiko = phone(hand)
    aiko.join(host.wait_for("guests")["url"], "Aiko")
    linux = person("Linux", desk)
    linux.command("profile", "import", "-", input=json.dumps(HOSTILE))
    at = time.time() + 8
    run = linux.start("--replay", SLOW[0], "--start-at", at - SLOW[1])
    shake({aiko: QUICK}, at)
    aiko.wait_for("<img src=x onerror=alert(1)>")
    assert run.finish() == 0 and linux.received_names() == ["Aiko"]
    assert aiko.run("[...document.querySelectorAll('.card img, .card a')].map(e => e.href)") == ["tel:+12025550100"]
    aiko.look(320, 568, "dark")
    assert aiko.run("document.body.scrollWidth") <= 320 and "\u202e" not in aiko.text()
    aiko.save("hostile")


def test_two_couples_at_once_each_in_one_hand(lan, phone, tmp_path):
    server, hands = lan(2, avahi=False).hosts
    url = start_host(tmp_path / "host", "--no-discovery", machine=server).wait_for("guests")["url"]
    other = generate.shake(70, start=1.5, seconds=4.0, hertz=3.6, strength=2.4, unevenness=1.0)
    generate.write(tmp_path / "c.csv", "another couple", other, 7, 60)
    generate.write(tmp_path / "d.csv", "another couple", generate.turned(other, 1, 2), 7, 60)
    recordings = [RECORDINGS / "together-a.csv", RECORDINGS / "together-b.csv", tmp_path / "c.csv", tmp_path / "d.csv"]
    phones = {name: phone(hands) for name in ["Aiko", "Ben", "Chloe", "Dev"]}
    for name, each in phones.items():
        each.join(url, name)
    for each in phones.values():
        each.wait_for("Ready to shake")
    shake({each: (path, 1.5) for each, path in zip(phones.values(), recordings, strict=True)})
    for each, partner in zip(phones.values(), ["Ben", "Aiko", "Dev", "Chloe"], strict=True):
        each.wait_for("Exchanged!")
        assert [card.fn.value for card in vobject.readComponents(each.download("Save all"))] == [partner]


def test_motion_refused_and_a_check_code_with_the_owner(lan, phone, person):
    server, hand = lan(2, avahi=False).hosts
    owner = person("Owner", server)
    run = owner.start("--guests", "--confirm", "--no-discovery", "--replay", RECORDINGS / "rest.csv", "--loop")
    aiko = phone(hand)
    aiko.call("Browser.setPermission", permission={"name": "accelerometer"}, setting="denied")
    aiko.join(run.wait_for("guests")["url"], "Aiko")
    aiko.wait_for("To shake instead")
    aiko.save("refused")
    run.wait_for("peerFound")
    owner.command("shake", "--seconds", "10")
    aiko.tap("Press together")
    code = run.wait_for("confirm")["code"]
    aiko.wait_for(f"{code[:3]} {code[3:]}")
    aiko.save("code")
    owner.command("accept")
    assert owner.received() == []
    aiko.tap("Yes, the same")
    aiko.wait_for("Exchanged!")
    assert owner.received_names() == ["Aiko"] and "Owner" in aiko.text()


def test_cards_from_files_outlast_the_host_until_they_are_wiped(lan, phone, person, tmp_path):
    server, hands = lan(2, avahi=False).hosts
    host = start_host(tmp_path / "host", "--no-discovery", machine=server)
    url = host.wait_for("guests")["url"]
    aiko, ben = phone(hands), phone(hands)
    ben.look(390, 800, "dark")
    for each, name in [(aiko, "aiko"), (ben, "ben")]:
        device = person(name)
        device.command("profile", "import", PROFILES / f"{name}.json")
        device.command("profile", "set", "--given-name", name.title(), "--phone", "work:+1 202 555 0142,7")
        (tmp_path / f"{name}.vcf").write_text(device.command("profile", "show", "--vcard").stdout)
        each.open(url)
        each.fill("Use a .vcf", tmp_path / f"{name}.vcf")
        each.wait_for("No photo")
        each.run("document.activeElement.blur(); more.open = false; scrollTo(0, 0)")
        each.save(f"form-{name}")
        each.tap("Continue")
        each.wait_for("Start")
        each.save(f"start-{name}")
        each.tap("Start")
    for each in aiko, ben:
        each.wait_for("Ready to shake")
    ben.save("ready")
    shake_until_matched({aiko: QUICK, ben: SLOW})
    for each, name in [(aiko, "aiko"), (ben, "ben")]:
        each.wait_for("Exchanged!")
        each.save(f"met-{name}")

    assert host.stop() == 0
    aiko.wait_for("Can’t reach the host")
    assert vobject.readOne(aiko.download("Save contact")).fn.value == "Ben Okafor"
    assert start_host(tmp_path / "host", "--no-discovery", machine=server).wait_for("guests")["url"] == url
    assert not aiko.open(url)
    photo = Image.new("RGB", (4000, 3000), "teal")
    exif = photo.getexif()
    exif[0x010E] = "Where I live"
    photo.save(tmp_path / "photo.jpg", exif=exif)
    aiko.tap("No photo")
    aiko.fill("Add a photo", tmp_path / "photo.jpg")
    aiko.wait("document.querySelector('#portrait img').naturalWidth == 320")
    aiko.tap("Continue")
    aiko.wait_for("Save contact")  # The kept card moves the button as it comes.
    aiko.tap("Start")
    for each in aiko, ben:
        each.wait_for("Ready to shake")
    shake_until_matched({aiko: QUICK, ben: SLOW})
    for each in aiko, ben:
        each.wait_for("Exchanged!")
    (card,) = vobject.readComponents(ben.download("Save all"))
    assert len(card.photo.value) < 10_000 and b"Where I live" not in card.photo.value
    assert (card.n.value.given, card.tel.value, card.tel.type_param.lower()) == ("Aiko", "+1 202 555 0142,7", "work")

    aiko.tap("Wipe everything")
    aiko.tap("Yes, wipe")
    aiko.wait("location.pathname.endsWith('/') && document.readyState == 'complete'")
    assert aiko.run("localStorage.length") == 0
    aiko.join(url, "Someone else")
    aiko.wait_for("Ready to shake")
    assert "Ben" not in aiko.text()
