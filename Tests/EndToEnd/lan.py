"""Throw-away hosts in network namespaces, each with a D-Bus and an Avahi of its own.

Nothing here can reach the machine's own interfaces or daemons. It needs no root where user namespaces are allowed.
"""

import functools
import os
import subprocess

from harness import PATIENCE, ROOT, Process

IS_ROOT = os.geteuid() == 0
NEW_USER = [] if IS_ROOT else ["--user", "--map-root-user"]
SAME_USER = [] if IS_ROOT else ["--user", "--preserve-credentials"]
RIGS = ROOT / "Tests/Support/Rigs"
# The daemons must not outlive a test run that is killed.
WITH_PARENT = ["setpriv", "--pdeathsig", "KILL"]


@functools.cache
def namespaces_work():
    command = ["unshare", *NEW_USER, "--net", "--mount", "sh", "-c", "mount -t tmpfs t /run && ip link add type veth"]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


class Namespace:
    """A network and a /run of its own, which last while the holder's standard input stays open."""

    def __init__(self, name, launcher):
        self.name = name
        holder = Process([*launcher, "--net", "--mount", RIGS / "hold-namespace.sh"], name)
        holder.wait_for_text("ready")
        self.pid = holder.pid
        self.prefix = ["nsenter", f"--target={self.pid}", *SAME_USER, "--net", "--mount", f"--wd={ROOT}"]

    def shell(self, script):
        """Runs a shell script here, and returns its output."""
        command = [*self.prefix, "timeout", str(PATIENCE), "sh", "-ec", script]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == 0, f"{script}\n{done.stderr}"
        return done.stdout

    def start(self, *command, name=None, **options):
        return Process([*self.prefix, *command], name or f"{os.path.basename(command[0])} on {self.name}", **options)


class Host(Namespace):
    """Host N is `hN` at 10.77.0.N on `eth0`, whose other end is `vN` on the switch's `br0`."""

    def __init__(self, switch, number, wired):
        super().__init__(f"h{number}", [*switch.prefix, "unshare"])
        self.number, self.ip = number, f"10.77.0.{number}"
        self.bus = self.avahi = None
        if wired:
            switch.shell(
                f"ip link add v{number} type veth peer name eth0 netns {self.pid}; ip link set v{number} master br0 up"
            )
            self.shell(f"ip addr add {self.ip}/24 dev eth0; ip link set eth0 up")

    def start_bus(self):
        self.shell("rm -f /run/dbus/system_bus_socket")
        self.bus = self.start(
            *WITH_PARENT, "dbus-daemon", f"--config-file={RIGS}/bus.conf", "--print-address", name=f"{self.name} bus"
        )
        self.bus.wait_for_text("unix:")

    def start_avahi(self, host_name=None, ipv6=False, wait=True, publishing=True):
        self.shell(
            f"printf '[server]\\nhost-name={host_name or self.name}\\nuse-ipv6={'yes' if ipv6 else 'no'}\\n"
            "[wide-area]\\nenable-wide-area=no\\n[publish]\\npublish-workstation=no\\npublish-hinfo=no\\n"
            f"disable-user-service-publishing={'no' if publishing else 'yes'}\\n'"
            " > /run/avahi.conf; rm -f /run/avahi-daemon/pid"
        )
        options = ["-f", "/run/avahi.conf", "--no-drop-root", "--no-chroot", "--no-rlimits"]
        self.avahi = self.start(*WITH_PARENT, "avahi-daemon", *options, name=f"{self.name} avahi")
        if wait:
            self.wait_for_avahi()

    def wait_for_avahi(self):
        self.avahi.wait_for_text("Server startup complete")


class Lan:
    """Hosts on one bridge: `a, b = lan(2).hosts`. With `wired=False` they have loopback alone."""

    def __init__(self, count, avahi=True, wired=True, ipv6=False):
        self.switch = Namespace("switch", ["unshare", *NEW_USER])
        self.switch.shell("ip link add br0 type bridge mcast_snooping 0; ip link set br0 up")
        self.hosts = [Host(self.switch, number, wired) for number in range(1, count + 1)]
        for host in self.hosts if avahi else []:
            host.start_bus()
            host.start_avahi(ipv6=ipv6, wait=False)
        for host in self.hosts if avahi else []:
            host.wait_for_avahi()
