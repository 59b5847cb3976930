import CShakeEvdev
import Glibc
import ShakeEvdev
import ShakeSystem

/// An evdev node, open for reading alone and never grabbed, so that games and the desktop see it as before.
final class EvdevNode {
    private let file: DeviceFile
    private let device: OpaquePointer
    private var flags = LIBEVDEV_READ_FLAG_NORMAL
    private let isMonotonic: Bool
    /// Added to event times where the kernel's clock could not be chosen, as under an emulator.
    private var clockOffset = 0.0

    var descriptor: Int32 { file.descriptor }

    init(path: String) throws(SystemError) {
        file = try DeviceFile(path, O_RDONLY)
        var device: OpaquePointer?
        let status = libevdev_new_from_fd(file.descriptor, &device)
        guard status == 0, let device else { throw SystemError("read \(path)", code: -status) }
        self.device = device
        isMonotonic = libevdev_set_clock_id(device, CLOCK_MONOTONIC) == 0
    }

    deinit {
        libevdev_free(device)
    }

    /// A controller's radio address or serial number, or else empty.
    var serial: String { libevdev_get_uniq(device).map { String(cString: $0) } ?? "" }

    var description: EvdevDescription {
        func codes(_ type: Int32, through last: Int32) -> [UInt16] {
            (0...UInt16(last)).filter { libevdev_has_event_code(device, UInt32(type), UInt32($0)) == 1 }
        }
        var description = EvdevDescription(
            name: libevdev_get_name(device).map { String(cString: $0) } ?? "",
            bus: UInt16(truncatingIfNeeded: libevdev_get_id_bustype(device)),
            vendor: UInt16(truncatingIfNeeded: libevdev_get_id_vendor(device)),
            product: UInt16(truncatingIfNeeded: libevdev_get_id_product(device)),
            properties: Set((0...UInt16(INPUT_PROP_MAX)).filter { libevdev_has_property(device, UInt32($0)) == 1 }),
            keys: Set(codes(EV_KEY, through: KEY_MAX)),
            hasTimestamp: codes(EV_MSC, through: MSC_MAX).contains(EvdevCode.timestamp))
        for code in codes(EV_ABS, through: ABS_MAX) {
            description.axes[code] = libevdev_get_abs_info(device, UInt32(code)).map(\.pointee).map {
                .init(minimum: $0.minimum, maximum: $0.maximum, resolution: $0.resolution, value: $0.value)
            }
        }
        return description
    }

    /// The next event, or nil if none waits. SYN_DROPPED is followed by events that bring the axes up to date.
    func next() throws(SystemError) -> EvdevEvent? {
        var event = input_event()
        var status = libevdev_next_event(device, flags.rawValue, &event)
        if status == -EAGAIN, flags == LIBEVDEV_READ_FLAG_SYNC {
            status = libevdev_next_event(device, LIBEVDEV_READ_FLAG_NORMAL.rawValue, &event)
        }
        flags = status == LIBEVDEV_READ_STATUS_SYNC.rawValue ? LIBEVDEV_READ_FLAG_SYNC : LIBEVDEV_READ_FLAG_NORMAL
        if status == -EAGAIN || status == -EINTR { return nil }
        guard status >= 0 else { throw SystemError("read \(file.path)", code: -status) }
        let time = shake_event_seconds(&event)
        if !isMonotonic, abs(time + clockOffset - Clocks.monotonic) > 1 { clockOffset = Clocks.monotonic - time }
        return EvdevEvent(type: event.type, code: event.code, value: event.value, time: time + clockOffset)
    }
}
