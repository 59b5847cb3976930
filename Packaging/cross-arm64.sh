#!/bin/bash
# cross-arm64.sh [SWIFT-BUILD-OPTION...]: builds and packs the program for arm64, and prints the package itself as a tar
# archive. It adds that architecture to the system, so `make deb ARCH=arm64` runs it in a root made by debian13.sh.
set -euo pipefail
cd "$(dirname "$0")/.."
packaging=Packaging
triple=aarch64-unknown-linux-gnu
swift=$PWD/.build/swift-arm64

install_packages() {
    sudo dpkg --add-architecture arm64
    $packaging/install-swift.sh
    $packaging/install-packages.sh \
        <(printf '%s\n' pkgconf dpkg-dev binutils-aarch64-linux-gnu qemu-user libstdc++-14-dev:arm64) \
        <(sed -nE 's/ *#.*//; /^pkg-config/d; s/[^|]+/&:arm64/gp' $packaging/build-packages.txt)
}

# Swift's modules and static libraries come only with its compiler, which can't be installed beside this machine's own.
unpack_swift_libraries() {
    rm -rf "$swift.part"
    mkdir -p "$swift.part"
    (cd "$swift.part" && apt-get download -qq swiftlang:arm64 libswiftlang:arm64)
    for package in "$swift.part"/*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar -x -C "$swift.part" --exclude=./usr/libexec/swift/bin
        rm "$package"
    done
    cat >"$swift.part/destination.json" <<END
{"schemaVersion": "4.0", "targetTriples": {"$triple": {
    "sdkRootPath": "/",
    "swiftResourcesPath": "$swift/usr/libexec/swift/lib/swift",
    "swiftStaticResourcesPath": "$swift/usr/libexec/swift/lib/swift_static"}}}
END
    mv "$swift.part" "$swift"
}

{
    install_packages
    [ -d "$swift" ] || unpack_swift_libraries
    swift build --destination "$swift/destination.json" --pkg-config-path /usr/lib/aarch64-linux-gnu/pkgconfig \
        --product shakematch "$@"
    package=$(DEB_HOST_ARCH=arm64 EMULATOR=qemu-aarch64 STRIP=aarch64-linux-gnu-strip \
        $packaging/make-deb.sh .build/$triple/release/shakematch .build)
} >&2
tar -c -C .build "${package##*/}"
