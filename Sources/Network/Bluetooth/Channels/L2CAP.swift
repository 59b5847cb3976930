import CShakeBluetooth
import CShakeLinux
import Glibc
import ShakeBus
import ShakeSystem

struct RadioAddress: Equatable {
    /// In the order in which they are written.
    let bytes: [UInt8]
    let isRandom: Bool

    /// From the properties of one of BlueZ's adapters or devices.
    init?(properties: [String: BusValue]) {
        bytes = (properties["Address"]?.text ?? "").split(separator: ":").compactMap { UInt8($0, radix: 16) }
        isRandom = properties["AddressType"]?.text == "random"
        guard bytes.count == 6 else { return nil }
    }

    fileprivate init(_ address: sockaddr_l2) {
        bytes = withUnsafeBytes(of: address.l2_bdaddr) { $0.reversed() }
        isRandom = address.l2_bdaddr_type == BDADDR_LE_RANDOM
    }

    /// BlueZ's object for the device with this address.
    func path(on adapter: Adapter) -> String {
        adapter.path + "/dev_" + bytes.map { [$0].hexadecimal.uppercased() }.joined(separator: "_")
    }

    fileprivate func socketAddress(psm: UInt8) -> sockaddr_l2 {
        var address = sockaddr_l2()
        address.l2_family = sa_family_t(AF_BLUETOOTH)
        address.l2_psm = UInt16(psm).littleEndian
        address.l2_bdaddr_type = UInt8(isRandom ? BDADDR_LE_RANDOM : BDADDR_LE_PUBLIC)
        withUnsafeMutableBytes(of: &address.l2_bdaddr) { $0.copyBytes(from: bytes.reversed()) }
        return address
    }
}

/// Sockets for LE credit-based channels. They need neither pairing nor privileges, and none of them blocks.
enum L2CAP {
    private static let size = socklen_t(MemoryLayout<sockaddr_l2>.size)

    /// The kernel picks the PSM, from 0x80 up.
    static func listen(on own: RadioAddress) throws(SystemError) -> (descriptor: Int32, psm: UInt8) {
        var address = sockaddr_l2()
        var length = size
        let descriptor = try open(on: own) { descriptor in
            Glibc.listen(descriptor, 8) < 0 ? -1 : with(&address) { getsockname(descriptor, $0, &length) }
        }
        return (descriptor, UInt8(truncatingIfNeeded: UInt16(littleEndian: address.l2_psm)))
    }

    /// The socket becomes writable once it has connected or failed.
    static func connect(from own: RadioAddress, to other: RadioAddress, psm: UInt8) throws(SystemError) -> Int32 {
        var address = other.socketAddress(psm: psm)
        return try open(on: own) { descriptor in
            with(&address) { Glibc.connect(descriptor, $0, size) == 0 || errno == EINPROGRESS ? 0 : -1 }
        }
    }

    static func accept(from listener: Int32) throws(SystemError) -> (descriptor: Int32, caller: RadioAddress) {
        var address = sockaddr_l2()
        var length = size
        let descriptor = try systemCall("accept") { with(&address) { shake_accept(listener, $0, &length) } }
        return (descriptor, RadioAddress(address))
    }

    static func option<Value: FixedWidthInteger>(_ name: Int32, level: Int32, of descriptor: Int32) -> Value {
        var value = Value.zero
        var length = socklen_t(MemoryLayout<Value>.size)
        withUnsafeMutableBytes(of: &value) { _ = getsockopt(descriptor, level, name, $0.baseAddress, &length) }
        return value
    }

    static func setOption(_ name: Int32, level: Int32, of descriptor: Int32, to value: some BitwiseCopyable) {
        withUnsafeBytes(of: value) { _ = setsockopt(descriptor, level, name, $0.baseAddress, socklen_t($0.count)) }
    }

    /// Binding to an LE address is what makes it a credit-based channel.
    private static func open(on own: RadioAddress, then use: (Int32) -> Int32) throws(SystemError) -> Int32 {
        let type = Int32(SOCK_STREAM.rawValue | SOCK_NONBLOCK.rawValue | SOCK_CLOEXEC.rawValue)
        let descriptor = try systemCall("make a socket") { socket(AF_BLUETOOTH, type, BTPROTO_L2CAP) }
        var address = own.socketAddress(psm: 0)
        do throws(SystemError) {
            try systemCall("bind") { with(&address) { bind(descriptor, $0, size) } }
            let security = bt_security(level: UInt8(BT_SECURITY_LOW), key_size: 0)
            setOption(BT_SECURITY, level: SOL_BLUETOOTH, of: descriptor, to: security)
            setOption(BT_RCVMTU, level: SOL_BLUETOOTH, of: descriptor, to: UInt16(2048))
            try systemCall("open a channel") { use(descriptor) }
            return descriptor
        } catch {
            close(descriptor)
            throw error
        }
    }

    private static func with(_ address: inout sockaddr_l2, _ call: (UnsafeMutablePointer<sockaddr>) -> Int32) -> Int32 {
        withUnsafeMutablePointer(to: &address) {
            call(UnsafeMutableRawPointer($0).assumingMemoryBound(to: sockaddr.self))
        }
    }
}
