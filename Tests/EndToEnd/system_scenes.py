"""The package and the archive in fresh systems, and the services under systemd. `make test-system` runs these."""

import json
import os
import platform
import re
import shutil
from pathlib import Path

import pytest
from fake_sensors import DUALSENSE, build_player, joined, read_motion, still
from harness import PROGRAM, RECORDINGS, code_blocks, need, unavailable
from test_installing import PACKAGING, make_package, run
from test_streams import lines
from vm import install_module, run_in_vm


@pytest.fixture(scope="module")
def fresh_root(tmp_path_factory):
    """A minimal system of this machine's release, into which apt has installed the package."""
    need("debootstrap")
    if os.geteuid() != 0:
        unavailable("debootstrap needs root")
    root = tmp_path_factory.mktemp("system") / "root"
    release = platform.freedesktop_os_release()["VERSION_CODENAME"]
    # Its mounts stay in a namespace of their own, so that removing the folder can't reach the machine's /dev.
    run("unshare", "--mount", "debootstrap", "--variant=minbase", "--include=systemd,udev,sudo,kmod", release, root)
    shutil.copy(make_package(root.parent), root / "package.deb")
    (root / "usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")
    (root / "usr/sbin/policy-rc.d").chmod(0o755)
    for name in ["etc/hosts", "etc/resolv.conf"]:
        shutil.copy(f"/{name}", root / name)
    inside(root, "apt-get update && apt-get install -y --no-install-recommends /package.deb && apt-get clean", net=True)
    yield root
    shutil.rmtree(root)


def inside(root, script, net=False):
    environment = {name: value for name, value in os.environ.items() if name.lower().endswith("_proxy")}
    environment |= {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "DEBIAN_FRONTEND": "noninteractive", "HOME": "/root"}
    enter = f'{"" if net else "ip link set lo up &&"} mount -t proc proc {root}/proc && chroot {root} sh -ec "$0"'
    return run("unshare", "--mount", *["--net"] * (not net), "sh", "-c", enter, script, env=environment)


def test_the_package_works_in_a_fresh_root_and_enables_nothing(fresh_root):
    assert "Ben Okafor" in inside(fresh_root, "cd /usr && shakematch demo")
    page = inside(fresh_root, "shakematch run --receive-only --no-discovery --web --timeout 0 2>&1 || [ $? = 3 ]")
    assert "http://127.0.0.1" in page
    assert list((fresh_root / "etc/systemd").rglob("shakematch*")) == []


ARCHIVE_TEST = """
busybox --install -s /bin; export HOME='/home/a deck'; mkdir -p "$HOME"; cd /tmp
tar xzf /archive.tar.gz; shakematch-*/bin/shakematch --version; shakematch-*/install; mv shakematch-* /kept; cd /
PATH=$HOME/.local/bin:$PATH; [ ! -e "$HOME/.local/share/shakematch" ]
shakematch demo
shakematch run --receive-only --no-discovery --web --bluetooth --timeout 1 2>&1 || [ $? = 3 ]
grep -h ^Exec "$HOME"/.local/share/applications/* "$HOME"/.local/share/systemd/user/*
/kept/install --remove; echo "left: [$(find "$HOME/.local" -type f ! -path '*/share/shakematch/*')]"
"""


def test_the_archive_installs_under_a_home_in_a_root_with_only_glibc(tmp_path):
    need("patchelf", "busybox")
    root = tmp_path / "root"
    for folder in ["bin", "dev", "proc", "tmp"]:
        (root / folder).mkdir(parents=True)
    for path in map(Path, run("dpkg", "--listfiles", "libc6").splitlines()):
        if path.is_file() and ".so" in path.name:
            (root / path.parent.relative_to("/")).mkdir(parents=True, exist_ok=True)
            shutil.copy(path, root / path.relative_to("/"))
    shutil.copy(shutil.which("busybox"), root / "bin")
    shutil.move(run(PACKAGING / "make-archive.sh", PROGRAM, tmp_path).strip(), root / "archive.tar.gz")
    (root / "dev/null").touch()
    enter = f"ip link set lo up; mount -t proc proc {root}/proc; mount --bind /dev/null {root}/dev/null"
    said = run(
        *"unshare --map-root-user --mount --net --pid --fork sh -ec".split(),
        f'{enter}; chroot {root} /bin/busybox sh -ec "$0"',
        ARCHIVE_TEST,
        env={"PATH": "/usr/sbin:/usr/bin:/bin"},
    )
    assert "Ben Okafor" in said and "left: []" in said
    # Each of these takes a library that is loaded on first use.
    assert "http://127.0.0.1" in said and "Bluetooth" in said and "needs libsystemd" not in said
    for line in ['Exec="{}" open', 'ExecStart="{}" run']:
        assert line.format("/home/a deck/.local/bin/shakematch") in said


SERVICE_TEST = """
set -x
as_owner() { runuser --login aiko --command "$1"; }
until [ -S /run/udev/control ]; do sleep 0.2; done
mkfifo /tmp/pad; /test/fake-sensor dualsense </tmp/pad & exec 3>/tmp/pad
cat /test/rest >&3; sleep 3
led=$(ls /sys/class/leds | grep player-1)
echo "on-event = /usr/share/shakematch/blink-led $led" >>/home/aiko/.config/shakematch/config
cp /proc/devices /out/drivers-before
sed s/ACT/player-5/ /test/guide >/tmp/guide; as_owner 'sh -e /tmp/guide'
until [ -S /home/aiko/.local/share/shakematch/control.socket ]; do sleep 1; done
pid=$(systemctl show --property MainPID --value shakematch@aiko)
grep -E '^(Uid|CapEff|NoNewPrivs|Seccomp):' /proc/$pid/status >/out/status
ls -A /proc/$pid/root/home/aiko >/out/visible
watch() { while sleep 0.05; do read -r level <$1/brightness; echo $level; done >$2; }
watch /sys/class/leds/$led /out/hook & hook=$!
watch /sys/class/leds/*player-5 /out/light & light=$!

# A sensor that appears only now. With no chip behind it, the error tells whether the unit let the opening through.
mknod /tmp/sensor c $(awk '$2 == "iio" { print $1 }' /proc/devices) 0
LC_ALL=C sh -c "echo \\$\\$ >/sys/fs/cgroup$(cut -d: -f3 /proc/$pid/cgroup)/cgroup.procs; exec cat /tmp/sensor" \\
    2>/out/late-sensor || true

ben='--data-dir /tmp/ben'
shakematch profile set --name Ben $ben
shakematch run --no-confirm --no-discovery --listen 127.0.0.1:4100 $ben >/out/ben.log 2>&1 & sleep 8
shakematch shake --seconds 8 $ben; cat /test/shake >&3; sleep 12
shakematch received --json $ben >/out/stranger.json

sed -i 's/match = together/button = true/' /home/aiko/.config/shakematch/config
systemctl restart shakematch@aiko; sleep 8
press() { printf '0 0 0 8192 0 0 0 0 1\\n200000 0 0 8192 0 0 0 0 0\\n' >&3; sleep 5; }
shakematch shake --seconds 8 $ben; cat /test/shake >&3; sleep 12; press
as_owner 'shakematch profile set --title Captain; shakematch shake --seconds 6'; shakematch shake $ben; sleep 9; press
kill $hook $light
as_owner 'shakematch received --json' >/out/aiko.json
shakematch received --json $ben >/out/ben.json
systemctl stop shakematch@aiko
systemctl show --property Result --value shakematch@aiko >/out/result

# The Sense HAT's recipe, with a stand-in for its script that dies after each shake.
cp /home/aiko/.config/shakematch/config /tmp/config
printf '#!/bin/sh\\nwhile read -r row; do echo $row; sleep 0.02; done </test/hat\\n' >/usr/share/shakematch/sense-hat.py
as_owner 'sh -e /test/hat-guide'; sleep 30
systemctl stop shakematch@aiko shakematch-sense-hat@aiko
journalctl --no-pager --output cat --unit shakematch@aiko | sed -n '/sense-hat/,$p' >/out/hat
cat /tmp/config >/home/aiko/.config/shakematch/config

as_owner 'SYSTEMD_OFFLINE=1 systemctl --user enable shakematch'; systemctl start login
until as_owner 'shakematch status --json' >/out/at-login; do sleep 1; done
"""
# What logging in starts.
LOGIN_UNIT = """
[Unit]
DefaultDependencies=no
[Service]
User=aiko
Delegate=yes
RuntimeDirectory=aiko
Environment=XDG_RUNTIME_DIR=/run/aiko
ExecStart=/lib/systemd/systemd --user
"""
SERVICE_UNIT = """
[Unit]
DefaultDependencies=no
Wants=systemd-udevd.service systemd-journald.service
After=systemd-udevd.service systemd-journald.service
SuccessAction=poweroff-immediate
FailureAction=poweroff-immediate
[Service]
Type=oneshot
TimeoutStartSec=300
ExecStart=sh -e /test/script
ExecStopPost=journalctl --no-pager --output cat --unit shakematch@aiko
StandardOutput=append:/out/log
"""
BOOT = """
mkdir /system; mount -t ext4 /dev/vdb /system; mount --bind /out /system/out
unshare --pid --fork --mount chroot /system /lib/systemd/systemd --unit=test.service
cat /out/log
"""


def test_the_badge_guide_and_the_user_unit_work_under_systemd(fresh_root, tmp_path):
    need("mke2fs")
    test = fresh_root / "test"
    for folder in test, fresh_root / "out":
        folder.mkdir()
    build_player(test)
    (test / "rest").write_text(DUALSENSE.reports(still(3)))
    (test / "shake").write_text(DUALSENSE.reports(joined(read_motion(RECORDINGS / "shake-aiko.csv"), still(2))))
    *guide, hat_guide = code_blocks("Docs/Guides/badge.md", "sh")
    (test / "guide").write_text("".join(guide))
    (test / "hat-guide").write_text(hat_guide)
    (test / "hat").write_text("x (g),y (g),z (g)\n" + "".join(lines(4.5, strength=2.5)).replace("1000\r", "1"))
    (test / "script").write_text(SERVICE_TEST)
    (fresh_root / "etc/systemd/system/test.service").write_text(SERVICE_UNIT)
    (fresh_root / "etc/systemd/system/login.service").write_text(LOGIN_UNIT)
    install_module("industrialio", fresh_root)
    inside(
        fresh_root,
        "useradd --create-home aiko; echo 'aiko ALL=NOPASSWD: ALL' >/etc/sudoers.d/aiko; echo pi >/etc/hostname;"
        "echo 127.0.0.1 localhost pi >/etc/hosts; systemctl mask systemd-udev-trigger ldconfig;"
        "runuser aiko -c 'cd; mkdir -p .config/shakematch; touch secret;"
        " echo peer = 127.0.0.1:4100 >.config/shakematch/config'",
    )
    image = tmp_path / "system.img"
    run("mke2fs", "-q", "-t", "ext4", "-d", fresh_root, image, "700M")
    try:
        out = run_in_vm(BOOT, tmp_path, ["crc32c_generic", "ext4", "evdev", "uhid", "hid-playstation"], disks=[image])
    finally:
        image.unlink()

    # As the guide builds it, the badge gives nothing to a device that only claims a shake.
    assert json.loads((out / "stranger.json").read_text()) == []
    (ben,), (aiko,) = (json.loads((out / f"{name}.json").read_text()) for name in ["aiko", "ben"])
    # With the button, one meeting came from the sensor, and one from the owner's `shake`.
    assert (ben["profile"]["userName"], ben["timesMet"]) == ("Ben", 2)
    assert (aiko["profile"]["userName"], aiko["profile"]["title"]) == ("Aiko Tanaka", "Captain")
    flashes = {name: "".join((out / name).read_text().split()).count("01") for name in ["hook", "light"]}
    # The light is sampled too slowly to count each pulse of its two flutters.
    assert flashes["hook"] == 6 and flashes["light"] > 12
    assert "iio" not in (out / "drivers-before").read_text().split()
    assert "No such device" in (out / "late-sensor").read_text()
    assert (out / "hat").read_text().count("Shaking") >= 2
    assert json.loads((out / "at-login").read_text())["running"]
    assert re.fullmatch(r"Uid:(\s1000){4}\nCapEff:\s0+\nNoNewPrivs:\s1\nSeccomp:\s2\n", (out / "status").read_text())
    assert (out / "visible").read_text().split() == [".config", ".local"]
    assert (out / "result").read_text() == "success\n"
