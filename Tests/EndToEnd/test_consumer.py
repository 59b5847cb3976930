"""A separate package depends on this one by URL and version, and builds and runs the manual's Swift."""

import subprocess

import pytest
from harness import PROGRAM, RECORDINGS, ROOT, code_blocks, need, unavailable

# They share one build, so one worker runs them all.
pytestmark = pytest.mark.xdist_group("consumer")
PAGES = {"Readme": "README.md", "Library": "Docs/library.md", "Nearby": "Docs/nearbypeers.md"}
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
    for prefix, page in PAGES.items():
        for index, code in enumerate(code_blocks(page, "swift")):
            (package / f"Sources/{prefix}{index}").mkdir(parents=True)
            (package / f"Sources/{prefix}{index}/main.swift").write_text(code)
            product = "NearbyPeers" if prefix == "Nearby" else "ShakeMatch"
            dependency = f'.product(name: "{product}", package: "shakematch")'
            targets.append(f'.executableTarget(name: "{prefix}{index}", dependencies: [{dependency}])')
    (package / "Package.swift").write_text(MANIFEST.format(url=clone.as_uri(), targets=", ".join(targets)))
    # At low priority, since other tests run in real time meanwhile.
    build = "nice -n 19 swift build --disable-index-store -debug-info-format none --disable-dependency-cache".split()
    done = subprocess.run(build, cwd=package, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode == 0 and "warning:" not in done.stdout, done.stdout[-4000:]
    return package / ".build/debug"


def test_the_readme_example_exchanges_with_the_command(programs, person, lan):
    a, b = lan(2).hosts
    example, ben = a.start(programs / "Readme0"), person("Ben", b)
    run = ben.start()
    run.wait_for("peerFound")
    a.shell(f"{PROGRAM} shake --seconds 5")
    ben.command("shake")
    assert example.finish() == 0 and example.lines == ["Met Ben"]
    assert run.wait_for("received")["userName"] == "Aiko"


def test_the_library_page_example_replays_and_confirms(programs, person, lan):
    a, b = lan(2).hosts
    example, ben = a.start(programs / "Library0"), person("Ben", b)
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
