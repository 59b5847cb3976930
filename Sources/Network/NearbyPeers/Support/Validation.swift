import FoundationEssentials

extension String {
    /// What DNS-SD allows for the name of a service, and so what a display name may be.
    var isFitForAName: Bool {
        (1...63).contains(utf8.count) && !unicodeScalars.contains { $0.properties.generalCategory == .control }
    }

    /// Nil unless it is pairs of lower-case hexadecimal digits.
    var hexadecimalBytes: [UInt8]? {
        var bytes: [UInt8] = []
        var high: UInt8?
        for character in utf8 {
            guard character &- 48 < 10 || character &- 97 < 6 else { return nil }
            let digit = character - (character < 97 ? 48 : 87)
            if let high { bytes.append(high << 4 | digit) }
            high = high == nil ? digit : nil
        }
        return high == nil ? bytes : nil
    }
}

extension URL {
    func localPath() throws(NearbyError) -> String {
        let path = path(percentEncoded: false)
        guard isFileURL, !path.isEmpty, !path.utf8.contains(0) else {
            throw .invalidArgument("Cannot use \(absoluteString): it is not the URL of a file on this machine.")
        }
        return path
    }
}

extension Duration {
    var seconds: Double { self / .seconds(1) }
}

/// The rule of RFC 6335, section 5.1, in lower case.
func validate(serviceType type: String) throws(NearbyError) {
    let words = type.utf8.split(separator: UInt8(ascii: "-"), omittingEmptySubsequences: false)
    let isLetter = { (byte: UInt8) in byte &- UInt8(ascii: "a") < 26 }
    guard type.utf8.count <= 15, type.utf8.contains(where: isLetter),
        words.allSatisfy({ !$0.isEmpty && $0.allSatisfy { isLetter($0) || $0 &- UInt8(ascii: "0") < 10 } })
    else {
        throw .invalidArgument(
            "Cannot use the service type \(type.debugDescription): it must be 1 to 15 lower-case letters, digits and "
                + "hyphens, with a letter, and no hyphen doubled or at an end, such as \"my-chat\".")
    }
}

/// Checks what is to go in a TXT record. The limits count each key, an equals sign and its value.
func validate(txt: [String: String], entryLimit: Int, totalLimit: Int) throws(NearbyError) {
    var total = 0
    for (key, value) in txt {
        guard !key.isEmpty, key.utf8.allSatisfy({ (32...126).contains($0) && $0 != UInt8(ascii: "=") }) else {
            throw .invalidArgument(
                "Cannot advertise the key \(key.debugDescription): use printable ASCII without \"=\".")
        }
        let size = key.utf8.count + 1 + value.utf8.count
        guard size <= entryLimit else {
            throw .invalidArgument("Cannot advertise \"\(key)\": with its value it is over \(entryLimit) bytes.")
        }
        total += size
    }
    guard total <= totalLimit else {
        throw .invalidArgument("Cannot advertise \(total) bytes of keys and values: the limit is \(totalLimit).")
    }
}
