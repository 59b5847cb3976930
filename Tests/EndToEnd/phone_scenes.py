"""More scenes with real browsers, which cost too much for every run: `make test-phones`."""

import json
import time

import pytest
import vobject
from contacts import HOSTILE
from harness import PROFILES, RECORDINGS, eventually
from phones import QUICK, SLOW, agree, phone_fixture, shake, shake_until_asked, start_host  # noqa: F401
from PIL import Image
from test_guests import scripted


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
    linux.command("accept", run.wait_for("confirm")["code"])
    agree(aiko)
    aiko.wait_for("<img src=x onerror=alert(1)>")
    assert run.finish() == 0 and linux.received_names() == ["Aiko"]
    assert aiko.run("[...document.querySelectorAll('.card img, .card a')].map(e => e.href)") == ["tel:+12025550100"]
    aiko.look(320, 568, "dark")
    assert aiko.run("document.body.scrollWidth") <= 320 and "\u202e" not in aiko.text()
    aiko.save("hostile")


def two_ready(url, phone, machine):
    aiko, ben = phone(machine), phone(machine)
    ben.look(320, 568, "dark")
    for each, name in [(aiko, "Aiko Tanaka"), (ben, "Ben Okafor")]:
        each.join(url, name)
    for each in aiko, ben:
        each.wait_for("Ready to shake")
    return aiko, ben


def save(name, aiko, ben):
    for each, suffix in [(aiko, "light"), (ben, "dark")]:
        each.save(f"{name}-{suffix}")
        assert each.run("document.body.scrollWidth <= innerWidth")


@pytest.mark.parametrize("strangers", [2, 8])
def test_a_couple_in_a_crowd_takes_back_a_wrong_pick(lan, phone, tmp_path, strangers):
    server, hands = lan(2, avahi=False).hosts
    url = start_host(tmp_path / "host", "--no-discovery", machine=server).wait_for("guests")["url"]
    aiko, ben = two_ready(url, phone, hands)
    at = time.time() + 5
    others = [scripted(url, tmp_path, f"Stranger {n}", QUICK, at, hands) for n in range(strangers)]
    shake({aiko: QUICK, ben: SLOW}, at)

    def pick(number):
        for label in number if aiko.texts(".keypad") else [number]:
            aiko.tap(label)

    assert bool(eventually(lambda: aiko.texts(".keypad, .candidates")) and aiko.texts(".keypad")) == (strangers > 5)
    save(f"choice-{strangers}", aiko, ben)
    if strangers > 5:
        pick("0000")
        aiko.wait_for("Nobody near has that number")
        aiko.save("wrong-number")
    pick(others[0].wait_for("choosing")["number"])
    eventually(aiko.codes)
    assert ben.codes() == []
    aiko.tap("No")
    eventually(lambda: not aiko.codes())
    save(f"taken-back-{strangers}", aiko, ben)
    pick(ben.number())
    eventually(lambda: aiko.codes() and ben.codes())
    save("picked", aiko, ben)
    agree(aiko, ben)
    for each, partner in [(aiko, "Ben Okafor"), (ben, "Aiko Tanaka")]:
        each.wait_for("Exchanged!")
        assert [card.fn.value for card in vobject.readComponents(each.download("Save all"))] == [partner]
    assert not any(other.seen("received") for other in others)


def test_the_partner_is_told_of_a_no_and_of_a_closed_page(lan, phone, tmp_path):
    server, hands = lan(2, avahi=False).hosts
    url = start_host(tmp_path / "host", "--no-discovery", machine=server).wait_for("guests")["url"]
    aiko, ben = two_ready(url, phone, hands)
    for name, leave in [("no", lambda: ben.tap("No")), ("left", lambda: ben.call("Page.navigate", url="about:blank"))]:
        shake_until_asked(aiko, ben)
        save("code", aiko, ben)
        aiko.tap("Yes, the same")
        aiko.wait_for("Waiting…")
        aiko.save("waiting")
        leave()
        aiko.wait_for("No match")
        aiko.save(name)
        assert "Ben" not in aiko.text()


def test_a_group_is_asked_once(lan, phone, tmp_path):
    server, hands = lan(2, avahi=False).hosts
    url = start_host(tmp_path / "host", "--no-discovery", "--match", "group", machine=server).wait_for("guests")["url"]
    aiko, ben = two_ready(url, phone, hands)
    at = time.time() + 4
    scripted(url, tmp_path, "Chloe", QUICK, at, hands)
    shake({aiko: QUICK, ben: SLOW}, at)
    for each in aiko, ben:
        each.wait_for("2 other devices")
    save("group", aiko, ben)
    for each in aiko, ben:
        each.tap("Yes, swap")
    aiko.wait_for("Chloe")
    aiko.wait_for("Ben Okafor")


def test_a_guest_without_motion_is_asked_though_the_owner_is_not(lan, phone, person):
    server, hand = lan(2, avahi=False).hosts
    owner = person("Owner", server)
    run = owner.start("--guests", "--no-confirm", "--no-discovery", "--replay", RECORDINGS / "rest.csv", "--loop")
    aiko = phone(hand)
    aiko.call("Browser.setPermission", permission={"name": "accelerometer"}, setting="denied")
    aiko.join(run.wait_for("guests")["url"], "Aiko")
    aiko.wait_for("To shake instead")
    aiko.save("refused")
    run.wait_for("peerFound")
    owner.command("shake", "--seconds", "10")
    aiko.tap("Press together")
    aiko.wait_for("Yes, the same")
    aiko.save("code")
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
    shake_until_asked(aiko, ben)
    agree(aiko, ben)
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
    shake_until_asked(aiko, ben)
    agree(aiko, ben)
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
