"""Life with no terminal: the launcher, the running device's commands, and notifications in dunst under Xvfb."""

import json
import os
import shlex
import subprocess
import urllib.request
from pathlib import Path

import pytest
from harness import PROGRAM, ROOT, Process, eventually, meet, need, shake, shakematch

BUS = """<busconfig><type>session</type><listen>unix:path={path}</listen><policy context="default">
<allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>"""


class Desktop:
    """A screen, a session bus and a notification daemon, all of the test's own."""

    def __init__(self, folder, monkeypatch):
        self.folder = folder
        (folder / "bus.conf").write_text(BUS.format(path=folder / "bus"))
        # dunst offers a notification's buttons to a menu program, which prints the one that is chosen.
        (folder / "dunstrc").write_text(f"[global]\nmarkup = full\ndmenu = /bin/grep -m 1 -f {folder}/choice\n")
        self.screen = Process(["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "640x360x24"])
        bus = Process(["dbus-daemon", "--config-file", folder / "bus.conf", "--print-address"])
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        monkeypatch.setenv("DISPLAY", ":" + eventually(lambda: self.screen.lines)[0])
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", eventually(lambda: bus.lines)[0])
        self.dunst = Process(["dunst", "-print", "-config", folder / "dunstrc"])
        eventually(lambda: self.control("count", "displayed") == "0")

    def control(self, *words):
        return subprocess.run(["dunstctl", *words], capture_output=True, text=True).stdout.strip()

    def wait_for_count(self, count):
        eventually(lambda: self.control("count", "displayed") == str(count))

    def press(self, label):
        (self.folder / "choice").write_text(label + "\n")
        self.control("context")


@pytest.fixture
def desktop(tmp_path_factory, monkeypatch):
    need("Xvfb", "dbus-daemon", "dunst", "dunstctl", "dbus-send")
    made = Desktop(tmp_path_factory.mktemp("desktop"), monkeypatch)
    yield made
    # Killed, it would leave its socket behind.
    made.screen.stop()


@pytest.fixture
def browser(tmp_path, monkeypatch):
    """Stands in for xdg-open, and gives the file in which that lists the addresses. Devices stay on loopback."""
    opened = tmp_path / "opened"
    (tmp_path / "xdg-open").write_text(f'#!/bin/sh\necho "$1" >>{opened}\n')
    (tmp_path / "xdg-open").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    configure("no-discovery", "listen = 127.0.0.1:0")
    yield opened
    shakematch("stop", status=None)


def configure(*lines):
    path = Path(os.environ["XDG_CONFIG_HOME"]) / "shakematch/config"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(line + "\n" for line in lines)


def status(device):
    return json.loads(device.command("status", "--json", status=None).stdout)


def test_the_entry_is_valid_and_its_commands_exist(tmp_path):
    need("desktop-file-validate")
    entry = (ROOT / "Packaging/shakematch.desktop").read_text().replace("@PREFIX@", "/usr")
    (tmp_path / "shakematch.desktop").write_text(entry)
    checked = subprocess.run(["desktop-file-validate", tmp_path / "shakematch.desktop"], capture_output=True)
    assert (checked.returncode, checked.stdout) == (0, b"")
    commands = [shlex.split(line)[1:] for line in entry.splitlines() if line.startswith("Exec=/usr/bin/shakematch")]
    assert len(commands) == 4
    for words in commands:
        shakematch(*words, "--help")


def test_the_launcher_starts_one_device_with_no_card_and_opens_its_page(browser):
    double_click = [Process([PROGRAM, "open"]) for _ in range(2)]
    assert [click.finish() for click in double_click] == [0, 0]
    pages = [urllib.request.urlopen(address) for address in browser.read_text().split()]
    assert len(pages) == 2 and pages[0].url == pages[1].url and b"<html" in pages[0].read()
    shakematch("stop")
    assert json.loads(shakematch("status", "--json", status=1).stdout)["running"] is False


def test_open_gives_a_page_to_a_device_that_had_none(person, browser):
    aiko = person("Aiko")
    run = aiko.start()
    run.wait_for("ready")
    aiko.command("open")
    assert b"<html" in urllib.request.urlopen(browser.read_text()).read()
    aiko.command("stop")
    assert run.finish() == 0


def test_open_takes_the_files_port_and_leaves_the_hosts_options_alone(browser):
    port = 18471  # Below those that the kernel hands out.
    configure(f"web = {port}", "wifi = Attic", "guests = false")
    assert f":{port}/" in shakematch("open").stdout
    assert "once you have a card" in shakematch("resume").stdout
    shakematch("stop")


def test_a_launch_that_fails_says_why_on_the_desktop(desktop, browser):
    configure("device = /nowhere/event0")
    assert "/nowhere/event0" in shakematch("open", status=2).stderr
    desktop.dunst.wait_for_text("/nowhere/event0")
    assert not browser.exists()
    # GNOME would remove it as `open` ends, if it could tell the app.
    desktop.dunst.wait_for_text("desktop_entry: ''")


def test_a_pause_hides_the_device_and_outlasts_a_restart(person):
    aiko, ben = person("Aiko"), person("Ben")
    second = ben.start("--no-confirm")
    first = aiko.start("--peer", second.address)
    peer = first.wait_for("peerFound")["peer"]
    second.wait_for("peerFound")
    assert status(aiko)["paused"] is False and [near["peer"] for near in status(aiko)["peers"]] == [peer]
    assert f"Device {peer[:6]}" in aiko.command("status").stdout

    aiko.command("pause")
    second.wait_for("peerLost")
    first.stop()
    assert status(aiko) == {"running": False, "paused": True}
    first = aiko.start("--peer", second.address)
    first.wait_for_text("paused")
    assert status(aiko)["paused"] is True
    assert "paused" in aiko.command("shake", status=1).stderr
    shake(ben)
    second.wait_for("noMatch", reason="nobody")
    assert len(second.seen("peerFound")) == 1

    aiko.command("resume")
    second.wait_for("peerFound", count=2)
    first.wait_for("peerFound")
    shake(aiko, ben)
    aiko.command("accept", first.wait_for("confirm")["code"])
    first.wait_for("received", userName="Ben")


def test_the_code_is_answered_in_a_notification_and_a_name_stays_text(desktop, person):
    aiko, ben = person("Aiko"), person("Ben")
    ben.command("profile", "set", "--name", "<i>Ben</i> & Sons")
    first, second = meet([aiko, ben], ["--notify"], ["--no-confirm"])

    for count, button in enumerate(["Decline", "Accept"], start=1):
        shake(aiko, ben)
        code = first.wait_for("confirm", count=count)["code"]
        desktop.dunst.wait_for_text(f"{code[:3]} {code[3:]}")
        desktop.wait_for_count(1)
        assert ben.received() == []
        desktop.press(button)
        if button == "Decline":
            second.wait_for("noMatch", reason="declined")
            desktop.wait_for_count(0)
            first.wait_for("shakeEnded")
            second.wait_for("shakeEnded")
    second.wait_for("received", userName="Aiko")
    # This is the text as dunst hands it to its markup engine.
    desktop.dunst.wait_for_text("New contact: &lt;i&gt;Ben&lt;/i&gt; &amp; Sons")
    assert "desktop_entry: ''" not in desktop.dunst.text and "transient: 1" not in desktop.dunst.text

    # On GNOME, the card's banner would keep the next code waiting behind it.
    first.wait_for("shakeEnded", count=2)
    second.wait_for("shakeEnded", count=2)
    shake(aiko, ben)
    code = first.wait_for("confirm", count=3)["code"]
    desktop.dunst.wait_for_text(f"{code[:3]} {code[3:]}")
    assert desktop.control("count", "displayed") == "1"


def test_the_partner_is_picked_in_a_notification(desktop, person):
    people = _, ben, _ = [person(name) for name in ["Aiko", "Ben", "Cleo"]]
    first, second, _ = meet(people, ["--notify"], [], [])
    shake(*people)
    desktop.dunst.wait_for_text("Your number is " + first.wait_for("choose")["number"])
    first.wait_for("shakeEnded")
    desktop.wait_for_count(1)
    desktop.press(second.wait_for("choose")["number"])
    code = eventually(lambda: status(ben).get("code"))
    desktop.dunst.wait_for_text(f"Check code {code[:3]} {code[3:]}")
