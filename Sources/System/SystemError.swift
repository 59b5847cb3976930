import CShakeLinux
import Glibc

/// A failed system call: what was being done, and the kernel's reason.
package struct SystemError: Error, CustomStringConvertible, Equatable {
    /// Completes the sentence "Cannot ...", as in "read /dev/input/event7".
    package let action: String
    package let code: Int32

    package init(_ action: String, code: Int32 = errno) {
        self.action = action
        self.code = code
    }

    /// The kernel's words for the code, such as "permission denied".
    package var reason: String {
        let text = String(cString: strerror(code))
        return text.prefix(1).lowercased() + text.dropFirst()
    }

    package var description: String { "Cannot \(action): \(reason)." }
    package var wouldBlock: Bool { code == EAGAIN }
}

/// Makes a system call, again if a signal interrupts it, and throws if it returns -1.
@discardableResult
package func systemCall<Result: FixedWidthInteger & SignedInteger>(
    _ action: @autoclosure () -> String, _ call: () -> Result
) throws(SystemError) -> Result {
    while true {
        let result = call()
        if result != -1 { return result }
        let code = errno
        if code != EINTR { throw SystemError(action(), code: code) }
    }
}

/// Writes every byte to a blocking descriptor.
package func writeAll(_ bytes: [UInt8], to descriptor: Int32, action: String) throws(SystemError) {
    try writeAll(bytes[...], to: descriptor, action: action)
}

package func writeAll(_ bytes: ArraySlice<UInt8>, to descriptor: Int32, action: String) throws(SystemError) {
    var rest = bytes
    while !rest.isEmpty {
        let count = try systemCall(action) { rest.withUnsafeBytes { write(descriptor, $0.baseAddress, $0.count) } }
        rest = rest.dropFirst(count)
    }
}

/// Reads a blocking descriptor to its end, and fails with "file too large" past the limit.
package func readToEnd(_ descriptor: Int32, limit: Int, action: String) throws(SystemError) -> [UInt8] {
    var bytes: [UInt8] = []
    var chunk = [UInt8](repeating: 0, count: 65_536)
    while true {
        let count = try systemCall(action) { read(descriptor, &chunk, chunk.count) }
        guard count > 0 else { return bytes }
        bytes += chunk.prefix(count)
        guard bytes.count <= limit else { throw SystemError("\(action) (the limit is \(limit) bytes)", code: EFBIG) }
    }
}
