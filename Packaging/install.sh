#!/bin/bash
# install.sh PROGRAM PREFIX [DESTDIR]: installs the built program with all that goes with it.
# With --remove in place of PROGRAM it takes the same files away again. Users' data is never touched.
# For a program of another architecture, EMULATOR runs it and STRIP strips it.
set -euo pipefail
cd "$(dirname "$0")/.."
program=$1 prefix=$2 destination=${3:-}

# put MODE PATH COMMAND...: what the command prints becomes the file.
put() {
    local mode=$1 path=$destination$prefix/$2
    shift 2
    if [ "$program" = --remove ]; then
        rm -f "$path"
    else
        "$@" | (umask 022 && install -D -m "$mode" /dev/stdin "$path")
    fi
}

manual() { ${EMULATOR:+"$EMULATOR"} "$program" manual "$1"; }
man_page() { manual man | gzip -9n; }
with_prefix() { sed "s|@PREFIX@|$prefix|" "Packaging/$1"; }

put 755 bin/shakematch cat "$program"
put 644 share/man/man1/shakematch.1.gz man_page
put 644 share/bash-completion/completions/shakematch manual bash
put 644 share/fish/vendor_completions.d/shakematch.fish manual fish
if [ "$prefix" = /usr ]; then zsh=vendor-completions; else zsh=site-functions; fi
put 644 share/zsh/$zsh/_shakematch manual zsh
put 644 lib/udev/rules.d/70-shakematch.rules cat Packaging/70-shakematch.rules
put 644 lib/systemd/system/shakematch@.service with_prefix shakematch@.service
put 644 lib/systemd/system/shakematch-sense-hat@.service with_prefix shakematch-sense-hat@.service
put 644 lib/systemd/user/shakematch.service with_prefix shakematch.service
put 644 share/applications/shakematch.desktop with_prefix shakematch.desktop
put 644 share/icons/hicolor/scalable/apps/shakematch.svg cat Sources/Apps/Web/Pages/Common/icon.svg
put 755 share/shakematch/blink-led cat Samples/Hooks/blink-led
put 755 share/shakematch/sense-hat.py cat Samples/Boards/sense-hat.py
for recording in Samples/Recordings/*.csv; do
    put 644 "share/shakematch/recordings/${recording##*/}" cat "$recording"
done

[ "$program" != --remove ] || exit 0
"${STRIP:-strip}" --remove-section=.comment "$destination$prefix/bin/shakematch"
# Only these two prefixes are read by udev and systemd.
if [ -z "$destination" ] && [ "$(id -u)" = 0 ] && [[ $prefix == /usr || $prefix == /usr/local ]]; then
    Packaging/install-packages.sh <(echo acl)
    Packaging/debian/postinst configure
    echo "To let shakematch set an IIO sensor's rate, join its group: sudo adduser \$USER shakematch"
fi
