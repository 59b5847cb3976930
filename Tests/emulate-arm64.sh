#!/bin/bash
# emulate-arm64.sh PACKAGE: has apt unpack the package with what it depends on in Debian 13 for arm64, and nothing more.
# Then it runs the demo and the exchange tests on that under qemu-user.
set -euo pipefail
package=$(realpath "$1")
cd "$(dirname "$0")/.."
printf '%s\n' mmdebstrap debian-archive-keyring qemu-user | Packaging/install-packages.sh -
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
install -m 644 "$package" "$work/package.deb"

mirror=$(Packaging/debian-mirror.sh)
mmdebstrap --quiet --mode=chrootless --variant=extract --architectures=arm64 --include="$work/package.deb" \
    --hook-dir=/usr/share/mmdebstrap/hooks/file-mirror-automount trixie "$work/system" ${mirror:+"$mirror"}
# qemu prefers a file in this folder to the machine's own, so it holds only the programs and libraries.
mkdir "$work/root"
mv "$work/system/usr" "$work/root"
ln -s usr/lib "$work/root/lib"

# The program prints its own path in hints, which must lead back here.
cat >"$work/shakematch" <<END
#!/bin/sh
exec qemu-aarch64 -0 "\$0" -L "$work/root" "$work/root/usr/bin/shakematch" "\$@"
END
chmod +x "$work/shakematch"
"$work/shakematch" demo
SHAKEMATCH=$work/shakematch "${PYTHON:-/usr/bin/python3}" -m pytest -q -n 2 Tests/EndToEnd/test_exchange.py
