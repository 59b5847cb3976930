import CShakeEvdev
import Glibc
import ShakeSystem

/// A button, by the kernel's name for it.
package struct Button: Sendable {
    /// The cross of a PlayStation controller, and the bottom one of the four face buttons on others.
    package static let south = Button(name: "BTN_SOUTH", code: UInt16(BTN_SOUTH))

    let name: String
    let code: UInt16
}

extension Button {
    /// Nil unless the kernel has such a key or button.
    package init?(named name: String) {
        let code = libevdev_event_code_from_name(UInt32(EV_KEY), name.uppercased())
        guard code >= 0 else { return nil }
        self.init(name: name.uppercased(), code: UInt16(code))
    }
}

/// Reports the presses and releases of one button, on every controller or GPIO device that has it.
@EventLoop
package final class ButtonReader {
    package struct Unavailable: Error, CustomStringConvertible {
        package let description: String
    }

    private var watches: [DescriptorWatch] = []

    /// `report` gets times on `Clocks.monotonic`. A button that is down already is not reported as pressed.
    package init(_ button: Button, report: @escaping @EventLoop (_ isDown: Bool, _ time: Double) -> Void) throws {
        // A keyboard is never opened, since its keys are meant for other programs.
        let devices = InputDevice.all(in: .system).filter { device in
            let keys = device.sysfsDescription?.keys ?? []
            return keys.contains(button.code) && !keys.contains(UInt16(KEY_Q))
        }
        var problem = "No controller or GPIO device has the button \(button.name) at present."
        for device in devices {
            do {
                watches.append(try Self.watch(button, on: EvdevNode(path: device.node), report: report))
            } catch {
                problem = "\(error)" + (error.code == EACCES ? " \(SensorError.ruleAdvice)." : "")
            }
        }
        guard !watches.isEmpty else { throw Unavailable(description: problem) }
    }

    package func close() {
        for watch in watches { watch.cancel() }
        watches = []
    }

    private static func watch(
        _ button: Button, on node: EvdevNode, report: @escaping @EventLoop (Bool, Double) -> Void
    ) throws(SystemError) -> DescriptorWatch {
        weak var watch: DescriptorWatch?
        let started = try DescriptorWatch(node.descriptor) { _ in
            do {
                while let event = try node.next() {
                    // The value 2 repeats a key that is held.
                    guard event.type == EV_KEY, event.code == button.code, event.value != 2 else { continue }
                    report(event.value == 1, event.time)
                }
            } catch {
                // The device was unplugged.
                watch?.cancel()
            }
        }
        watch = started
        return started
    }
}
