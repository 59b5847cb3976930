"""How the pages and the poster look in each language, and at each size: `make test-phones`."""

import base64
import json
import re
import signal
import subprocess
import sys

import pytest
import vobject
from browser import SCREENSHOTS
from harness import PROGRAM, ROOT, Process, need
from phones import agree, iphone_fixture, phone_fixture, shake_until_asked, start_host, url_fixture  # noqa: F401
from PIL import Image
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
