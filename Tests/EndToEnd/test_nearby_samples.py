"""The three sample apps, used as a person would, and the examples in the manual."""

import json
import random
import subprocess
import sys

from harness import ROOT, code_blocks, eventually, need
from nearby import program

# Publishes a service that shouts lines back, and prints each echo service that it finds.
ZEROCONF = """
import json, socket, sys, zeroconf
address, kind = sys.argv[1], "_echo._tcp.local."
server = socket.create_server((address, 4242))
mdns = zeroconf.Zeroconf(interfaces=[address])
mdns.register_service(zeroconf.ServiceInfo(
    kind, "Python." + kind, 4242, properties={"made": "elsewhere"}, server="snake.local.", parsed_addresses=[address]))
def changed(zeroconf, service_type, name, state_change):
    if state_change.name == "Added" and (info := zeroconf.get_service_info(kind, name, 20000)):
        found = {"name": name, "addresses": info.parsed_addresses(), "port": info.port}
        print(json.dumps({"event": "found", "reply": info.properties.get(b"reply", b"").decode()} | found), flush=True)
browser = zeroconf.ServiceBrowser(mdns, kind, handlers=[changed])
while True:
    with server.accept()[0] as caller:
        caller.sendall(caller.makefile("rb").readline().upper())
"""


def test_chat(lan):
    hosts = lan(3).hosts
    chats = aiko, ben, chen = [
        h.start(program("nearby-chat"), n) for h, n in zip(hosts, ["Aiko", "Ben", "陳"], strict=True)
    ]
    for chat in chats:
        chat.wait_until(lambda chat=chat: chat.text.count(" joined") == 2, "both others")
    aiko.type("こんにちは \x1b[2J")
    chen.type("hello")
    for chat, line in [(ben, "Aiko: こんにちは ?[2J"), (chen, "Aiko: こんにちは ?[2J"), (aiko, "陳: hello")]:
        chat.wait_for_text(line)
    chen.type("last words")
    chen.popen.stdin.close()
    assert chen.finish() == 0
    for chat in aiko, ben:
        chat.wait_for_text("陳: last words\n* 陳 left")
        assert chat.text.count(" joined") == 2


def test_a_hidden_chat_is_not_joined_until_it_shows(lan):
    need("avahi-browse")
    a, b = lan(2).hosts
    aiko = a.start(program("nearby-chat"), "Aiko")
    eventually(lambda: "name=Aiko" in b.shell("avahi-browse -rpt _nearby-chat._tcp"))
    aiko.type("/hide")
    eventually(lambda: not b.shell("avahi-browse -pt _nearby-chat._tcp"))
    ben = b.start(program("nearby-chat"), "Ben")
    eventually(lambda: "name=Ben" in a.shell("avahi-browse -rpt _nearby-chat._tcp"))
    aiko.type("/who")
    aiko.wait_for_text("Here: nobody else")
    aiko.type("/show")
    ben.wait_for_text("* Aiko joined")


def test_chat_explains_a_bad_name(lan):
    (host,) = lan(1, avahi=False, wired=False).hosts
    chat = host.start(program("nearby-chat"), "x" * 64)
    assert chat.finish() == 1 and "1 to 63 bytes" in chat.text


def test_photodrop(lan, tmp_path):
    a, b = lan(2).hosts
    photo, inbox = tmp_path / "..holiday.JPG", tmp_path / "inbox"
    photo.write_bytes(random.Random(1).randbytes(2_000_000))
    ben = b.start(program("nearby-photodrop"), "Ben", "receive", inbox)

    def offer(item):
        aiko = a.start(program("nearby-photodrop"), "Aiko", "send", item)
        aiko.wait_for_text("1. Ben")
        aiko.type("1")
        aiko.wait_for_text("The check code is")
        ben.wait_for_text(f"check code should be {aiko.lines[-1].split()[-1]} Accept?")
        return aiko

    aiko = offer(photo)
    assert 'Aiko wants to send you "..holiday.JPG" (2000000 bytes)' in ben.text
    ben.type("n")
    assert aiko.finish() == 1 and "declined" in aiko.text

    offer(photo).stop()
    ben.wait_until(lambda: ben.text.count("Nothing was taken") == 2, "the end of the question")
    assert not list(inbox.iterdir())

    aiko = offer(photo)
    ben.type("y")
    assert aiko.finish() == 0 and "Sent to Ben." in aiko.text
    ben.wait_for_text(f"Saved {inbox}/drop-1.jpg")
    assert (inbox / "drop-1.jpg").read_bytes() == photo.read_bytes()
    for side in aiko, ben:
        assert "[....................] 0%" in side.lines and "[####################] 100%" in side.lines

    aiko = offer("https://example.org/album")
    ben.type("y")
    assert aiko.finish() == 0
    ben.wait_for_text("Aiko sent https://example.org/album")


def test_echo_with_itself_avahi_browse_and_python_zeroconf(lan):
    need("avahi-browse")
    a, b, c = lan(3).hosts
    c.avahi.stop()
    echo = program("nearby-echo")

    def send(*arguments):
        command = [*b.prefix, echo, "send", *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=60, check=False).stdout

    server = a.start(echo, "serve")
    server.wait_for_text('Serving as "Echo"')
    port = int(server.lines[0].split("port ")[1].split(".")[0])
    assert send("こんにちは") == "Echo: ACK こんにちは\n"
    server.wait_for_text("Received: こんにちは")
    eventually(lambda: f'Echo;local;h1.local;{a.ip};{port};"reply=ACK"' in resolved_by_avahi(b))

    listing = b.start(echo, "list")
    python = c.start(sys.executable, "-c", ZEROCONF, c.ip)
    found = python.wait_for("found", name="Echo._echo._tcp.local.")
    assert a.ip in found["addresses"] and (found["port"], found["reply"]) == (port, "ACK"), json.dumps(found)
    listing.wait_for_text(f"+ Python at {c.ip} port 4242 made=elsewhere")
    assert send("quiet", "Python") == "Python: QUIET\n"
    server.stop()
    listing.wait_for_text("- Echo")
    assert sum(line.startswith("+ Echo") for line in listing.lines) == 1


def test_the_manuals_smaller_examples_compile(tmp_path):
    """The first two are whole programs, which the test of a separate package builds and runs."""
    need("swiftc")
    modules = program("NearbyDriver").resolve().parent / "Modules"
    (tmp_path / "examples.swift").write_text("".join(code_blocks("Docs/Guides/nearbypeers.md", "swift")[2:]))
    includes = [f"-I{folder}" for folder in [modules, *ROOT.glob("Sources/System/C/*")]]
    command = ["swiftc", "-typecheck", "-swift-version", "6", "-warnings-as-errors", *includes]
    subprocess.run([*command, tmp_path / "examples.swift"], check=True)


def resolved_by_avahi(host):
    return host.shell("avahi-browse --resolve --parsable --terminate --no-db-lookup _echo._tcp").replace(
        "_echo._tcp;", ""
    )
