"""A separate package depends on this one by URL and version, and builds and runs the manual's Swift."""

import os
import re
import subprocess
import time

import pytest
from harness import RECORDINGS, ROOT, code_blocks, need, unavailable

# They share one build, so one worker runs them all.
pytestmark = pytest.mark.xdist_group("consumer")
PAGES = {"Readme": "README.md", "Library": "Docs/Guides/app.md", "Nearby": "Docs/nearbypeers.md"}
PRODUCTS = ["ShakeMatch", "NearbyPeers", "PeerLinksBroker", "PeerLinksBluetooth"]
# The shortest examples read a sensor, for which a recording stands in.
ON_SENSOR = 'app: "gift-swap")'
ON_REPLAY = """app: "gift-swap", options: {
    var options = DeviceOptions()
    options.motion = .replay("Samples/Recordings/shake-aiko.csv")
    return options
}())"""
MANIFEST = """// swift-tools-version: 6.0
import PackageDescription

let package = Package(
    name: "consumer", dependencies: [.package(url: "{url}", from: "0.1.0")], targets: [{targets}])
"""


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The folder of built examples, named by page and place: Readme0, Nearby1."""
    need("git", "swift")
    if not (ROOT / ".git").exists():
        unavailable("needs a git checkout")
    folder = tmp_path_factory.mktemp("consumer")
    clone, package, targets = folder / "shakematch", folder / "consumer", []
    subprocess.run(["git", "clone", "--quiet", "--no-tags", ROOT, clone], check=True)
    subprocess.run(["git", "-C", clone, "update-ref", "refs/tags/0.1.0", "HEAD"], check=True)
    examples = {"Gift": (ROOT / "Samples/GiftSwap/main.swift").read_text()}
    for prefix, page in PAGES.items():
        examples |= {f"{prefix}{index}": code for index, code in enumerate(code_blocks(page, "swift"))}
    for name, code in examples.items():
        (package / f"Sources/{name}").mkdir(parents=True)
        (package / f"Sources/{name}/main.swift").write_text(code.replace(ON_SENSOR, ON_REPLAY))
        products = [word for word in re.findall(r"^import (\w+)$", code, re.MULTILINE) if word in PRODUCTS]
        dependencies = ", ".join(f'.product(name: "{product}", package: "shakematch")' for product in products)
        targets.append(f'.executableTarget(name: "{name}", dependencies: [{dependencies}])')
    (package / "Package.swift").write_text(MANIFEST.format(url=clone.as_uri(), targets=", ".join(targets)))
    # At low priority, since other tests run in real time meanwhile.
    build = "nice -n 19 swift build --disable-index-store -debug-info-format none --disable-dependency-cache".split()
    done = subprocess.run(build, cwd=package, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0 and "warning:" not in done.stdout, done.stdout[-4000:]
    return package / ".build/debug"


@pytest.mark.parametrize("example", ["Readme0", "Library0"])
def test_the_gift_examples_swap_with_the_sample_and_leave_the_contact_app_alone(programs, person, lan, example):
    a, b, c = lan(3).hosts
    contacts = person("Ben", c).start()
    tea = a.start(programs / example)
    cake = b.start(programs / "Gift", "cake", "--replay", RECORDINGS / "shake-ben.csv")
    assert (tea.finish(), cake.finish()) == (0, 0)
    assert (tea.lines, cake.lines) == (["Got cake"], ["Got tea"])
    assert not contacts.seen("peerFound") and not os.path.exists(os.environ["XDG_DATA_HOME"])


def test_the_sample_starts_at_a_set_time(programs, lan):
    start = time.time() + 6
    replay = ["--replay", RECORDINGS / "shake-aiko.csv", "--start-at", start]
    runs = [
        host.start(programs / "Gift", gift, *replay) for host, gift in zip(lan(2).hosts, ["tea", "cake"], strict=True)
    ]
    assert [(run.finish(), run.lines) for run in runs] == [(0, ["Got cake"]), (0, ["Got tea"])]


def test_the_examples_that_need_no_peer(programs):
    def output(name, *arguments):
        return subprocess.check_output([programs / name, *arguments], text=True, timeout=60)

    assert output("Library1") == "Kept cake\n"
    assert output("Library2") == "A shake began at 1.0 s\n"
    assert "mqtt://HOST[:PORT]" in output("Library3", "http://127.0.0.1")


def test_the_contacts_example_replays_and_confirms(programs, person, lan):
    a, b = lan(2).hosts
    example, ben = a.start(programs / "Library4"), person("Ben", b)
    run = ben.start("--replay", RECORDINGS / "shake-ben.csv")
    assert (example.finish(), run.finish()) == (0, 0)
    assert example.lines == [f"Does the other device show {run.seen('confirm')[0]['code']}?", "Met Ben", "1 in all"]
    assert [contact["profile"] for contact in ben.received()] == [
        {"userName": "Aiko", "userID": None, "userImage": None}
    ]


def test_the_chat_examples_chat(programs, lan):
    a, b = lan(2).hosts
    aiko, ben = (h.start("stdbuf", "-oL", programs / "Nearby0", name) for h, name in [(a, "Aiko"), (b, "Ben")])
    aiko.wait_for_text("Ben: Hello, Aiko!")
    ben.wait_for_text("Aiko: Hello, Ben!")
    alone = a.start(programs / "Nearby1")
    assert alone.finish() == 0 and alone.lines == ["Aiko: Hello!"]


def test_the_libraries_link_neither_the_broker_nor_the_codecs(programs):
    for name, absent in [("Readme0", "mosquitto jpeg png microhttpd"), ("Nearby0", "mosquitto sqlite evdev zip")]:
        libraries = subprocess.check_output(["readelf", "--dynamic", programs / name], text=True)
        assert "libssl" in libraries and [word for word in absent.split() if word in libraries] == []
