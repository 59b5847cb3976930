"""The page of `run --web` and `demo --web`: its guards over plain HTTP, and whole exchanges in headless Chromium.

With SHAKEMATCH_SCREENSHOTS=FOLDER the browser tests also save what they see.
"""

import base64
import http.client
import json
import os
import re
import shutil
import socket
from urllib.parse import urlsplit

import pytest
import vobject
from contacts import HOSTILE, add_contacts
from harness import PROFILES, PROGRAM, RECORDINGS, Process, eventually, need
from PIL import Image
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

AIKO, BEN = (json.loads((PROFILES / f"{name}.json").read_text()) for name in ["aiko", "ben"])
AT_REST = ["--replay", RECORDINGS / "rest.csv", "--loop", "--start-at", "1"]


def page_url(process):
    process.wait_for_text("http://127.0.0.1:")
    return re.search(r"http://127\.0\.0\.1:\S+", process.text)[0]


def fetch(url, path, body=None, **headers):
    """`path` follows the token, unless it starts with a slash."""
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=30)
    connection.request("GET" if body is None else "POST", path if path[:1] == "/" else parts.path + path, body, headers)
    response = connection.getresponse()
    response.body = response.read()
    connection.close()
    return response


class Page:
    def __init__(self, driver):
        self.driver = driver

    def open(self, process, width=1280, height=900, theme="light"):
        self.look(width, height, theme)
        self.driver.get(page_url(process))
        eventually(lambda: any(self.texts(".own-name")))

    def look(self, width, height, theme):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": width < 600}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        features = [{"name": "prefers-color-scheme", "value": theme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def each(self, selector, expression):
        script = f"return [...document.querySelectorAll(arguments[0])].map(node => {expression})"
        return self.driver.execute_script(script, selector)

    def texts(self, selector):
        return self.each(selector, "node.textContent")

    def wait_for(self, selector, *texts):
        eventually(lambda: self.texts(selector) == list(texts))

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def tab_to(self, selector):
        for _ in range(40):
            if self.each(selector, "node === document.activeElement") == [True]:
                return
            self.press(Keys.TAB)
        pytest.fail(f"the keyboard can't reach {selector}")

    def fits(self, width):
        return self.each("html", "node.scrollWidth")[0] <= width

    def save(self, name):
        if folder := os.environ.get("SHAKEMATCH_SCREENSHOTS"):
            eventually(lambda: self.driver.execute_script("return !document.getAnimations().length"))
            self.driver.save_screenshot(f"{folder}/{name}.png")

    def errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]


@pytest.fixture
def page(tmp_path):
    need("chromium", "chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    # Chromium's sandbox doesn't start as root. It sees only our page, and can resolve no name.
    for flag in ["headless=new", "no-sandbox", "disable-gpu", "disable-dev-shm-usage", "no-proxy-server"]:
        options.add_argument("--" + flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    options.add_experimental_option("prefs", {"download.default_directory": str(tmp_path)})
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
    yield Page(driver)
    driver.quit()


def test_only_the_page_itself_gets_in(person):
    me = person("Me")
    add_contacts(me, [BEN])
    run = me.start("--web", *AT_REST)
    url = page_url(run)
    port, contacts = urlsplit(url).port, "devices/0/contacts"
    assert b"Okafor" in fetch(url, contacts).body
    assert fetch(url, contacts, Host=f"localhost:{port}", Origin=f"http://localhost:{port}").status == 200
    refused = [fetch(url, path) for path in ["/", "//", "/" + contacts, f"/{'0' * 32}/{contacts}", "/page.js"]]
    for host in ["example.org", f"example.org:{port}", "127.0.0.1.example.org", "localhost:1.example.org"]:
        refused.append(fetch(url, contacts, Host=host))
    for origin in ["http://example.org", "null", "http://127.0.0.1:1"]:
        refused += [fetch(url, contacts, Origin=origin), fetch(url, "devices/0/shake", b"", Origin=origin)]
    assert all(response.status == 403 and b"Okafor" not in response.body for response in refused)
    assert fetch(url, "devices/0/shake").status == 404 and not run.seen("shakeBegan")
    assert "default-src 'none'" in fetch(url, "").getheader("Content-Security-Policy")
    with open("/proc/net/tcp") as sockets:
        listening = [row.split()[1] for row in sockets if f":{port:04X} 00000000:0000 0A" in row]
    assert listening == [f"0100007F:{port:04X}"]
    assert run.stop() == 0
    again = page_url(me.start("--web", port, *AT_REST))
    assert again != url and fetch(url, contacts).status == 403


def test_bad_requests_are_refused_and_change_nothing(person):
    me = person("Me")
    before, run = me.profile(), me.start("--web", *AT_REST)
    url = page_url(run)
    for path in ["../../etc/passwd", "devices/1/contacts", "devices/-1/profile", "devices/0/pictures/x", "devices/0/"]:
        assert fetch(url, path).status == 404, path
    for profile in [b"[", b"{}", json.dumps({"userName": "x" * 2000}), json.dumps(HOSTILE)]:
        assert fetch(url, "devices/0/profile", profile).status == 400
    assert fetch(url, "devices/0/profile", b"", **{"Content-Length": "600000"}).status == 413
    assert fetch(url, "picture", b"GIF89a").status == 400
    for path in ["state?since=nan,inf,x", "devices/0/contacts?count=-5&search=%00%ff"]:
        assert fetch(url, path).status == 200
    with socket.create_connection(("127.0.0.1", urlsplit(url).port)) as silent:
        silent.sendall(b"GET / HT")
        assert fetch(url, "state").status == 200 and run.stop() == 0
    assert me.profile() == before


def test_a_port_in_use_is_explained(person):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = person("Me").start("--web", taken.getsockname()[1], *AT_REST)
        assert run.finish() == 2 and "already in use" in run.text


def test_the_demo_shows_both_devices_and_plays_again(page, tmp_path):
    demo = Process([PROGRAM, "demo", "--web", "--json", "--data-dir", tmp_path])
    page.open(demo, height=720)
    page.wait_for(".arrival .name", "Ben Okafor", "Aiko Tanaka")
    page.wait_for(".headline", "Exchanged!", "Exchanged!")
    eventually(lambda: page.each(".arrival img", "node.naturalWidth") == [256, 256])
    assert len(set(page.each(".device", "node.offsetTop"))) == 1
    eventually(lambda: page.each("#play", "node.ariaDisabled") == ["false"])
    colours = "new Set(new Uint32Array(node.getContext('2d').getImageData(0, 0, node.width, node.height).data.buffer))"
    assert min(page.each("canvas", colours + ".size")) > 300
    page.save("demo")
    for width, height in [(1920, 1080), (800, 480), (1280, 720)]:
        page.look(width, height, "light")
        eventually(lambda: all(page.each(".arrival .card", "node.getBoundingClientRect().bottom <= innerHeight")))
    light = page.each("html", "getComputedStyle(node).backgroundColor")
    page.look(390, 844, "dark")
    eventually(lambda: page.each("html", "getComputedStyle(node).backgroundColor") != light)
    assert page.fits(390)
    page.save("demo-phone")
    page.tab_to("#play")
    page.press(Keys.ENTER)
    page.wait_for(".arrival .badge", "Met again", "Met again")
    loaded = page.driver.execute_script("return performance.getEntriesByType('resource').map(entry => entry.name)")
    assert all(name.startswith(page_url(demo)) for name in loaded) and not page.errors()
    assert demo.stop() == 0
    eventually(lambda: "has stopped" in page.texts("#problem")[0])


def test_a_no_and_then_a_yes_by_keyboard_with_a_hostile_card(page, person, tmp_path):
    me, other = person("Me"), person("Other")
    other.command("profile", "import", "-", input=json.dumps(HOSTILE))
    me.command("profile", "new", "work")
    me.command("profile", "set", "--name", "Me at work", "--phone", "112", "--title", "Lead")
    me.command("profile", "use", "main")
    mine = me.start("--web", "--confirm", *AT_REST)
    theirs = other.start("--confirm", "--peer", mine.address, *AT_REST)
    page.open(mine, 1920, 1080, "dark")
    page.wait_for(".headline", "Ready to shake")

    def shake_both(count):
        # Long enough to overlap with the page's shake on a busy machine.
        page.tab_to(".shake")
        other.command("shake", "--seconds", "5")
        page.press(Keys.ENTER)
        code = theirs.wait_for("confirm", count)["code"]
        page.wait_for(".code", f"{code[:3]} {code[3:]}")
        page.wait_for(".settling")
        return code

    shake_both(1)
    page.save("confirm")
    page.tab_to(".decline")
    page.press(Keys.ENTER)
    page.wait_for(".headline", "No match")
    assert me.received() == other.received() == []
    theirs.wait_for("shakeEnded")
    mine.wait_for("shakeEnded")
    code = shake_both(2)
    page.find(".gift select").send_keys(Keys.DOWN)
    page.find(".gift [value=phones]").send_keys(Keys.SPACE)
    page.save("gift")
    page.tab_to(".accept")
    page.press(Keys.ENTER)
    page.wait_for(".waiting", "You said yes")
    assert me.received() == other.received() == []
    other.command("accept", code)
    page.wait_for(".headline", "Exchanged!")
    eventually(lambda: "<img src=x onerror=alert(1)> 愛子 👩‍👩‍👧" in "".join(page.texts(".arrival .name")))
    assert not re.search("[\x1b\x9b\u202e]", page.texts("main")[0])
    assert page.each("main img, main script", "node.outerHTML") == []
    assert page.each(".card dl a", "node.href") == ["tel:+12025550100"]
    assert other.received_names() == ["Me at work"] and not page.errors()
    assert other.received()[0]["profile"].keys() == {"userName", "userID", "userImage", "title"}
    page.save("hostile")
    page.look(320, 640, "light")
    assert page.fits(320)


# Puts a question of its own on the page, so that the test decides when it changes.
OWN_QUESTION = """
    const { Question } = await import("./question.js");
    const root = Object.assign(document.createElement("div"), { id: "tried", className: "question", tabIndex: -1 });
    document.body.prepend(root);
    window.sent = [];
    const question = new Question(root, async (action, body) => sent.push([action, JSON.parse(body)]));
    const prompt = (code) => ({ code, colour: "#246", needsAnswer: true });
    window.showQuestion = (codes, choice) => question.show({ prompts: codes.map(prompt), choice });
"""


def test_a_tap_never_lands_on_what_has_just_appeared(page, person):
    page.open(person("Me").start("--web", *AT_REST))
    run = page.driver.execute_script
    run(OWN_QUESTION)
    run("showQuestion([], {number: '1234', candidates: []})")
    page.wait_for("#tried.settling")
    for key in ["5", "9", "Backspace", "0", "7"]:
        page.find(f"#tried [value='{key}']").click()
    page.press("8")
    run("showQuestion(['111111']); tried.querySelector('.accept').click()")
    page.wait_for("#tried.settling")
    ActionChains(page.driver).click_and_hold(page.find("#tried .accept")).perform()
    run("showQuestion(['222222', '111111'])")
    page.wait_for("#tried.settling")
    ActionChains(page.driver).release().perform()
    assert run("return sent") == [["pick", {"number": "5078"}]]
    page.find("#tried .prompt:last-child .accept").click()
    assert run("return sent")[1:] == [["answer", {"code": "111111", "accept": True}]]


def test_contacts_and_the_editor(page, person, tmp_path):
    me, other = person("Me"), person("Other")
    png = (PROFILES / "ben.png").read_bytes()
    garbled = {"userName": "Gus Garbled", "userImage": base64.b64encode(png[:29] + b"0000" + png[33:]).decode()}
    add_contacts(me, [{"userName": f"Person {number}"} for number in range(21)] + [HOSTILE, garbled, AIKO, BEN])
    theirs = other.start(*AT_REST)
    mine = me.start("--web", "--peer", theirs.address, *AT_REST)
    page.open(mine)
    page.wait_for(".total", "25")
    eventually(lambda: page.texts(".list .avatar")[:4] == ["", "", "GG", "C愛"])
    page.save("contacts")
    page.find(".more").send_keys(Keys.ENTER)
    eventually(lambda: len(page.texts(".row")) == 25)
    page.find(".search").send_keys("example.org/")
    page.wait_for(".list .name", "Ben Okafor", "Aiko Tanaka")
    page.find(".download").send_keys(Keys.ENTER)
    saved = tmp_path / "contacts.vcf"
    eventually(lambda: saved.exists() and saved.read_text().count("END:VCARD") == 2)
    assert [card.fn.value for card in vobject.readComponents(saved.read_text())] == ["Aiko Tanaka", "Ben Okafor"]
    page.find(".row").send_keys(Keys.ENTER)
    page.wait_for("#viewer .name", "Ben Okafor")
    address = page.each("#viewer footer a", "node.pathname")[0]
    assert vobject.readOne(fetch(page_url(mine), address).body.decode()).photo.value == png
    page.find("[name=tags]").send_keys("maps, tea", Keys.TAB, "Expo")
    page.find("[name=ownNote]").send_keys("Owes me <b>tea")
    page.save("viewer")
    page.press(Keys.ESCAPE)
    eventually(lambda: me.received()[-1].get("ownNote") == "Owes me <b>tea")
    assert me.received()[-1]["tags"] == ["maps", "tea"] and me.received()[-1]["meetings"][0]["event"] == "Expo"
    page.find(".event input").send_keys("Dinner", Keys.ENTER)

    page.look(390, 844, "light")
    page.find(".edit").send_keys(Keys.ENTER)
    eventually(lambda: page.each("#editor", "node.open") == [True])
    page.press(Keys.END, "i Lin")
    page.find("[name=emails]").send_keys("work: mei@example.org\nlin@example")
    page.find("[name=handles]").send_keys("GitHub: mei")
    page.find("[name=addresses] button").send_keys(Keys.ENTER)
    page.press("work", Keys.TAB, "1 Birch Lane", Keys.TAB, "Oslo")
    page.find("[type=file]").send_keys(__file__)
    eventually(lambda: "not a JPEG or PNG" in page.texts(".error")[0])
    Image.new("RGB", (3000, 2000), "teal").save(tmp_path / "photo.jpg")
    page.find("[type=file]").send_keys(str(tmp_path / "photo.jpg"))
    eventually(lambda: page.each("#editor img", "node.naturalWidth") == [375])
    page.save("editor")
    page.find(".save").send_keys(Keys.ENTER)
    eventually(lambda: "can't be an e-mail address" in page.texts(".doubt")[0])
    page.find("[name=emails]").send_keys(".org")
    page.find(".save").send_keys(Keys.ENTER)
    eventually(lambda: page.each("#editor", "node.open") == [False])
    page.find(".edit").send_keys(Keys.ENTER)
    eventually(lambda: page.each("#editor", "node.open") == [True])
    page.find("#editor summary").send_keys(Keys.ENTER, Keys.TAB, "private", Keys.ENTER)
    page.wait_for("#editor h2", "Your card: private")
    page.wait_for(".headline", "Welcome!")
    page.find("[name=userName]").send_keys("Mei", Keys.ENTER)
    page.wait_for(".own-name", "Mei")
    eventually(lambda: page.each("#editor", "node.open") == [False])
    page.find(".own-cards button").click()
    page.wait_for(".own-name", "Mei Lin")
    page.save("own-cards")
    page.wait_for(".headline", "Ready to shake")
    for device in [me, other]:
        device.command("shake", "--seconds", "5")
    theirs.wait_for("received")
    assert other.received()[0]["profile"] == me.profile()
    assert me.profile()["emails"] == ["mei@example.org", "lin@example.org"] and me.profile()["userImage"]
    assert me.profile()["handles"] == [{"service": "GitHub", "name": "mei"}]
    assert me.profile()["addresses"] == [{"label": "work", "street": "1 Birch Lane", "city": "Oslo"}]
    assert me.profile()["labels"] == {"mei@example.org": "work"}
    mine.wait_for("received")
    assert me.received()[-1]["meetings"][0]["event"] == "Dinner" and "Dinner" not in json.dumps(other.received())
