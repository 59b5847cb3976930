"""What guests take home, in Chromium as an Android phone and WebKit as an iPhone: `make test-phones`."""

import base64
import csv
import io
import json
import re
import signal
import subprocess
import sys
import time

import pytest
import vobject
from browser import SCREENSHOTS
from harness import PROGRAM, ROOT, Process, eventually, need
from phones import agree, iphone_fixture, phone_fixture, shake_until_asked, start_host  # noqa: F401
from PIL import Image
from test_guests import meet
from test_web import AT_REST, page_url

PEOPLE = {
    "en": [{"Name": "Aiko Tanaka"}, {"Name": "Ben Okafor"}],
    "ja": [
        {
            "Family name": "田中",
            "Given name": "愛子",
            "Reading of family name": "たなか",
            "Reading of given name": "あいこ",
        },
        {
            "Family name": "山田",
            "Given name": "太郎",
            "Reading of family name": "やまだ",
            "Reading of given name": "たろう",
        },
    ],
    "ar": [{"Name": "ليلى حداد"}, {"Name": "عمر الخطيب"}],
}
TITLES = {"en": "Tokyo Swift Meetup", "ja": "東京Swiftミートアップ", "ar": "ملتقى المطورين"}


@pytest.fixture(params=["phone", "iphone"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def url(tmp_path):
    return start_host(tmp_path / "host", "--title", "Maps Expo").wait_for("guests")["url"]


def own_card(phone):
    phone.wait_for("Start")
    return json.loads(phone.run("localStorage.getItem('shakematch-own-1')"))["profile"]


@pytest.mark.parametrize(("width", "height"), [(320, 568), (390, 750)])
@pytest.mark.parametrize("language", PEOPLE)
def test_every_step_fits_the_screen(phone, iphone, tmp_path, language, width, height):
    host = start_host(tmp_path / "host", "--title", TITLES[language])
    url = host.wait_for("guests")["url"]
    phones = {"chromium": phone(language=language), "webkit": iphone(language)}

    def step(name, text=None, action=None):
        for engine, each in phones.items():
            if action:
                action(each)
            if text:
                each.wait_for(text)
            each.save(f"{language}-{width}-{engine}-{name}")

    for each, fields in zip(phones.values(), PEOPLE[language], strict=True):
        each.look(width, height)
        each.open(url)
        for label, text in {**fields, "Email": "someone@example.org", "Phone": "+81 3 1234 5678"}.items():
            each.fill(label, text)
    step("01-form", TITLES[language], lambda each: each.run("document.activeElement.blur(), scrollTo(0, 0)"))
    for each in phones.values():
        each.tap("Add more")
        for field, label, text in [("Company", "Company", "Birch Works"), ("Birthday", "Birthday", "05-09")]:
            each.tap(field)
            each.fill(label, text)
        each.tap("Address")
        each.fill("City", "Oslo")
    step("02-more")
    step("03-start", "Start", lambda each: each.tap("Continue"))
    for each in phones.values():
        each.tap("Start")
    step("04-ready", "Ready to shake")
    # Six strangers press as they shake, so that one must type the other's number.
    (tmp_path / "crowd").write_text(json.dumps([{"name": f"Stranger {number}"} for number in range(6)]))
    crowd = Process([sys.executable, ROOT / "Tests/Support/Rigs/guests.py", url, tmp_path / "crowd"])
    crowd.wait_for("joined", 6)
    crowd.popen.send_signal(signal.SIGUSR1)
    crowd.wait_for("choosing")
    shake_until_asked(*phones.values())
    step("04b-choice", "Delete")
    for digit in phones["webkit"].number():
        phones["chromium"].tap(digit)
    step("05-code", "Yes, the same")
    for each in phones.values():
        assert each.run("getComputedStyle(document.querySelector('.code')).direction") == "ltr"
        assert each.run("document.dir") == ("rtl" if language == "ar" else "ltr")
    agree(*phones.values())
    step("06-arrival", "Exchanged!")
    for each in phones.values():
        assert each.is_on_screen(each.control("Save contact"))
        assert each.is_on_screen("document.querySelector('#arrival .advice')")
        each.tap("Add a note")
        each.type("Maps, 地図, خرائط")
    step("07-note", "Back to shaking")
    assert host.stop() == 0
    step(
        "08-gone", "Your cards are still here, and you can go on saving them.", lambda each: each.run("scrollTo(0, 0)")
    )
    for each in phones.values():
        note = vobject.readOne(each.download("Save contact")).note.value
        assert TITLES[language] in note and "Maps, 地図, خرائط" in note


@pytest.mark.parametrize("language", ["ja", "zh", "ko", "es", "pt", "fr", "de", "ar"])
def test_no_status_breaks_out_of_a_small_screen(phone, url, language):
    aiko = phone(language=language)
    aiko.look(320, 568)
    aiko.open(url)
    aiko.fill("Family name" if language in ["ja", "zh", "ko"] else "Name", "A")
    aiko.tap("Continue")
    aiko.wait_for("Start")
    source = (ROOT / "Sources/Engine/Device/Status+Words.swift").read_text()
    headlines = [text for english, text in aiko.catalogue.items() if f'init("{english}"' in source]
    assert len(headlines) > 15
    too_wide = """text => (headline.textContent = text, headline.scrollWidth > stage.clientWidth)"""
    assert aiko.run(f"{json.dumps(headlines)}.filter({too_wide})") == []
    # Above a question, the words have a fixed room.
    details = [
        text for english, text in aiko.catalogue.items() if re.search("pick again|One of you|is sent yet", english)
    ]
    too_tall = f"""text => (document.body.className = 'asking', detail.textContent = text,
        headline.textContent = {aiko.quoted("Who is your partner?")},
        headline.getBoundingClientRect().top < -scrollY)"""
    assert len(details) > 5 and aiko.run(f"{json.dumps(details)}.filter({too_tall})") == []


def test_a_first_visit_loads_at_most_150_kb(phone, url):
    aiko = phone(language="ar")
    loaded = "performance.getEntries().reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0)"
    aiko.open(url)
    aiko.fill("Name", "Aiko")
    size = aiko.run(loaded)
    aiko.tap("Continue")
    aiko.tap("Start")
    aiko.wait_for("Nobody near yet")
    size += aiko.run(loaded)
    print(f"A first visit loaded {size} bytes")
    assert 10_000 < size <= 150_000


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


def test_the_form_mends_asks_and_keeps_its_text_in_another_language(either, url):
    taro = either()
    taro.open(url)
    taro.fill("Name", "山田 太郎")
    taro.fill("Reading of family name", "やまだ")
    taro.fill("Email", "ｔａｒｏ＠ｅｘａｍｐｌｅ．ｊｐ")
    taro.fill("Phone", "０９０－００００－００００")
    taro.tap("Add more")
    for text in ["example.org/taro", "X: @taro", "my page"]:
        taro.tap("Website")
        taro.fill("Website", text)
    taro.tap("Continue")
    taro.wait_for("This may be mistyped: my page")
    taro.save("doubt")
    taro.choose("#language", "de")
    taro.tap("Weiter")
    taro.wait("!!window.stage")
    taro.choose("#language", "en")
    card = own_card(taro)
    assert (card["userName"], card["nameParts"]) == ("山田 太郎", {"family": "山田", "given": "太郎"})
    assert card["reading"] == {"family": "やまだ"} and card["handles"] == [{"service": "X", "name": "@taro"}]
    assert (card["emails"], card["phones"]) == (["taro@example.jp"], ["090-0000-0000"])
    assert card["links"] == ["https://example.org/taro", "my page"]
    taro.tap("Your card")
    taro.wait_for("Only your name is needed")
    taro.tap("Continue")
    taro.wait_for("mistyped")
    taro.tap("Continue")
    assert own_card(taro) == card


def test_a_file_says_what_it_will_not_give_and_a_photo_stands_upright(either, url, tmp_path):
    lines = ["FN:Mira Olsen", "N:Olsen;Mira;;;", "BDAY:1990-05-09", "ADR;TYPE=home:;;1 Lane;Oslo;;;", "X-PET:cat"]
    lines += [
        "ADR;TYPE=work:;;2 Mill\\nFloor 3;Oslo;;;",
        "TEL;TYPE=work:+1 202 555 0142,,123456789",
        "LOGO:https://example.org",
    ]
    (tmp_path / "mira.vcf").write_text("\n".join(["BEGIN:VCARD", "VERSION:3.0", *lines, "END:VCARD"]))
    photo = Image.new("RGB", (900, 600), "blue")
    photo.paste("red", (0, 0, 450, 600))
    exif = photo.getexif()
    exif[0x0112] = 6  # The left of the file is the top of the picture.
    photo.save(tmp_path / "photo.jpg", exif=exif)
    mira = either()
    mira.open(url)
    mira.fill("Email", "mira@example.org")
    mira.fill("Add a photo", tmp_path / "photo.jpg")
    mira.wait_for("No photo")
    mira.fill("Use a .vcf", tmp_path / "mira.vcf")
    mira.wait_for("In your file, but not given")
    assert all(part in mira.texts("#not-given")[0] for part in ["1990", "1 Lane", "X-PET: cat", "LOGO"])
    mira.save("not-given")
    mira.tap("Give it")
    mira.wait_for("Family name")
    mira.fill("Name", "Dr Mira Olsen")
    mira.tap("Continue")
    card = own_card(mira)
    assert card["emails"] == ["mira@example.org"]
    assert card["birthday"] == "1990-05-09" and "otherProperties" not in card
    assert card["addresses"] == [{"label": "work", "street": "2 Mill\nFloor 3", "city": "Oslo"}]
    assert card["labels"] == {"+1 202 555 0142,,123456789": "work"} and card["nameParts"]["family"] == "Olsen"
    given = Image.open(io.BytesIO(base64.b64decode(card["userImage"])))
    assert given.size == (320, 320) and given.getpixel((300, 20))[0] > 200 and given.getpixel((20, 300))[2] > 200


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


@pytest.mark.parametrize("paper", [(8.27, 11.69), (8.5, 11)], ids=["A4", "Letter"])
@pytest.mark.parametrize("languages", [["ja", "en"], ["ar", "de"], ["fr"]], ids="-".join)
def test_the_poster_and_the_wall_print_the_same_one_page(phone, tmp_path, paper, languages):
    need("pdftoppm", "zbarimg")
    title = TITLES.get(
        languages[0], "Les rencontres annuelles des cartographes et des géomaticiens de la région, édition 2027"
    )
    options = [word for code in languages for word in ["--poster-language", code]]
    options += ["--title", title, "--wifi", "Party", "--wifi-password", "shake hands"]
    host = start_host(tmp_path / "host", "--web", "--poster", tmp_path / "poster.html", *options)
    url = host.wait_for("guests")["url"]
    screen = phone(language=languages[0])
    screen.call("Emulation.setDeviceMetricsOverride", width=1280, height=720, deviceScaleFactor=1, mobile=False)

    def printed(name):
        document = screen.call("Page.printToPDF", paperWidth=paper[0], paperHeight=paper[1])["data"]
        subprocess.run(
            ["pdftoppm", "-png", "-r", "90", "-", tmp_path / name], input=base64.b64decode(document), check=True
        )
        (page,) = tmp_path.glob(f"{name}-*.png")
        codes = subprocess.check_output(["zbarimg", "--nodbus", "-q", "--raw", page], text=True)
        assert sorted(codes.split("\n")) == ["", "WIFI:T:WPA;S:Party;P:shake hands;;", url]
        if SCREENSHOTS:
            Image.open(page).save(f"{SCREENSHOTS}/poster-{languages[0]}-{paper[1]}-{name}.png")
        text = subprocess.check_output(["pdftotext", "-", "-"], input=base64.b64decode(document))
        return sorted(b"".join(text.split()))

    screen.open(page_url(host))
    screen.wait_for("Save your contacts before you leave")
    screen.wait("sheet.contentDocument.querySelector('ol') && sheet.contentDocument.readyState == 'complete'")
    screen.save(f"wall-{languages[0]}")
    assert screen.run("document.documentElement.scrollHeight <= innerHeight")
    wall = printed("wall")
    screen.call("Page.navigate", url=(tmp_path / "poster.html").as_uri())
    screen.wait("location.protocol == 'file:' && document.readyState == 'complete'")
    assert printed("file") == wall and screen.run("document.body.scrollHeight <= document.body.clientHeight")


@pytest.mark.parametrize("language", ["ja", "ar"])
def test_the_owners_page_follows_the_language(phone, person, tmp_path, language):
    demo = Process([PROGRAM, "demo", "--web", "--json", "--data-dir", tmp_path])
    screen = phone(language=language)
    screen.call("Emulation.setDeviceMetricsOverride", width=1280, height=720, deviceScaleFactor=1, mobile=False)
    screen.open(page_url(demo))
    screen.wait_for("New contact")
    screen.wait_for("Exchanged!")
    screen.save(f"owner-{language}")
    screen.tap("Edit card")
    screen.wait_for("Family name")
    screen.save(f"owner-{language}-editor")
    screen.choose("#language", "en")
    screen.wait("document.documentElement.lang == 'en' && document.body.innerText.includes('Exchanged!')")
    kiosk = person("Booth").start("--kiosk", "--guests", "127.0.0.1:0", "--title", TITLES[language], *AT_REST)
    screen.open(page_url(kiosk))
    screen.wait_for("Save your contacts before you leave")
    screen.save(f"owner-{language}-kiosk")
    assert screen.run("document.documentElement.scrollHeight <= innerHeight")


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
