"""Things that go wrong on networks, to do to a `Lan`; and two devices to try them on."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

from harness import need, unavailable
from lan import RIGS

MDNS = "udp dport 5353"
# Where ufw drops, firewalld does this.
REJECT = "reject with icmpx type admin-prohibited"


def filter_input(host, *rules, policy="accept"):
    """Replaces the host's firewall. Loopback is always let in."""
    need("nft")
    body = "; ".join(["iif lo accept", *rules])
    chain = f"chain input {{ type filter hook input priority 0; policy {policy}; {body}; }}"
    host.shell(f"nft flush ruleset; nft 'table inet firewall {{ {chain}; }}'")


def close_firewall(host, *exceptions):
    """What ufw does by default: nothing comes in but mDNS, neighbour discovery and replies."""
    usual = ["ct state established,related accept", f"{MDNS} accept", "meta l4proto ipv6-icmp accept"]
    filter_input(host, *usual, *exceptions, policy="drop")


def block_multicast(network):
    for host in network.hosts:
        network.switch.shell(f"bridge link set dev v{host.number} mcast_flood off")


def isolate_clients(network):
    for host in network.hosts:
        network.switch.shell(f"bridge link set dev v{host.number} isolated on")


def isolate_all_but_multicast(network):
    """As at access points that relay mDNS between clients, and nothing else."""
    for host in network.hosts:
        network.switch.shell(f"bridge link set dev v{host.number} learning off flood off bcast_flood off")
    network.switch.shell("ip link set br0 type bridge fdb_flush")


def unplug(network, host):
    """Cuts the wire at the far end, so that the host itself sees no change."""
    network.switch.shell(f"ip link set v{host.number} nomaster")


def replug(network, host):
    network.switch.shell(f"ip link set v{host.number} master br0")


def add_second_network(network, hosts):
    """Joins the hosts by `eth1` too, as 10.88.0.N."""
    network.switch.shell("ip link add br1 type bridge mcast_snooping 0; ip link set br1 up")
    for host in hosts:
        end = f"w{host.number}"
        network.switch.shell(
            f"ip link add {end} type veth peer name eth1 netns {host.pid}; ip link set {end} master br1 up"
        )
        host.shell(f"ip addr add 10.88.0.{host.number}/24 dev eth1; ip link set eth1 up")


def spoil_link(network, host, loss, delay):
    """Each frame to or from the host is lost with this chance, and else comes this many seconds late."""
    if not os.access("/dev/net/tun", os.W_OK):
        unavailable("needs /dev/net/tun")
    network.switch.start(sys.executable, RIGS / "bad_link.py", "near", "far", loss, delay).wait_for_text("ready")
    network.switch.shell(
        "ip link add detour type bridge mcast_snooping 0; ip link set near up; ip link set far master br0 up;"
        f"ip link set near master detour; ip link set v{host.number} master detour; ip link set detour up"
    )


def strangers(host, *arguments):
    return host.start(sys.executable, RIGS / "strangers.py", *arguments)


def peers(device, *arguments):
    return json.loads(device.command("peers", "--json", *arguments).stdout)


def present(run):
    """How many peers a running device has found and not lost."""
    return len(run.seen("peerFound")) - len(run.seen("peerLost"))


def shake_together(*devices):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda device: device.command("shake"), devices))


class Couple:
    """Aiko and Ben, each running on a host with no sensor and a standing yes, to be shaken by command."""

    def __init__(self, person, hosts, flags=((), ())):
        self.devices = [person(name, host) for name, host in zip(["Aiko", "Ben"], hosts, strict=False)]
        self.runs = [device.start("--no-confirm", *own) for device, own in zip(self.devices, flags, strict=True)]
        for run in self.runs:
            run.wait_for("ready")

    def meet(self):
        for run in self.runs:
            run.wait_until(lambda run=run: present(run) >= 1, "peer")
        return self

    def shake(self):
        shake_together(*self.devices)

    def exchange(self):
        """Shakes both once, and checks that each then holds the other's profile."""
        before = [len(run.seen("received")) for run in self.runs]
        self.meet().shake()
        for run, count in zip(self.runs, before, strict=True):
            run.wait_for("received", count + 1)
        assert [device.received_names() for device in self.devices] == [["Ben"], ["Aiko"]]
