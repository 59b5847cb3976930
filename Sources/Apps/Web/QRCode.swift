import CShakeQR

/// A QR code, made by libqrencode.
package struct QRCode: Sendable {
    /// The light border that a reader needs, in modules.
    private static let margin = 4

    /// Modules across, with the border.
    package let size: Int
    private let modules: [Bool]

    /// Nil if the bytes don't fit: 2,331 do.
    package init?(_ bytes: some Sequence<UInt8>) {
        let bytes = Array(bytes)
        guard let count = Int32(exactly: bytes.count), let code = QRcode_encodeData(count, bytes, 0, QR_ECLEVEL_M)
        else {
            return nil
        }
        defer { QRcode_free(code) }
        let width = Int(code.pointee.width)
        size = width + 2 * Self.margin
        modules = UnsafeBufferPointer(start: code.pointee.data, count: width * width).map { $0 & 1 == 1 }
    }

    /// What makes a phone join a Wi-Fi network. Without a password, the network is an open one.
    package static func wifiText(name: String, password: String?) -> String {
        func escaped(_ text: String) -> String {
            text.unicodeScalars.map { (#"\;,:""#.unicodeScalars.contains($0) ? #"\"# : "") + String($0) }.joined()
        }
        guard let password else { return "WIFI:T:nopass;S:\(escaped(name));;" }
        return "WIFI:T:WPA;S:\(escaped(name));P:\(escaped(password));;"
    }

    /// Two rows to a line. With colour it is black on white in any terminal; without, the terminal must be dark.
    package func lines(usingColour: Bool) -> [String] {
        stride(from: 0, to: size, by: 2).map { y in
            let blocks = (0..<size).map { x in
                let top = isDark(x, y) ? 0 : 1
                let bottom = isDark(x, y + 1) ? 0 : 2
                return [" ", "▀", "▄", "█"][top + bottom]
            }
            return usingColour ? "\u{1B}[38;5;231;48;5;16m" + blocks.joined() + "\u{1B}[0m" : blocks.joined()
        }
    }

    var svg: String {
        let squares = (0..<size).flatMap { y in (0..<size).filter { isDark($0, y) }.map { "M\($0) \(y)h1v1h-1z" } }
        return """
            <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 \(size) \(size)" shape-rendering="crispEdges">\
            <rect width="\(size)" height="\(size)" fill="#fff"/><path d="\(squares.joined())"/></svg>
            """
    }

    private func isDark(_ x: Int, _ y: Int) -> Bool {
        let inside = Self.margin..<size - Self.margin
        return inside.contains(x) && inside.contains(y) && modules[(y - Self.margin) * inside.count + x - Self.margin]
    }
}

extension Response {
    init(_ code: QRCode) {
        self.init(mediaType: "image/svg+xml", body: .bytes(Array(code.svg.utf8)))
    }
}
