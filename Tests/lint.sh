#!/bin/bash
# Runs the linters on all code, and mypy on the Python that isn't a test.
set -euo pipefail
cd "$(dirname "$0")/.."

Packaging/install-packages.sh <(printf '%s\n' shellcheck python3-venv)
tools=.build/linters
if [ ! -x $tools/bin/mypy ]; then
    /usr/bin/python3 -m venv $tools
    $tools/bin/pip install --quiet ruff==0.17.8 mypy==2.5.0 numpy==1.26.4
fi

swift format lint --strict --recursive --parallel Package.swift Sources Tests Samples
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck
Tests/lint-pages.sh
$tools/bin/ruff check --quiet
$tools/bin/ruff format --quiet --check
# One folder at a time, since scripts in different folders may share a name.
git ls-files '*.py' ':!Tests/EndToEnd' | xargs dirname | sort -u | while read -r folder; do
    $tools/bin/mypy --strict --ignore-missing-imports --no-error-summary "$folder"/*.py
done
