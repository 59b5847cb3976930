#!/bin/bash
# Unpacks BlueZ for the virtual machine in a cache, and prints the folder. Nothing is installed or run on this host.
#
# In the folder, `own` has this distribution's daemon, tools and emulator, and `trixie` has Debian 13's emulator with
# the C library that it needs. Debian 12's emulator sends each advertisement once; Debian 13's repeats them.
# Status 77 means that the packages can't be had.
set -euo pipefail
cache=${XDG_CACHE_HOME:-$HOME/.cache}/shakematch-bluez

# unpack NAME [APT OPTION]... PACKAGE...
unpack() {
    local part=$cache/$1.part
    rm -rf "$part" && mkdir "$part"
    (cd "$part" && apt-get download "${@:2}" >/dev/null 2>&1) || return
    for package in "$part"/*.deb; do dpkg-deb -x "$package" "$part" && rm "$package"; done
    mv "$part" "$cache/$1"
}

# With lists of its own, from the mirror that this host uses.
unpack_trixie() {
    local lists=$cache/apt mirror
    # shellcheck disable=SC2016
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    mkdir -p "$lists/partial"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror trixie main" >"$cache/sources.list"
    local options=(-o "Dir::Etc::SourceList=$cache/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$lists"
        -o "Dir::Cache=$lists" -o Dir::State::status=/dev/null)
    apt-get "${options[@]}" update >/dev/null 2>&1 && unpack trixie "${options[@]}" bluez-test-tools libc6 || return
    rm -r "$lists"
}

mkdir -p "$cache"
exec 9>"$cache/lock"
flock 9
if ! { [ -d "$cache/own" ] || unpack own bluez bluez-test-tools; } || ! { [ -d "$cache/trixie" ] || unpack_trixie; }; then
    echo "Debian's packages bluez and bluez-test-tools could not be downloaded." >&2
    exit 77
fi
echo "$cache"
