"""Bluetooth on the real kernel and bluetoothd, with emulated controllers and no network.

One emulator and the main scenes take one short boot. With SHAKEMATCH_ALL_BLUETOOTH=1 and an optimised program, the
other emulator, the faults and the idle figures follow.
"""

import os
import re

import pytest
from bluetooth_rig import Air, OnAir
from harness import shakematch

pytestmark = pytest.mark.xdist_group("bluetooth")

IS_WHOLE = bool(os.environ.get("SHAKEMATCH_ALL_BLUETOOTH"))
EMULATORS = ["own", "trixie"] if IS_WHOLE else ["trixie"]
each_emulator = pytest.mark.parametrize("emulator", EMULATORS)

MAIN = """
scene {0}-absent; start aiko --bluetooth hci0; start ben --bluetooth hci1; sleep 3
watched {0}-plugged; plug {0} 3; sleep 6
watched {0}-stranger; timeout 3 hcitool -i hci2 lecc $(address hci0); hcitool -i hci2 cmd 8 14 >/dev/null; connections
scene {0}-status; as aiko status
watched {0}-doctor; as aiko doctor --json
watched {0}-alone; shake aiko; await aiko noMatch; sleep 1
watched {0}-pair; shake aiko ben; agree; exchanged; hung_up
watched {0}-after; sleep 10
scene {0}-third; start chen --bluetooth hci2; sleep 2; shake aiko ben; agree; exchanged; as aiko peers --json; sleep 6
scene {0}-late; shake aiko; sleep 4; shake ben; sleep 1
hcitool -i hci0 lecc $(address hci1); connections; await ben noMatch; hung_up
scene {0}-kept; stop $aiko $ben $chen; as ben received --json
scene {0}-chat
(await aiko joined; echo Hello; await ben Hello) | su user -c "nearby-chat Aiko --bluetooth hci0" >>/out/aiko 2>&1 &
await ben left | su user -c "nearby-chat Ben --bluetooth hci1" >>/out/ben 2>&1; hung_up
stop $controllers
"""
SMALL_BUFFERS = """
scene small; plug small 2; start aiko --bluetooth hci0; start ben --bluetooth hci1; sleep 2
shake aiko ben; agree; exchanged; stop $aiko $ben
scene report; as aiko doctor --no-discovery --report -; shakematch doctor --no-discovery --report -; stop $controllers
"""
FAULTS = """
scene start; plug own 2; start aiko --bluetooth hci0; start ben --bluetooth hci1 --no-confirm; sleep 8
usage() { awk '{ print "TICKS", $14 + $15 }' /proc/$aiko/stat; awk '/VmHWM/ { print "KB", $2 }' /proc/$aiko/status; }
scene idle; usage; sleep 100; usage
scene doctor; as aiko doctor --json
scene unseen; as ben shake --seconds 4 & as chen peers --no-discovery --bluetooth hci0 --json; await ben noMatch
scene off; power hci0 false; sleep 2; as aiko doctor --json; power hci0 true; sleep 3
rfkill() { echo $1 >$(ls /sys/class/bluetooth/hci0/rfkill*/soft); sleep 3; }
scene rfkill; rfkill 1; as aiko doctor --json; rfkill 0
scene daemon; kill -9 $daemon; sleep 2; as aiko doctor --json; daemon; sleep 18
scene confirm; shake aiko ben; await aiko confirm; sleep 15; as aiko accept; exchanged; stop $aiko $ben; sleep 4

scene both
start aiko --bluetooth hci0 --listen 127.0.0.1:4100; start ben --bluetooth hci1 --no-confirm --peer 127.0.0.1:4100
sleep 8; shake aiko ben; await aiko confirm; sleep 2; as aiko peers --json; connections
scene wifi-drops; ip link set lo down; as aiko accept; exchanged; ip link set lo up; stop $aiko $ben; sleep 4

scene private; stop $daemon $controllers; sed -i 's/^#Privacy = .*/Privacy = device/' /etc/bluetooth/main.conf; daemon
plug own 2; start aiko --bluetooth hci0 --no-confirm --replay /data/Recordings/shake-aiko.csv
start ben --bluetooth hci1 --no-confirm --replay /data/Recordings/shake-ben.csv; sleep 3
dbus-send --system --print-reply --dest=org.bluez / org.freedesktop.DBus.ObjectManager.GetManagedObjects | grep random
for pid in $aiko $ben; do wait $pid; echo "STATUS $?"; done; hung_up

scene cut; start aiko --bluetooth hci0; sleep 2
for _ in 1 2 3; do shake aiko; sleep 1.1; rfkill 1; rfkill 0; sleep 3; done; kill -0 $daemon; echo "STATUS $?"

scene refused; for n in 1 2 3 4 5; do sleep 20 | su user -c "nearby-chat $n --bluetooth hci0" >/dev/null 2>&1 & done
sleep 5; as chen doctor --no-discovery --bluetooth hci0 --json; shake aiko; sleep 25
scene allowed; shake aiko; await aiko noMatch
"""


@pytest.fixture(scope="module")
def air(tmp_path_factory):
    script = "".join(map(MAIN.format, EMULATORS)) + SMALL_BUFFERS + FAULTS * IS_WHOLE
    return Air(tmp_path_factory.mktemp("air"), script)


def assert_exchanged(air, scene):
    for name, other in [("aiko", "Ben"), ("ben", "Aiko")]:
        assert [event["userName"] for event in air[scene, name].events("received")] == [other]
        assert "sent" in [event["state"] for event in air[scene, name].events("state")]


def finding(scene):
    (found,) = [f"{row['status']}: {row['detail']}" for row in scene.listing if row["check"] == "bluetooth"]
    return found


@each_emulator
def test_an_adapter_that_comes_late_is_used(air, emulator):
    assert "no Bluetooth adapter" in air[f"{emulator}-absent", "aiko"].text
    assert "Bluetooth works now" in air[f"{emulator}-plugged", "aiko"].text


@each_emulator
def test_an_idle_device_is_silent_and_takes_no_connection(air, emulator):
    for scene in ["plugged", "stranger", "after"]:
        for adapter in ["hci0", "hci1"]:
            seen = air.btmon[f"{emulator}-{scene}", adapter]
            # The kernel sets empty data as it powers an adapter up.
            assert seen == OnAir(connectable=seen.connectable), (scene, adapter)
    assert air[f"{emulator}-stranger", "log"].numbers("CONNECTIONS") == [0]


@each_emulator
def test_an_idle_device_invites_a_shake_though_it_hears_nobody(air, emulator):
    assert "Ready to shake" in air[f"{emulator}-status", "log"].text


@each_emulator
def test_a_shake_is_on_the_air_until_its_outcome_and_each_hint_restarts_the_advertising(air, emulator):
    seen = air.btmon[f"{emulator}-alone", "hci0"]
    assert seen.connectable == {True} and seen.scan_starts >= 5
    assert {len(data) for data in seen.service_data} == {10}
    assert 20 <= len(set(seen.service_data)) <= seen.advertising_starts
    assert not seen.is_advertising and not seen.is_scanning
    assert air.btmon[f"{emulator}-alone", "hci1"] == OnAir()


@each_emulator
def test_doctor_tries_a_silent_adapter_for_a_moment(air, emulator):
    assert finding(air[f"{emulator}-doctor", "log"]).startswith("ok: hci0")
    seen = air.btmon[f"{emulator}-doctor", "hci0"]
    assert len(set(seen.service_data)) == 1 and seen.advertising_starts and seen.scan_starts
    assert not seen.is_advertising and not seen.is_scanning


@each_emulator
def test_a_peers_connection_that_gets_no_channel_is_dropped(air, emulator):
    assert air[f"{emulator}-late", "log"].numbers("CONNECTIONS") == [2, 0]


@each_emulator
def test_two_devices_exchange_cards_with_pictures_and_hang_up(air, emulator):
    assert_exchanged(air, f"{emulator}-pair")
    aiko = air[f"{emulator}-pair", "aiko"]
    assert aiko.events("confirm")[0]["code"] == air[f"{emulator}-pair", "ben"].events("confirm")[0]["code"]
    assert aiko.events("confirm")[0]["time"] - aiko.events("shakeBegan")[0]["time"] < 5
    assert air[f"{emulator}-pair", "log"].numbers("CONNECTIONS") == [0]
    (contact,) = air[f"{emulator}-kept", "log"].listing
    assert contact["profile"]["userImage"] == air.picture("aiko") and len(air.picture("aiko")) > 80_000


@each_emulator
def test_a_third_that_does_not_shake_gets_nothing(air, emulator):
    assert [row["ways"] for row in air[f"{emulator}-third", "log"].listing] == [["bluetooth"]]
    assert_exchanged(air, f"{emulator}-third")
    chen = air[f"{emulator}-third", "chen"]
    assert not chen.events("peerFound") and not chen.events("received")


@each_emulator
def test_a_late_shake_gives_no_match(air, emulator):
    for name in ["aiko", "ben"]:
        late = air[f"{emulator}-late", name]
        assert [event["reason"] for event in late.events("noMatch")] == ["nobody"] and not late.events("received")


@each_emulator
def test_the_chat_carries_a_message(air, emulator):
    assert "* Aiko joined\nAiko: Hello\n* Aiko left" in air[f"{emulator}-chat", "ben"].text
    assert air[f"{emulator}-chat", "log"].numbers("CONNECTIONS") == [0]


def test_adapters_with_small_buffers_carry_the_pictures_too(air):
    assert_exchanged(air, "small")


def test_the_report_gives_the_adapters_buffers_and_no_address(air):
    _, user, root = air["report", "log"].text.split("## Versions")
    assert re.search(r"- BlueZ: 5\.\d\d\n", user)
    assert re.search(r"- hci1: up, Bluetooth \d\.\d, .* ACL buffers \d+ of 27 bytes, LE buffers unknown", user)
    assert re.search(r"- hci1: .* LE buffers \d+ of 27 bytes", root)
    assert not re.search(r"(\w\w:){5}|Aiko", user + root)


if IS_WHOLE:

    def test_an_idle_device_costs_little(air):
        idle = air["idle", "log"]
        before, after = idle.numbers("TICKS")
        assert after - before < 100, "hundredths of a second, in 100 s"
        assert max(idle.numbers("KB")) < 35_000

    def test_peers_looks_without_being_seen(air):
        assert [row["ways"] for row in air["unseen", "log"].listing] == [["bluetooth"]]
        assert not air["unseen", "ben"].events("peerFound")

    @pytest.mark.parametrize(
        ("scene", "cause"), [("off", "switched off"), ("rfkill", "(rfkill)"), ("daemon", "daemon is not running")]
    )
    def test_doctor_names_a_fault_and_the_device_recovers(air, scene, cause):
        assert finding(air["doctor", "log"]).startswith("ok: hci0")
        assert finding(air[scene, "log"]).startswith("problem") and cause in finding(air[scene, "log"])
        aiko = air[scene, "aiko"]
        assert aiko.text.count("Bluetooth works now") == 1

    def test_doctor_tells_that_advertising_is_refused(air):
        assert "refuses to advertise (Maximum advertisements reached)" in finding(air["refused", "log"])

    def test_a_refusal_at_a_shake_is_told_and_stands_until_one_gets_on_the_air(air):
        assert "refuses to advertise" in air["refused", "aiko"].text
        assert "works now" not in air["refused", "aiko"].text and "works now" in air["allowed", "aiko"].text

    def test_the_daemon_survives_losing_its_adapter_during_a_shake(air):
        assert air["cut", "log"].numbers("STATUS") == [0]

    def test_confirm(air):
        assert len({air["confirm", name].events("confirm")[0]["code"] for name in ["aiko", "ben"]}) == 1
        assert_exchanged(air, "confirm")

    def test_a_device_on_both_ways_is_one_peer_and_bluetooth_finishes_what_wifi_began(air):
        assert [row["ways"] for row in air["both", "log"].listing] == [["lan", "bluetooth"]]
        assert air["both", "aiko"].events("confirm") and air["both", "log"].numbers("CONNECTIONS") == [0]
        assert_exchanged(air, "wifi-drops")

    def test_two_replays_with_private_addresses(air):
        log = air["private", "log"]
        assert '"random"' in log.text
        assert_exchanged(air, "private")
        assert log.numbers("STATUS") == [0, 0] and log.numbers("CONNECTIONS") == [0]


@pytest.mark.parametrize("mode", ["together", "group"])
def test_a_mode_that_is_too_quick_for_the_radio_says_so_at_the_start(person, monkeypatch, mode):
    monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", "unix:path=/nonexistent")
    person("Aiko").start("--bluetooth", "--match", mode).wait_for_text("Bluetooth is left off")


def test_the_option_and_the_configuration_file(person, tmp_path, monkeypatch):
    monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", "unix:path=/nonexistent")
    assert "such as hci0" in shakematch("run", "--bluetooth", "wlan0", status=2).stderr
    for line, is_used in [("bluetooth", True), ("bluetooth = hci1", True), ("bluetooth = false", False)]:
        (tmp_path / "config").write_text(line + "\n")
        run = person("Aiko").start("--config", tmp_path / "config", "--timeout", "0.5")
        run.finish()
        assert ("Bluetooth" in run.text) == is_used
