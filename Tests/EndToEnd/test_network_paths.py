"""The exchange completes over firewalls, odd addresses and poor links."""

import pytest
from faults import (
    REJECT,
    Couple,
    add_second_network,
    block_multicast,
    close_firewall,
    peers,
    present,
    spoil_link,
)
from harness import eventually, need


@pytest.mark.parametrize(("closed", "verdict"), [(0, "drop"), (1, "drop"), (0, REJECT)])
def test_one_closed_firewall(lan, person, closed, verdict):
    hosts = lan(2).hosts
    close_firewall(hosts[closed], verdict)
    Couple(person, hosts).exchange()


def test_two_closed_firewalls_and_a_rule_for_a_fixed_port(lan, person):
    hosts = lan(2).hosts
    close_firewall(hosts[0])
    close_firewall(hosts[1], "meta l4proto { tcp, udp } th dport 4100 accept")
    Couple(person, hosts, [(), ("--listen", ":4100")]).exchange()


def test_a_bare_cable_with_link_local_addresses_alone(lan, person):
    hosts = lan(2, ipv6=True).hosts
    for host in hosts:
        host.shell("ip -4 addr flush dev eth0")
    couple = Couple(person, hosts)
    couple.exchange()
    address = peers(couple.devices[0])[0]["addresses"][0]
    assert address.startswith("[fe80::") and "%eth0]" in address


def test_two_subnets_on_one_wire_meet_by_their_link_local_addresses(lan, person):
    hosts = lan(2).hosts
    hosts[1].shell("ip -4 addr flush dev eth0; ip addr add 100.64.0.2/24 dev eth0")
    Couple(person, hosts).exchange()


def test_global_ipv6_alone(lan, person):
    hosts = lan(2, ipv6=True).hosts
    for host in hosts:
        host.shell(f"ip -4 addr flush dev eth0; ip addr add fd77::{host.number}/64 dev eth0 nodad")
    Couple(person, hosts).exchange()


def test_a_kernel_with_ipv6_switched_off(lan, person):
    hosts = lan(2).hosts
    for host in hosts:
        host.shell("echo 1 > /proc/sys/net/ipv6/conf/all/disable_ipv6")
    Couple(person, hosts).exchange()


def test_addresses_that_are_dead_or_lead_back_to_ourselves(lan, person):
    hosts = lan(2, avahi=False).hosts
    for host in hosts:
        # Both advertise Docker's address, with the same port, and a VPN address that leads the other into a void.
        host.shell(
            "ip link add void type veth; ip link set void up; ip link set veth0 up; ip -4 addr flush dev eth0;"
            f"ip addr add 172.17.0.1/16 dev eth0; ip addr add 100.64.{host.number}.1/32 dev eth0;"
            f"ip addr add {host.ip}/24 dev eth0; ip route add 100.64.0.0/10 dev void"
        )
        host.start_bus()
        host.start_avahi()
    couple = Couple(person, hosts, [("--listen", ":4100")] * 2)
    couple.exchange()
    assert [peer["addresses"][0] for peer in peers(couple.devices[0])] == [f"{hosts[1].ip}:4100"]


def test_a_link_that_goes_down_and_comes_back_with_another_address(lan, person):
    hosts = lan(2).hosts
    couple = Couple(person, hosts).meet()
    hosts[1].shell("ip link set eth0 down; ip addr flush dev eth0")
    for run in couple.runs:
        run.wait_for("peerLost")
    hosts[1].shell("ip addr add 10.77.0.99/24 dev eth0; ip link set eth0 up")
    couple.exchange()


def test_a_shake_right_after_one_of_two_networks_has_failed(lan, person):
    network = lan(2)
    add_second_network(network, network.hosts)
    couple = Couple(person, network.hosts).meet()
    for device in couple.devices:
        eventually(lambda device=device: len(peers(device)[0]["addresses"]) >= 2)
    in_use = "v2" if peers(couple.devices[0])[0]["addresses"][0].startswith("10.77") else "w2"
    network.switch.shell(f"ip link set {in_use} nomaster")
    couple.exchange()


def test_every_fifth_datagram_lost_and_all_packets_200_ms_late(lan, person):
    """With random loss, TCP's own back-off now and then outlasts a shake. measure_networks.py counts how often."""
    need("nft")
    network = lan(2)
    spoil_link(network, network.hosts[1], loss=0, delay=0.2)
    rule = "meta l4proto udp numgen inc mod 5 0 drop"
    for host in network.hosts:
        host.shell(f"nft 'table inet loss {{ chain c {{ type filter hook input priority 0; {rule}; }}; }}'")
    Couple(person, network.hosts).exchange()


@pytest.mark.parametrize("host_part", ["10.77.0.2", "ben.example"])
def test_blocked_multicast_and_an_address_on_one_side(lan, person, host_part):
    network = lan(2)
    block_multicast(network)
    network.hosts[0].shell("echo 10.77.0.2 ben.example > /run/hosts; mount --bind /run/hosts /etc/hosts")
    Couple(person, network.hosts, [("--peer", f"{host_part}:4100"), ("--listen", ":4100")]).exchange()


@pytest.mark.parametrize("flags", [("--interface", "e*1"), ("--deny-interface", "eth0")])
def test_interfaces_can_be_allowed_or_denied(lan, person, flags):
    network = lan(3)
    add_second_network(network, network.hosts[:2])
    # Chen shares only eth0 with Aiko, and knows her address.
    chen = person("Chen", network.hosts[2])
    outsider = chen.start("--peer", "10.77.0.1:4100")
    couple = Couple(person, network.hosts, [("--listen", ":4100", *flags), ()])
    couple.runs[1].wait_for("peerFound", 2)
    couple.exchange()
    assert [peer["addresses"][0][:9] for peer in peers(couple.devices[0])] == ["10.88.0.2"]
    assert len(peers(chen)) == present(outsider) == 1


def test_more_allowed_interfaces_than_avahi_takes_in_one_group(lan, person):
    network = lan(2)
    for host in network.hosts:
        host.shell("for n in $(seq 20); do ip link add idle$n type veth peer name other$n; done")
    add_second_network(network, network.hosts)
    couple = Couple(person, network.hosts, [("--deny-interface", "eth0")] * 2)
    couple.exchange()
    assert not any("Cannot advertise" in run.text for run in couple.runs)


def test_an_allowed_interface_that_comes_later_is_used(lan, person):
    network = lan(2)
    couple = Couple(person, network.hosts, [("--interface", "eth1")] * 2)
    add_second_network(network, network.hosts)
    couple.exchange()
