import contextlib
import os

import pytest
from harness import ROOT, Device, Process, need, unavailable
from lan import Lan, namespaces_work

# `make test` unpacks the daemons here, since installing them would start them.
DAEMONS = ROOT / ".build/daemons/usr"
os.environ["PATH"] += f":/usr/sbin:/sbin:{DAEMONS}/sbin:{DAEMONS}/bin"


# These keep the processors busy and don't care how long they take, so `make test` runs them apart, at low priority.
HEAVY = ["badge", "bluetooth", "detection", "installing", "network_wifi", "sensors_evdev", "sensors_iio"]


def pytest_itemcollected(item):
    if item.path.stem.removeprefix("test_") in HEAVY:
        item.add_marker("heavy")


@pytest.fixture(autouse=True)
def private_surroundings(tmp_path_factory, monkeypatch):
    """Keeps each test away from the user's data and configuration, and ends the processes that it started."""
    home = tmp_path_factory.mktemp("home")
    for variable in ["XDG_DATA_HOME", "XDG_CONFIG_HOME"]:
        monkeypatch.setenv(variable, str(home / variable.lower()))
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={home}/no-desktop")
    yield
    while Process.started:
        process = Process.started.pop()
        process.popen.kill()
        process.popen.wait()
        if process.popen.stdin:
            with contextlib.suppress(BrokenPipeError):
                process.popen.stdin.close()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    for process in Process.started if report.failed else []:
        lines = [line[:300] for line in process.lines[-40:] + process.error_lines[-20:]]
        if lines:
            report.sections.append((f"output of {process.name}", "\n".join(lines)))


@pytest.fixture
def person(tmp_path):
    """`person("Aiko", host=None)` makes a `Device` whose profile has that name, and the id "aiko"."""

    def make(name, host=None, flags=()):
        device = Device(tmp_path / name.lower(), name, host)
        device.command("profile", "set", "--name", name, "--id", name.lower(), *flags)
        return device

    return make


@pytest.fixture
def lan():
    """`lan(3)` makes a throw-away network of three hosts; see `Lan` for the options."""
    need("ip", "unshare", "nsenter", "dbus-daemon", "avahi-daemon")
    if not namespaces_work():
        unavailable("this user may not make network namespaces")
    return Lan
