#!/bin/sh
# Prints MIRROR, or else the Debian mirror that apt uses here. On Ubuntu that is none, and mmdebstrap takes its own.
# shellcheck disable=SC2016 # apt expands this.
echo "${MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}"
