#!/bin/bash
# make-archive.sh PROGRAM FOLDER: packs the built program with its libraries, and prints the archive's path.
# It runs from wherever it is unpacked, on any system whose glibc is at least as new as this one's.
set -euo pipefail
program=$(realpath "$1")
mkdir -p "$2"
out=$(realpath "$2")
cd "$(dirname "$0")/.."
umask 022

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
name=shakematch-$("$program" --version | cut -d' ' -f2)-$(uname -m)
root=$work/$name
docs=$root/share/doc/shakematch

# The prefix is known only on the other machine, so its placeholder stays.
Packaging/install.sh "$program" @PREFIX@ "$work/"
mv "$work/@PREFIX@" "$root"
mkdir -p "$docs" "$root"/{lib/shakematch,share/systemd}
mv "$root/lib/systemd/user" "$root/share/systemd"
mv "$root"/lib/udev/rules.d/* "$docs"
# Under ~/.local, this would be the user's data folder.
mv "$root/share/shakematch" "$docs/examples"
rm -r "$root"/lib/{systemd,udev}
cp -r --no-preserve=mode README.md LICENSE Docs "$docs"
install Packaging/install-from-archive.sh "$root/install"

# Besides those that it is linked to, the program loads these two on first use.
mapfile -t loaded < <(/sbin/ldconfig -p | awk '$1 ~ /^lib(microhttpd\.so\.12|systemd\.so\.0)$/ && !seen[$1]++ { print $NF }')
{ printf '%s\n' "${loaded[@]}" && ldd "$program" "${loaded[@]}" | awk '/=> \// { print $3 }'; } | sort -u |
    while read -r library; do
        package=$(dpkg --search "*/$(basename "$(realpath "$library")")" | sed -n '1s/:.*//p')
        # glibc must match the system's loader and its modules for names and character sets.
        [ "$package" != libc6 ] || continue
        install -m 644 "$library" "$root/lib/shakematch"
        install -D -m 644 "/usr/share/doc/$package/copyright" "$docs/libraries/$package"
        dpkg-query --show --showformat '${source:Package} ${source:Version}\n' "$package"
    done | sort -u >"$work/sources"
mv "$work/sources" "$docs/libraries/debian-source-packages"
# Unlike a run path, this also serves the libraries' own needs. Unlike LD_LIBRARY_PATH, no child inherits it.
# shellcheck disable=SC2016 # The loader expands this.
patchelf --force-rpath --set-rpath '$ORIGIN/../lib/shakematch' "$root/bin/shakematch"

tar --create --gzip --owner 0 --group 0 --sort name --file "$out/$name.tar.gz" --directory "$work" "$name"
echo "$out/$name.tar.gz"
