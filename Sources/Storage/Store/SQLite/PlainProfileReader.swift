import ShakeProfiles

/// A short cut for listing many contacts, where `JSONDecoder` alone would take more time than all the rest.
///
/// It reads only what `storedText` writes for texts that need no escape, and gives nil for anything else.
struct PlainProfileReader {
    /// How each field's member begins.
    private static let starts = FieldDefinition.all.map { Array("\"\($0.key)\":".utf8) }
    private static let labelsStart = Array(#""labels":"#.utf8)
    private static let null = Array("null".utf8)

    private let bytes: UnsafeRawBufferPointer
    private var position = 0

    init(_ bytes: UnsafeRawBufferPointer) {
        self.bytes = bytes
    }

    mutating func profile() -> Profile? {
        let starts = Self.starts
        var profile = Profile()
        var labels: [String: String]? = [:]
        guard skip("{") else { return nil }
        repeat {
            if let index = starts.firstIndex(where: { skip($0) }) {
                if skip(Self.null) { continue }
                guard let entries = entries(of: FieldDefinition.all[index]) else { return nil }
                profile[row: FieldDefinition.all[index]] = entries
            } else {
                guard skip(Self.labelsStart) else { return nil }
                labels = object()
            }
        } while skip(",")
        guard let labels, skip("}"), position == bytes.count else { return nil }
        profile.labels = labels
        return profile
    }

    private mutating func entries(of row: FieldDefinition) -> [Entry]? {
        guard row.isList else { return entry(of: row).map { [$0] } }
        var entries: [Entry] = []
        guard skip("[") else { return nil }
        repeat {
            guard let entry = entry(of: row) else { return nil }
            entries.append(entry)
        } while skip(",")
        return skip("]") ? entries : nil
    }

    private mutating func entry(of row: FieldDefinition) -> Entry? {
        if row.partKeys.isEmpty { return text().map { Entry($0) } }
        return object().map { object in Entry(parts: row.partKeys.map { object[$0] ?? "" }, label: object[row.labelKey])
        }
    }

    private mutating func object() -> [String: String]? {
        var object: [String: String] = [:]
        guard skip("{") else { return nil }
        repeat {
            guard let key = text(), skip(":"), let text = text() else { return nil }
            object[key] = text
        } while skip(",")
        return skip("}") ? object : nil
    }

    private mutating func text() -> String? {
        guard skip("\"") else { return nil }
        let start = position
        while position < bytes.count, bytes[position] != UInt8(ascii: "\""), bytes[position] != UInt8(ascii: "\\") {
            position += 1
        }
        let text = UnsafeRawBufferPointer(rebasing: bytes[start..<position])
        return skip("\"") ? String(decoding: text, as: UTF8.self) : nil
    }

    private mutating func skip(_ word: [UInt8]) -> Bool {
        guard word.count <= bytes.count - position else { return false }
        for index in word.indices where bytes[position + index] != word[index] { return false }
        position += word.count
        return true
    }

    private mutating func skip(_ mark: Unicode.Scalar) -> Bool {
        guard position < bytes.count, bytes[position] == UInt8(ascii: mark) else { return false }
        position += 1
        return true
    }
}
