#!/bin/bash
# make-deb.sh PROGRAM FOLDER: packs the built program, and prints the package's path.
# For a program of another architecture, set DEB_HOST_ARCH, and what install.sh asks for.
set -euo pipefail
program=$(realpath "$1")
mkdir -p "$2"
out=$(realpath "$2")
cd "$(dirname "$0")/.."
umask 022

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/debian/shakematch
docs=$root/usr/share/doc/shakematch
version=$(${EMULATOR:+"$EMULATOR"} "$program" --version | cut -d' ' -f2)
export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}

Packaging/install.sh "$program" /usr "$root"
mkdir -p "$docs" "$root/DEBIAN"
cp -r --no-preserve=mode README.md Docs "$docs"
install -m 755 Packaging/debian/{postinst,prerm} "$root/DEBIAN"
cp Packaging/debian/control "$work/debian"
cat LICENSE - >"$docs/copyright" <<'END'

The program includes the Swift runtime and Foundation, copyright Apple Inc. and
the Swift project authors, under the Apache License 2.0 with the Runtime
Library Exception. See /usr/share/common-licenses/Apache-2.0.
END
printf 'shakematch (%s) unstable; urgency=medium\n\n  * Version %s.\n\n -- %s  %s\n' "$version" "$version" \
    "$(sed -n 's/^Maintainer: //p' "$work/debian/control")" "$(date -Ru -d "@$SOURCE_DATE_EPOCH")" \
    >"$work/debian/changelog"
gzip -9n <"$work/debian/changelog" >"$docs/changelog.gz"

cd "$work"
dpkg-shlibdeps --warnings=0 "$root/usr/bin/shakematch"
dpkg-gencontrol -P"$root"
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
dpkg-deb --root-owner-group -Zxz -z2 --build "$root" "$out" >/dev/null
echo "$out/shakematch_${version}_$(dpkg-architecture -qDEB_HOST_ARCH).deb"
