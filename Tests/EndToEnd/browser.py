"""What a person does with a phone, in either engine. With SHAKEMATCH_SCREENSHOTS=FOLDER, `save` keeps what it shows."""

import contextlib
import json
import os
import time
from pathlib import Path

from harness import PATIENCE, ROOT, eventually

SCREENSHOTS = os.environ.get("SHAKEMATCH_SCREENSHOTS")


class Browser:
    """Labels are given in English, and looked up in the catalogue of the phone's language."""

    def __init__(self, folder, language):
        self.downloads = folder / "downloads"
        self.taken = set()
        self.rests_until = 0
        self.catalogue = json.loads((ROOT / f"Sources/Apps/Web/Pages/Languages/{language[:2]}.json").read_text())

    def quoted(self, english):
        return json.dumps(self.catalogue.get(english, english))

    def wait(self, script):
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            # A script fails while one document replaces another.
            with contextlib.suppress(RuntimeError):
                if value := self.run(script):
                    return value
            time.sleep(0.05)
        raise TimeoutError(f"Never true: {script}\nThe page says: {self.text()}")

    def text(self):
        return self.run("document.body.innerText")

    def wait_for(self, text):
        self.wait(f"document.body.innerText.includes({self.quoted(text)})")

    def texts(self, selector):
        return self.run(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)")

    def codes(self):
        return [code.replace(" ", "") for code in self.texts(".code")]

    def number(self):
        return eventually(lambda: self.texts(".own-number b"))[0]

    def control(self, start):
        """A script for the button that has this label as a line, or else whose label begins so."""
        return f"""(all => all.find(e => e.innerText.trim().split('\\n').includes({self.quoted(start)}))
            ?? all.find(e => e.innerText.trim().startsWith({self.quoted(start)})))(
            [...document.querySelectorAll('button, a, summary')]
            .filter(e => e.checkVisibility() && !e.disabled && !e.closest('.settling, .deaf')))"""

    def field(self, label):
        """A script for the last box with this label."""
        return f"""([...document.querySelectorAll('label')].findLast(e => e.checkVisibility()
            && e.innerText.trim() == {self.quoted(label)})?.control
            ?? [...document.querySelectorAll('input')].find(e => e.ariaLabel == {self.quoted(label)}))"""

    def is_on_screen(self, script):
        """Whether nothing covers the element's middle or its last line, with no scrolling."""
        self.wait("!document.querySelector('.deaf')")
        return self.run(f"""(e => (r => [r.y + r.height / 2, r.bottom - 2].every(
            y => e.contains(document.elementFromPoint(r.x + r.width / 2, y))))(e.getBoundingClientRect()))({script})""")

    def fill(self, label, value):
        self.wait(f"(e => (e.focus(), e.select(), e == document.activeElement))({self.field(label)})")
        if isinstance(value, Path):
            self.choose_file(self.field(label), value)
        else:
            self.type(value)

    def choose(self, selector, value):
        menu = f"document.querySelector({json.dumps(selector)})"
        self.wait(f"{menu}.options.length > 1")
        self.run(f"{menu}.value = {json.dumps(value)}, {menu}.dispatchEvent(new Event('change'))")

    def join(self, url, name):
        self.open(url)
        self.fill("Name", name)
        self.tap("Continue")
        self.tap("Start")

    def next_download(self):
        """The oldest file that hasn't been returned yet."""

        def finished():
            files = {path for path in self.downloads.glob("[!.]*") if path.suffix in [".vcf", ".csv"]} - self.taken
            return [path for path in files if path.stat().st_size]

        path = min(eventually(finished), key=lambda path: path.stat().st_mtime)
        self.taken.add(path)
        return path

    def download(self, button):
        self.taken |= set(self.downloads.glob("*"))
        self.tap(button)
        return self.next_download().read_text()

    def save(self, name):
        assert self.run("document.documentElement.scrollWidth <= innerWidth"), f"{name} is too wide"
        if SCREENSHOTS:
            time.sleep(0.6)  # for the animations
            self.screenshot(Path(SCREENSHOTS, f"{name}.png"))
