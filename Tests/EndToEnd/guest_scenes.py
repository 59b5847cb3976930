"""What guests take home, in Chromium as an Android phone and WebKit as an iPhone: `make test-phones`."""

import csv
import io
import json
import re
import time

import pytest
import vobject
from harness import PROGRAM, ROOT, eventually
from phones import agree, either_fixture, iphone_fixture, own_card, phone_fixture, start_host, url_fixture  # noqa: F401
from test_guests import meet
from test_web import AT_REST


def test_a_kept_page_gives_way_to_an_upgrade_and_to_a_new_code(iphone, tmp_path):
    later = tmp_path / "shakematch"
    later.write_bytes(PROGRAM.read_bytes().replace(b">Wipe everything<", b">Wipe it all now<"))
    later.chmod(0o755)
    host = start_host(tmp_path / "host")
    url = host.wait_for("guests")["url"]
    aiko = iphone()
    aiko.join(url, "Aiko")
    meet(aiko, url, tmp_path, "Ben Okafor")
    # The page that is open follows, and so does one that comes out of the cache, whole or in part.
    for program, label, state in [
        (later, "Wipe it all now", "open"),
        (PROGRAM, "Wipe everything", "kept"),
        (later, "Wipe it all now", "half kept"),
    ]:
        assert host.stop() == 0
        if state != "open":
            aiko.quit()
        if state == "half kept":
            assert [path.unlink() for path, head in aiko.cache_records().items() if b"/people.js" in head]
        host = start_host(tmp_path / "host", program=program)
        host.wait_for("guests")
        if state != "open":
            aiko.start()
            aiko.open(url + "shake.html")
        aiko.wait_for(label)
        aiko.wait_for("Ben Okafor")
    assert host.stop() == 0
    renewed = start_host(tmp_path / "host", "--new-code").wait_for("guests")["url"]
    aiko.restart()
    aiko.open(url)
    aiko.wait_for("Scan the host’s code again")
    aiko.wait_for("Ben Okafor")
    aiko.open(renewed)
    aiko.tap("People you’ve met")
    aiko.wait_for("Ben Okafor")
    assert "Scan the host’s code again" not in aiko.text()


def test_the_list(either, url, tmp_path):
    aiko = either()
    is_iphone = hasattr(aiko, "restart")
    aiko.join(url, "Aiko")
    reading = {"family": "たなか", "given": "あいこ"}
    meet(aiko, url, tmp_path, "田中 愛子", reading=reading, phones=["+81 3 1234 5678"], note="Hers; " + "長" * 60)
    meet(aiko, url, tmp_path, "=cmd|x", title="a;@SUM(1)", handles=[{"service": "GitHub", "name": "x"}])
    meet(aiko, url, tmp_path, "José Müller")
    assert ("3 cards are only on this page" in aiko.text()) == is_iphone
    assert len(list(aiko.downloads.glob("*.vcf"))) == (0 if is_iphone else 3)

    def found(search):
        aiko.fill("Search", search)
        return aiko.texts("#list > :not([hidden]) summary .name")

    assert [found(search) for search in ["田中愛子", "タナカ", "0312345678"]] == [["田中 愛子"]] * 3
    assert found("jose mull") == ["José Müller"] and found("nobody") == [] and len(found("expo")) == 3
    found("田中")
    aiko.tap("田中")
    note = "Tea, \\ maps;\nEND:VCARD " + "語" * 50
    aiko.fill("Your note, which is never sent", note)
    assert found("maps;") == ["田中 愛子"] and aiko.run("document.queryCommandEnabled('undo')")
    aiko.tap("Back to shaking")
    if is_iphone:
        aiko.tap("Start")
        assert not aiko.run("document.queryCommandEnabled('undo')")
        aiko.run("rig.cancels = true")
        aiko.tap("Save all")
        aiko.run("rig.cancels = false")
        assert "3 cards are only on this page" in aiko.text()
        aiko.tap("Save all")
        saved = aiko.wait("rig.shared[0]")
    else:
        aiko.wait_for("1 card is only on this page")
        aiko.reload()
        assert aiko.dialogs == ["beforeunload"]
        aiko.download("Save all")
        saved = max(aiko.taken, key=lambda path: path.stat().st_mtime).read_bytes().decode()
    eventually(lambda: "only on this page" not in aiko.text())
    cards = list(vobject.readComponents(saved))
    assert len(cards) == 3 and max(len(line.encode()) for line in saved.split("\r\n")) <= 75
    assert cards[2].note.value.startswith("Hers; " + "長" * 60 + "\n\nMet at Maps Expo on ")
    assert cards[2].note.value.endswith("\nMy note: " + note)

    rows = list(csv.DictReader(io.StringIO(aiko.download("Download as CSV").removeprefix("\ufeff"))))
    assert [row["Name"] for row in rows] == ["José Müller", "'=cmd|x", "田中 愛子"]
    assert (rows[1]["Job title"], rows[1]["Social account"]) == ("a;'@SUM(1)", "x (GitHub)")
    assert (rows[2]["My note"], rows[2]["Event"], rows[2]["Reading"]) == (note, "Maps Expo", "たなか あいこ")

    aiko.run("window.confirm = () => true")
    aiko.run("document.querySelector('#list details').open = true")
    aiko.tap("Remove")
    eventually(lambda: aiko.texts("#list summary .name") == ["=cmd|x", "田中 愛子"])
    aiko.reload()
    aiko.tap("Start")
    meet(aiko, url, tmp_path, "田中 愛子", reading=reading)
    assert aiko.texts("#list summary .name") == ["田中 愛子", "=cmd|x"] and "+81 3 1234 5678" in aiko.text()
    aiko.tap("Add a note")
    assert aiko.run("document.activeElement.value") == note


def test_an_older_tab_gives_the_card_as_it_now_is_and_loses_no_note(phone, url, tmp_path):
    aiko = phone()
    aiko.join(url, "Aiko")
    meet(aiko, url, tmp_path, "Ben")
    # As a second tab would.
    aiko.run("""import(document.querySelector('[type=module]').src.replace('shake.js', 'storage.js')).then(async it => {
        it.saveOwn({userName: 'Aiko T.'});
        await it.change(await it.loadPeople(), {ownNote: 'From the other tab', isHandedOver: false});
        document.dispatchEvent(new Event('visibilitychange'));
    }), 0""")
    aiko.wait_for("1 card is only on this page")
    assert "From the other tab" in vobject.readOne(aiko.download("Save contact")).note.value
    assert meet(aiko, url, tmp_path, "Chloe").wait_for("received")["userName"] == "Aiko T."


def test_no_button_leads_android_away_from_its_cards_when_the_host_has_gone(phone, tmp_path):
    host = start_host(tmp_path / "host")
    url = host.wait_for("guests")["url"]
    aiko = phone()
    aiko.join(url, "Aiko")
    meet(aiko, url, tmp_path, "Ben")
    aiko.tap("Add a note")
    aiko.type("Tea")
    aiko.wait_for("1 card is only on this page")
    aiko.tap("Your card")
    aiko.wait_for("Only your name is needed")
    assert host.stop() == 0
    aiko.tap("People you’ve met")
    aiko.wait_for("Can’t reach the host")
    assert "My note: Tea" in aiko.download("Save now").replace("\n ", "") and aiko.dialogs == []


@pytest.mark.parametrize("seconds", [0.5, -600])
def test_a_sensor_with_a_clock_of_its_own_is_still_heard(phone, url, tmp_path, seconds):
    aiko = phone()
    stamp = f"{{get: () => performance.now() + {seconds * 1000}}}"
    aiko.before_each_page(f"Object.defineProperty(DeviceMotionEvent.prototype, 'timeStamp', {stamp})")
    aiko.join(url, "Aiko")
    assert meet(aiko, url, tmp_path, "Ben").seen("received")


def test_a_sensor_that_stops_making_sense_gets_the_button(phone, url):
    aiko = phone()
    aiko.join(url, "Aiko")
    aiko.wait_for("Nobody near yet")
    aiko.sense(0, 0, 0)
    aiko.wait_for("No motion")
    assert aiko.run("press.className") == "primary large"
    aiko.sense(0, 0, 1)
    aiko.wait_for("Nobody near yet")


def test_both_pages_put_the_button_forward_when_a_peer_has_shaken_in_vain(phone, person):
    owner = person("Owner")
    run = owner.start("--guests", "127.0.0.1:0", "--web", *AT_REST)
    advice = "If shaking doesn’t work, press as your partner shakes or presses."
    aiko, screen = phone(), phone()
    aiko.join(run.wait_for("guests")["url"], "Aiko")
    run.wait_for_text("your contacts, is at")
    screen.open(re.findall(r"http://127\.0\.0\.1:\S+", run.text)[1])
    for each in aiko, screen:
        each.wait_for("Ready to shake")
        assert advice not in each.text()
    screen.tap("Shake")
    aiko.wait_for(advice)
    assert aiko.run("press.className") == "primary large"
    aiko.save("button")
    run.wait_for("noMatch")
    time.sleep(2)
    aiko.tap("Press together")
    screen.wait_for(advice)
    screen.save("button-owner")


def test_the_question_and_the_arrival_sound_until_that_is_switched_off(either, url, tmp_path):
    aiko = either()
    aiko.join(url, "Aiko")
    count = (
        "(window.tones = 0, OscillatorNode.prototype.start = () => tones++, OscillatorNode.prototype.stop = () => 0)"
    )
    aiko.run(count + ", 0")
    meet(aiko, url, tmp_path, "Ben")
    assert aiko.run("tones") == 5
    aiko.run("sound.click()")
    aiko.reload()
    aiko.tap("Start")
    aiko.run(count + ", 0")
    meet(aiko, url, tmp_path, "Chloe")
    assert aiko.run("tones") == 0


def test_a_browser_that_cannot_read_the_scripts_swaps_by_the_button(phone, tmp_path):
    # To any browser, this program's page is as the real one is to an old browser.
    unreadable = tmp_path / "shakematch"
    unreadable.write_bytes(PROGRAM.read_bytes().replace(b"async function useLanguage", b"async fun#tion useLanguage"))
    unreadable.chmod(0o755)
    url = start_host(tmp_path / "host", program=unreadable).wait_for("guests")["url"]
    phones = [phone(), phone(language="ja")]
    for each, name in zip(phones, ["Aiko", "Ben"], strict=True):
        each.open(url)
        each.wait_for("This browser is too old for shaking. Use the button, or open the address in a newer one.")
        each.fill("Name", name)
        each.tap("Continue")
    for each in phones:
        each.wait_for("Ready to shake")
    for each in phones:
        each.tap("Press together")
    eventually(lambda: all(each.codes() for each in phones))
    phones[1].save("basic")
    agree(*phones)
    assert [vobject.readOne(each.download("Save contact")).fn.value for each in phones] == ["Ben", "Aiko"]


STORE = """(stored => new Promise(resolve => {
    for (const [key, value] of Object.entries(stored.localStorage)) localStorage.setItem(key, value);
    const opening = indexedDB.open(stored.database);
    opening.onupgradeneeded = () => {
        const people = opening.result.createObjectStore("people", {keyPath: "id", autoIncrement: true});
        for (const person of stored.people) people.put(person);
    };
    opening.onsuccess = () => (opening.result.close(), window.isStored = true, resolve());
}))"""


@pytest.mark.parametrize(
    "release", sorted(ROOT.glob("Tests/Fixtures/*/browser.json")), ids=lambda path: path.parent.name
)
def test_what_a_released_page_stored_opens_whole(either, url, release):
    stored = json.loads(release.read_text())
    (ben,) = stored["people"]
    aiko = either()
    aiko.open(url)
    aiko.run(f"{STORE}({json.dumps(stored)})")
    aiko.wait("window.isStored")
    aiko.reload()
    aiko.wait_for("1 card is only on this page")
    aiko.tap("Continue")
    assert own_card(aiko) == json.loads(stored["localStorage"]["shakematch-own-1"])["profile"]
    aiko.run("document.querySelector('#list details').open = true")
    for field in ben["fields"].keys() - {"id", "nameParts"}:
        for text in ben["fields"][field]:
            aiko.wait_for(text)
    assert aiko.run("[...document.querySelectorAll('.facts a')].map(a => a.protocol)") == ["mailto:", "tel:", "https:"]
    now, then = vobject.readOne(aiko.download("Save contact")), vobject.readOne(ben["vcard"])
    assert now.contents.pop("note")[0].value.startswith(then.contents.pop("note")[0].value + "\n\nMet on ")
    assert now.serialize() == then.serialize()
