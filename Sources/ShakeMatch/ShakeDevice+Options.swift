extension ShakeDevice {
    /// How a device behaves. The defaults are those of `shakematch run`.
    public struct Options: Sendable {
        /// Where the contacts and the device key are kept: by default `$XDG_DATA_HOME/shakematch`.
        public var dataFolder = DataFolder.defaultPath
        /// Where motion comes from.
        public var motion = Motion.sensor()
        /// How readily motion counts as a shake.
        public var sensitivity = Sensitivity.normal
        /// Who matches.
        public var match = MatchMode.pair
        /// Only devices in the same room meet. Empty is the default room.
        public var room = ""
        /// Whether nothing is sent until ``ShakeDevice/answer(accept:peer:)`` accepts the check code.
        public var confirm = false
        /// The fields to give, or nil for all. With none, the device only receives.
        public var share: Set<ProfileField>?
        /// `HOST:PORT` to listen on, or nil for a free port on every interface.
        public var listen: String?
        /// `HOST:PORT` of devices to meet without discovery.
        public var peers: [String] = []
        /// Whether to advertise and browse through Avahi.
        public var discovery = true

        package var allowedInterfaces: [String] = []
        package var deniedInterfaces: [String] = []

        /// The defaults.
        public init() {}
    }

    /// A source of motion.
    public struct Motion: Sendable {
        enum Kind {
            case sensor(path: String?)
            case replay(Replay)
            case none
        }

        let kind: Kind

        /// The evdev or IIO sensor at this path, or else the best one, as soon as there is any.
        public static func sensor(_ path: String? = nil) -> Motion {
            Motion(kind: .sensor(path: path))
        }

        /// A recording, played in real time once a peer is there. Two replays line up their first shakes.
        public static func replay(_ path: String, loop: Bool = false) -> Motion {
            replay(Replay(recording: .file(path), loops: loop))
        }

        /// No motion at all: only ``ShakeDevice/shake(seconds:)`` makes a shake.
        public static let none = Motion(kind: .none)

        package static func replay(_ replay: Replay) -> Motion {
            Motion(kind: .replay(replay))
        }
    }
}
