#!/bin/bash
# Checks the pages' scripts and styles: their JSDoc types with TypeScript, and the rest with Biome.
# With --write, Biome also formats them and makes its safe fixes.
set -euo pipefail
cd "$(dirname "$0")/.."

Packaging/install-packages.sh <(echo node-typescript)
# Debian has no Biome.
PATH=$PATH:$PWD/.build/biome/bin
if ! command -v biome >/dev/null && command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --prefix "$PWD/.build/biome" --channel conda-forge biome=2.4.10
fi

status=0
tsc --project Sources/Apps/Web/Pages/jsconfig.json || status=1
if command -v biome >/dev/null; then
    biome check --error-on-warnings "$@" Sources/Apps/Web/Pages || status=1
else
    echo "Biome was skipped: neither it nor micromamba is installed." >&2
fi
exit $status
