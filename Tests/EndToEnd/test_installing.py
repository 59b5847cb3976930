"""What a stranger installs: the files, and the Debian package."""

import subprocess
from pathlib import Path

import pytest
from harness import PROGRAM, ROOT, need, unavailable

PACKAGING = ROOT / "Packaging"


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


@pytest.fixture(scope="module")
def release():
    if "libswiftCore" in run("ldd", PROGRAM):
        unavailable("needs the release build, which `make test` uses")
    return PROGRAM


def make_package(folder):
    need("dpkg-deb", "dpkg-shlibdeps")
    return Path(run(PACKAGING / "make-deb.sh", PROGRAM, folder).strip())


def test_make_install_honours_prefix_and_destdir(release, tmp_path):
    where = ["PREFIX=/opt/shake", f"DESTDIR={tmp_path}/stage"]
    run("make", "-C", ROOT, "--assume-old=build", "install", f"PROGRAM={release}", *where)
    prefix = tmp_path / "stage/opt/shake"
    assert "Ben Okafor" in run(prefix / "bin/shakematch", "demo", cwd="/", env={"TMPDIR": str(tmp_path)})
    assert "ExecStart=/opt/shake/bin/shakematch run" in (prefix / "lib/systemd/system/shakematch@.service").read_text()
    for name in ["shakematch.1.gz", "_shakematch", "shakematch.fish", "completions/shakematch", "70-shakematch.rules"]:
        assert next(prefix.rglob(name)).stat().st_size > 500
    assert "Exec=/opt/shake/bin/shakematch open" in (prefix / "share/applications/shakematch.desktop").read_text()
    assert "<svg" in (prefix / "share/icons/hicolor/scalable/apps/shakematch.svg").read_text()
    run("make", "-C", ROOT, "uninstall", *where)
    assert [path for path in prefix.rglob("*") if path.is_file()] == []


def test_the_package_has_no_lintian_errors(release, tmp_path):
    need("lintian")
    run("lintian", "--fail-on", "error", make_package(tmp_path))
