import Glibc
import ShakeSystem

/// Why a sensor can't be used, and what to do about it.
package struct SensorError: Error, Equatable, Sendable, CustomStringConvertible {
    /// What failed, on what, and why.
    package let cause: Redactable
    package let fix: String
    /// Whether it may end with no sign in /dev, so that trying again later is the only way to know.
    var mayPass = false

    package var summary: String { cause.text }
    package var description: String { summary + "\n" + fix }

    private static let listAdvice = "`shakematch devices` lists the motion sensors of this machine."
    package static let ruleAdvice = "Install the udev rule with `sudo make install`"

    static func notASensor(_ what: String, because reason: String) -> SensorError {
        SensorError(cause: "\(what) is not a motion sensor: \(reason).", fix: listAdvice)
    }
}

extension SensorError {
    init(_ error: SystemError, path: String, name: String?) {
        let subject: Redactable = name.map { "Cannot read \(path) (\($0))" } ?? "Cannot read \(path)"
        switch error.code {
        case EACCES, EPERM:
            let other =
                path.split(separator: "/").last?.hasPrefix("iio:") == true ? "." : ", or join the group `input`."
            self.init(cause: "\(subject): \(public: error.reason).", fix: Self.ruleAdvice + other)
        case EBUSY:
            self.init(
                cause: "\(subject): another program holds it, usually iio-sensor-proxy or a second shakematch.",
                fix: "`sudo systemctl mask --runtime --now iio-sensor-proxy` stops the former, and with it screen "
                    + "rotation, until the next boot.", mayPass: true)
        case ENOTTY, EINVAL, EISDIR:
            self = .notASensor(path, because: "it is neither an evdev node nor an IIO device")
        case ENOENT, ENOTDIR:
            self.init(cause: "\(subject): \(public: error.reason).", fix: Self.listAdvice)
        default:
            self.init(
                cause: "\(subject): \(public: error.reason).",
                fix: "Check its cable or wiring; `sudo dmesg` shows what its driver says.", mayPass: true)
        }
    }
}
