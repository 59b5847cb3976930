"""Discovery outlasts whatever happens to Avahi, D-Bus and names."""

import os
import signal

from faults import Couple, peers, shake_together
from harness import ROOT, eventually, need, unavailable


def advertised(host):
    """The instance names that the host's Avahi knows, once for each interface and IP version."""
    need("avahi-browse")
    lines = host.shell("avahi-browse --parsable --terminate _shakematch._tcp").splitlines()
    return [line.split(";")[3] for line in lines if line.startswith("+")]


def test_dbus_and_avahi_start_late(lan, person):
    hosts = lan(2, avahi=False).hosts
    couple = Couple(person, hosts)
    for run in couple.runs:
        run.wait_for_text("apt install avahi-daemon")
    for host in hosts:
        host.start_bus()
        host.start_avahi()
    couple.exchange()
    assert [run.text.count("apt install avahi-daemon") for run in couple.runs] == [1, 1]


def test_advertising_and_browsing_resume_after_restarts(lan, person):
    need("nft")
    a, b = lan(2).hosts
    aiko = person("Aiko", a)
    run = aiko.start("--no-confirm")
    for restart_bus in [False, True, False]:
        eventually(lambda: advertised(b))
        if restart_bus:
            a.bus.stop(signal.SIGKILL)
        a.avahi.stop()
        eventually(lambda: not advertised(b))
        if restart_bus:
            a.start_bus()
        a.start_avahi()
    eventually(lambda: advertised(b))
    # Ben doesn't know Aiko's port and is deaf to mDNS answers, so only her browsing can bring them together.
    b.shell("nft 'table inet t { chain c { type filter hook input priority 0; udp dport 5353 @th,80,1 1 drop; }; }'")
    b.avahi.stop()
    b.start_avahi()
    ben = person("Ben", b)
    ben.start("--no-confirm").wait_for("peerFound")
    shake_together(aiko, ben)
    run.wait_for("received", userName="Ben")


def test_a_restart_of_avahi_loses_no_peer(lan, person):
    hosts = lan(2).hosts
    couple = Couple(person, hosts).meet()
    hosts[0].avahi.stop()
    eventually(lambda: len(set(advertised(hosts[1]))) == 1)
    couple.exchange()
    assert not any(run.seen("peerLost") for run in couple.runs)


def test_a_hung_avahi_delays_neither_the_exchange_nor_the_end(lan, person):
    a, b = lan(2).hosts
    a.avahi.popen.send_signal(signal.SIGSTOP)
    couple = Couple(person, [a, b], [("--peer", f"{b.ip}:4100"), ("--listen", ":4100")])
    couple.exchange()
    couple.runs[0].popen.terminate()
    couple.runs[0].finish(timeout=15)  # A D-Bus call waits for 25 s.


def test_hosts_with_one_name_and_a_rename_on_the_way(lan, person):
    need("avahi-set-host-name")
    hosts = lan(2, avahi=False).hosts
    for host in hosts:
        host.start_bus()
        host.start_avahi(host_name="raspberrypi")
    assert "raspberrypi-2" in hosts[1].avahi.text
    couple = Couple(person, hosts).meet()
    hosts[0].shell("avahi-set-host-name renamed")
    hosts[0].avahi.wait_for_text("Host name is renamed.local")
    assert len(eventually(lambda: peers(person("Chen", hosts[1]))[1:])) == 1
    couple.exchange()
    assert [len(run.seen("peerFound")) for run in couple.runs] == [1, 1]


def test_a_service_name_that_is_taken_is_changed(lan, person):
    need("avahi-publish")
    a, b = lan(2).hosts
    aiko = person("Aiko", a)
    run = aiko.start("--no-confirm")
    name = eventually(lambda: advertised(b))[0]
    a.avahi.stop()
    b.start("avahi-publish", "--service", name, "_shakematch._tcp", 9).wait_for_text("Established")
    a.start_avahi()
    eventually(lambda: f"{name}\\032\\0352" in advertised(b))
    ben = person("Ben", b)
    assert [peer["peer"] for peer in peers(ben)] == [name]
    assert ben.start("--no-confirm").wait_for("peerFound")["peer"] == name
    shake_together(aiko, ben)
    run.wait_for("received", userName="Ben")


def test_odd_advertisements_of_others_do_no_harm(lan, person):
    need("avahi-publish")
    hosts = lan(2).hosts
    names = ["振る 🤝", "a.b\\c", "x" * 63, "\x1b[2J%s"]
    entries = [[], ["id"], ["v=1", "id=zz", "room="], ["=", "v=1", "id=" + "0" * 16, "k=" + "é" * 120]]
    for name, txt in zip(names, entries, strict=True):
        hosts[1].start("avahi-publish", "--service", name, "_shakematch._tcp", 0, *txt)
    eventually(lambda: len(set(advertised(hosts[0]))) == len(names))
    couple = Couple(person, hosts)
    couple.exchange()
    assert len(peers(couple.devices[0])) == 1


def test_nothing_is_advertised_but_an_id_and_nothing_remains_after_stop(lan, person):
    a, b = lan(2, ipv6=True).hosts
    run = person("Aiko", a).start("--room", "secret-club")
    browser = b.start("avahi-browse", "--parsable", "--resolve", "_shakematch._tcp")
    browser.wait_for_text("room=")
    assert "aiko" not in browser.text.lower() and "secret" not in browser.text
    run.stop()
    eventually(lambda: not advertised(b) and not advertised(a))


def test_the_wrapper_against_a_real_daemon(lan):
    """Runs `AvahiTests`. Point SHAKEMATCH_UNIT_TESTS at a build with a sanitizer to run them under that."""
    program = os.environ.get("SHAKEMATCH_UNIT_TESTS", ROOT / ".build/debug/shakematchPackageTests.xctest")
    if not os.path.exists(program):
        unavailable("needs the unit tests, which `swift build --build-tests` makes")
    flags = ["--testing-library", "swift-testing", "--filter", "AvahiTests"]
    tests = lan(1).hosts[0].start("env", "SHAKEMATCH_PRIVATE_AVAHI=1", program, *flags)
    assert tests.finish(timeout=120) == 0
    assert "Suite AvahiTests passed" in tests.text
