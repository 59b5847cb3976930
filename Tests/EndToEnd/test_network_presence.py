"""The list of peers stays true, and bounded whatever others do."""

import os
import signal
from pathlib import Path

import pytest
from faults import Couple, add_second_network, close_firewall, peers, present, replug, shake_together, strangers, unplug
from harness import RECORDINGS, Device, eventually


def resident_megabytes(run):
    return int(Path(f"/proc/{run.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def test_a_peer_on_two_networks_and_two_ip_versions_is_one_peer(lan, person):
    network = lan(2, ipv6=True)
    add_second_network(network, network.hosts)
    couple = Couple(person, network.hosts).meet()
    aiko, run = couple.devices[0], couple.runs[0]
    eventually(lambda: len(peers(aiko)[0]["addresses"]) >= 4)
    network.hosts[0].shell("ip link set eth0 down")
    couple.exchange()
    assert [peer["peer"] for peer in peers(aiko)] == [event["peer"] for event in run.seen("peerFound")]
    assert len(run.seen("received")) == 1 and not run.seen("peerLost")


def test_a_peer_that_vanishes_is_dropped_within_30_s_and_found_again(lan, person):
    network = lan(2)
    couple = Couple(person, network.hosts).meet()
    unplug(network, network.hosts[1])
    for run in couple.runs:
        run.wait_for("peerLost", timeout=30)
    assert peers(couple.devices[0]) == []
    replug(network, network.hosts[1])
    couple.exchange()


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("flags", [(), ("--listen", ":4100")])
def test_a_restarted_peer_is_listed_once(lan, person, ending, flags):
    couple = Couple(person, lan(2).hosts, [(), flags]).meet()
    couple.runs[1].stop(ending)
    couple.runs[1] = couple.devices[1].start("--no-confirm", *flags)
    new = couple.runs[0].wait_for("peerFound", 2)["peer"]
    # Silence alone takes 22 s. That is all there is to go by if a peer dies before its advertisement has been seen.
    has_sign = ending == signal.SIGTERM or flags
    couple.runs[0].wait_for("peerLost", timeout=15 if has_sign else 30)
    assert [peer["peer"] for peer in peers(couple.devices[0])] == [new]
    couple.exchange()


def test_a_suspended_peer_comes_back_as_itself(lan, person):
    couple = Couple(person, lan(2).hosts).meet()
    couple.runs[1].popen.send_signal(signal.SIGSTOP)
    lost = couple.runs[0].wait_for("peerLost")["peer"]
    couple.runs[1].popen.send_signal(signal.SIGCONT)
    assert couple.runs[0].wait_for("peerFound", 2)["peer"] == lost
    couple.exchange()
    assert len(peers(couple.devices[0])) == 1


def test_a_black_hole_in_mid_exchange_is_never_taken_for_sent(lan, person):
    network = lan(2)
    couple = Couple(person, network.hosts, [("--no-confirm=false",)] * 2).meet()
    couple.shake()
    for run in couple.runs:
        run.wait_for("confirm")
    couple.devices[1].command("accept")
    unplug(network, network.hosts[1])
    couple.devices[0].command("accept")
    couple.runs[1].wait_for("noMatch", timeout=90)
    couple.runs[0].wait_for("peerLost")
    assert not any(run.seen("state", state="sent") for run in couple.runs)


def test_two_closed_firewalls_are_reported_before_and_at_the_shake(lan, person):
    hosts = lan(2).hosts
    for host in hosts:
        close_firewall(host)
    couple = Couple(person, hosts).meet()
    couple.shake()
    for run in couple.runs:
        run.wait_for_text("seen but unreachable")
        assert run.wait_for("noMatch")["reason"] == "unreachable"
    assert [peer["reachable"] for peer in peers(couple.devices[0])] == [False]


def test_peers_looks_without_being_seen(lan, person):
    a, b = lan(2).hosts
    aiko, run = person("Aiko", a), person("Ben", b).start()
    found = eventually(lambda: peers(aiko))
    assert [(peer["addresses"][0], peer["reachable"]) for peer in found] == [(run.address, True)]
    assert aiko.command("peers").stdout.splitlines()[1].split() == [found[0]["peer"], run.address, "reachable"]
    assert peers(aiko, "--room", "elsewhere") == []
    assert not run.seen("peerFound")


@pytest.mark.parametrize("address", ["host", "10.0.0.1:0", ":4100", "10.0.0.1:70000", "[fe80::1]:4100"])
def test_a_bad_address_is_wrong_usage(person, address):
    aiko = person("Aiko")
    for command in ["peers", "doctor", "run"]:
        flags = ["--no-discovery", "--listen", "127.0.0.1:0", "--peer", address]
        assert address in aiko.command(command, *flags, status=2).stderr


def test_among_50_idle_devices(lan, person, tmp_path):
    hosts = lan(7).hosts
    for number in range(50):
        Device(tmp_path / f"idle{number}", f"idle {number}", hosts[2 + number % 5]).start("--receive-only")
    couple = Couple(person, hosts, [("--replay", RECORDINGS / f"together-{side}.csv", "--loop") for side in "ab"])
    for run in couple.runs:
        run.wait_for("peerFound", 51, timeout=120)
    for run, name in zip(couple.runs, ["Ben", "Aiko"], strict=True):
        run.wait_for("received", len(run.seen("received")) + 1, userName=name)
    assert len(peers(couple.devices[0])) == 51


def test_after_1100_peers_have_come_and_gone(lan, person):
    a, b, c = lan(3).hosts
    aiko = person("Aiko", a)
    run = aiko.start("--no-confirm")
    run.wait_for("ready")
    for idle in [b, c]:
        idle.avahi.stop()
    assert strangers(c, "visit", c.ip, 1100).finish(timeout=180) == 0
    run.wait_until(lambda: len(run.seen("peerFound")) >= 1100 and present(run) == 0, "end of the visits")
    assert "Too many" not in a.avahi.text
    b.start_avahi()
    ben = person("Ben", b)
    ben.start("--no-confirm").wait_for("peerFound")
    eventually(lambda: len(peers(aiko)) == 1)
    shake_together(aiko, ben)
    run.wait_for("received", userName="Ben")


def test_a_flood_neither_grows_memory_nor_stops_an_exchange(lan, person):
    hosts = lan(3).hosts
    # With Ben's firewall closed, the link has to come in through Aiko's flooded port.
    close_firewall(hosts[1])
    couple = Couple(person, hosts).meet()
    run = couple.runs[0]
    flood = strangers(hosts[2], "flood", run.address)
    flood.wait_for_text("1000 turns")
    before = resident_megabytes(run)
    couple.exchange()
    flood.wait_for_text("5000 turns", timeout=120)
    assert resident_megabytes(run) < before + 5
    assert len(os.listdir(f"/proc/{run.pid}/fd")) < 200
    assert present(run) == 1 and run.text.count("Dropped a connection") < 60
