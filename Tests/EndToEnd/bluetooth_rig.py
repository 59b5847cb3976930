"""The real kernel and bluetoothd on emulated controllers, in the VM. The devices run as an ordinary user."""

import json
import random
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from harness import PROGRAM, ROOT, need, unavailable
from nearby import program
from PIL import Image
from sensor_scenes import Scene
from vm import CANNOT_RUN, run_in_vm

MODULES = "sha512 sha3-256 hmac ctr drbg ecb cmac algif_hash algif_skcipher hci_vhci".split()
TOOLS = ["btvirt", "btmon", "hcitool"]
LOGS = ["aiko", "ben", "chen", "log"]
# What follows the UUID, as an older or a newer btmon prints it.
SERVICE_DATA = r"(?:EIR field 0x21: \w{32}|Service Data UUID 128.*\n\s+Data\[\d+\]: )(\w+)"
# The guest's clock doesn't depend on the host's load, so the scripts may sleep.
PRELUDE = """
exec >>/out/log 2>&1
mkdir -p /run/dbus /var/lib/bluetooth; ln -s /run /var/run; chmod -R a+rX /bin /lib /lib64 /etc /data /new
printf '%s::/tmp:/bin/sh\\n' root:x:0:0 messagebus:x:100:100 user:x:1000:1000 >/etc/passwd
printf '%s:\\n' root:x:0 messagebus:x:100 bluetooth:x:101 user:x:1000 >/etc/group
dbus-daemon --config-file=/etc/bus.conf --nosyslog

scene() {
    [ -z "$monitor" ] || stop $monitor; monitor=
    for name in aiko ben chen log btmon; do echo "SCENE $1" >>/out/$name; done
}
# A scene with btmon looking on.
watched() { scene $1; btmon --no-pager --columns 120 >>/out/btmon & monitor=$!; sleep 0.2; }
# as NAME WORD...: runs the command on that person's data folder.
as() { name=$1; shift; su user -c "exec shakematch $* --data-dir /tmp/$name"; }
start() {
    name=$1; shift
    su user -c "exec shakematch run --json --no-discovery $* --data-dir /tmp/$name" >>/out/$name 2>&1 &
    eval "$name=$!"
}
stop() { kill "$@"; wait "$@"; }
shake() { pressing=; for name; do as $name shake --seconds 2.5 & pressing="$pressing $!"; done; wait $pressing; }
# await NAME TEXT: waits for the text in this scene, for half a minute at most.
await() {
    for _ in $(seq 30); do
        awk '/^SCENE/ { found = 0 } index($0, text) { found = 1 } END { exit !found }' text="$2" /out/$1 && return
        sleep 1
    done
}
daemon() { bluetoothd -n >>/out/bluetoothd 2>&1 & daemon=$!; }
# plug own|trixie|small COUNT
plug() {
    if [ $1 = own ]; then btvirt -L -l$2 & else /new/ld-linux-x86-64.so.2 --library-path /new /new/$1 -l$2 & fi
    controllers=$!
    sleep 3
}
power() {
    dbus-send --system --print-reply --dest=org.bluez /org/bluez/$1 org.freedesktop.DBus.Properties.Set \\
        string:org.bluez.Adapter1 string:Powered variant:boolean:$2
}
address() { hcitool dev | awk '$1 == name { print $2 }' name=$1; }
connections() { echo "CONNECTIONS $(ls /sys/class/bluetooth | grep -c :)"; }
# Links close, the connection idles, and BlueZ takes its time over it: about six seconds in all.
hung_up() { for _ in $(seq 10); do ls /sys/class/bluetooth | grep -q : && sleep 1; done; connections; }
agree() { for name in aiko ben; do await $name '"confirm"'; done; for name in aiko ben; do as $name accept; done; }
exchanged() { await aiko '"sent"'; await ben '"sent"'; }
daemon
as aiko profile set --name Aiko --id aiko --image /data/aiko.jpg
as aiko profile show --json >/out/aiko.json
as ben profile set --name Ben --id ben --image /data/ben.jpg
as chen profile set --name Chen --id chen
"""


def bluez() -> Path:
    need("dbus-daemon", "dbus-send")
    done = subprocess.run([ROOT / "Tests/Support/Rigs/bluez.sh"], capture_output=True, text=True, check=False)
    if done.returncode == CANNOT_RUN:
        unavailable(done.stderr.strip())
    assert done.returncode == 0, done.stderr
    return Path(done.stdout.strip())


def noisy_picture(path: Path) -> Path:
    """A JPEG that stays over 60 KB on a card."""
    Image.frombytes("RGB", (290, 290), random.Random(path.name).randbytes(290 * 290 * 3)).save(path, quality=85)
    return path


def with_small_buffers(emulator: Path, copy: Path) -> Path:
    """A copy whose controllers take 27 bytes a packet, as Bluetooth 4.0 adapters do. It has no option for that."""
    following = bytes.fromhex("00 0100 4800")
    before, after = emulator.read_bytes().split(bytes([192]) + following)
    copy.write_bytes(before + bytes([27]) + following + after)
    copy.chmod(0o755)
    return copy


@dataclass
class OnAir:
    """What btmon saw one controller do in one scene. The switches are as the scene left them."""

    is_advertising: bool = False
    is_scanning: bool = False
    advertising_starts: int = 0
    scan_starts: int = 0
    connections: int = 0
    connectable: set[bool] = field(default_factory=set)
    service_data: list[bytes] = field(default_factory=list)

    def take(self, packet: str) -> None:
        is_on = ": Enabled" in packet.partition("Filter duplicates")[0]
        if re.match(r"<.* LE Set (Extended )?Advertis(e|ing) Enable", packet):
            self.is_advertising = is_on
            self.advertising_starts += is_on
        elif re.match(r"<.* LE Set (Extended )?Scan Enable", packet):
            self.is_scanning = is_on
            self.scan_starts += is_on
        elif re.match(r"<.* LE Set (Extended )?Advertising Parameters", packet):
            self.connectable.add("Connectable" in packet)
        elif re.match(r"<.* LE Set (Extended )?Advertising Data", packet):
            self.service_data += map(bytes.fromhex, re.findall(SERVICE_DATA, packet))
        elif re.search(r"LE (Enhanced )?Connection Complete.*\n\s+Status: Success", packet):
            self.connections += 1


def by_scene(log: Path) -> dict[str, str]:
    parts = re.split(r"^SCENE (\S+)\n", log.read_text(errors="replace"), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def read_btmon(log: Path) -> dict[tuple[str, str], OnAir]:
    """By scene and adapter."""
    seen = {}
    for adapter in ["hci0", "hci1", "hci2"]:
        state = OnAir()
        for scene, text in by_scene(log).items():
            state = seen[scene, adapter] = OnAir(state.is_advertising, state.is_scanning)
            for packet in re.split(r"\n(?! )", text):
                if f"[{adapter}]" in packet:
                    state.take(packet)
    return seen


class Air:
    """One boot. `air["scene", "aiko"]` is what that device printed then, and "log" has the script's own output."""

    def __init__(self, folder: Path, script: str):
        cache = bluez()
        own, libraries = cache / "own", cache / "trixie/usr/lib/x86_64-linux-gnu"
        programs = [f"{PROGRAM}:shakematch", program("nearby-chat"), "/usr/bin/dbus-daemon", "/usr/bin/dbus-send"]
        programs += [own / "usr/libexec/bluetooth/bluetoothd", *(own / "usr/bin" / name for name in TOOLS)]
        # Debian's own policy and settings, so that the permissions are those of a real system.
        files = [
            "/usr/share/dbus-1/system.conf:/etc/bus.conf",
            f"{next(own.rglob('system.d/bluetooth.conf'))}:/etc/dbus-1/system.d/bluetooth.conf",
            f"{own}/etc/bluetooth/main.conf:/etc/bluetooth/main.conf",
            f"{cache}/trixie/usr/bin/btvirt:/new/trixie",
            f"{with_small_buffers(cache / 'trixie/usr/bin/btvirt', folder / 'small')}:/new/small",
            *(f"{libraries / name}:/new/{name}" for name in ["libc.so.6", "ld-linux-x86-64.so.2"]),
            *(noisy_picture(folder / f"{name}.jpg") for name in ["aiko", "ben"]),
            ROOT / "Samples/Recordings",
        ]
        self.out = run_in_vm(PRELUDE + script + "\ntrue", folder, MODULES, programs, files)
        self.btmon = read_btmon(self.out / "btmon")
        self._texts = {}
        for name in LOGS:
            self._texts |= {(scene, name): text for scene, text in by_scene(self.out / name).items()}

    def picture(self, name: str) -> str:
        """The picture on that person's own card, in base64."""
        return json.loads((self.out / f"{name}.json").read_text())["userImage"]

    def __getitem__(self, key: tuple[str, str]) -> Scene:
        print(*key, self._texts[key][:4000], sep="\n")
        return Scene(self._texts[key])
