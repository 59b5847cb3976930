"""`host` and `run --guests`: the code, the listener, and phones that are scripted or real browsers."""

import json
import re
import signal
import ssl
import subprocess
import sys
import time
import urllib.error
import urllib.request
from urllib.parse import urlsplit

import vobject
from broker_rig import Broker
from contacts import add_contacts
from harness import PROFILES, PROGRAM, ROOT, Process, eventually, need, shakematch
from phones import QUICK, SLOW, agree, iphone_fixture, phone_fixture, shake_until_asked, start_host  # noqa: F401
from PIL import Image
from test_web import AT_REST, fetch, page_url


def status(url, body=None, trusting=None):
    context = ssl.create_default_context(cafile=trusting) if trusting else ssl._create_unverified_context()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=context))
    try:
        return opener.open(url, body).status
    except urllib.error.HTTPError as refusal:
        return refusal.code


def certificate(url):
    return ssl.get_server_certificate((urlsplit(url).hostname, urlsplit(url).port))


def scanned(text, folder):
    """What a camera reads in the codes on a dark terminal."""
    need("zbarimg")
    codes = []
    for block in re.findall(r"(?:^█[ ▀▄█]+\n)+", text + "\n", re.MULTILINE):
        rows = [[255 * (cell in half) for cell in line] for line in block.splitlines() for half in ["▀█", "▄█"]]
        image = Image.frombytes("L", (len(rows[0]), len(rows)), bytes(cell for row in rows for cell in row))
        image.resize((image.width * 4, image.height * 4), Image.NEAREST).save(folder / "code.png")
        command = ["zbarimg", "--nodbus", "-q", "--raw", "--oneshot", "-Sbinary", folder / "code.png"]
        codes.append(subprocess.check_output(command).decode())
    return codes


def scripted(url, folder, name, clip, at, machine=None):
    plan = folder / f"{name}.plan"
    plan.write_text(json.dumps([{"name": name, "recording": str(clip[0]), "start": at - clip[1]}]))
    return Process(
        [*(machine.prefix if machine else []), sys.executable, ROOT / "Tests/Support/Rigs/guests.py", url, plan]
    )


def meet(phone, url, folder, name, **fields):
    """A real phone, which has started, swaps cards with a scripted guest. That guest is returned, and has left."""
    plan = folder / "partner.plan"
    plan.write_text(json.dumps([{"name": name, "card": fields}]))
    partner = Process([sys.executable, ROOT / "Tests/Support/Rigs/guests.py", url, plan])
    partner.wait_for("joined")
    # Any sooner, and it would be the last shake going on.
    time.sleep(max(0, phone.rests_until - time.monotonic()))
    partner.popen.send_signal(signal.SIGUSR1)
    shake_until_asked(phone)
    agree(phone)
    partner.wait_for("exchanged")
    phone.wait_for("Exchanged!")
    partner.stop()
    phone.rests_until = time.monotonic() + 2
    return partner


def test_a_printed_code_works_until_it_is_renewed(tmp_path):
    options = ["--data-dir", tmp_path, "--guests", "127.0.0.1:0", "--no-discovery", "--listen", "127.0.0.1:0"]
    first = Process([PROGRAM, "host", *options, "--wifi", "Café; bar", "--wifi-password", "open sesame"])
    first.wait_for_text("warn once")
    wifi, url = scanned(first.text, tmp_path)
    assert wifi == r"WIFI:T:WPA;S:Café\; bar;P:open sesame;;" and url in first.lines
    shown = certificate(url)
    (tmp_path / "shown.pem").write_text(shown)
    assert status(url, trusting=tmp_path / "shown.pem") == 200
    described = subprocess.check_output(["openssl", "x509", "-text", "-noout"], input=shown, text=True)
    assert all(part in described for part in ["ecdsa-with-SHA256", "TLS Web Server Auth", "IP Address:127.0.0.1"])
    assert first.stop() == 0 and (tmp_path / "guests.json").stat().st_mode & 0o777 == 0o600

    again = start_host(tmp_path)
    assert again.wait_for("guests")["url"] == url and certificate(url) == shown
    assert again.stop() == 0
    renewed = start_host(tmp_path, "--new-code").wait_for("guests")["url"]
    assert (status(url), status(renewed), certificate(renewed)) == (403, 200, shown)


def test_a_real_certificate(tmp_path):
    chain, key = tmp_path / "chain.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=x -addext subjectAltName=IP:127.0.0.1".split()
    subprocess.run([*request, "-out", chain, "-keyout", key], check=True, capture_output=True)
    host = start_host(tmp_path, "--certificate", chain, "--key", key)
    assert status(host.wait_for("guests")["url"], trusting=chain) == 200 and host.stop() == 0
    for options, words in [
        (["--certificate", chain], "goes with --key"),
        (["--certificate", key, "--key", key], "PEM"),
    ]:
        refused = start_host(tmp_path, *options)
        assert refused.finish() == 2 and words in refused.text


def test_a_certificate_for_localhost_too_gives_a_code_for_the_address(lan, tmp_path):
    (server,) = lan(1, avahi=False).hosts
    chain, key = tmp_path / "chain.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=x -addext".split()
    names = f"subjectAltName=DNS:localhost,IP:127.0.0.1,IP:{server.ip}"
    subprocess.run([*request, names, "-out", chain, "-keyout", key], check=True, capture_output=True)
    host = start_host(tmp_path, "--no-discovery", "--certificate", chain, "--key", key, machine=server)
    assert urlsplit(host.wait_for("guests")["url"]).hostname == server.ip and "will warn" not in host.text


def test_the_poster_is_the_walls_page_and_follows_the_code(tmp_path, monkeypatch):
    monkeypatch.setenv("LC_ALL", "ja_JP.UTF-8")
    poster = tmp_path / "poster.html"
    host = start_host(tmp_path / "host", "--web", "--title", "R&D Night", "--poster", poster, "--wifi", "Party")
    url, page = host.wait_for("guests")["url"], page_url(host)
    assert url in poster.read_text() and "R&amp;D Night" in poster.read_text()
    assert re.findall(r'<ol lang="(\w+)"', poster.read_text()) == ["ja", "en"]
    assert fetch(page, "guests/poster?languages=ja,en").body == poster.read_bytes()
    fetch(page, "guests/renew", b"")
    assert host.wait_for("guests", 2)["url"] in poster.read_text() and poster.stat().st_mode & 0o777 == 0o600
    for options, words in [
        (["--poster", tmp_path / "poster.pdf"], "must end in .html"),
        (["--poster", tmp_path / "absent/poster.html"], "no such file"),
        (["--title", "x" * 200], "128 bytes"),
        ([word for code in ["ja", "ko", "zh"] for word in ["--poster-language", code]], "two languages"),
    ]:
        refused = start_host(tmp_path / "other", *options)
        assert refused.finish() == 2 and words in refused.text


def test_an_events_title_in_the_configuration_is_nobodys_job_title(person, tmp_path):
    me, config = person("Me"), tmp_path / "config"
    config.write_text("title = Maps Expo\n")
    me.command("profile", "set", "--config", config, "--nickname", "M")
    assert "title" not in me.profile()
    start_host(tmp_path / "host", "--config", config, "--poster", tmp_path / "poster.html").wait_for("guests")
    assert "Maps Expo" in (tmp_path / "poster.html").read_text()


def test_a_changed_address_is_noticed_and_explained(lan, tmp_path):
    (server,) = lan(1, avahi=False).hosts

    def doctor():
        done = shakematch(
            "doctor", "--json", "--no-discovery", "--data-dir", tmp_path, status=None, prefix=server.prefix
        )
        return next(finding for finding in json.loads(done.stdout) if finding["check"] == "guests")

    host = start_host(tmp_path, "--no-discovery", machine=server)
    before = host.wait_for("guests")["url"]
    assert urlsplit(before).hostname == server.ip
    server.shell(f"ip addr del {server.ip}/24 dev eth0; ip addr add 10.77.0.9/24 dev eth0")
    assert host.wait_for("guests", 2)["url"] == before.replace(server.ip, "10.77.0.9")
    host.wait_for_text("no longer work")
    assert "is open for guests" in doctor()["detail"] and host.stop() == 0
    server.shell("ip addr flush dev eth0")
    assert "not this machine's address" in doctor()["detail"]


def test_your_card_as_a_code(person, tmp_path):
    me = person("Jürgen Müller", flags=["--email", "j@example.org", "--image", PROFILES / "ben.png"])
    card = vobject.readOne(scanned(me.command("profile", "show", "--qr").stdout, tmp_path)[0])
    assert (card.fn.value, card.email.value) == ("Jürgen Müller", "j@example.org") and "photo" not in card.contents


def test_a_kiosk_shows_a_visitor_briefly_and_nothing_else(person, tmp_path):
    booth = person("Booth", flags=["--email", "private@example.org"])
    add_contacts(booth, [{"userName": "Earlier Visitor"}])
    run = booth.start("--kiosk", "--guests", "127.0.0.1:0", "--share", "name", *AT_REST)
    page, url = page_url(run), run.wait_for("guests")["url"]
    scripted(url, tmp_path, "Aiko", QUICK, time.time() + 2)
    booth.command("shake", "--seconds", "10")
    answer = {"code": run.wait_for("confirm")["code"], "accept": True}
    assert fetch(page, "devices/0/pick", b'{"number": "0000"}').status == 409
    assert fetch(page, "devices/0/answer", json.dumps(answer)).status == 200
    card = f"devices/0/contacts/{run.wait_for('received')['id']}"
    assert b"Aiko" in fetch(page, card).body
    for path in ["contacts", "contacts/1", "pictures/1", "vcards", "vcards/1", "vcards/2"]:
        assert fetch(page, "devices/0/" + path).status == 403, path
    for path in ["devices/0/profile", "devices/0/pause", "picture", "guests/renew"]:
        assert fetch(page, path, b'{"userName": "Prank"}').status == 403, path
    assert b"private" not in fetch(page, "devices/0/profile").body and fetch(page, "guests/code").status == 200
    eventually(lambda: fetch(page, card).status == 403, timeout=25)
    state = fetch(page, "state").body
    poster = json.loads(state)["poster"]
    assert b"Aiko" not in state and (poster["url"], poster["guests"], poster["exchanges"]) == (url, 1, 1)


def test_the_address_for_the_wall_comes_first_and_leads_to_no_contact(person):
    me = person("Me")
    add_contacts(me, [{"userName": "Earlier Visitor"}])
    run = me.start("--web", "--guests", "127.0.0.1:0", *AT_REST)
    run.wait_for_text("your contacts, is at")
    wall, own = re.findall(r"http://127\.0\.0\.1:\S+", run.text)
    state = json.loads(fetch(wall, "state").body)
    assert state["devices"] == [] and state["poster"]["url"] == run.wait_for("guests")["url"]
    assert fetch(wall, "devices/0/contacts").status == 403 and b"Earlier" in fetch(own, "devices/0/contacts").body


def test_renewing_the_code_on_the_page_ends_every_visit(tmp_path):
    host = start_host(tmp_path, "--web")
    url = host.wait_for("guests")["url"]
    guest = scripted(url, tmp_path, "Aiko", QUICK, 0)
    guest.wait_for("joined")
    assert fetch(page_url(host), "guests/renew", b"").status == 200
    assert (status(url), status(host.wait_for("guests", 2)["url"])) == (403, 200) and guest.finish() != 0
    assert json.loads(fetch(page_url(host), "state").body)["poster"]["guests"] == 0


def test_two_hosts_on_one_broker_make_one_room(lan, tmp_path):
    middle, *machines = lan(3, avahi=False).hosts
    broker = Broker(middle, tmp_path / "broker").start()
    hosts = [start_host(tmp_path / each.name, "--no-discovery", *broker.options, machine=each) for each in machines]
    for host in hosts:
        host.wait_for_text("Connected to the broker")
    clips = [QUICK, SLOW]
    at = time.time() + 3
    guests = [
        scripted(host.wait_for("guests")["url"], tmp_path, name, clip, at, machine)
        for host, name, clip, machine in zip(hosts, ["Aiko", "Ben"], clips, machines, strict=True)
    ]
    assert [guest.wait_for("received")["userName"] for guest in guests] == ["Ben", "Aiko"]


def test_a_guest_and_a_device_that_finds_the_host_through_avahi(lan, person, tmp_path):
    server, desk = lan(2).hosts
    host = start_host(tmp_path / "host", machine=server)
    linux = person("Linux", desk)
    run = linux.start()
    guest = scripted(host.wait_for("guests")["url"], tmp_path, "Aiko", QUICK, time.time() + 6, desk)
    run.wait_for("peerFound")
    linux.command("shake", "--seconds", "12")
    linux.command("accept", run.wait_for("confirm")["code"])
    assert guest.wait_for("received")["userName"] == "Linux" and run.wait_for("received")["userName"] == "Aiko"
    guest.stop()
    run.wait_for("peerLost", timeout=15)


def test_two_browsers_through_the_warning_with_a_reload_in_mid_exchange(lan, phone, tmp_path):
    server, hands = lan(2, avahi=False).hosts
    host = start_host(tmp_path / "host", "--no-discovery", machine=server)
    url = host.wait_for("guests")["url"]
    aiko, ben = phone(hands), phone(hands)
    assert aiko.open(url)
    aiko.fill("Name", "Aiko <b>Tanaka")
    aiko.fill("Email", "aiko@example.org")
    aiko.tap("Continue")
    aiko.tap("Start")
    ben.join(url, "Ben Okafor")
    for each in aiko, ben:
        each.wait_for("Ready to shake")
    ben.call("Network.enable")
    ben.call("Network.setBlockedURLs", urls=["*/cards/*"])
    shake_until_asked(aiko, ben)
    agree(aiko, ben)
    aiko.wait_for("Ben Okafor")
    # Ben's phone hasn't kept her card, so she has no receipt.
    assert "Exchanged!" not in aiko.text()
    ben.call("Network.setBlockedURLs", urls=[])
    ben.reload()
    ben.wait_for("Aiko <b>Tanaka")
    aiko.wait_for("Exchanged!")
    for each, partner in [(ben, "Aiko b Tanaka"), (aiko, "Ben Okafor")]:
        assert each.next_download().name.startswith(partner) and "only on this page" not in each.text()
    card = vobject.readOne(ben.download("Save contact"))
    assert (card.fn.value, card.email.value) == ("Aiko <b>Tanaka", "aiko@example.org")
    assert host.stop() == 0 and "Okafor" not in host.text
    assert not any(b"Okafor" in path.read_bytes() for path in (tmp_path / "host").iterdir() if path.is_file())


def test_an_iphone_saves_a_card_and_opens_the_next_morning_without_the_host(iphone, tmp_path):
    host = start_host(tmp_path / "host", "--title", "Maps, Tea; Expo")
    url = host.wait_for("guests")["url"]
    aiko = iphone()
    aiko.look(320, 568)
    aiko.join(url, "Aiko")
    ben = meet(aiko, url, tmp_path, "Ben Okafor")
    assert ben.wait_for("received")["userName"] == "Aiko"
    assert aiko.is_on_screen(aiko.control("Save contact")) and "Create New Contact" in aiko.text()
    aiko.wait_for("1 card is only on this page")
    assert host.stop() == 0
    aiko.restart()
    aiko.open(url)
    aiko.wait_for("Your cards are still here, and you can go on saving them.")
    card = vobject.readOne(aiko.download("Save contact"))
    assert card.fn.value == "Ben Okafor" and re.fullmatch(r"Met at Maps, Tea; Expo on .+ 20\d\d", card.note.value)
    eventually(lambda: "only on this page" not in aiko.text())
    assert "Saved" not in aiko.text()
