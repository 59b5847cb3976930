"""Headless Chromium as an Android phone, with recordings played into its real sensor path."""

import base64
import contextlib
import itertools
import json
import math
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from browser import SCREENSHOTS, Browser
from harness import PATIENCE, PROGRAM, RECORDINGS, Process, eventually, need
from iphone import IPhone

# Chromium reads DevTools commands on descriptor 3 and answers on 4, so no port is opened. Its sandbox doesn't start as
# root; it sees only our page, and can resolve no name.
LAUNCH = """exec chromium --headless --no-sandbox --disable-gpu --disable-dev-shm-usage --no-proxy-server \
--disable-background-networking --remote-debugging-pipe "$@" about:blank 3<&0 4>&1 </dev/null >/dev/null 2>&1"""
AGENT = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140 Mobile Safari/537.36"
# A recording, and when its shake begins.
QUICK, SLOW = (RECORDINGS / "shake-aiko.csv", 1.5), (RECORDINGS / "shake-ben.csv", 4.0)


def start_host(folder, *options, machine=None, program=PROGRAM):
    """Starts `host` on a machine of a `Lan`, or else on loopback with no discovery."""
    alone = ["--no-discovery", "--listen", "127.0.0.1:0"] + ["--guests", "127.0.0.1:0"] * ("--guests" not in options)
    command = [program, "host", "--data-dir", folder, "--json", *options]
    return machine.start(*command) if machine else Process(command + alone)


class Phone(Browser):
    def __init__(self, folder, machine, language):
        super().__init__(folder, language)
        self.count, self.unread, self.session = 0, b"", {}
        # Each dialog that a page has raised. All are accepted.
        self.dialogs = []
        command = [*(machine.prefix if machine else []), "sh", "-c", LAUNCH, "sh", f"--user-data-dir={folder}"]
        command.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE 10.77.0.*")
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(self.downloads))
        self.session = self.call("Target.attachToTarget", flatten=True, **self.call("Target.createTarget", url=""))
        self.look(390, 800)
        self.call("Emulation.setUserAgentOverride", userAgent=AGENT, acceptLanguage=language)
        self.call("Page.enable")
        self.call("Emulation.setTouchEmulationEnabled", enabled=True)
        for sensor in "accelerometer", "linear-acceleration", "gyroscope":
            self.call("Emulation.setSensorOverrideEnabled", enabled=True, type=sensor)
            self.sense(0, 0, float(sensor == "accelerometer"), sensor=sensor)

    def close(self):
        self.process.communicate(b'{"id": 0, "method": "Browser.close"}\0', timeout=PATIENCE)

    def send(self, method, **params):
        self.count += 1
        request = {"id": self.count, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        return self.count

    def call(self, method, **params):
        number, reply = self.send(method, **params), None
        while not reply:
            if not (chunk := self.process.stdout.read(1 << 16)):
                raise EOFError("Chromium ended")
            *messages, self.unread = (self.unread + chunk).split(b"\0")
            for message in map(json.loads, messages):
                if message.get("method") == "Page.javascriptDialogOpening":
                    self.dialogs.append(message["params"]["type"])
                    self.send("Page.handleJavaScriptDialog", accept=True)
                elif message.get("id") == number:
                    reply = message
        if problem := reply.get("error") or reply["result"].get("exceptionDetails"):
            raise RuntimeError(f"{method}: {problem}")
        return reply["result"]

    def run(self, script):
        return self.call("Runtime.evaluate", expression=script, returnByValue=True)["result"].get("value")

    def look(self, width, height, theme="light"):
        scale = 2 if SCREENSHOTS else 1
        self.call(
            "Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=scale, mobile=True
        )
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": theme}])

    def open(self, url):
        """Goes through the certificate's warning as a person would, and returns whether there was one."""
        self.run("window.isOld = true")
        self.call("Page.navigate", url=url)
        # The page decides, since Chromium loads it again by itself if the first try fails for another reason.
        self.wait("""!window.isOld && document.readyState == 'complete'
            && (location.protocol.startsWith('http') || !!window['proceed-link'])""")
        warns = self.run("!!window['proceed-link']")
        if warns:
            self.tap("Advanced")
            self.tap("Proceed to")
        self.wait("location.protocol.startsWith('http') && document.readyState == 'complete'")
        return warns

    def reload(self):
        self.run("window.isOld = true")
        self.call("Page.reload")
        self.wait("!window.isOld && document.readyState == 'complete'")

    def tap(self, start):
        point = self.wait(f"""document.readyState == 'complete' && (e => e && (e.scrollIntoView({{block: 'center'}}),
            (r => ({{x: r.x + r.width / 2, y: r.y + r.height / 2}}))(e.getClientRects()[0])))({self.control(start)})""")
        self.call("Input.dispatchTouchEvent", type="touchStart", touchPoints=[point])
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])

    def type(self, text):
        self.call("Input.insertText", text=text)

    def choose_file(self, field, path):
        node = self.call("Runtime.evaluate", expression=field)["result"]["objectId"]
        self.call("DOM.setFileInputFiles", files=[str(path)], objectId=node)

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def before_each_page(self, script):
        self.call("Page.addScriptToEvaluateOnNewDocument", source=script)

    def sense(self, *g, sensor="accelerometer"):
        reading = {axis: value * 9.80665 for axis, value in zip("xyz", g, strict=True)}
        self.call("Emulation.setSensorOverrideReadings", type=sensor, reading={"xyz": reading})

    def keep_shaking(self, hertz):
        began = time.monotonic()
        while not self.run("document.body.classList.contains('asking')"):
            seconds = time.monotonic() - began
            assert seconds < PATIENCE, f"The shake led to no question. The page says: {self.text()}"
            self.sense(2.8 * math.sin(2 * math.pi * hertz * seconds), 0, 1)
            time.sleep(0.008)
        self.sense(0, 0, 1)

    def play(self, path, start):
        """Plays a recording whose time 0 is at `start`, in Unix seconds."""
        lines = path.read_text().splitlines()
        rows = [[float(cell) for cell in line.split(",")[:4]] for line in lines if line[:1].isdigit()]
        for (t0, *a), (t1, *b) in itertools.pairwise(rows):
            while (now := max(t0, time.time() - start)) < t1:
                self.sense(*(p + (q - p) * (now - t0) / (t1 - t0) for p, q in zip(a, b, strict=True)))
                time.sleep(0.008)


def shake(clips, at=None):
    """Plays each phone's clip, so that all the shakes begin at once."""
    at = at or time.time() + 1.5
    with ThreadPoolExecutor(len(clips)) as pool:
        for playing in [pool.submit(phone.play, path, at - onset) for phone, (path, onset) in clips.items()]:
            playing.result()


def shake_until_asked(*phones):
    """One shake, which each keeps up until its page shows a code or a choice, as a person would."""
    with ThreadPoolExecutor(len(phones)) as pool:
        for shaking in [pool.submit(phone.keep_shaking, 4 + index / 2) for index, phone in enumerate(phones)]:
            shaking.result()


def agree(*phones):
    """All say yes, once they show the same code."""
    eventually(lambda: len({tuple(phone.codes()) for phone in phones}) == 1 and len(phones[0].codes()) == 1)
    for phone in phones:
        phone.tap("Yes, the same")


@pytest.fixture(name="phone")
def phone_fixture(tmp_path):
    """`phone(machine)` starts Chromium on a machine of a `Lan`, or else on loopback."""
    need("chromium")
    folders = (tmp_path / f"phone{number}" for number in itertools.count())
    with contextlib.ExitStack() as stack:
        yield lambda on=None, language="en-GB": stack.enter_context(
            contextlib.closing(Phone(next(folders), on, language))
        )


@pytest.fixture(name="iphone")
def iphone_fixture(tmp_path):
    """`iphone()` starts WebKit on loopback."""
    need("WebKitWebDriver", "Xvfb")
    folders = (tmp_path / f"iphone{number}" for number in itertools.count())

    def start(language="en-GB"):
        started = stack.enter_context(contextlib.closing(IPhone(next(folders), language)))
        started.start()
        return started

    with contextlib.ExitStack() as stack:
        yield start


@pytest.fixture(name="either", params=["phone", "iphone"])
def either_fixture(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(name="url")
def url_fixture(tmp_path):
    return start_host(tmp_path / "host", "--title", "Maps Expo").wait_for("guests")["url"]


def own_card(phone):
    phone.wait_for("Start")
    return json.loads(phone.run("localStorage.getItem('shakematch-own-1')"))["profile"]
