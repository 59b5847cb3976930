"""The first commands of the README and the guide run as they are typed there, and the manual's links lead somewhere."""

import re
from pathlib import Path

import pytest
from harness import PROGRAM, ROOT, code_blocks, need, unavailable

REAL_DEVICE, FIRST_TERMINAL, SECOND_TERMINAL, DETECT, RECEIVED, DEMOS = code_blocks("Docs/Guides/two-devices.md", "sh")


@pytest.fixture
def type_in(tmp_path):
    """Starts a block in a folder that looks like a checkout after `make`."""
    (tmp_path / ".build/release").mkdir(parents=True)
    (tmp_path / ".build/release/shakematch").symlink_to(PROGRAM)
    (tmp_path / "Samples").symlink_to(ROOT / "Samples")

    def start(host, block):
        setting = f"cd {tmp_path}; export XDG_DATA_HOME={tmp_path}/{host.name} PATH={tmp_path}/.build/release:$PATH\n"
        # The last command takes the shell's place, so that it ends with the test.
        *first, last = block.strip().split("\n")
        return host.start("bash", "-eo", "pipefail", "-c", setting + "\n".join([*first, "exec " + last]))

    return start


@pytest.mark.parametrize("avahi", [True, False], ids=["with Avahi", "without"])
def test_two_terminals_twice_and_what_follows(lan, type_in, tmp_path, avahi):
    need("jq")
    (host,) = lan(1, avahi=avahi, wired=avahi).hosts
    for blocks in [(FIRST_TERMINAL, SECOND_TERMINAL), (SECOND_TERMINAL, FIRST_TERMINAL)]:
        terminals = [type_in(host, block) for block in blocks]
        assert [terminal.finish() for terminal in terminals] == [0, 0]
        assert all("has your card" in terminal.text for terminal in terminals)
    rest = type_in(host, DETECT + RECEIVED)
    assert rest.finish() == 0
    assert rest.lines.count("Ben Okafor <ben@example.org>") == 1
    assert "FN:Ben Okafor" in (tmp_path / ".build/contacts.vcf").read_text()
    assert "<svg" in (tmp_path / ".build/shake.svg").read_text()


def test_two_real_devices(lan, type_in):
    hosts = lan(2).hosts
    terminals = [type_in(host, REAL_DEVICE) for host in hosts]
    for terminal in terminals:
        terminal.wait_for_text("is near")
    for host in hosts:
        type_in(host, "shakematch shake")
    for host, terminal in zip(hosts, terminals, strict=True):
        terminal.wait_for_text("Answer with")
        type_in(host, re.findall(r"Answer with `(.*)`", terminal.text)[0])
    for terminal in terminals:
        terminal.wait_for_text("aiko@example.org")


def test_the_demo_with_options(lan, type_in):
    (host,) = lan(1, avahi=False, wired=False).hosts
    demo = type_in(host, DEMOS.strip().split("\n")[-1])
    assert demo.finish() == 0 and demo.text.count("A new contact") == 2


def test_make_demo(lan, tmp_path):
    if PROGRAM != (ROOT / ".build/release/shakematch").resolve():
        unavailable("needs the release build, which `make test` uses")
    (host,) = lan(1, avahi=False, wired=False).hosts
    make = host.start("env", f"TMPDIR={tmp_path}", "make", "demo")
    assert make.finish(600) == 0 and make.text.count("A new contact") == 2


def test_links_lead_somewhere_and_every_page_is_linked():
    pages = [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("Docs/**/*.md")]
    linked = set()
    for page in pages:
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            path = (page.parent / target).resolve() if target else page
            assert path.exists(), f"{page.name} links to {target}"
            linked.add(path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                assert anchor in anchors, f"{page.name} links to {target}#{anchor}"
    assert set(pages[1:]) <= linked


def test_pages_that_the_source_names_exist():
    for folder in ["Sources", "Samples", "Packaging"]:
        for file in filter(Path.is_file, (ROOT / folder).rglob("*")):
            for page in re.findall(rb"Docs/[\w/-]+\.md", file.read_bytes()):
                assert (ROOT / page.decode()).exists(), f"{file.name} names {page.decode()}"
