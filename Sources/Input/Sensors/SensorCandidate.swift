import Glibc
import ShakeEvdev
import ShakeRecordings
import ShakeSystem

/// A motion sensor of this machine, whether or not it can be read.
package struct SensorCandidate: Sendable {
    package enum Kind: String, Sendable {
        case evdev, iio
    }

    enum Device: Sendable {
        case evdev(InputDevice)
        case iio(IIODevice, gyroscope: IIODevice?)
    }

    /// Safe to print on a terminal.
    package let name: String
    package let path: String
    /// The row of the quirks table, such as "DualSense".
    package private(set) var model: String?
    package let axisCount: Int
    package let hasGyroscope: Bool
    /// It reads from minus this to plus this many g. Nil where the driver doesn't tell, or can't be asked.
    package private(set) var range: Double?
    /// Why it can't be read.
    package private(set) var problem: SensorError?
    /// Whether `SensorSource` would take it.
    package internal(set) var isChosen = false
    let device: Device
    /// Tells two controllers of one model apart.
    private(set) var serial = ""
    private var isHandheld = false

    package var isReadable: Bool { problem == nil }
    package var kind: Kind { if case .evdev = device { .evdev } else { .iio } }

    /// What it is, without the name, which for a Bluetooth device may be its owner's.
    package var make: String {
        guard case .evdev(let input) = device else { return name }
        let id = ["vendor", "product"].map { input.folder["id/" + $0] ?? "?" }.joined(separator: ":")
        return "\(model ?? "An unknown model") (\(id))"
    }

    var isSteamDeck: Bool { model == "Steam Deck" }

    /// What the owner of a sensor with a narrow range should know.
    package var noteOnRange: String? {
        guard let range, range < 2.5 else { return nil }
        return "\(name) reads at most \(range.fixed(0)) g, so the peaks of a firm shake are cut off. It is still found."
    }

    /// Higher is better. Someone who connects a controller means to shake it, and not the laptop.
    var preference: Int { (isHandheld ? 4 : 0) + (axisCount == 3 ? 2 : 0) + (hasGyroscope ? 1 : 0) }

    /// What to say if the sensor has sent nothing at all, where that is a sign of trouble.
    var adviceOnSilence: String? {
        guard isSteamDeck else { return nil }
        return "\(name) sends nothing while the controls act as a mouse. Hold the menu button for gamepad mode."
    }

    /// What may help if the sensor is too slow.
    var adviceOnRate: String {
        switch device {
        case .evdev(let input) where input.folder.has("poll") && !input.folder.mayWrite("poll"):
            "\(SensorError.ruleAdvice); it raises the rate."
        case .iio(let iio, _)
        where !["", "in_accel_"].contains(where: { iio.folder.mayWrite($0 + "sampling_frequency") }):
            "\(SensorError.ruleAdvice) and join the group `shakematch`, so that the rate can be raised."
        default:
            "Use another sensor, or `shakematch shake`."
        }
    }

    private static let usbAndBluetooth: [UInt16] = [3, 5]

    /// Throws if the node is no motion sensor, or if nothing can be learnt about it.
    init(_ input: InputDevice, chosenByUser: Bool) throws(SensorError) {
        func judge(_ description: EvdevDescription) throws(SensorError) -> EvdevSensor {
            do {
                return try EvdevSensor(description, chosenByUser: chosenByUser)
            } catch {
                throw .notASensor("\(input.node) (\(description.name.printable(first: 80)))", because: "\(error)")
            }
        }
        let outlined = try input.sysfsDescription.map(judge)
        let sensor: EvdevSensor
        switch Result(catching: { () throws(SystemError) in try EvdevNode(path: input.node) }) {
        case .success(let node):
            sensor = try judge(node.description)
            range = sensor.range
            serial = node.serial
        case .failure(let error):
            guard let outlined else { throw SensorError(error, path: input.node, name: nil) }
            sensor = outlined
            problem = SensorError(error, path: input.node, name: sensor.device.name.printable(first: 80))
        }
        name = sensor.device.name.printable(first: 80)
        path = input.node
        model = sensor.model
        axisCount = sensor.accelerationAxes.count
        hasGyroscope = sensor.hasGyroscope
        device = .evdev(input)
        // The Deck's own controls are on an internal USB bus.
        isHandheld = Self.usbAndBluetooth.contains(sensor.device.bus) && !isSteamDeck
    }

    /// Nil if the device is only a gyroscope.
    init?(_ iio: IIODevice, among all: [IIODevice]) {
        guard let accelerometer = iio.accelerometer else { return nil }
        let gyroscope = iio.separateGyroscope(among: all)
        name = iio.name.printable(first: 80)
        path = iio.node
        axisCount = accelerometer.channels.count
        hasGyroscope = iio.hasGyroscope || gyroscope != nil
        range = iio.range
        device = .iio(iio, gyroscope: gyroscope)
        problem = iio.accessError.map { [name] in SensorError($0, path: iio.node, name: name) }
    }

    @EventLoop func open(report: @escaping @EventLoop (ReaderEvent) -> Void) throws(SystemError) -> any SensorReader {
        switch device {
        case .evdev(let input): try EvdevReader(input, report: report)
        case .iio(let iio, let gyroscope): try IIOReader(iio, gyroscope: gyroscope, report: report)
        }
    }
}
