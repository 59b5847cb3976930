"""The manual's recipe for Wi-Fi with no router, as typed, on a real kernel's simulated radios."""

import json
import re
import shutil

from harness import PROGRAM, RECORDINGS, ROOT, need
from vm import run_in_vm

PROGRAMS = ["ip", "iw", "unshare", "dbus-daemon", "avahi-daemon"]

# Each device gets a radio, a network and a /run of its own.
SCRIPT = """
set -e
echo 'root:x:0:0::/:/bin/sh' > /etc/passwd; echo 'avahi:x:0:0::/:/bin/sh' >> /etc/passwd
printf 'root:x:0:\\navahi:x:0:\\n' > /etc/group
mkdir -p /var; ln -s /run /var/run
/bin/unshare --net --mount sh /data/device.sh aiko & first=$!
/bin/unshare --net --mount sh /data/device.sh ben & second=$!
until [ -e /tmp/aiko.ready ] && [ -e /tmp/ben.ready ]; do sleep 0.1; done
iw phy phy0 set netns $first; iw phy phy1 set netns $second
wait $first; wait $second
"""

DEVICE = """
set -e
ip() {{ /bin/ip "$@"; }}
sudo() {{ "$@"; }}
mount -t tmpfs tmpfs /run; mkdir /run/dbus /run/avahi-daemon; ip link set lo up
touch /tmp/$1.ready
until ip link | grep -q wlan; do sleep 0.1; done
ip link set $(ip link | grep -o 'wlan[01]') name wlan0
{recipe}
dbus-daemon --config-file=/data/bus.conf --fork
printf '[server]\\nhost-name=%s\\n[wide-area]\\nenable-wide-area=no\\n' $1 > /run/avahi.conf
avahi-daemon -f /run/avahi.conf --no-drop-root --no-chroot --no-rlimits 2>/out/$1.avahi &
export XDG_DATA_HOME=/tmp/$1
shakematch profile set --name $1
shakematch run --replay /data/shake-$1.csv --no-confirm --timeout 90
shakematch received --json > /out/$1.json
ip addr show wlan0 > /out/$1.addresses
"""


def test_two_devices_in_a_park(tmp_path):
    need(*PROGRAMS)
    recipe = re.search(r"```sh\n([^`]*ibss join[^`]*)```", (ROOT / "Docs/networks.md").read_text())[1]
    (tmp_path / "device.sh").write_text(DEVICE.format(recipe=recipe))
    out = run_in_vm(
        SCRIPT,
        tmp_path,
        modules=["mac80211_hwsim:radios=2"],
        programs=[f"{PROGRAM}:shakematch", *map(shutil.which, PROGRAMS)],
        files=[tmp_path / "device.sh", ROOT / "Tests/Support/Rigs/bus.conf", *RECORDINGS.glob("shake-*.csv")],
    )
    for own, other in [("aiko", "ben"), ("ben", "aiko")]:
        assert [contact["profile"]["userName"] for contact in json.loads((out / f"{own}.json").read_text())] == [other]
        assert "inet " not in (out / f"{own}.addresses").read_text()
