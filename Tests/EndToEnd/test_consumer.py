"""A separate package depends on this one by URL and version, and builds and runs the manual's Swift."""

import os
import re
import shutil
import subprocess
import time

import pytest
from harness import RECORDINGS, ROOT, code_blocks, need, unavailable

# They share one build, so one worker runs them all.
pytestmark = pytest.mark.xdist_group("consumer")
PAGES = {"Readme": "README.md", "Library": "Docs/Guides/app.md", "Nearby": "Docs/Guides/nearbypeers.md"}
PRODUCTS = ["ShakeMatch", "NearbyPeers", "PeerLinksBroker", "PeerLinksBluetooth"]
# The shortest examples read a sensor, for which a recording stands in.
ON_SENSOR = re.compile(r'(app: "gift-swap", consent: \.?(\w+))\)')
ON_REPLAY = """{}, options: {{
    var options = DeviceOptions()
    options.motion = .replay("Samples/Recordings/{}.csv")
    return options
}}())"""
MANIFEST = """// swift-tools-version: 6.0
import PackageDescription

let package = Package(
    name: "consumer", dependencies: [.package(url: "{url}", from: "0.2.0")], targets: [{targets}])
"""


def on_replay(call):
    return ON_REPLAY.format(call[1], "together-a" if call[2] == "together" else "shake-aiko")


def publish_working_tree(repository):
    """Makes a tagged repository of the files as they are now, committed or not."""
    listing = ["git", "-C", ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, text=True).split("\0"):
        if (ROOT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in ["init --quiet", "add --all", "commit --quiet --no-gpg-sign --message test", "tag --no-sign 0.2.0"]:
        subprocess.run([*git, *words.split()], check=True)


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The folder of built examples, named by page and place: Readme0, Nearby1."""
    need("git", "swift")
    if not (ROOT / ".git").exists():
        unavailable("needs a git checkout")
    folder = tmp_path_factory.mktemp("consumer")
    clone, package, targets = folder / "shakematch", folder / "consumer", []
    publish_working_tree(clone)
    examples = {"Gift": (ROOT / "Samples/GiftSwap/main.swift").read_text()}
    for prefix, page in PAGES.items():
        examples |= {f"{prefix}{index}": code for index, code in enumerate(code_blocks(page, "swift"))}
    for name, code in examples.items():
        (package / f"Sources/{name}").mkdir(parents=True)
        (package / f"Sources/{name}/main.swift").write_text(ON_SENSOR.sub(on_replay, code))
        products = [word for word in re.findall(r"^import (\w+)$", code, re.MULTILINE) if word in PRODUCTS]
        dependencies = ", ".join(f'.product(name: "{product}", package: "shakematch")' for product in products)
        targets.append(f'.executableTarget(name: "{name}", dependencies: [{dependencies}])')
    (package / "Package.swift").write_text(MANIFEST.format(url=clone.as_uri(), targets=", ".join(targets)))
    # At low priority, since other tests run in real time meanwhile.
    build = "nice -n 19 swift build --disable-index-store -debug-info-format none --disable-dependency-cache".split()
    done = subprocess.run(build, cwd=package, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0 and "warning:" not in done.stdout, done.stdout[-4000:]
    return package / ".build/debug"


def test_the_readmes_example_swaps_with_the_sample_and_leaves_the_contact_app_alone(programs, person, lan):
    a, b, c = lan(3).hosts
    contacts = person("Ben", c).start()
    tea = a.start(programs / "Readme0")
    cake = b.start(programs / "Gift", "cake", "--no-confirm", "--replay", RECORDINGS / "together-b.csv")
    assert (tea.finish(), cake.finish()) == (0, 0)
    assert (tea.lines, cake.lines) == (["Got cake"], ["Got tea"])
    assert not contacts.seen("peerFound") and not os.path.exists(os.environ["XDG_DATA_HOME"])


def test_the_guides_example_asks_before_it_gives(programs, lan):
    a, b = lan(2).hosts
    tea = a.start("stdbuf", "-oL", programs / "Library0")
    cake = b.start(programs / "Gift", "cake", "--no-confirm", "--replay", RECORDINGS / "shake-ben.csv")
    tea.wait_for_text("Does the other device show")
    assert "Got" not in cake.text
    tea.type("y")
    assert (tea.finish(), cake.finish()) == (0, 0)
    assert (tea.lines[-1], cake.lines[-1]) == ("Got cake", "Got tea")


def test_an_app_without_consent_is_told_what_to_add(programs, tmp_path):
    (tmp_path / "main.swift").write_text('import ShakeMatch\nlet swap = try await ShakeSwap("tea", app: "gifts")\n')
    maps = programs.parent.glob("checkouts/shakematch/Sources/System/C/*/module.modulemap")
    headers = subprocess.check_output(["pkg-config", "--cflags-only-I", "libevdev"], text=True).split()
    check = ["swiftc", "-typecheck", "-I", programs / "Modules", *headers, *(f"-I{path.parent}" for path in maps)]
    done = subprocess.run([*check, tmp_path / "main.swift"], capture_output=True, text=True, check=False)
    assert done.returncode != 0 and "add `consent:` after `app:`" in done.stderr


def test_the_sample_starts_at_a_set_time(programs, lan):
    start = time.time() + 6
    replay = ["--no-confirm", "--replay", RECORDINGS / "shake-aiko.csv", "--start-at", start]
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
    run = ben.start("--no-confirm", "--replay", RECORDINGS / "shake-ben.csv")
    run.wait_for("confirm")
    example.type("y")
    assert (example.finish(), run.finish()) == (0, 0)
    assert example.lines == [
        f"Does the other device show {run.seen('confirm')[0]['code']}? (y/n)",
        "Met Ben",
        "1 in all",
    ]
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
