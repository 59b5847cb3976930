#!/bin/bash
# install-packages.sh LIST...: installs what the lists name and this machine lacks.
#
# A line is a Debian package, or alternatives parted by "|". A leading "?" marks one that may be unavailable, and a
# leading "@" one that holds a daemon: installing that would start it on the machine's own network, so it is only
# unpacked into .build/daemons, from where the tests run it in their own namespaces.
set -euo pipefail
daemons=$(cd "$(dirname "$0")/.." && pwd)/.build/daemons

if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Install the equivalents of the packages in: $*" >&2
    exit 0
fi

is_installed() { [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]; }
is_available() { [[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ [0-9] ]]; }
as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "There is no sudo here. As root, run: $*" >&2
        return 1
    fi
}

first_that() {
    local name names=${2#[?@]}
    for name in ${names//|/ }; do
        if "$1" "$name"; then echo "$name" && return; fi
    done
    return 1
}

missing=()
while read -r line; do
    first_that is_installed "$line" >/dev/null || [ -e "$daemons/${line#[?@]}.done" ] || missing+=("$line")
done < <(sed -E 's/ *#.*//; /^$/d' "$@")
[ ${#missing[@]} -gt 0 ] || exit 0

echo "These packages are missing: ${missing[*]#[?@]}"
as_root apt-get update -qq || echo "Cannot refresh the package lists; trying with those at hand." >&2
mkdir -p "$daemons"
install=() unpack=()
for line in "${missing[@]}"; do
    if ! name=$(first_that is_available "$line"); then
        echo "Your distribution has no package ${line#[?@]}." >&2
        [[ $line == [?@]* ]] || exit 1
        touch "$daemons/${line#[?@]}.done"
    elif [[ $line == @* ]]; then
        unpack+=("$name")
        for library in $(LC_ALL=C apt-cache depends "$name" | awk '/^ *Depends: lib/ {print $2}'); do
            is_installed "$library" || install+=("$library")
        done
    else
        install+=("$name")
    fi
done
[ ${#install[@]} -eq 0 ] ||
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${install[@]}" >/dev/null

cd "$daemons"
for name in "${unpack[@]}"; do
    apt-get download -qq "$name"
    dpkg-deb --extract "$name"_*.deb .
    rm "$name"_*.deb
    touch "$name.done"
done
