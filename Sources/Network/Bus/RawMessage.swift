import CShakeSystemd
import ShakeSystem

/// The functions of sd-bus, or nil if libsystemd is not installed.
@EventLoop let sdBus: shake_bus_functions? = {
    var functions = shake_bus_functions()
    return shake_bus_load(&functions) ? functions : nil
}()

/// Owns one `sd_bus_message`, and turns its arguments into values and back.
@EventLoop
struct RawMessage: ~Copyable {
    let pointer: OpaquePointer
    private let sd: shake_bus_functions

    /// Nil unless `make` gives a message.
    init?(_ sd: shake_bus_functions, make: (inout OpaquePointer?) -> Int32) {
        var made: OpaquePointer?
        guard make(&made) >= 0, let made else { return nil }
        self.sd = sd
        pointer = made
    }

    deinit {
        _ = sd.message_unref(pointer)
    }

    var type: Int {
        var type: UInt8 = 0
        _ = sd.message_get_type(pointer, &type)
        return Int(type)
    }

    /// The number of the call that it answers.
    var replyCookie: UInt64 {
        var cookie: UInt64 = 0
        _ = sd.message_get_reply_cookie(pointer, &cookie)
        return cookie
    }

    var sender: String { Self.text(sd.message_get_sender(pointer)) }

    var error: BusError? {
        guard let error = sd.message_get_error(pointer)?.pointee else { return nil }
        return BusError(name: Self.text(error.name), Self.text(error.message ?? error.name))
    }

    func read() -> BusMessage {
        BusMessage(
            path: Self.text(sd.message_get_path(pointer)), interface: Self.text(sd.message_get_interface(pointer)),
            member: Self.text(sd.message_get_member(pointer)), readValues())
    }

    /// False if D-Bus can't carry it.
    func append(_ value: BusValue) -> Bool {
        switch value {
        case .bool(let flag): append("b", Int32(flag ? 1 : 0))
        case .byte(let number): append("y", number)
        case .int32(let number): append("i", number)
        case .uint32(let number): append("u", number)
        case .string(let text): sd.message_append_basic(pointer, Self.code("s"), text) >= 0
        case .path(let text): sd.message_append_basic(pointer, Self.code("o"), text) >= 0
        case .bytes(let bytes): sd.message_append_array(pointer, Self.code("y"), bytes, bytes.count) >= 0
        case .list(let values): container("a", of: "s") { values.allSatisfy { append($0) } }
        case .dictionary(let entries): container("a", of: "{sv}") { entries.allSatisfy { appendEntry($0, $1) } }
        case .other: false
        }
    }

    private func append(_ type: Unicode.Scalar, _ number: some FixedWidthInteger) -> Bool {
        withUnsafeBytes(of: number) { sd.message_append_basic(pointer, Self.code(type), $0.baseAddress) >= 0 }
    }

    private func appendEntry(_ key: String, _ value: BusValue) -> Bool {
        container("e", of: "sv") { append(.string(key)) && container("v", of: value.signature) { append(value) } }
    }

    private func container(_ type: Unicode.Scalar, of contents: String, fill: () -> Bool) -> Bool {
        sd.message_open_container(pointer, Self.code(type), contents) >= 0 && fill()
            && sd.message_close_container(pointer) >= 0
    }

    /// Reads to the end of the present container. The bus refuses nesting past 64 levels.
    private func readValues() -> [BusValue] {
        var values: [BusValue] = []
        while let value = readValue() { values.append(value) }
        return values
    }

    private func readValue() -> BusValue? {
        var type: CChar = 0
        var signature: UnsafePointer<CChar>?
        guard sd.message_peek_type(pointer, &type, &signature) > 0 else { return nil }
        let contents = Self.text(signature)
        switch Unicode.Scalar(UInt8(truncatingIfNeeded: type)) {
        case "b": return read(type, into: Int32(0)).map { .bool($0 != 0) }
        case "y": return read(type, into: UInt8(0)).map(BusValue.byte)
        case "n": return read(type, into: Int16(0)).map { .int32(Int32($0)) }
        case "q": return read(type, into: UInt16(0)).map { .uint32(UInt32($0)) }
        case "i": return read(type, into: Int32(0)).map(BusValue.int32)
        case "u": return read(type, into: UInt32(0)).map(BusValue.uint32)
        case "s": return readText(type).map(BusValue.string)
        case "o": return readText(type).map(BusValue.path)
        case "v": return readContainer(type, of: contents)?.first
        case "a" where contents == "y": return readBytes().map(BusValue.bytes)
        case "a" where contents.hasPrefix("{"): return readContainer(type, of: contents).map(Self.dictionary)
        case "a", "r", "e": return readContainer(type, of: contents).map(BusValue.list)
        default: return read(type, into: UInt64(0)).map { _ in .other }
        }
    }

    private func read<Value: BitwiseCopyable>(_ type: CChar, into blank: Value) -> Value? {
        var value = blank
        return withUnsafeMutableBytes(of: &value) { sd.message_read_basic(pointer, type, $0.baseAddress) } > 0
            ? value : nil
    }

    private func readText(_ type: CChar) -> String? {
        var text: UnsafePointer<CChar>?
        return sd.message_read_basic(pointer, type, &text) > 0 ? Self.text(text) : nil
    }

    private func readBytes() -> [UInt8]? {
        var start: UnsafeRawPointer?
        var count = 0
        guard sd.message_read_array(pointer, Self.code("y"), &start, &count) > 0 else { return nil }
        return Array(UnsafeRawBufferPointer(start: start, count: count))
    }

    private func readContainer(_ type: CChar, of contents: String) -> [BusValue]? {
        guard sd.message_enter_container(pointer, type, contents) > 0 else { return nil }
        let values = readValues()
        return sd.message_exit_container(pointer) >= 0 ? values : nil
    }

    private nonisolated static func dictionary(_ entries: [BusValue]) -> BusValue {
        var dictionary: [String: BusValue] = [:]
        for entry in entries.map(\.list) {
            if let key = entry.first?.text { dictionary[key] = entry.last }
        }
        return .dictionary(dictionary)
    }

    private nonisolated static func code(_ type: Unicode.Scalar) -> CChar { CChar(type.value) }

    private nonisolated static func text(_ text: UnsafePointer<CChar>?) -> String {
        text.map { String(cString: $0) } ?? ""
    }
}

extension BusValue {
    fileprivate var signature: String {
        switch self {
        case .bool: "b"
        case .byte: "y"
        case .int32: "i"
        case .uint32: "u"
        case .string: "s"
        case .path: "o"
        case .bytes: "ay"
        case .list: "as"
        case .dictionary: "a{sv}"
        case .other: ""
        }
    }
}
