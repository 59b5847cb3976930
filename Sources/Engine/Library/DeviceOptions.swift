import PeerLinks
import PeerLinksLAN
import ShakeReplay
import ShakeSensors
import ShakeSystem

/// How a device finds its partner. The defaults are those of `shakematch run`.
public struct DeviceOptions: Sendable {
    /// Where motion comes from.
    public var motion = Motion.sensor()
    /// How readily motion counts as a shake.
    public var sensitivity = Sensitivity.normal
    /// Who matches.
    public var match = MatchMode.pair
    /// Only devices in the same room meet. Empty is the default room.
    public var room = ""
    /// Whether the person is always asked: in `together` mode too, and by a replay. It overrules `noConfirm`.
    public var confirm = false
    /// A standing yes, for the only device that shakes with this one, or in `group` mode for all that do.
    public var noConfirm = false
    /// Whether to meet on the local network at all. Without it, only `ways` are used.
    public var localNetwork = true
    /// `HOST:PORT` to listen on, or nil for a free port on every interface.
    public var listen: String?
    /// `HOST:PORT` of devices to meet without discovery.
    public var peers: [String] = []
    /// Whether to advertise and browse through Avahi.
    public var discovery = true
    /// Further ways to meet, such as `.broker(_:)` from the product PeerLinksBroker.
    public var ways: [Way] = []

    /// For a ``ShakeDevice``, where the contacts and the keys are kept: by default `$XDG_DATA_HOME/shakematch`.
    public var dataFolder = DataFolder.defaultPath
    /// For a ``ShakeDevice``, the fields to give, or nil for all. With none, the device only receives.
    public var share: Set<ProfileField>?

    /// A card to give in place of the stored one.
    package var profile: Profile?
    /// False for a host that only holds others' devices, and so needs no card or sensor.
    package var hasOwner = true
    /// Whether to start paused, instead of refusing, when there is no card yet. For a page that can ask for one.
    package var waitsForCard = false
    /// Whether motion comes only while somebody holds the device and means to swap, so that a shake is always expected.
    package var isInHand = false
    package var endsAfterOneShake = false
    package var endsWithReplay = true
    package var clock: any DeviceClock = SystemClock()
    package var allowedInterfaces: [String] = []
    package var deniedInterfaces: [String] = []

    /// The defaults.
    public init() {}

    /// Whether a yes must come from the person. `together` is a standing yes of its own.
    package var asks: Bool { confirm || (!noConfirm && match != .together) }

    package func place(for app: App = .contacts) -> Way.Place {
        Way.Place(application: app.name, room: room)
    }

    package func networkConfiguration(for app: App = .contacts) -> LANConfiguration {
        LANConfiguration(
            serviceType: app.serviceType, scope: app.scope(of: room), listen: listen, peers: peers,
            discovery: discovery,
            allowedInterfaces: allowedInterfaces, deniedInterfaces: deniedInterfaces)
    }

    /// The local network comes first, and then `ways`. They are dialled in this order, except that slow ones go last.
    @EventLoop
    package func openWays(for app: App) throws -> [any MeetingWay] {
        let local: [any MeetingWay] = localNetwork ? [LocalNetwork(networkConfiguration(for: app))] : []
        return try local + ways.map { try $0.open(place(for: app)) }
    }
}

extension DeviceOptions {
    /// A source of motion.
    public struct Motion: Sendable {
        package typealias Maker = @EventLoop @Sendable () -> (any MotionSource)?

        /// Does whatever blocks, such as reading a recording through, off the event loop.
        let prepare: @Sendable (Sensitivity) throws -> Maker

        /// The evdev or IIO sensor at this path, or else the best one, as soon as there is any.
        public static func sensor(_ path: String? = nil) -> Motion {
            source { SensorSource(path: path) }
        }

        /// A recording, played in real time once a peer is there. Two replays line up their first shakes.
        public static func replay(_ path: String, loop: Bool = false) -> Motion {
            replay(Replay(recording: .file(path), loops: loop))
        }

        /// A recording that starts at a moment in Unix seconds, without waiting for a peer.
        public static func replay(_ path: String, startAt: Double) -> Motion {
            var wanted = Replay(recording: .file(path))
            wanted.start = .at(unixSeconds: startAt)
            return replay(wanted)
        }

        /// The app's own samples, as they are measured, timed by any one clock. The device stops when they end.
        ///
        /// A stream serves one device, and ends when that stops. Make a new one for the next.
        public static func samples(_ samples: AsyncStream<MotionSample>) -> Motion {
            source { AppMotion(samples) }
        }

        /// No motion at all: only `shake(seconds:)` makes a shake.
        public static let none = source { nil }

        package static func replay(_ replay: Replay) -> Motion {
            Motion { sensitivity in
                if case .at(let time) = replay.start, !(0...1e10).contains(time) {
                    throw ShakeError.invalidArgument(
                        "Cannot start a recording at \(time). Give a time in Unix seconds.")
                }
                let recording = try SurveyedRecording(replay, sensitivity: sensitivity)
                return { ReplayDirector(replay, recording: recording) }
            }
        }

        package static func source(_ make: @escaping Maker) -> Motion {
            Motion { _ in make }
        }
    }
}
