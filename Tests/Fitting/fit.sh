#!/bin/bash
# Fits the detector to a motion corpus:  Tests/Fitting/fit.sh CORPUS [--trial]
# The first run installs the training library into .build/fitting. Nothing else in the project needs it.
set -euo pipefail
here=$(dirname "$0")
tools=$here/../../.build/fitting

[ -d "$tools" ] || /usr/bin/python3 -m venv "$tools"
"$tools/bin/pip" install --quiet jax==0.10.2 jaxlib==0.10.2 optax==0.2.9 numpy==2.4.6
# Sums on one thread come in one order, so that the seed settles the result.
export OPENBLAS_NUM_THREADS=1 XLA_FLAGS='--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1'
exec "$tools/bin/python" -B "$here/fit.py" "$@"
