import Glibc
import ShakeSystem

/// Why a sensor can't be used, and what to do about it.
package struct SensorError: Error, Equatable, Sendable, CustomStringConvertible {
    /// What failed, on what, and why.
    package let summary: String
    package let fix: String
    /// Whether it may end with no sign in /dev, so that trying again later is the only way to know.
    private(set) var mayPass = false

    package var description: String { summary + "\n" + fix }

    private static let listAdvice = "`shakematch devices` lists the motion sensors of this machine."
    package static let ruleAdvice = "Install the udev rule with `sudo make install`"

    static func notASensor(_ what: String, because reason: String) -> SensorError {
        SensorError(summary: "\(what) is not a motion sensor: \(reason).", fix: listAdvice)
    }
}

extension SensorError {
    init(_ error: SystemError, path: String, name: String?) {
        let subject = "Cannot read \(path)" + (name.map { " (\($0))" } ?? "")
        switch error.code {
        case EACCES, EPERM:
            let other =
                path.split(separator: "/").last?.hasPrefix("iio:") == true ? "." : ", or join the group `input`."
            self.init(summary: "\(subject): \(error.reason).", fix: Self.ruleAdvice + other)
        case EBUSY:
            self.init(
                summary: "\(subject): another program holds it, usually iio-sensor-proxy or a second shakematch.",
                fix: "`sudo systemctl mask --runtime --now iio-sensor-proxy` stops the former, and with it screen "
                    + "rotation, until the next boot.", mayPass: true)
        case ENOTTY, EINVAL, EISDIR:
            self = .notASensor(path, because: "it is neither an evdev node nor an IIO device")
        case ENOENT, ENOTDIR:
            self.init(summary: "\(subject): \(error.reason).", fix: Self.listAdvice)
        default:
            self.init(
                summary: "\(subject): \(error.reason).",
                fix: "Check its cable or wiring; `sudo dmesg` shows what its driver says.", mayPass: true)
        }
    }
}
