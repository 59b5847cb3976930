#!/bin/sh
# Furnishes the fresh network and mount namespaces that it was started in, and holds them until its input closes.
set -eu
if [ "$(readlink /proc/self/ns/mnt)" = "$(readlink "/proc/$PPID/ns/mnt" 2>/dev/null)" ]; then
    echo "Start this through unshare --net --mount." >&2
    exit 2
fi
mount -t tmpfs tmpfs /run
mkdir /run/dbus /run/avahi-daemon
# avahi-daemon hands its folder to the user avahi, who may not exist, and has no id in a user namespace.
{ grep -v ^avahi: /etc/passwd && echo avahi:x:0:0::/:/bin/false; } >/run/passwd
{ grep -v ^avahi: /etc/group && echo avahi:x:0:; } >/run/group
mount --bind /run/passwd /etc/passwd
mount --bind /run/group /etc/group
ip link set lo up
echo ready
exec cat
