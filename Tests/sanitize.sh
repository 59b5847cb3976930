#!/bin/bash
# sanitize.sh [address|thread]...: runs the quick tests and the exchange tests under each sanitizer.
set -euo pipefail
cd "$(dirname "$0")/.."
[ $# -gt 0 ] || set -- address thread

# Swift's own crash handler would hang beside a sanitizer's. Threads that last as long as the program aren't leaks.
export SWIFT_BACKTRACE=enable=no TSAN_OPTIONS="halt_on_error=1 report_thread_leaks=0"
export LSAN_OPTIONS="suppressions=$PWD/Tests/leaks.supp print_suppressions=0"
for sanitizer in "$@"; do
    build=.build/sanitize-$sanitizer
    swift test --no-parallel --scratch-path "$build" --sanitize="$sanitizer" --disable-xctest
    SHAKEMATCH=$build/debug/shakematch SHAKEMATCH_UNIT_TESTS=$PWD/$build/debug/shakematchPackageTests.xctest \
        /usr/bin/python3 -m pytest -q -n 4 Tests/EndToEnd/test_{exchange,python_peer}.py \
        Tests/EndToEnd/test_network_avahi.py::test_the_wrapper_against_a_real_daemon
    NEARBY_PROGRAMS=$PWD/$build/debug /usr/bin/python3 -m pytest -q Tests/EndToEnd/test_nearby.py -k hurry
done
