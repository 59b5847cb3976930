#!/bin/sh
# install [--remove] [PREFIX]: copies this unpacked archive to PREFIX, by default ~/.local, or takes it away again.
# It needs no root, and never touches your cards or contacts.
set -eu
action=install
if [ "${1:-}" = --remove ]; then action=remove && shift; fi
case ${1:-} in -*) echo "Usage: $0 [--remove] [PREFIX]" >&2 && exit 2 ;; esac
mkdir -p "${1:-$HOME/.local}"
prefix=$(cd "${1:-$HOME/.local}" && pwd -P)
cd "$(dirname "$0")"
case $prefix in
"$(pwd -P)" | "$(pwd -P)"/*) echo "Cannot $action in $prefix: that is the archive itself. Name another folder." >&2 && exit 2 ;;
*[\"\$%\\\`\&\|]*) echo "Cannot $action in $prefix: a menu entry can't hold that path. Name a plainer one." >&2 && exit 2 ;;
esac

# An earlier version may have had other libraries.
rm -rf "${prefix:?}/lib/shakematch"
find bin lib share -type f | while read -r file; do
    # Removing it first lets a running program go on.
    rm -f "$prefix/$file"
    [ $action = install ] || continue
    mkdir -p "$prefix/${file%/*}"
    case $file in
    *.desktop | *.service) sed "s|@PREFIX@/bin/shakematch|\"$prefix/bin/shakematch\"|" "$file" >"$prefix/$file" ;;
    *) cp "$file" "$prefix/$file" ;;
    esac
done
[ $action = install ] || exit 0

"$prefix/bin/shakematch" --version
case :$PATH: in *:"$prefix/bin":*) ;; *) echo "To type it as shakematch, add $prefix/bin to your PATH." ;; esac
