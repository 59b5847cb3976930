"""For each fault, `doctor` names the cause and the fix."""

import json
import re
import signal

import pytest
from faults import (
    MDNS,
    REJECT,
    Couple,
    block_multicast,
    close_firewall,
    filter_input,
    isolate_all_but_multicast,
    isolate_clients,
)
from harness import Device, eventually


def findings(device, *flags):
    done = device.command("doctor", "--json", *flags, status=None)
    found = json.loads(done.stdout)
    assert done.returncode == any(finding["status"] == "problem" for finding in found)
    return found


def expect(device, check, status, cause, fix="", flags=()):
    """Waits for such a finding, since the other device may not have been advertised yet."""

    def is_found():
        found = findings(device, *flags)
        print(found)
        return any(
            (f["check"], f["status"]) == (check, status) and cause in f["detail"] and fix in f.get("fix", "")
            for f in found
        )

    eventually(is_found)


def test_a_healthy_pair(lan, person):
    couple = Couple(person, lan(2).hosts).meet()
    aiko = couple.devices[0]
    expect(aiko, "peers", "ok", f"{couple.runs[1].address} is reachable")
    rows = [line.split()[:2] for line in aiko.command("doctor").stdout.splitlines()]
    for check in ["profile", "device", "interfaces", "avahi", "peers"]:
        assert ["ok", check] in rows
    assert rows[-1] == ["No", "problems"]


def test_the_report_has_every_result_and_nothing_personal(lan, person, tmp_path):
    couple = Couple(person, lan(2).hosts).meet()
    aiko = couple.devices[0]
    expect(aiko, "peers", "ok", "is reachable")
    flags = ["--peer", "secret-host.invalid:4100", "--room", "secret-room", "--device", tmp_path / "secret-sensor"]
    for more in [[], flags]:
        found = findings(aiko, "--report", tmp_path / "report", *more)
        report = (tmp_path / "report").read_text()
        versions, checks = report.split("## Checks\n\n")
        assert re.search(r"- shakematch: \d.*- Kernel: \d.*## Sensors.*## Bluetooth adapters", versions, re.DOTALL)
        assert re.findall(r"^- (\w+) (\w+): ", checks, re.MULTILINE) == [(f["status"], f["check"]) for f in found]
        assert "- ok profile: You give the card of …." in checks
        # Every address, port and id has a digit or is long.
        assert not re.search(r"Aiko|secret|/tmp|\d\d|\d[.:]\d|[0-9a-f]{8}", checks), checks
    assert aiko.command("doctor", "--report", "-").stdout.startswith("## Versions")
    assert "Name another file" in aiko.command("doctor", "--report", aiko.folder / "device-key.pem", status=2).stderr


def test_no_profile_and_no_sensor_and_nothing_is_written(lan, tmp_path):
    device = Device(tmp_path / "new", "new", lan(1).hosts[0])
    expect(device, "profile", "problem", "no card", "profile set --name")
    expect(device, "sensor", "problem", "/dev/input/event999", flags=["--device", "/dev/input/event999"])
    assert not device.folder.exists()


def test_a_sensor_that_may_not_be_read(lan, person, tmp_path):
    aiko = person("Aiko", lan(1).hosts[0])
    node = tmp_path / "event900"
    node.touch(mode=0)
    aiko.prefix = [*aiko.prefix, "setpriv", "--bounding-set=-dac_override,-dac_read_search"]
    expect(aiko, "sensor", "problem", "permission denied", "udev rule", flags=["--device", node])


def test_a_damaged_store(lan, person):
    aiko = person("Aiko", lan(1).hosts[0])
    (aiko.folder / "contacts.sqlite").write_bytes(b"not a database" * 100)
    expect(aiko, "profile", "problem", "contacts.sqlite")


def test_avahi_missing_in_each_way(lan, person):
    host = lan(1, avahi=False).hosts[0]
    aiko = person("Aiko", host)
    expect(aiko, "avahi", "problem", "no D-Bus system bus", "systemctl enable --now avahi-daemon")
    host.start_bus()
    expect(aiko, "avahi", "problem", "Avahi is not running, so", "apt install avahi-daemon")
    host.start_avahi(publishing=False)
    expect(aiko, "avahi", "problem", "won't advertise", "disable-user-service-publishing")
    host.avahi.popen.send_signal(signal.SIGSTOP)
    expect(aiko, "avahi", "problem", "does not answer", "restart avahi-daemon")


def test_our_own_firewall_drops_mdns(lan, person):
    host = lan(1).hosts[0]
    filter_input(host, f"{MDNS} drop")
    expect(person("Aiko", host), "avahi", "problem", "firewall drops mDNS", "5353")


def test_interfaces_that_are_down_bare_denied_or_a_vpn(lan, person):
    host = lan(1).hosts[0]
    aiko = person("Aiko", host)
    expect(aiko, "interfaces", "problem", "leave out every", "eth0", flags=["--interface", "wlan0"])
    host.shell("ip link set eth0 multicast off")
    expect(aiko, "interfaces", "warning", "VPN", "--peer")
    host.shell("ip addr flush dev eth0")
    expect(aiko, "interfaces", "problem", "eth0 has no IP address", "DHCP")
    host.shell("ip link set eth0 down")
    expect(aiko, "interfaces", "problem", "Down or unplugged: eth0", "cable")


def test_a_port_in_use(lan, person):
    host = lan(1).hosts[0]
    person("Ben", host).start("--listen", ":4100").wait_for("ready")
    expect(person("Aiko", host), "port", "problem", "Choose another port", flags=["--listen", ":4100"])


def test_one_closed_firewall_is_named_and_is_no_problem(lan, person):
    hosts = lan(2).hosts
    close_firewall(hosts[1])
    aiko, ben = Couple(person, hosts).meet().devices
    expect(aiko, "peers", "ok", "it has a firewall")
    expect(ben, "peers", "ok", "we have a firewall")


@pytest.mark.parametrize("verdict", ["drop", REJECT])
def test_two_closed_firewalls(lan, person, verdict):
    hosts = lan(2).hosts
    for host in hosts:
        close_firewall(host, verdict)
    couple = Couple(person, hosts).meet()
    expect(couple.devices[0], "peers", "problem", "both have a closed firewall", "--listen :4100")
    couple.runs[0].stop()
    expect(couple.devices[0], "peers", "problem", "firewall", "while `run` is going")


def test_an_old_verdict_is_checked_again(lan, person):
    hosts = lan(2).hosts
    aiko = Couple(person, hosts).meet().devices[0]
    expect(aiko, "peers", "ok", "is reachable.")
    for host in hosts:
        close_firewall(host)
    expect(aiko, "peers", "problem", "both have a closed firewall")


def test_a_firewall_that_drops_udp(lan, person):
    hosts = lan(2).hosts
    filter_input(hosts[1], f"{MDNS} accept", "meta l4proto udp drop")
    expect(Couple(person, hosts).devices[0], "peers", "problem", "a firewall drops UDP", "both TCP and UDP")


def test_client_isolation_that_passes_mdns(lan, person):
    network = lan(2)
    isolate_all_but_multicast(network)
    couple = Couple(person, network.hosts)
    expect(couple.devices[0], "peers", "problem", "keeps its clients apart (client isolation)", "hotspot")
    couple.runs[0].wait_for_text("seen but unreachable")


@pytest.mark.parametrize(
    ("fault", "status", "cause", "fix"),
    [(isolate_clients, "problem", "client isolation", "hotspot"), (block_multicast, "warning", "multicast", "--peer")],
)
def test_when_nobody_is_seen_an_address_tells_why(lan, person, fault, status, cause, fix):
    network = lan(2)
    fault(network)
    couple = Couple(person, network.hosts)
    expect(couple.devices[0], "peers", "warning", cause, "doctor --peer")
    expect(couple.devices[0], "peers", status, cause, fix, flags=["--peer", couple.runs[1].address])


@pytest.mark.parametrize("has_gateway", [False, True])
def test_a_peer_on_another_subnet(lan, person, has_gateway):
    hosts = lan(3).hosts
    if has_gateway:
        hosts[0].shell(f"ip route add default via {hosts[2].ip}")
    hosts[1].shell("ip addr flush dev eth0; ip addr add 100.64.0.2/24 dev eth0")
    expect(Couple(person, hosts).devices[0], "peers", "problem", "different subnets", "one network")


def test_a_peer_in_another_room(lan, person):
    couple = Couple(person, lan(2).hosts, [(), ("--room", "hall")])
    expect(couple.devices[0], "peers", "warning", "another room", "--room")
    expect(couple.devices[0], "peers", "problem", "another room", "--room", ["--peer", couple.runs[1].address])


def test_addresses_that_lead_nowhere(lan, person):
    aiko = person("Aiko", lan(2).hosts[0])
    expect(aiko, "peers", "problem", "nothing listens", "--listen", flags=["--peer", "10.77.0.2:4100"])
    expect(aiko, "peers", "problem", "can't be looked up", "spelling", flags=["--peer", "nobody.invalid:4100"])
