"""WebKitGTK as an iPhone, on loopback: Safari's engine, but not its TLS, its warning or its sheets."""

import contextlib
import http.client
import json
import os
import socket
import subprocess

from browser import Browser
from harness import PATIENCE, ROOT, eventually
from PIL import ImageGrab

ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
# The build has no motion sensor and no share sheet. These stand in, and need a tap as an iPhone's do.
FAKES = """
    window.rig = {hertz: 0, shared: []};
    const needTap = () => {
        if (!navigator.userActivation.isActive) throw new DOMException("Needs a tap", "NotAllowedError");
    };
    window.DeviceMotionEvent = class extends Event {
        static async requestPermission() {
            needTap();
            setInterval(() => {
                const x = -27 * Math.sin(2 * Math.PI * rig.hertz * performance.now() / 1000);
                const reading = {accelerationIncludingGravity: {x, y: 0, z: -9.8}, rotationRate: null};
                dispatchEvent(Object.assign(new DeviceMotionEvent("devicemotion"), reading));
            }, 1000 / 60);
            return "granted";
        }
    };
    navigator.canShare = () => true;
    navigator.share = async ({files}) => {
        needTap();
        if (rig.cancels) throw new DOMException("Cancelled", "AbortError");
        rig.shared.push(await files[0].text());
    };
"""


class IPhone(Browser):
    def __init__(self, folder, language="en-GB"):
        super().__init__(folder, language)
        folder.mkdir(exist_ok=True)
        self.arguments = [str(ROOT / "Tests/Support/Rigs/webkit_browser.py"), str(folder), language, FAKES]
        self.session = ""
        screen = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "800x1000x24"]
        self.screen = subprocess.Popen(screen, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8", "NO_AT_BRIDGE": "1"}
        self.display = environment["DISPLAY"] = ":" + self.screen.stdout.readline().strip()
        driver = ["WebKitWebDriver", f"--port={self.port}"]
        self.driver = subprocess.Popen(driver, env=environment, stderr=subprocess.DEVNULL)

    def start(self):
        def is_listening():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) == 0

        eventually(is_listening)
        options = {"binary": "/usr/bin/python3", "args": self.arguments}
        wanted = {"acceptInsecureCerts": True, "webkitgtk:browserOptions": options}
        self.session = "/session/" + self.call("/session", capabilities={"alwaysMatch": wanted})["sessionId"]

    def cache_records(self):
        """Each file of the cache, with its head, which names the address."""
        files = [path for path in self.downloads.parent.glob("cache/**/Records/**/*") if path.is_file()]
        return {path: path.read_bytes()[:1000] for path in files}

    def quit(self):
        """Ends the browser once it has written its cache, which it does in its own time."""
        loaded = self.run("performance.getEntriesByType('resource').map(entry => entry.name)")
        kept = [address.encode() for address in loaded if "/v/" in address and not address.endswith(".svg")]

        def is_written():
            with contextlib.suppress(FileNotFoundError):
                heads = b"".join(self.cache_records().values())
                return all(address in heads for address in kept)

        eventually(is_written)
        self.call("", method="DELETE")
        self.session = ""

    def restart(self):
        self.quit()
        self.start()

    def close(self):
        try:
            if self.session:
                self.call("", method="DELETE")
        finally:
            for process in self.driver, self.screen:
                process.terminate()
                process.communicate(timeout=PATIENCE)

    def call(self, path, method="POST", **params):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=2 * PATIENCE)) as connection:
            connection.request(method, self.session + path, json.dumps(params) if method == "POST" else None)
            response = connection.getresponse()
            value = json.load(response)["value"]
        if response.status != 200:
            raise RuntimeError(f"{path}: {value}")
        return value

    def run(self, script):
        return self.call("/execute/sync", script=f"return ({script})", args=[])

    def look(self, width, height):
        self.call("/window/rect", width=width, height=height)
        self.wait(f"innerWidth == {width}")

    def open(self, url):
        self.call("/url", url=url)

    def reload(self):
        self.call("/refresh")

    def tap(self, start):
        element = self.wait(f"(e => (e?.scrollIntoView({{block: 'center'}}), e))({self.control(start)})")
        self.call(f"/element/{element[ELEMENT]}/click")

    def type(self, text):
        # Not as keys, which X lacks for most letters.
        self.run(f"document.execCommand('insertText', false, {json.dumps(text)})")

    def choose_file(self, field, path):
        self.call(f"/element/{self.run(field)[ELEMENT]}/value", text=str(path))

    def screenshot(self, path):
        # The driver's own screenshot waits until the page next paints, which a still page never does.
        ImageGrab.grab((0, 0, *self.run("[innerWidth, innerHeight]")), xdisplay=self.display).save(path)

    def keep_shaking(self, hertz):
        self.run(f"rig.hertz = {hertz}")
        self.wait("document.body.classList.contains('asking')")
        self.run("rig.hertz = 0")
