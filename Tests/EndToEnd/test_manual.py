"""Help, the man page, the reference and the completions all follow the command table."""

import re
import subprocess

import pytest
from harness import ROOT, need, shakematch


def test_every_command_has_help_and_a_place_in_the_man_page(tmp_path):
    need("man")
    (tmp_path / "shakematch.1").write_text(shakematch("manual", "man").stdout)
    man = subprocess.run(["man", "--warnings", "-l", tmp_path / "shakematch.1"], capture_output=True, text=True)
    assert man.stderr == ""
    commands = re.findall(r"^  (\w+(?: \w+)?)  ", shakematch("--help").stdout, re.MULTILINE)
    assert {"demo", "run", "profile set", "received export", "doctor"} <= set(commands)
    for command in commands:
        text = shakematch(*command.split(), "--help").stdout
        assert f"Usage: shakematch {command}" in text and f"shakematch {command}" in man.stdout
        for option in re.findall(r"^  (--[\w-]+)", text, re.MULTILINE):
            assert option in man.stdout


def test_the_reference_is_current():
    assert (ROOT / "Docs/commands.md").read_text() == shakematch("manual", "markdown").stdout, "run `make reference`"


def bash(script, line):
    words = line.split(" ")
    ask = f"COMP_WORDS=({' '.join(map(repr, words))}); COMP_CWORD={len(words) - 1}; _shakematch; echo ${{COMPREPLY[*]}}"
    return subprocess.check_output(["bash", "-c", f"source {script}; {ask}"], text=True)


def fish(script, line):
    return subprocess.check_output(["fish", "--no-config", "-c", f"source {script}; complete -C '{line}'"], text=True)


def zsh(script, line):
    # zsh completes only in an interactive shell, so a second one runs in a pseudo-terminal.
    setup = f"fpath=({script.parent} \\$fpath); autoload compinit; compinit -u -D; PS1=; shakematch() echo GOT \\$@ END"
    drive = f"zmodload zsh/zpty; zpty z zsh -f -i; zpty -w z \"{setup}\"; zpty -w z $'{line}\\t'; "
    drive += "zpty -r z out '*GOT [a-z]*END*'; print -r -- ${out##*GOT}"
    return subprocess.check_output(["zsh", "-f", "-c", drive], text=True, timeout=60)


@pytest.mark.parametrize("shell", [bash, fish, zsh])
def test_completions(shell, tmp_path):
    need(shell.__name__)
    script = tmp_path / "_shakematch"
    script.write_text(shakematch("manual", shell.__name__).stdout)
    for line, expected in [
        ("shakematch doc", "doctor"),
        ("shakematch received ex", "export"),
        ("shakematch received --sin", "--since"),
        ("shakematch run --json --rep", "--replay"),
        ("shakematch run --match to", "together"),
        ("shakematch received export --format vc", "vcard"),
        (f"shakematch detect {ROOT}/Samples/Recordings/wal", "walking.csv"),
    ]:
        assert expected in shell(script, line), line
