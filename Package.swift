// swift-tools-version: 6.2
import PackageDescription

func cLibrary(_ name: String, pkgConfig: String, apt: String) -> Target {
    .systemLibrary(name: name, pkgConfig: pkgConfig, providers: [.apt([apt])])
}

let cTargets: [Target] = [
    .systemLibrary(name: "CShakeLinux"),
    // SwiftPM warns of a flag in Avahi's pkg-config file, so the module map links it instead.
    .systemLibrary(name: "CShakeAvahi", providers: [.apt(["libavahi-client-dev"])]),
    cLibrary("CShakeEvdev", pkgConfig: "libevdev", apt: "libevdev-dev"),
    cLibrary("CShakeExif", pkgConfig: "libexif", apt: "libexif-dev"),
    // Not linked: its shim loads it on first use.
    .systemLibrary(name: "CShakeHTTP", providers: [.apt(["libmicrohttpd-dev"])]),
    cLibrary("CShakeJPEG", pkgConfig: "libturbojpeg", apt: "libturbojpeg0-dev"),
    cLibrary("CShakeMosquitto", pkgConfig: "libmosquitto", apt: "libmosquitto-dev"),
    cLibrary("CShakeOpenSSL", pkgConfig: "openssl", apt: "libssl-dev"),
    cLibrary("CShakePNG", pkgConfig: "libpng", apt: "libpng-dev"),
    cLibrary("CShakeSQLite", pkgConfig: "sqlite3", apt: "libsqlite3-dev"),
    cLibrary("CShakeZip", pkgConfig: "libzip", apt: "libzip-dev"),
    cLibrary("CShakeZlib", pkgConfig: "zlib", apt: "zlib1g-dev"),
    // Files built into the program. C's #embed compiles far faster than SwiftPM's embedInCode.
    .target(name: "CShakeSamples"),
    .target(name: "CShakeWebFiles", exclude: ["Page"]),
]

let libraries: [Target] = [
    .target(name: "ShakeSystem", dependencies: ["CShakeLinux"]),
    .target(name: "ShakeMotion"),
    .target(name: "ShakeProfiles"),
    .target(name: "ShakeProtocol", dependencies: ["ShakeMotion", "ShakeProfiles"]),
    .target(name: "ShakeRecordings", dependencies: ["ShakeMotion", "ShakeSystem", "CShakeZlib", "CShakeZip"]),
    .target(name: "ShakeSensors", dependencies: ["ShakeMotion", "ShakeRecordings", "ShakeSystem", "CShakeEvdev"]),
    .target(name: "ShakeStore", dependencies: ["ShakeProfiles", "ShakeSystem", "CShakeSQLite"]),
    .target(name: "ShakePictures", dependencies: ["ShakeProfiles", "CShakeJPEG", "CShakePNG", "CShakeExif"]),
    .target(name: "PeerLinks", dependencies: ["ShakeSystem", "CShakeAvahi", "CShakeOpenSSL"]),
    .target(name: "PeerLinksBroker", dependencies: ["PeerLinks", "ShakeSystem", "CShakeMosquitto", "CShakeOpenSSL"]),
    .target(name: "NearbyPeers", dependencies: ["PeerLinks", "ShakeSystem", "CShakeOpenSSL"]),
    .target(name: "ShakeMatch", dependencies: ["ShakeProtocol", "ShakeSensors", "ShakeStore", "PeerLinks"]),
    .target(name: "ShakeMatchWeb", dependencies: ["ShakeMatch", "ShakePictures", "CShakeHTTP", "CShakeWebFiles"]),
    .executableTarget(
        name: "ShakeMatchCLI",
        dependencies: ["ShakeMatch", "ShakeMatchWeb", "ShakePictures", "PeerLinksBroker", "CShakeSamples"]),
]

let samples: [Target] = [
    .executableTarget(name: "ShakeSampleExchange", dependencies: ["ShakeMatch"], path: "Samples/Exchange"),
    .target(name: "NearbySampleKit", dependencies: ["NearbyPeers"], path: "Samples/Kit"),
    .executableTarget(name: "NearbySampleChat", dependencies: ["NearbySampleKit"], path: "Samples/Chat"),
    .executableTarget(name: "NearbySamplePhotoDrop", dependencies: ["NearbySampleKit"], path: "Samples/PhotoDrop"),
    .executableTarget(name: "NearbySampleEcho", dependencies: ["NearbySampleKit"], path: "Samples/Echo"),
]

let tests: [Target] = [
    .target(name: "ShakeTestSupport", path: "Tests/Support"),
    .target(name: "ShakeSimulator", dependencies: ["ShakeProtocol", "ShakeTestSupport"], path: "Tests/Simulator"),
    .executableTarget(
        name: "ShakeSimulate", dependencies: ["ShakeSimulator", "ShakeRecordings"], path: "Tests/Simulate"),
    .executableTarget(name: "ShakeCrowd", dependencies: ["ShakeMatch", "PeerLinksBroker"], path: "Tests/Crowd"),
    .executableTarget(name: "NearbyDriver", dependencies: ["NearbyPeers"], path: "Tests/NearbyDriver"),
    .testTarget(name: "ShakeProtocolTests", dependencies: ["ShakeSimulator"]),
]

let unitTests: [Target] = [
    "ShakeSystem", "ShakeMotion", "ShakeProfiles", "ShakeRecordings", "ShakeSensors", "ShakeStore", "ShakePictures",
    "PeerLinks", "PeerLinksBroker", "NearbyPeers", "ShakeMatch",
].map { .testTarget(name: $0 + "Tests", dependencies: [.target(name: $0), "ShakeTestSupport"]) }

let package = Package(
    name: "shakematch",
    products: [
        .executable(name: "shakematch", targets: ["ShakeMatchCLI"]),
        .library(name: "ShakeMatch", targets: ["ShakeMatch"]),
        .library(name: "NearbyPeers", targets: ["NearbyPeers"]),
        .executable(name: "nearby-chat", targets: ["NearbySampleChat"]),
        .executable(name: "nearby-photodrop", targets: ["NearbySamplePhotoDrop"]),
        .executable(name: "nearby-echo", targets: ["NearbySampleEcho"]),
    ],
    targets: cTargets + libraries + samples + tests + unitTests
)
