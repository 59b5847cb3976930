#!/bin/bash
# Installs the distribution's Swift where there is no other, and says so where the one at hand is too old.
set -euo pipefail
cd "$(dirname "$0")"

too_old() {
    echo "$1, and shakematch needs 6.0 or later. Get it from https://www.swift.org/install/linux/" >&2
    exit 1
}

# OpenStack has a command named swift too.
if ! command -v swiftc >/dev/null; then
    offered=$(LC_ALL=C apt-cache policy swiftlang 2>/dev/null | sed -n 's/^ *Candidate: //p' || true)
    [[ $offered != [0-5].* ]] || too_old "Your distribution has Swift $offered"
    ./install-packages.sh swift-packages.txt || too_old "Swift could not be installed"
    command -v swiftc >/dev/null || too_old "There is no Swift here"
fi
version=$(swiftc --version 2>&1 | sed -nE 's/.*Swift version ([0-9.]+).*/\1/p')
[[ $version != [0-5].* ]] || too_old "This is Swift $version"
