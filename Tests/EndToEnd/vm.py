"""Runs a script on a real kernel through Tests/Support/Rigs/vm.sh."""

import subprocess
from collections.abc import Iterable
from pathlib import Path

from harness import unavailable

RIG = Path(__file__).resolve().parents[1] / "Support/Rigs/vm.sh"
CANNOT_RUN = 77


def install_module(name: str, root: Path) -> None:
    """Puts one of the VM's kernel modules into a system that it will boot, for that system's own modprobe to load."""
    result = subprocess.run([RIG, "--install-module", name, root], capture_output=True, text=True)
    if result.returncode == CANNOT_RUN:
        unavailable(result.stderr.strip())
    assert result.returncode == 0, result.stderr


def run_in_vm(
    script: str,
    folder: Path,
    modules: Iterable[str] = (),
    programs: Iterable[object] = (),
    files: Iterable[object] = (),
    disks: Iterable[object] = (),
    timeout: int = 900,
) -> Path:
    """Runs `script` in one boot and returns the folder that holds what it left in /out. Skips where no VM can run.

    The lists are vm.sh's --module, --program, --file and --disk.
    """
    out = folder / "out"
    (folder / "script").write_text(script)
    command = [str(RIG), "--out", str(out), "--timeout", str(timeout)]
    for option, values in [("--module", modules), ("--program", programs), ("--file", files), ("--disk", disks)]:
        for value in values:
            command += [option, str(value)]
    result = subprocess.run([*command, str(folder / "script")], capture_output=True, text=True, errors="replace")
    if result.returncode == CANNOT_RUN:
        unavailable(result.stderr.strip())
    print(result.stdout, result.stderr)
    assert result.returncode == 0, f"The VM's script ended with status {result.returncode}"
    return out
