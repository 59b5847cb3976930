#!/bin/bash
# debian13.sh [--fresh] ROOT COMMAND...: runs the command on a copy of this checkout, as an ordinary user with sudo, in
# the Debian 13 at the folder ROOT. That is made on first use, or anew with --fresh, and then has only git and make.
# Downloads are kept beside it.
set -euo pipefail
fresh=
if [ "${1:-}" = --fresh ]; then fresh=$1 && shift; fi
[ $# -ge 2 ] || { echo "Usage: $0 [--fresh] ROOT COMMAND..." >&2 && exit 2; }
[ "$(id -u)" = 0 ] || exec sudo --preserve-env=http_proxy,https_proxy,MIRROR "$0" ${fresh:+"$fresh"} "$@"

root=$(realpath -m "$1")
shift
downloads=$(dirname "$root")/downloads
packaging=$(realpath "$(dirname "$0")")
# In no machine's range of ordinary users, so that none of them owns files in a root where that user has sudo.
user=64813
PATH=$PATH:/usr/sbin

bootstrap() {
    printf '%s\n' mmdebstrap debian-archive-keyring rsync | "$packaging/install-packages.sh" -
    local mirror
    mirror=$("$packaging/debian-mirror.sh")
    unshare --mount mmdebstrap --variant=apt --include=git,make,sudo,passwd,mount trixie "$root" ${mirror:+"$mirror"}
    apt-config dump Acquire | sed -n '/::Proxy /p' >"$root/etc/apt/apt.conf.d/proxy"
    chroot "$root" useradd --create-home --key UID_MAX=65000 --uid $user builder
    echo 'builder ALL=(ALL) NOPASSWD:SETENV: ALL' >"$root/etc/sudoers.d/builder"
    echo 'Defaults !fqdn, env_keep += "http_proxy https_proxy"' >>"$root/etc/sudoers.d/builder"
    # The root shares the machine's network, so nothing that is installed there may start.
    printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d"
    touch "$root/.complete"
}

# enter ROOT DOWNLOADS COMMAND...: runs in namespaces of its own.
enter() {
    mount --bind "$1" "$1"
    mount --bind "$2" "$1/var/cache/apt/archives"
    cd "$1"
    mount -t proc proc proc
    mount -t sysfs sysfs sys
    mount -t devpts -o ptmxmode=666 devpts dev/pts
    mount -t tmpfs tmpfs dev/shm
    # Under chroot, the kernel would refuse the user namespaces that the tests make.
    pivot_root . mnt
    hash -r
    umount --lazy /mnt
    cd /home/builder/shakematch
    setpriv --reuid builder --regid builder --init-groups \
        env -i HOME=/home/builder USER=builder LANG=C.UTF-8 PATH=/usr/local/bin:/usr/bin \
        ${http_proxy:+"http_proxy=$http_proxy"} ${https_proxy:+"https_proxy=$https_proxy"} "${@:3}"
    # The shell stays, as the first process, to collect orphans.
    exit
}

mkdir -p "$downloads"
exec 9>"$root.lock"
flock 9
if [ -n "$fresh" ] || [ ! -e "$root/.complete" ]; then
    if [ -e "$root" ] && [ ! -e "$root.ours" ]; then echo "$root is in the way: it wasn't made here." >&2 && exit 1; fi
    touch "$root.ours"
    rm -rf --one-file-system "$root"
    bootstrap >&2
fi
cp --dereference --remove-destination /etc/hosts /etc/resolv.conf "$root/etc"
rsync --archive --delete --exclude=/.build --chown=$user:$user "$packaging/../" "$root/home/builder/shakematch"
unshare --mount --pid --kill-child bash -ec "$(declare -f enter); enter \"\$@\"" - "$root" "$downloads" "$@" 9>&-
