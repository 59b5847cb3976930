/// An argument of a D-Bus message. A variant is read as the value that it holds.
package enum BusValue: Equatable, Sendable {
    case bool(Bool)
    case byte(UInt8)
    /// Also stands for a 16-bit number that is read.
    case int32(Int32)
    /// Also stands for a 16-bit number that is read.
    case uint32(UInt32)
    case string(String)
    case path(String)
    case bytes([UInt8])
    /// Any other array or structure that is read. It is written as an array of strings, which it must be.
    case list([BusValue])
    /// It is written as `a{sv}`. Entries with keys other than strings or paths are not read.
    case dictionary([String: BusValue])
    /// A type that nothing here needs. It can't be written.
    case other

    package static func strings(_ strings: [String]) -> BusValue { .list(strings.map(BusValue.string)) }

    package var bool: Bool? { if case .bool(let value) = self { value } else { nil } }
    package var uint32: UInt32? { if case .uint32(let value) = self { value } else { nil } }
    package var bytes: [UInt8]? { if case .bytes(let value) = self { value } else { nil } }
    package var list: [BusValue] { if case .list(let value) = self { value } else { [] } }
    package var dictionary: [String: BusValue] { if case .dictionary(let value) = self { value } else { [:] } }

    /// A string or a path.
    package var text: String? {
        switch self {
        case .string(let text), .path(let text): text
        default: nil
        }
    }
}

/// A signal, or a call of a method.
package struct BusMessage: Equatable, Sendable {
    package let path: String
    package let interface: String
    package let member: String
    package let arguments: [BusValue]

    package init(path: String, interface: String, member: String, _ arguments: [BusValue] = []) {
        self.path = path
        self.interface = interface
        self.member = member
        self.arguments = arguments
    }

    /// An argument, or `other` if the message has too few.
    package subscript(index: Int) -> BusValue { arguments.indices.contains(index) ? arguments[index] : .other }
}

package struct BusError: Error, Equatable, CustomStringConvertible {
    /// Such as `org.bluez.Error.NotReady`. It is empty if the call was not sent or not answered.
    package let name: String
    package let description: String

    package init(name: String = "", _ description: String) {
        self.name = name
        self.description = description
    }
}
