"""Runs the NearbyPeers sample apps and driver, which `swift test` builds, on the hosts of a `Lan`."""

import json
import os
from pathlib import Path

from harness import ROOT, Process, unavailable

FOLDER = Path(os.environ.get("NEARBY_PROGRAMS", ROOT / ".build/debug")).resolve()


def program(name):
    if not (FOLDER / name).exists():
        unavailable(f"needs {FOLDER / name}; run `swift build`")
    return FOLDER / name


class Driver(Process):
    """One `PeerSession`; see Tests/Support/NearbyDriver for the setup, the commands and the events."""

    def __init__(self, host, name, **setup):
        super().__init__([*host.prefix, program("NearbyDriver"), json.dumps({"name": name} | setup, default=str)], name)

    def begin(self, command, **fields):
        self.type(json.dumps({"command": command} | fields, default=str))

    def outcomes(self, command):
        return [event for event in list(self.events) if event.get("command") == command]

    def attempt(self, command, **fields):
        """Runs a command to its end, and returns its `done` or `failed` event."""
        before = len(self.outcomes(command))
        self.begin(command, **fields)
        self.wait_until(lambda: len(self.outcomes(command)) > before, f"the end of {command}")
        return self.outcomes(command)[before]

    def do(self, command, **fields):
        outcome = self.attempt(command, **fields)
        assert outcome["event"] == "done", outcome
        return outcome["result"]

    def story(self, peer, *kinds):
        """The events of these kinds about a peer, in order."""
        return [e["event"] for e in list(self.events) if e.get("peer") == peer and e["event"] in kinds]


def connected_pair(browsing_host, advertising_host, **setup):
    """Aiko, who only browses, has invited Ben, who only advertises."""
    aiko, ben = Driver(browsing_host, "Aiko", invites=True, **setup), Driver(advertising_host, "Ben", **setup)
    aiko.do("browse")
    ben.do("advertise")
    aiko.wait_for("connected", peer="Ben")
    ben.wait_for("connected", peer="Aiko")
    return aiko, ben
