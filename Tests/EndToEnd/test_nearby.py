"""NearbyPeers between hosts in namespaces, each with a real Avahi."""

import random
import signal

import pytest
from faults import add_second_network, close_firewall, filter_input, replug, spoil_link, unplug
from harness import eventually, need
from nearby import Driver, connected_pair


@pytest.fixture
def photo(tmp_path):
    (tmp_path / "photo").write_bytes(random.Random(9).randbytes(3_000_000))
    return tmp_path / "photo"


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


def datagram_arrives(sender, receiver):
    def has_arrived():
        sender.do("send", text="quick", flag=True)
        return receiver.seen("message", text="quick", by="unreliable")

    return eventually(has_arrived)


def everything_passes(aiko, ben, photo):
    for sender, receiver in [(aiko, ben), (ben, aiko)]:
        sender.do("send", text="hello")
        receiver.wait_for("message", text="hello", by="reliable")
        datagram_arrives(sender, receiver)
        sender.do("stream", peer=receiver.name, text="noise", count=500_000)
        receiver.wait_for("done", command="read", result=500_000)
        sender.do("file", peer=receiver.name, text=photo)
        saved = photo.parent / receiver.wait_for("done", command="save")["result"]
        assert saved.read_bytes() == photo.read_bytes()
        saved.unlink()


def test_one_found_and_one_lost_over_several_interfaces(lan):
    network = lan(2, ipv6=True)
    add_second_network(network, network.hosts)
    names = ["愛子 👩‍👩‍👧 a.b\\c", "é" * 31 + "x"]
    aiko, far, near = [Driver(network.hosts[n], name) for n, name in [(0, "Aiko"), (1, names[0]), (0, names[1])]]
    aiko.do("advertise")
    aiko.do("browse")
    for other in far, near:
        other.do("advertise", info={"room": "赤", "name": "not the name"})
    for other in far, near:
        assert aiko.wait_for("found", peer=other.name)["info"] == {"room": "赤", "name": "not the name"}
        other.popen.stdin.close()
    for name in names:
        aiko.wait_for("lost", peer=name)
    assert sorted((e["event"], e["peer"]) for e in aiko.events if "peer" in e) == sorted(
        (event, name) for event in ["found", "lost"] for name in names
    )


def test_advertising_stops_starts_and_changes_under_a_filter(lan):
    a, b = lan(2).hosts
    aiko, ben, chen = Driver(a, "Aiko"), Driver(b, "Ben"), Driver(b, "Chen")
    aiko.do("browse", info={"room": "red"})
    chen.do("advertise", info={"room": "blue"})
    ben.do("advertise", info={"room": "red"})
    aiko.wait_for("found", peer="Ben")
    ben.do("advertise", info={"room": "red", "mood": "good"})
    aiko.wait_for("infoChanged", info={"room": "red", "mood": "good"})
    ben.do("hide")
    assert aiko.attempt("invite", peer="Ben")["event"] == "failed"
    aiko.wait_for("lost", peer="Ben")
    ben.do("advertise", info={"room": "red"})
    aiko.wait_for("found", 2, peer="Ben")
    aiko.do("stopBrowsing")
    aiko.wait_for("lost", 2, peer="Ben")
    assert aiko.story("Ben", "found", "lost") == ["found", "lost"] * 2
    assert not aiko.seen("found", peer="Chen") and not ben.seen("invitation")


def test_starting_and_stopping_in_a_hurry_ends_in_the_last_state(lan):
    a, b = lan(2).hosts
    aiko, ben = Driver(a, "Aiko"), Driver(b, "Ben")
    for _ in range(50):
        for command in ["advertise", "browse", "hide", "stopBrowsing"]:
            ben.do(command)
    for driver in aiko, ben:
        driver.do("advertise", info={"turn": "last"})
        driver.do("browse")
    for driver in aiko, ben:
        driver.wait_for("found", info={"turn": "last"})


def test_a_peer_that_sleeps_or_restarts_is_listed_once(lan, tmp_path):
    a, b = lan(2).hosts
    aiko, ben = Driver(a, "Aiko"), Driver(b, "Ben", keyFile=tmp_path / "key")
    aiko.do("browse")
    ben.do("advertise")
    aiko.wait_for("found")
    aiko.do("invite", peer="Ben")
    ben.do("suspend")
    aiko.wait_for("lost")
    ben.do("resume")
    aiko.wait_for("found", 2)
    aiko.wait_for("connected", 2)
    assert len(ben.seen("invitation")) == 1 and not aiko.seen("invitation")
    ben.stop(signal.SIGKILL)
    Driver(b, "Ben", keyFile=tmp_path / "key").do("advertise")
    aiko.wait_for("found", 3)
    aiko.do("invite", peer="Ben")
    assert aiko.story("Ben", "found", "lost") == ["found", "lost", "found", "lost", "found"]
    assert len({event["id"] for event in aiko.seen("found")}) == 1


def test_everyone_reaches_everyone_among_32(lan):
    hosts = lan(4).hosts
    drivers = [Driver(hosts[n % 4], f"Peer {n}", invites=n == 0) for n in range(32)]
    for guest in drivers[1:]:
        guest.begin("advertise")
    drivers[0].do("browse")
    for driver in drivers:
        driver.wait_for("connected", 31, timeout=120)
    for driver in drivers:
        driver.begin("send", text=driver.name)
    for driver in drivers:
        driver.wait_for("message", 31)
        others = sorted(other.name for other in drivers if other is not driver)
        assert sorted(event["text"] for event in driver.seen("message")) == others
        assert len(driver.seen("invitation")) <= 1 and not driver.seen("notConnected")


@pytest.mark.parametrize("closed", [0, 1], ids=["the inviter's", "the advertiser's"])
def test_through_one_closed_firewall(lan, photo, inbox, closed):
    hosts = lan(2).hosts
    close_firewall(hosts[closed])
    everything_passes(*connected_pair(*hosts, folder=inbox), photo)


def test_two_closed_firewalls_need_one_open_port(lan, photo, inbox):
    a, b = lan(2).hosts
    close_firewall(a, "meta l4proto tcp reject with tcp reset")
    close_firewall(b, "meta l4proto tcp reject with tcp reset")
    aiko, ben = Driver(a, "Aiko", folder=inbox), Driver(b, "Ben", listen=":4100", folder=inbox)
    aiko.do("browse")
    ben.do("advertise")
    aiko.wait_for("found")
    assert "firewall" in aiko.attempt("invite", peer="Ben")["text"]
    close_firewall(b, "tcp dport 4100 accept", "udp dport 4100 accept")
    aiko.do("invite", peer="Ben")
    ben.wait_for("connected")
    everything_passes(aiko, ben, photo)


def test_an_advertised_peer_that_is_cut_off_is_reported(lan):
    a, b = lan(2).hosts
    for host in a, b:
        filter_input(host, "udp dport 5353 accept", "meta l4proto { tcp, udp } reject")
    aiko = Driver(a, "Aiko")
    aiko.do("browse")
    Driver(b, "Ben").do("advertise")
    assert b.ip in aiko.wait_for("problem")["text"] and not aiko.seen("found")


def test_link_local_addresses_alone_with_an_introduction_and_connection_data(lan, photo, inbox):
    a, b, c = lan(3, ipv6=True).hosts
    for host in a, b, c:
        host.shell("ip -4 addr flush dev eth0")
    aiko, ben = connected_pair(a, b, folder=inbox)
    everything_passes(aiko, ben, photo)
    eventually(lambda: "tentative" not in c.shell("ip -6 addr show dev eth0"))
    chen = Driver(c, "Chen", discovery=False)
    chen.do("connect", text=aiko.wait_for("ready")["data"])
    chen.wait_for("connected", peer="Ben")


def test_a_fifth_of_all_packets_lost_and_the_rest_late(lan):
    network = lan(2)
    aiko, ben = Driver(network.hosts[0], "Aiko"), Driver(network.hosts[1], "Ben")
    aiko.do("browse")
    ben.do("advertise")
    aiko.wait_for("found")
    spoil_link(network, network.hosts[1], loss=0.2, delay=0.1)
    eventually(lambda: aiko.attempt("invite", peer="Ben")["event"] == "done", timeout=120)
    for number in range(5):
        aiko.do("send", text=str(number))
    ben.wait_for("message", 5, timeout=120)
    assert [event["text"] for event in ben.seen("message")] == list("01234")


def test_the_time_limits_for_a_vanished_peer_a_frozen_one_and_an_unanswered_invitation(lan):
    """In one test, so that they share the half minute."""
    network = lan(3)
    a, b, c = network.hosts
    aiko, _ = connected_pair(a, b)
    chen, dana = Driver(a, "Chen", discovery=False), Driver(c, "Dana", discovery=False)
    chen.do("connect", text=dana.wait_for("ready")["data"])
    eve, fay = Driver(a, "Eve", discovery=False), Driver(c, "Fay", discovery=False, accepts=False)
    eve.begin("connect", text=fay.wait_for("ready")["data"])
    unplug(network, b)
    dana.popen.send_signal(signal.SIGSTOP)
    chen.begin("send", text="x" * 100_000, count=200)
    for event in ["lost", "notConnected"]:
        aiko.wait_for(event, peer="Ben", timeout=90)
    chen.wait_for("notConnected", peer="Dana", timeout=90)
    chen.wait_for("done", command="send")
    unanswered = eve.wait_for("failed")
    assert unanswered["text"] == "No answer came in time." and unanswered["seconds"] >= 30
    replug(network, b)
    aiko.wait_for("connected", 2, peer="Ben")


def test_avahi_starts_late_and_restarts(lan):
    a, b = lan(2, avahi=False).hosts
    aiko, ben = Driver(a, "Aiko", invites=True), Driver(b, "Ben")
    aiko.do("browse")
    ben.do("advertise")
    for driver, host in [(aiko, a), (ben, b)]:
        assert "apt install avahi-daemon" in driver.wait_for("problem")["text"]
        host.start_bus()
        host.start_avahi()
    ben.wait_for("connected")
    for host in a, b:
        host.avahi.stop()
    aiko.do("send", text="with no Avahi")
    ben.wait_for("message", text="with no Avahi")
    for host in a, b:
        host.start_avahi()
    Driver(b, "Chen").do("advertise")
    aiko.wait_for("found", peer="Chen")
    dana = Driver(a, "Dana")
    dana.do("browse")
    dana.wait_for("found", peer="Ben")
    assert not aiko.seen("notConnected")


def test_an_advertisement_that_avahi_forbids_is_reported(lan):
    (host,) = lan(1, avahi=False).hosts
    host.start_bus()
    host.start_avahi(publishing=False)
    aiko = Driver(host, "Aiko")
    aiko.do("advertise")
    assert aiko.wait_for("problem")["text"].startswith("Cannot advertise")


def test_connection_data_where_only_tcp_passes(lan):
    a, b = lan(2, avahi=False).hosts
    filter_input(b, "meta l4proto udp drop")
    aiko, ben = Driver(a, "Aiko", discovery=False), Driver(b, "Ben", discovery=False)
    aiko.do("connect", text=ben.wait_for("ready")["data"])
    aiko.do("send", text="quick", flag=True)
    ben.wait_for("message", text="quick", by="reliable")
    aiko.do("stream", peer="Ben", count=10)


def test_nothing_readable_is_on_the_wire_and_lost_datagrams_hold_nothing_up(lan, tmp_path):
    need("tcpdump")
    a, b = lan(2).hosts
    capture = b.start("tcpdump", "-Z", "root", "-i", "eth0", "-l", "-n", "-A", "--immediate-mode")
    capture.wait_for_text("listening on")
    aiko, ben = connected_pair(a, b)
    datagram_arrives(aiko, ben)
    filter_input(b, "udp length > 500 numgen inc mod 2 0 drop")
    aiko.do("send", text="SECRET" * 100, flag=True, count=20)
    aiko.do("send", text="SECRET")
    ben.wait_for("message", text="SECRET")
    ben.wait_for("message", 10, text="SECRET" * 100, by="unreliable")
    capture.wait_until(lambda: capture.text.count("UDP, length 684") >= 20, "the datagrams")
    assert "name=Ben" in capture.text and "SECRET" not in capture.text and "Aiko" not in capture.text


def test_a_full_disk_reaches_both_sides(lan, photo, inbox):
    a, b = lan(2).hosts
    b.shell(f"mount -t tmpfs -o size=1m small {inbox}")
    aiko, ben = connected_pair(a, b, folder=inbox)
    assert aiko.attempt("file", peer="Ben", text=photo)["text"] == "The peer's disk is full."
    assert "no space left" in ben.wait_for("failed", command="save")["text"]
    assert b.shell(f"ls -A {inbox}") == ""
    photo.write_bytes(bytes(900_000))
    aiko.do("file", peer="Ben", text=photo)


@pytest.mark.parametrize("victim", [0, 1], ids=["sender", "receiver"])
def test_a_killed_transfer_leaves_no_file(lan, photo, inbox, victim):
    a, b = lan(2).hosts
    drivers = aiko, ben = connected_pair(a, b, folder=inbox)
    filter_input(b, "meta l4proto tcp quota over 1 mbytes drop")
    aiko.begin("file", peer="Ben", text=photo)
    ben.wait_for("saving")
    drivers[victim].stop(signal.SIGKILL)
    filter_input(b)
    drivers[1 - victim].wait_for("failed", command=["file", "save"][1 - victim])
    assert not list(inbox.iterdir())


def test_bonjour_names_renaming_updates_and_withdrawal(lan):
    first, second = [Driver(host, host.name) for host in lan(2).hosts]
    name = "Küche 🖨 v1.2"
    assert first.do("publish", text=name, info={"paper": "A4", "empty": ""}) == name
    assert second.do("resolve", text=name) == {"paper": "A4", "empty": ""}
    for driver in first, second:
        assert "Another service is called" in driver.attempt("publish", text=name, flag=False)["text"]
    assert second.do("publish", text=name) == name + " #2"
    first.do("update", info={"paper": "A5"})
    eventually(lambda: second.do("resolve", text=name) == {"paper": "A5"})
    first.do("release")
    eventually(lambda: second.attempt("resolve", text=name).get("text") == "No answer came in time.")
