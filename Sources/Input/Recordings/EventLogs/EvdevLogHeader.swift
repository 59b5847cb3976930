import ShakeEvdev

/// Gathers a device's description from the lines above a log's events.
///
/// evemu-record repeats evtest's description in comments, and only there gives each axis's first value.
struct EvdevLogHeader {
    private(set) var device = EvdevDescription()
    private var eventType: UInt16?
    private var axis: UInt16?
    /// evemu spreads a bit mask over several lines. These are the bits seen so far, by event type.
    private var maskLengths: [UInt8: Int] = [:]
    private var propertyMaskLength = 0

    mutating func read(_ line: String) {
        let text = line.drop { $0 == "#" || $0.isWhitespace }
        let words = text.split(whereSeparator: \.isWhitespace)
        guard let first = words.first else { return }
        if first.count == 2, first.hasSuffix(":") {
            readEvemu(first, words: Array(words.dropFirst()), text: text.dropFirst(3))
        } else if text.hasPrefix("Input device name:") {
            device.name = String(text.drop { $0 != "\"" }.dropFirst().dropLast())
        } else if text.hasPrefix("Input device ID:") {
            setIdentity(words.filter { $0.hasPrefix("0x") }.map { $0.dropFirst(2) })
        } else if words.count >= 3, let number = UInt16(words[2]) {
            readCapability("\(first) \(words[1])", number: number)
        } else if words.count == 2, let axis, let number = Int32(words[1]) {
            switch first {
            case "Value": device.axes[axis]?.value = number
            case "Min": device.axes[axis]?.minimum = number
            case "Max": device.axes[axis]?.maximum = number
            case "Resolution": device.axes[axis]?.resolution = number
            default: break
            }
        }
    }

    private mutating func readCapability(_ kind: String, number: UInt16) {
        axis = nil
        switch kind {
        case "Event type": eventType = number
        case "Event code":
            guard let eventType else { return }
            add(code: number, ofType: eventType)
            if eventType == EvdevCode.absolute { axis = number }
        case "Property type": device.properties.insert(number)
        default: break
        }
    }

    private mutating func readEvemu(_ tag: Substring, words: [Substring], text: Substring) {
        let bytes = words.compactMap { UInt8($0, radix: 16) }
        switch tag {
        case "N:": device.name = String(text)
        case "I:": setIdentity(words)
        case "P:": device.properties.formUnion(Self.setBits(in: bytes[...], after: &propertyMaskLength))
        case "B:":
            guard let type = bytes.first else { return }
            for code in Self.setBits(in: bytes.dropFirst(), after: &maskLengths[type, default: 0]) {
                add(code: code, ofType: UInt16(type))
            }
        case "A:":
            // The code, minimum, maximum, fuzz, flat and, in all but the oldest logs, resolution.
            let numbers = words.dropFirst().compactMap { Int32($0) }
            guard numbers.count >= 2, let code = UInt16(words[0], radix: 16) else { return }
            add(code: code, ofType: EvdevCode.absolute)
            device.axes[code]?.minimum = numbers[0]
            device.axes[code]?.maximum = numbers[1]
            if numbers.count >= 5 { device.axes[code]?.resolution = numbers[4] }
        default: break
        }
    }

    private mutating func add(code: UInt16, ofType type: UInt16) {
        if type == EvdevCode.key { device.keys.insert(code) }
        if type == EvdevCode.absolute, device.axes[code] == nil { device.axes[code] = .init() }
        if type == EvdevCode.miscellaneous, code == EvdevCode.timestamp { device.hasTimestamp = true }
    }

    private mutating func setIdentity(_ words: [Substring]) {
        let numbers = words.compactMap { UInt16($0, radix: 16) }
        if numbers.count >= 3 {
            device.bus = numbers[0]
            device.vendor = numbers[1]
            device.product = numbers[2]
        }
    }

    private static func setBits(in mask: ArraySlice<UInt8>, after length: inout Int) -> [UInt16] {
        defer { length += mask.count * 8 }
        func isSet(_ bit: Int) -> Bool { mask[mask.startIndex + bit / 8] >> UInt8(bit % 8) & 1 == 1 }
        return (0..<mask.count * 8).filter(isSet).compactMap { UInt16(exactly: length + $0) }
    }
}
