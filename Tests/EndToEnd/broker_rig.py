"""A real Mosquitto on a host of a `Lan`, started from a copy of Samples/Broker as an organiser would."""

import runpy
import shutil
import subprocess

from harness import RECORDINGS, ROOT, need
from lan import WITH_PARENT

PASSWORDS = {"guest": "open sesame 4711", "bridge": "troll-toll-0815"}
MOTION = runpy.run_path(str(RECORDINGS / "generate.py"))


class Broker:
    def __init__(self, host, folder):
        need("mosquitto", "mosquitto_passwd", "mosquitto_sub", "mosquitto_pub")
        self.host, self.folder, self.url = host, folder, f"mqtt://{host.ip}"
        self.process = None
        shutil.copytree(ROOT / "Samples/Broker", folder)
        (folder / "passwords").write_text("".join(f"{user}:{word}\n" for user, word in PASSWORDS.items()))
        subprocess.run(["mosquitto_passwd", "-U", folder / "passwords"], check=True)
        self.login = folder / "login"
        self.login.write_text(f"guest:{PASSWORDS['guest']}\n")
        self.options = ["--broker", self.url, "--broker-login", self.login]

    def enable(self, name, **blanks):
        """Switches on one of the examples in conf.d, with its blanks filled in."""
        text = (self.folder / f"conf.d/{name}.conf.example").read_text()
        for blank, value in blanks.items():
            text = text.replace(blank, value)
        (self.folder / f"conf.d/{name}.conf").write_text(text)
        return self

    def start(self):
        # Under an id that isn't root, Mosquitto doesn't try to become a user who can't read the folder.
        command = ["env", "-C", self.folder, "unshare", "--user", *WITH_PARENT, "mosquitto", "-c", "mosquitto.conf"]
        self.process = self.host.start(*command, name=f"mosquitto on {self.host.name}")
        self.process.wait_for_text(" running")
        return self

    def client(self, program, user, client_id):
        named = ["-i", client_id] if client_id else []
        return [program, "-h", self.host.ip, "-u", user, "-P", PASSWORDS[user], *named]

    def publish(self, topic, payload, *flags, user="bridge", client_id=None):
        """Returns once the broker has dealt with the message."""
        command = [*self.client("mosquitto_pub", user, client_id), "-q", "1", "-t", topic, *flags]
        subprocess.run([*self.host.prefix, *command, "-s" if payload else "-n"], input=payload, check=True, timeout=40)


class Onlooker:
    """A subscriber to `#`. With the bridge's login it gets every message."""

    def __init__(self, broker, user="bridge", client_id=None):
        command = [*broker.client("mosquitto_sub", user, client_id), "-d", "-t", "#", "-F", "got %t %x"]
        self.process = broker.host.start("stdbuf", "-oL", *command, name="onlooker")
        self.process.wait_for_text("Subscribed")

    @property
    def messages(self):
        """Each message's topic and payload."""
        words = [line.split(" ") for line in list(self.process.lines) if line.startswith("got ")]
        return [(topic, bytes.fromhex(payload)) for _, topic, payload in words]

    def wait_for(self, part_of_topic):
        self.process.wait_until(lambda: any(part_of_topic in topic for topic, _ in self.messages), part_of_topic)


def isolate(network, *hosts):
    """Keeps these hosts from each other, as a venue's Wi-Fi does. They still reach the rest."""
    network.switch.shell("; ".join(f"bridge link set dev v{host.number} isolated on" for host in hosts))


def recording(path, seed, hertz, starts=(1,), turned=False):
    """Writes synthetic shakes of 3 s. Two recordings with one seed and tempo were shaken as one."""
    shakes = [MOTION["shake"](seed, start, 3, hertz, 2.6, 1.0) for start in starts]

    def motion(time):
        return shakes[sum(time >= start for start in starts[1:])](time)

    MOTION["write"](path, "for a test", MOTION["turned"](motion, 1, 2) if turned else motion, starts[-1] + 6, 100)
    return path
