"""A card leaves only on its owner's yes: by command, by key in a terminal, or standing."""

import fcntl
import json
import os
import pty
import re
import select
import signal
import termios
import time
from pathlib import Path

import pytest
from harness import PROGRAM, RECORDINGS, Process, eventually, meet, shake
from nearby import program

# Long enough for a key to count as an answer.
READING_TIME = 0.6


def shown(device):
    return json.loads(device.command("status", "--json").stdout)


def common_code(runs, count=1):
    (code,) = {run.wait_for("confirm", count=count)["code"] for run in runs}
    return code


def test_by_default_both_see_one_code_and_nothing_crosses_before_the_second_yes(person):
    aiko, ben = person("Aiko"), person("Ben")
    runs = meet([aiko, ben], [], [])
    shake(aiko, ben)
    code = common_code(runs)
    assert re.fullmatch(r"\d{6}", code) and all(run.seen("confirm", needsAnswer=True) for run in runs)
    assert shown(aiko)["code"] == code and f"{code[:3]} {code[3:]}" in aiko.command("status").stdout
    aiko.command("accept", code[:3], code[3:])
    time.sleep(0.5)
    assert aiko.received() == ben.received() == []
    ben.command("accept")
    for run in runs:
        run.wait_for("state", state="sent")
    assert aiko.received_names() + ben.received_names() == ["Ben", "Aiko"]


def test_a_yes_can_give_another_card_fewer_fields_or_nothing_for_one_exchange(person):
    aiko, ben = person("Aiko"), person("Ben")
    aiko.command("profile", "set", "--phone", "112")
    aiko.command("profile", "new", "work")
    aiko.command("profile", "set", "--name", "Dr. Tanaka", "--handle", "GitHub: aiko", "--birthday", "05-09")
    work = aiko.profile()
    aiko.command("profile", "use", "main")
    runs = meet([aiko, ben], [], ["--no-confirm"])
    assert 'your card "main" (name, id, phones)' in aiko.command("status").stdout

    def exchange(count, *flags):
        shake(aiko, ben, seconds=1)
        assert runs[0].wait_for("confirm", count)["card"] == "main"
        assert "no card called" in aiko.command("accept", "--card", "club", status=1).stderr
        aiko.command("accept", *flags)
        for run in runs:
            run.wait_for("shakeEnded", count)
        eventually(lambda: shown(aiko)["phase"] == shown(ben)["phase"] == "exchanged")
        time.sleep(1.5)
        return ben.received()

    assert exchange(1, "--receive-only") == []
    assert exchange(2, "--share", "name")[0]["profile"] == {"userName": "Aiko", "userID": None, "userImage": None}
    assert exchange(3, "--card", "work")[1]["profile"] == work
    other, usual = exchange(4)
    assert usual["profile"] == aiko.profile() and usual["device"] != other["device"]
    assert [meeting.get("gave") for meeting in aiko.received()[0]["meetings"]] == [None, "main", "work", "main"]


def test_a_stranger_who_only_runs_shake_gets_nothing_and_plants_nothing(person):
    aiko, stranger = person("Aiko"), person("Stranger")
    runs = meet([aiko, stranger], [], ["--no-confirm"])
    shake(aiko, stranger)
    common_code(runs)
    runs[0].wait_for("shakeEnded")
    assert runs[1].seen("confirm", needsAnswer=False)
    aiko.command("decline")
    runs[1].wait_for("noMatch", reason="declined")
    assert aiko.received() == stranger.received() == []


@pytest.mark.parametrize(("ending", "reason"), [("decline", "declined"), ("stop", "left"), ("kill", "left")])
def test_a_partner_who_declines_or_leaves_is_reported_within_a_second(person, ending, reason):
    aiko, ben = person("Aiko"), person("Ben")
    first, second = meet([aiko, ben], [], [])
    shake(aiko, ben)
    common_code([first, second])
    aiko.command("accept")
    second.popen.kill() if ending == "kill" else ben.command(ending)
    ended = time.time()
    outcome = first.wait_for("noMatch")
    assert outcome["reason"] == reason and outcome["time"] - ended < 1
    assert aiko.received() == ben.received() == []


def test_an_answer_to_an_old_code_is_refused(person):
    aiko, ben = person("Aiko"), person("Ben")
    runs = meet([aiko, ben], [], ["--no-confirm"])
    assert "no code" in aiko.command("accept", status=1).stderr
    shake(aiko, ben, seconds=2)
    old = common_code(runs)
    aiko.command("decline", old)
    for run in runs:
        run.wait_for("noMatch")
        run.wait_for("shakeEnded")
    time.sleep(1.5)
    shake(aiko, ben)
    new = common_code(runs, count=2)
    for answer in ["accept", "decline"]:
        assert "not on show" in aiko.command(answer, old, status=1).stderr
    assert shown(aiko)["code"] == new and ben.received() == []
    aiko.command("accept", new)
    runs[1].wait_for("received", userName="Aiko")


def test_among_four_one_of_each_couple_picks_and_a_wrong_pick_is_taken_back(person):
    people = aiko, ben, cleo, dev = [person(name) for name in ["Aiko", "Ben", "Cleo", "Dev"]]
    runs = dict(zip(people, meet(people, [], [], [], []), strict=True))
    shake(*people)
    numbers = {device: run.wait_for("choose")["number"] for device, run in runs.items()}
    for run in runs.values():
        run.wait_for("shakeEnded")
    assert numbers[ben] in aiko.command("status").stdout
    unused = next(number for number in map(str, range(1000, 1005)) if number not in numbers.values())
    assert "Nobody near has" in aiko.command("pick", unused, status=1).stderr

    def pick(device, other):
        device.command("pick", numbers[other])
        return eventually(lambda: (code := shown(other).get("code")) == shown(device).get("code") and code)

    wrong = pick(aiko, cleo)
    right = pick(aiko, ben)
    eventually(lambda: not shown(cleo).get("code"))
    cleo.command("accept", wrong, status=1)
    for couple, code in [((aiko, ben), right), ((cleo, dev), pick(dev, cleo))]:
        for device in couple:
            device.command("accept", code)
    for run in runs.values():
        run.wait_for("state", state="sent")
        assert len(run.seen("shakeBegan")) == 1
    assert [device.received_names() for device in people] == [["Ben"], ["Aiko"], ["Dev"], ["Cleo"]]


def test_no_confirm_gives_nothing_when_several_shake(person):
    people = [person(name) for name in ["Aiko", "Ben", "Cleo"]]
    runs = meet(people, ["--no-confirm"], [], [])
    shake(*people)
    runs[0].wait_for("noMatch", reason="ambiguous")
    assert not runs[0].seen("choose") and not any(device.received() for device in people)


def test_a_group_is_asked_once_with_its_size(person):
    people = [person(name) for name in ["Aiko", "Ben", "Cleo"]]
    runs = meet(people, *[["--match", "group"]] * 3)
    shake(*people)
    questions = [run.wait_for("confirm", needsAnswer=True) for run in runs]
    assert [question["devices"] for question in questions] == [2, 2, 2]
    assert not any(device.received() for device in people)
    for device, question in zip(people, questions, strict=True):
        device.command("accept", question["code"])
    for run in runs:
        run.wait_for("received", count=2)
        assert len(run.seen("confirm", needsAnswer=True)) == 1


@pytest.mark.parametrize(
    ("configuration", "flags", "asks"),
    [
        ("confirm = false", [], True),
        ("no-confirm = true", ["--confirm"], True),
        ("confirm = true", ["--no-confirm"], False),
    ],
)
def test_the_command_line_overrules_the_file_and_an_old_false_still_asks(person, tmp_path, configuration, flags, asks):
    (tmp_path / "config").write_text(configuration)
    aiko, ben = person("Aiko"), person("Ben")
    first, _ = meet([aiko, ben], ["--config", tmp_path / "config", *flags], [])
    shake(aiko, ben)
    assert first.wait_for("confirm")["needsAnswer"] is asks


@pytest.mark.parametrize("typed", ["y", "n", None], ids=["yes", "no", "nobody there"])
def test_the_gift_sample_gives_only_on_a_yes_to_its_question(lan, typed):
    a, b = lan(2).hosts
    replay = ["--replay", RECORDINGS / "shake-aiko.csv"]
    asked = a.start(program("gift-swap"), "tea", *replay)
    unasked = b.start(program("gift-swap"), "cake", "--no-confirm", *replay)
    asked.type("y")
    asked.wait_for_text("Does the other device show")
    asked.type(typed) if typed else asked.popen.stdin.close()
    assert [asked.finish(), unasked.finish()] == ([0, 0] if typed == "y" else [3, 3])
    assert ("Got tea" in unasked.text) == (typed == "y")


class Terminal:
    """An interactive shell on a pseudo-terminal. It is dash, which never mends the terminal's settings itself."""

    def __init__(self):
        self.master, self.slave = pty.openpty()
        self.output = b""
        self.shell = Process(
            ["dash", "-i"],
            stdin=self.slave,
            stdout=self.slave,
            stderr=self.slave,
            env=os.environ | {"TERM": "xterm", "NO_COLOR": ""},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )

    def type(self, keys):
        os.write(self.master, keys.encode())

    def expect(self, pattern):
        """Waits for the pattern in the plain text, forgets all up to it, and returns the match."""

        def found():
            while select.select([self.master], [], [], 0)[0]:
                self.output += os.read(self.master, 65536)
            self.output = re.sub(rb"\x1b\[[\d;]*[mK]", b"", self.output)
            return re.search(pattern.encode(), self.output)

        match = eventually(found)
        self.output = self.output[match.end() :]
        return match.group(match.lastindex or 0).decode()

    @property
    def edits_lines(self):
        wanted = termios.ICANON | termios.ECHO
        return termios.tcgetattr(self.slave)[3] & wanted == wanted

    def run(self, device, *peers):
        flags = " ".join(f"--peer {peer.address}" for peer in peers)
        self.type(f"{PROGRAM} run --data-dir {device.folder} --no-discovery --listen 127.0.0.1:0 {flags}\n")
        for _ in peers:
            self.expect("is near")


@pytest.fixture
def terminal():
    made = Terminal()
    yield made
    for child in Path(f"/proc/{made.shell.pid}/task/{made.shell.pid}/children").read_text().split():
        os.kill(int(child), signal.SIGKILL)
    os.close(made.master)
    os.close(made.slave)


def test_one_key_answers_but_not_one_typed_ahead(person, terminal):
    aiko, ben = person("Aiko"), person("Ben")
    second = ben.start("--no-confirm")
    terminal.run(aiko, second)
    terminal.type("y\ny")
    shake(aiko, ben)
    code = second.wait_for("confirm")["code"]
    terminal.expect(f"(?s)██.*{code[:3]} {code[3:]}.*Press y or n")
    time.sleep(READING_TIME)
    assert ben.received() == [] and not terminal.edits_lines
    terminal.type("y")
    second.wait_for("received", userName="Aiko")
    eventually(lambda: terminal.edits_lines)


def test_a_key_stands_in_for_the_shake_once_a_peer_has_shaken_alone(person, terminal):
    aiko, ben = person("Aiko"), person("Ben")
    second = ben.start("--no-confirm")
    terminal.run(aiko, second)
    shake(ben, seconds=0.1)
    terminal.expect("you can press s")
    eventually(lambda: not terminal.edits_lines)
    terminal.type("s")
    shake(ben)
    terminal.expect("Press y or n")


def test_typed_digits_pick_the_partner(person, terminal):
    aiko, ben, cleo = person("Aiko"), person("Ben"), person("Cleo")
    second, third = meet([ben, cleo], [], [])
    terminal.run(aiko, second, third)
    shake(aiko, ben, cleo)
    terminal.expect("Which number")
    for run in second, third:
        run.wait_for("shakeEnded")
    terminal.type("0\x7f" + second.wait_for("choose")["number"])
    ben.command("accept", terminal.expect(r"show +(\d{3} \d{3})"))
    time.sleep(READING_TIME)
    terminal.type("y")
    second.wait_for("received", userName="Aiko")


@pytest.mark.parametrize("ending", ["\x03", "\x1c"], ids=["Ctrl-C", "Ctrl-backslash"])
def test_the_terminal_is_given_back_on_suspend_and_at_the_end(person, terminal, ending):
    aiko, ben = person("Aiko"), person("Ben")
    terminal.type("ulimit -c 0; export SWIFT_BACKTRACE=enable=no\n")
    terminal.run(aiko, ben.start())
    shake(aiko, ben)
    terminal.expect("Press y or n")
    for keys, edits_lines in [("", False), ("\x1a", True), ("bg; fg\n", False), (ending, True)]:
        terminal.type(keys)
        eventually(lambda wanted=edits_lines: terminal.edits_lines == wanted)
        if keys == "\x1a":
            terminal.expect("Stopped")
