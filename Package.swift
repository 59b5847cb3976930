// swift-tools-version: 6.0
import PackageDescription

/// A Swift target in `Sources`.
func library(_ name: String, in folder: String, uses: [Target.Dependency] = [], exclude: [String] = []) -> Target {
    .target(name: name, dependencies: uses, path: "Sources/" + folder, exclude: exclude)
}

/// The module for a C library, in `Sources/System/C`. Without `pkgConfig`, its module map or shim does the linking.
func cLibrary(_ name: String, apt: String, pkgConfig: String? = nil) -> Target {
    .systemLibrary(
        name: "CShake" + name, path: "Sources/System/C/" + name, pkgConfig: pkgConfig, providers: [.apt([apt])])
}

/// The tests of a target, in the folder of `Tests/Unit` that mirrors its own.
func unitTests(of name: String, in folder: String, uses: [Target.Dependency] = []) -> Target {
    .testTarget(
        name: name + "Tests", dependencies: [.target(name: name), "ShakeTestSupport"] + uses,
        path: "Tests/Unit/" + folder)
}

let system: [Target] = [
    library("ShakeSystem", in: "System", uses: ["CShakeLinux"], exclude: ["C"]),
    unitTests(of: "ShakeSystem", in: "System"),
    .target(name: "CShakeFiles", path: "Sources/System/C/Files", cSettings: [.headerSearchPath("../../../..")]),
    cLibrary("Linux", apt: "libc6-dev"),
    cLibrary("OpenSSL", apt: "libssl-dev", pkgConfig: "openssl"),
]

let core: [Target] = [
    library("ShakeMotion", in: "Core/Motion"),
    unitTests(of: "ShakeMotion", in: "Core/Motion"),

    library("ShakeText", in: "Core/Text", uses: ["CShakeText"]),
    // SwiftPM warns of a flag in its pkg-config file.
    cLibrary("Text", apt: "libutf8proc-dev"),

    library("ShakeProfiles", in: "Core/Profiles", uses: ["ShakeText"]),
    unitTests(of: "ShakeProfiles", in: "Core/Profiles"),

    library("ShakeGuests", in: "Core/Guests", uses: ["ShakeMotion", "ShakeProfiles"]),
    unitTests(of: "ShakeGuests", in: "Core/Guests"),

    library("ShakeProtocol", in: "Core/Protocol", uses: ["ShakeMotion"]),
    unitTests(of: "ShakeProtocol", in: "Core/Protocol", uses: ["ShakeSimulator", "PeerLinks"]),
]

let input: [Target] = [
    library("ShakeEvdev", in: "Input/Evdev", uses: ["ShakeMotion"]),
    unitTests(of: "ShakeEvdev", in: "Input/Evdev"),

    library(
        "ShakeRecordings", in: "Input/Recordings",
        uses: ["ShakeMotion", "ShakeEvdev", "ShakeText", "ShakeSystem", "CShakeZlib", "CShakeZip"]),
    unitTests(of: "ShakeRecordings", in: "Input/Recordings", uses: ["ShakeMotion"]),
    cLibrary("Zip", apt: "libzip-dev", pkgConfig: "libzip"),
    cLibrary("Zlib", apt: "zlib1g-dev", pkgConfig: "zlib"),

    library(
        "ShakeSensors", in: "Input/Sensors", uses: ["ShakeMotion", "ShakeRecordings", "ShakeSystem", "CShakeEvdev"]),
    unitTests(of: "ShakeSensors", in: "Input/Sensors"),
    cLibrary("Evdev", apt: "libevdev-dev", pkgConfig: "libevdev"),

    library("ShakeReplay", in: "Input/Replay", uses: ["ShakeMotion", "ShakeRecordings", "ShakeSensors"]),
    unitTests(of: "ShakeReplay", in: "Input/Replay"),
]

let network: [Target] = [
    library("PeerLinks", in: "Network/PeerLinks", uses: ["ShakeSystem", "CShakeOpenSSL"]),
    unitTests(of: "PeerLinks", in: "Network/PeerLinks", uses: ["PeerLinksLAN"]),

    library("PeerLinksLAN", in: "Network/LAN", uses: ["PeerLinks", "ShakeSystem", "CShakeAvahi"]),
    unitTests(of: "PeerLinksLAN", in: "Network/LAN"),
    // SwiftPM warns of a flag in Avahi's pkg-config file.
    cLibrary("Avahi", apt: "libavahi-client-dev"),

    library("PeerLinksBroker", in: "Network/Broker", uses: ["PeerLinks", "CShakeMosquitto", "CShakeOpenSSL"]),
    unitTests(of: "PeerLinksBroker", in: "Network/Broker"),
    cLibrary("Mosquitto", apt: "libmosquitto-dev", pkgConfig: "libmosquitto"),

    library("ShakeBus", in: "Network/Bus", uses: ["ShakeSystem", "CShakeSystemd"]),
    unitTests(of: "ShakeBus", in: "Network/Bus"),
    // Its shim loads it on first use.
    cLibrary("Systemd", apt: "libsystemd-dev"),

    library("PeerLinksBluetooth", in: "Network/Bluetooth", uses: ["PeerLinks", "ShakeBus", "CShakeBluetooth"]),
    unitTests(of: "PeerLinksBluetooth", in: "Network/Bluetooth"),
    cLibrary("Bluetooth", apt: "libbluetooth-dev"),

    library("NearbyPeers", in: "Network/NearbyPeers", uses: ["PeerLinksLAN", "ShakeSystem", "CShakeOpenSSL"]),
    unitTests(of: "NearbyPeers", in: "Network/NearbyPeers"),
]

let storage: [Target] = [
    library(
        "ShakeStore", in: "Storage/Store", uses: ["ShakeProfiles", "ShakeSystem", "CShakeSQLite", "CShakeOpenSSL"]),
    unitTests(of: "ShakeStore", in: "Storage/Store"),
    cLibrary("SQLite", apt: "libsqlite3-dev", pkgConfig: "sqlite3"),

    library("ShakePictures", in: "Storage/Pictures", uses: ["ShakeProfiles", "CShakeJPEG", "CShakePNG"]),
    unitTests(of: "ShakePictures", in: "Storage/Pictures"),
    cLibrary("JPEG", apt: "libturbojpeg0-dev", pkgConfig: "libturbojpeg"),
    cLibrary("PNG", apt: "libpng-dev", pkgConfig: "libpng"),
]

let engine: [Target] = [
    library(
        "ShakeMatch", in: "Engine", uses: ["ShakeMotion", "ShakeProtocol", "ShakeReplay", "ShakeStore", "PeerLinksLAN"]),
    unitTests(of: "ShakeMatch", in: "Engine"),
]

let apps: [Target] = [
    library(
        "ShakeMatchWeb", in: "Apps/Web",
        uses: ["ShakeMatch", "ShakeGuests", "ShakePictures", "CShakeHTTP", "CShakeQR", "CShakeFiles", "CShakeZlib"],
        exclude: ["Pages"]),
    unitTests(of: "ShakeMatchWeb", in: "Apps/Web"),
    cLibrary("QR", apt: "libqrencode-dev", pkgConfig: "libqrencode"),
    // Its shim loads it on first use.
    cLibrary("HTTP", apt: "libmicrohttpd-dev"),

    library("ShakeSignals", in: "Apps/Signals", uses: ["ShakeMatch", "ShakeSensors", "ShakeBus", "CShakeEvdev"]),
    unitTests(of: "ShakeSignals", in: "Apps/Signals"),

    .executableTarget(
        name: "ShakeMatchCLI",
        dependencies: [
            "ShakeMatch", "ShakeMatchWeb", "ShakePictures", "ShakeSignals", "PeerLinksBroker", "PeerLinksBluetooth",
            // SwiftPM rebuilds a target only for changes in those that it names, and stale code crashes.
            "ShakeMotion", "ShakeRecordings",
        ],
        path: "Sources/Apps/CLI"),
    unitTests(of: "ShakeMatchCLI", in: "Apps/CLI"),
]

let samples: [Target] = [
    .executableTarget(name: "ShakeSampleGiftSwap", dependencies: ["ShakeMatch"], path: "Samples/GiftSwap"),
    .target(name: "NearbySampleKit", dependencies: ["NearbyPeers"], path: "Samples/Kit"),
    .executableTarget(
        name: "NearbySampleChat", dependencies: ["NearbySampleKit", "PeerLinksBluetooth"], path: "Samples/Chat"),
    .executableTarget(name: "NearbySamplePhotoDrop", dependencies: ["NearbySampleKit"], path: "Samples/PhotoDrop"),
    .executableTarget(name: "NearbySampleEcho", dependencies: ["NearbySampleKit"], path: "Samples/Echo"),
]

let testTools: [Target] = [
    .target(name: "ShakeTestSupport", path: "Tests/Support/Kit"),
    .executableTarget(name: "NearbyDriver", dependencies: ["NearbyPeers"], path: "Tests/Support/NearbyDriver"),
    .target(
        name: "ShakeSimulator", dependencies: ["ShakeMotion", "ShakeProtocol", "PeerLinks", "ShakeTestSupport"],
        path: "Tests/Simulation/Simulator"),
    .executableTarget(
        name: "ShakeSimulate", dependencies: ["ShakeSimulator", "ShakeRecordings"], path: "Tests/Simulation/Simulate"),
    .executableTarget(
        name: "ShakeCrowd", dependencies: ["ShakeMatch", "PeerLinksBroker"], path: "Tests/Benchmarks/Crowd"),
]

let package = Package(
    name: "shakematch",
    products: [
        .executable(name: "shakematch", targets: ["ShakeMatchCLI"]),
        .library(name: "ShakeMatch", targets: ["ShakeMatch"]),
        .library(name: "NearbyPeers", targets: ["NearbyPeers"]),
        .library(name: "PeerLinksBluetooth", targets: ["PeerLinksBluetooth"]),
        .library(name: "PeerLinksBroker", targets: ["PeerLinksBroker"]),
        .executable(name: "gift-swap", targets: ["ShakeSampleGiftSwap"]),
        .executable(name: "nearby-chat", targets: ["NearbySampleChat"]),
        .executable(name: "nearby-photodrop", targets: ["NearbySamplePhotoDrop"]),
        .executable(name: "nearby-echo", targets: ["NearbySampleEcho"]),
    ],
    targets: Array([system, core, input, network, storage, engine, apps, samples, testTools].joined())
)
