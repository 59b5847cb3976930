"""Exchanges between hosts that can reach only a broker."""

import base64
import hashlib
import itertools
import json
import signal
import struct
import subprocess
import sys
import time

import pytest
from broker_rig import PASSWORDS, Broker, Onlooker, isolate, recording
from harness import PROFILES, RECORDINGS, eventually

CONNECTED = "Connected to the broker"


def topic(room, *levels):
    digest = hashlib.sha256(b"shakematch\0" + room.encode()).hexdigest()[:32]
    return "/".join(["shakematch", "1", digest, *levels])


def with_standing_yes(first, second, options, other_options=None):
    """The recordings loop, so that the two meet again after whatever a test does to the broker."""
    return [
        device.start(*flags, "--no-confirm", "--replay", RECORDINGS / name, "--loop")
        for device, name, flags in [
            (first, "together-a.csv", options),
            (second, "together-b.csv", other_options or options),
        ]
    ]


def awaiting_answers(first, second, options):
    runs = [device.start(*options, "--replay", RECORDINGS / "shake-aiko.csv") for device in (first, second)]
    assert len({run.wait_for("confirm")["code"] for run in runs}) == 1
    return runs


def assert_exchanged(first, second, runs):
    for run in runs:
        run.wait_for("received")
        run.wait_for("state", state="sent")
    assert (first.received_names(), second.received_names()) == ([second.name], [first.name])


@pytest.fixture
def venue(lan, person, tmp_path):
    """A broker that isn't started yet, and two people whose hosts are kept apart."""
    network = lan(3, avahi=False)
    server, first, second = network.hosts
    isolate(network, first, second)
    return Broker(server, tmp_path / "broker"), person("Aiko", first), person("Ben", second)


def test_devices_held_together_exchange_and_an_onlooker_sees_nothing_of_it(lan, person, tmp_path):
    network = lan(3)
    server, first, second = network.hosts
    isolate(network, first, second)
    broker = Broker(server, tmp_path / "broker").start()
    onlooker = Onlooker(broker)
    aiko = person("Aikochan", first, ["--image", PROFILES / "aiko.png"])
    ben = person("Benjamin", second, ["--image", PROFILES / "ben.png"])
    runs = with_standing_yes(aiko, ben, [*broker.options, "--room", "back-room", "--match", "together"])
    assert_exchanged(aiko, ben, runs)
    assert ben.received()[0]["profile"] == aiko.profile()
    assert [peer["ways"] for peer in json.loads(aiko.command("peers", "--json").stdout)] == [["broker"]]

    broker.publish("shakematch/last", b"")
    onlooker.wait_for("last")
    seen = b"".join(name.encode() + payload for name, payload in onlooker.messages)
    pictures = [device.profile()["userImage"] for device in (aiko, ben)]
    assert len(seen) > sum(map(len, pictures)), "the profiles went some other way"
    secrets = ["Aikochan", "aikochan", "Benjamin", "benjamin", "userName", "back-room", "matched", "reveal"]
    secrets += [picture[200:232] for picture in pictures] + [aiko.received()[0]["device"]]
    assert not [secret for secret in secrets if secret.encode() in seen]
    assert not [picture for picture in pictures if base64.b64decode(picture)[200:232] in seen]
    hints = [payload[9:] for _, payload in onlooker.messages if payload[:1] == b"\2"]
    assert hints and all(len(hint) < 200 for hint in hints), "no room for motion"
    assert not [run for run in runs if PASSWORDS["guest"] in run.text]


def test_one_shake_and_a_yes_each_are_enough(venue):
    broker, aiko, ben = venue
    runs = awaiting_answers(aiko, ben, broker.start().options)
    assert aiko.received() == ben.received() == []
    for device in (aiko, ben):
        device.command("accept")
    assert_exchanged(aiko, ben, runs)
    assert [(run.finish(), len(run.seen("shakeBegan"))) for run in runs] == [(0, 1)] * 2


def test_two_couples_at_once_get_their_own_partners(lan, person, tmp_path):
    network = lan(5, avahi=False)
    server, *hosts = network.hosts
    isolate(network, *hosts)
    broker = Broker(server, tmp_path / "broker").start()
    people = [person(name, host) for name, host in zip(["Aiko", "Ben", "Cleo", "Dev"], hosts, strict=True)]
    files = [recording(tmp_path / f"{n}.csv", 100 * (n // 2), 4.5 + 0.3 * (n // 2), turned=n % 2) for n in range(4)]
    timing = ["--loop", "--start-at", time.time() + 2, "--match", "together"]
    runs = [
        device.start(*broker.options, "--replay", file, *timing) for device, file in zip(people, files, strict=True)
    ]
    assert_exchanged(*people[:2], runs[:2])
    assert_exchanged(*people[2:], runs[2:])


def test_two_bridged_brokers_carry_an_exchange(lan, person, tmp_path):
    network = lan(4, avahi=False)
    isolate(network, *network.hosts[2:])
    hub = Broker(network.hosts[0], tmp_path / "hub").start()
    hall = Broker(network.hosts[1], tmp_path / "hall")
    hall.enable("bridge", HUB=hub.host.ip, PASSWORD=PASSWORDS["bridge"]).start()
    aiko, ben = person("Aiko", network.hosts[2]), person("Ben", network.hosts[3])
    assert_exchanged(aiko, ben, with_standing_yes(aiko, ben, hub.options, hall.options))


def test_a_broker_that_starts_late_and_restarts_is_used_again(venue):
    broker, aiko, ben = venue
    runs = with_standing_yes(aiko, ben, broker.options)
    for run in runs:
        run.wait_for_text("connection refused")
    broker.start()
    assert_exchanged(aiko, ben, runs)
    broker.process.stop(signal.SIGKILL)
    for run in runs:
        run.wait_for_text("Lost the broker")
    counts = [len(run.seen("received")) for run in runs]
    broker.start()
    for run, count in zip(runs, counts, strict=True):
        assert not run.wait_for("received", count + 1)["new"]
        assert run.text.count(CONNECTED) == 2


def test_an_exchange_that_a_restart_cuts_finishes_by_itself(venue):
    broker, aiko, ben = venue
    runs = awaiting_answers(aiko, ben, broker.start().options)
    broker.process.stop(signal.SIGKILL)
    for device in (aiko, ben):
        device.command("accept")
    broker.start()
    assert_exchanged(aiko, ben, runs)
    assert [run.finish() for run in runs] == [0, 0]


def test_tries_grow_rarer_while_the_broker_hangs_up(venue):
    broker, aiko, _ = venue
    script = "import socket,time\ns = socket.create_server(('', 1883))\nprint(0)\nwhile s.accept(): print(time.time())"
    server = broker.host.start(sys.executable, "-uc", script)
    server.wait_for_text("0")
    run = aiko.start(*broker.options)
    server.wait_until(lambda: len(server.lines) > 5, "five tries")
    assert float(server.lines[5]) - float(server.lines[1]) >= 0.25 + 0.5 + 1 + 2
    assert run.text.count("speak MQTT") == 1, "a problem that lasts is told once"


def test_a_peer_seen_both_ways_is_one_peer_with_one_exchange(lan, person, tmp_path):
    server, first, second = lan(3).hosts
    broker = Broker(server, tmp_path / "broker").start()
    aiko, ben = person("Aiko", first), person("Ben", second)
    runs = awaiting_answers(aiko, ben, broker.options)

    def ways():
        return [sorted(peer["ways"]) for peer in json.loads(aiko.command("peers", "--json").stdout)]

    eventually(lambda: ways() == [["broker", "lan"]])
    for device in (aiko, ben):
        device.command("accept")
    assert_exchanged(aiko, ben, runs)
    for run in runs:
        assert run.finish() == 0
        assert [len(run.seen(event)) for event in ["peerFound", "confirm", "received"]] == [1, 1, 1]


def test_joining_costs_one_message_to_oneself_and_idling_none(venue, person):
    broker, aiko, _ = venue
    onlooker = Onlooker(broker.start())
    people = [aiko] + [person(name, aiko.host) for name in ["Cleo", "Dev"]]
    runs = [device.start(*broker.options) for device in people]
    for run in runs:
        run.wait_for_text(CONNECTED)
    time.sleep(10)  # Longer than the heartbeat on a LAN.
    listing = aiko.command("peers", "--json")
    assert json.loads(listing.stdout) == [] and "broker" in listing.stderr
    broker.publish("shakematch/last", b"")
    onlooker.wait_for("last")
    routes = [name.split("/")[3:] for name, _ in onlooker.messages[:-1]]
    assert len(routes) == 3 and all(route == ["to", route[1], route[1]] for route in routes)
    assert not [run for run in runs if run.seen("peerFound")]


def test_only_pair_mode_listens_to_the_room_while_idle(venue):
    broker, aiko, ben = venue
    broker.start()
    for run in [aiko.start(*broker.options), ben.start(*broker.options, "--match", "together")]:
        run.wait_for_text(CONNECTED)
    stranger, stamps = "1" * 16, itertools.count()

    def hears(device):
        broker.publish(topic("", "all", stranger), struct.pack(">BQ", 2, next(stamps) * 10**9))
        return stranger in device.command("peers", "--json").stdout

    eventually(lambda: hears(aiko))
    assert not hears(ben)
    ben.command("shake", "--seconds", "0.5")
    eventually(lambda: hears(ben))


def test_a_latecomer_to_a_group_learns_of_those_who_shook_before_it_listened(venue, person):
    broker, aiko, ben = venue
    broker.start()
    people = [aiko, ben, person("Cleo", ben.host)]
    runs = [device.start(*broker.options, "--match", "group", "--no-confirm", "--no-discovery") for device in people]
    for device, run in zip(people, runs, strict=True):
        run.wait_for_text(CONNECTED)
        device.command("shake", "--seconds", "15")
        time.sleep(1)  # Both of its hints to the room have now gone by.
    for device, run in zip(people, runs, strict=True):
        run.wait_for("received", 2)
        assert sorted(device.received_names()) == [other.name for other in people if other is not device]


def test_a_room_name_is_never_a_wildcard(venue, person):
    broker, aiko, ben = venue
    onlooker = Onlooker(broker.start())
    rooms = ["#", "+", "hall/#"]
    strangers = [
        person(f"Stranger{n}", ben.host).start(
            *broker.options, "--room", room, "--replay", RECORDINGS / "together-b.csv"
        )
        for n, room in enumerate(rooms)
    ]
    for run in strangers:
        run.wait_for_text(CONNECTED)
    assert_exchanged(aiko, ben, with_standing_yes(aiko, ben, [*broker.options, "--room", "hall/+"]))
    assert [[event["event"] for event in run.events] for run in strangers] == [["ready"]] * 3
    assert {name.split("/")[2] for name, _ in onlooker.messages} == {topic(r).split("/")[2] for r in [*rooms, "hall/+"]}


def test_retained_repeated_late_and_malformed_messages_do_no_harm(venue):
    broker, aiko, ben = venue
    # Other brokers are less strict than the sample.
    (broker.folder / "conf.d/lax.conf").write_text("retain_available true\nmax_packet_size 9000000\n")
    onlooker = Onlooker(broker.start())
    retained, repeater, last, garbler = (f"{n:016x}" for n in range(1, 5))

    def call(sender, seconds, *flags):
        """A waiting replay's call, which another replay answers each time that it hears it."""
        hint = json.dumps({"version": 1, "type": "replay", "phase": "ready", "lead": 1}).encode()
        broker.publish(topic("", "all", sender), struct.pack(">BQ", 2, seconds * 10**6) + hint, *flags)

    call(retained, 1, "--retain")
    first = aiko.start(*broker.options, "--no-confirm", "--replay", RECORDINGS / "together-a.csv", "--loop")
    first.wait_for_text(CONNECTED)
    onlooker.wait_for("/to/")
    own_id = next(name for name, _ in onlooker.messages if "/to/" in name).split("/")[-1]
    for seconds in [100, 100, 100, 90]:
        call(repeater, seconds)
    chunks = [struct.pack(">BQQQ", kind, kind, n, n) + b"junk" for kind in range(3, 8) for n in (0, 2**64 - 1)]
    hints = [b"\2", b"\2" + bytes(8), b"\2" + b"\xff" * 8 + b"[" * 1000, b"\2" + bytes(5000)]
    for payload in [b"", b"\0", b"\1", b"\3" + bytes(3), bytes(5_000_000), *hints, *chunks]:
        broker.publish(topic("", "to", own_id, garbler), payload)
    for sender in ["", "nobody", "0" * 16, own_id]:
        call(sender, 1)
    call(last, 1)
    onlooker.wait_for(f"/to/{last}/")
    answered = [
        name.split("/")[4]
        for name, payload in onlooker.messages
        if name.endswith(own_id) and b"replay" in payload and "/to/" in name
    ]
    assert answered == [repeater, last]

    second = ben.start(*broker.options, "--no-confirm", "--replay", RECORDINGS / "together-b.csv", "--loop")
    assert_exchanged(aiko, ben, [first, second])
    assert "Lost the broker" not in first.text

    # All that Ben ever said, said again once he has gone, leads to no further exchange.
    assert second.stop() == 0
    count = len(first.seen("received"))
    bens = [(name, payload) for name, payload in onlooker.messages if name.endswith(first.seen("received")[0]["peer"])]
    for name, payload in bens:
        broker.publish(name, payload)
    first.wait_for("noMatch", len(first.seen("noMatch")) + 1)
    assert len(first.seen("received")) == count and aiko.received_names() == ["Ben"]


def test_the_access_rules_keep_a_guest_to_its_own_topics(venue):
    broker = venue[0].start()
    own, other, third = (f"{n:016x}" for n in range(1, 4))
    everything, guest = Onlooker(broker), Onlooker(broker, "guest", own)
    allowed = [topic("", "all", other), topic("", "to", third, other), topic("", "to", own, other)]
    for name in [topic("", "all", third), topic("", "to", own, third), "shakematch/chat", *allowed]:
        broker.publish(name, b"x", user="guest", client_id=other)
    for onlooker in (everything, guest):
        onlooker.wait_for(allowed[-1])
    assert [name for name, _ in everything.messages] == allowed
    assert [name for name, _ in guest.messages] == [allowed[0], allowed[2]]
    anonymous = [*broker.host.prefix, "mosquitto_pub", "-h", broker.host.ip, "-t", "x", "-n"]
    assert "not authorised" in subprocess.run(anonymous, capture_output=True, text=True, check=False).stderr
