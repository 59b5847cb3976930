#!/bin/bash
# Runs a shell script as root on the distribution's own kernel, under QEMU with no network, and exits with its status.
#
#   vm.sh [OPTION]... SCRIPT
#     --module NAME        load this kernel module first; NAME:ARG=VALUE gives it an argument
#     --program FILE       copy a program into /bin with its libraries; FILE:NAME renames it
#     --file PATH          copy a file or a folder into /data; PATH:/WHERE puts it elsewhere
#     --disk IMAGE         attach a raw disk image; the first is /dev/vdb
#     --out FOLDER         copy what the script leaves in /out (up to 64 MB) to this folder
#     --timeout SECONDS    give up after this long, with status 124 (default 300)
#   vm.sh --check          only find out whether this host can run the VM
#   vm.sh --install-module NAME ROOT    only put a module into the system at ROOT, for its own modprobe
#
# Status 77 means that it can't, and standard error says why. The script runs under busybox.
# The guest's clock counts instructions, two nanoseconds each, and skips idle time. So a busy host changes nothing
# that the guest can see, and sleeping is free.
# Needs qemu-system-x86, busybox-static, cpio and kmod. The kernel's package is unpacked in a cache, never installed.
set -euo pipefail
export PATH=$PATH:/usr/sbin:/sbin
kernel=${KERNEL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/shakematch-kernel}/root

skip() {
    echo "The VM can't run here: $1." >&2
    exit 77
}

fetch_kernel() {
    local package
    package=$(apt-cache depends linux-image-amd64 2>/dev/null | awk '/Depends: linux-image/ { print $2; exit }') || true
    [ -n "$package" ] || skip "apt offers no linux-image-amd64, Debian's kernel"
    (cd "$work" && apt-get download "$package" >/dev/null 2>&1) || skip "$package could not be downloaded"
    dpkg-deb -x "$work/$package"_*.deb "$work/kernel"
    [ -d "$work/kernel/lib" ] || ln -s usr/lib "$work/kernel/lib"
    depmod -b "$work/kernel" "$(ls "$work/kernel/lib/modules")"
    rm -rf "$kernel.part"
    mv "$work/kernel" "$kernel.part"
    mv "$kernel.part" "$kernel"
}

check_host() {
    [ "$(uname -m)" = x86_64 ] || skip "its kernel is for x86-64, and this host's programs are not"
    for tool in qemu-system-x86_64 busybox cpio depmod apt-get; do
        command -v "$tool" >/dev/null || skip "$tool is not installed"
    done
    mkdir -p "${kernel%/*}"
    (flock 9 && { [ -d "$kernel" ] || fetch_kernel; }) 9>"$kernel.lock" || exit
}

add_program() {
    local file=${1%%:*} name=${1##*[/:]}
    cp -L "$file" "$root/bin/$name"
    { ldd "$file" 2>/dev/null || true; } | awk '/=> \// { print $3 }' | xargs -r cp -Lut "$root/lib"
}

add_file() {
    local target=/data/${1##*/}
    [[ $1 != *:* ]] || target=${1#*:}
    mkdir -p "$root${target%/*}"
    cp -rL "${1%%:*}" "$root$target"
}

# Prints the commands that load a module, after those that it depends on.
add_module() {
    local name=${1%%:*} argument=
    [[ $1 != *:* ]] || argument=${1#*:}
    modprobe -C /dev/null -d "$kernel" -S "$version" --show-depends "$name" ${argument:+"$argument"} |
        while read -r verb file arguments; do
            if [ "$verb" != insmod ] || [ -e "$root/modules/${file##*/}" ]; then continue; fi
            cp "$file" "$root/modules/"
            echo "insmod /modules/${file##*/} $arguments"
        done
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
check_host
[ "${1:-}" != --check ] || exit 0

version=$(ls "$kernel/lib/modules")
if [ "${1:-}" = --install-module ]; then
    modprobe -C /dev/null -d "$kernel" -S "$version" --show-depends "$2" | awk '$1 == "insmod" { print $2 }' |
        xargs install -D -m 644 -t "$3/lib/modules/$version"
    depmod -b "$3" "$version" 2>/dev/null
    exit
fi

root=$work/root
mkdir -p "$root"/{bin,data,dev,etc,lib,lib64,modules,out,proc,run,sys,tmp}
chmod 1777 "$root"/{out,tmp}
cp -L /lib64/ld-linux-x86-64.so.2 "$root/lib64/"
add_program "$(command -v busybox)"
modules=(virtio_pci virtio_blk virtio_rng)
disks=(-drive "file=$work/disk,format=raw,if=virtio")
out=
timeout=300
while [ $# -gt 1 ]; do
    case $1 in
    --module) modules+=("$2") ;;
    --program) add_program "$2" ;;
    --file) add_file "$2" ;;
    --disk) disks+=(-drive "file=${2//,/,,},format=raw,if=virtio") ;;
    --out) out=$2 ;;
    --timeout) timeout=$2 ;;
    *) break ;;
    esac
    shift 2
done
if [ $# != 1 ]; then
    echo "Usage: vm.sh [OPTION]... SCRIPT. The head of this file lists the options." >&2
    exit 2
fi
cp "$1" "$root/script"

{
    echo '#!/bin/busybox sh'
    echo 'export PATH=/bin HOME=/tmp'
    echo '/bin/busybox --install -s /bin'
    echo 'mount -t devtmpfs dev /dev; mount -t proc proc /proc; mount -t sysfs sys /sys; ip link set lo up'
    for module in "${modules[@]}"; do add_module "$module"; done
    echo 'sh /script; echo $? >/out/.status'
    echo 'tar c -C /out . >/dev/vda; sync; dmesg -n 1; poweroff -f'
} >"$root/init"
chmod +x "$root/init"
(cd "$root" && find . | cpio -o -H newc -R 0:0 --quiet) >"$work/initrd"
truncate -s 64M "$work/disk"

timeout --foreground "$timeout" qemu-system-x86_64 -accel tcg -icount shift=1,sleep=off -rtc clock=vm -cpu Nehalem \
    -device virtio-rng-pci -m 1024 -nic none -nodefaults -display none -serial stdio -no-reboot \
    "${disks[@]}" -kernel "$kernel/boot/vmlinuz-$version" -initrd "$work/initrd" \
    -append 'console=ttyS0 quiet panic=-1 mitigations=off cryptomgr.notests' </dev/null | tr -d '\r'

out=${out:-$work/out}
mkdir -p "$out"
tar xm --no-same-owner --no-overwrite-dir -f "$work/disk" -C "$out"
[ -f "$out/.status" ] || exit 125
exit "$(cat "$out/.status")"
