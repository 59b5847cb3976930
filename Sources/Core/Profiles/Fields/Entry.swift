/// One value of a field, in the form that all fields have in common: a phone number, an address or a title.
package struct Entry: Hashable, Sendable {
    /// The first part, which for most fields is the only one.
    package private(set) var text: String
    package var label: String?
    private(set) var furtherParts: [String]

    package init(parts: [String], label: String? = nil) {
        self.init(parts.first ?? "", label: label, furtherParts: Array(parts.dropFirst()))
    }

    package init(_ text: String, label: String? = nil, furtherParts: [String] = []) {
        self.furtherParts = furtherParts
        self.text = text
        self.label = label?.nonEmpty
    }

    /// One text, or a text for each of the field's `partKeys`.
    package var parts: [String] {
        get { [text] + furtherParts }
        set { self = Entry(parts: newValue, label: label) }
    }

    var isEmpty: Bool { text.isEmpty && furtherParts.allSatisfy(\.isEmpty) }
    fileprivate var nonEmpty: Entry? { isEmpty ? nil : self }

    /// Nil if that part is empty or missing.
    subscript(index: Int) -> String? {
        index == 0 ? text.nonEmpty : index <= furtherParts.count ? furtherParts[index - 1].nonEmpty : nil
    }
}

/// A type in which `Profile` keeps an entry.
protocol EntryValue: Codable, Sendable {
    static var partKeys: [String] { get }
    static var labelKey: String { get }
    init(_ entry: Entry)
    var entry: Entry { get }
}

extension EntryValue {
    static var labelKey: String { "label" }
}

extension String: EntryValue {
    static var partKeys: [String] { [] }
    init(_ entry: Entry) { self = entry.text }
    var entry: Entry { Entry(self) }
}

/// How a field's property of `Profile` is read and written as entries.
///
/// It takes closures, since reading through a key path copies the whole card and would double an export's time.
struct FieldStorage: Sendable {
    /// For the picture, which has no entries.
    static let none = FieldStorage(get: { _ in [] }, set: { _, _ in }, decode: { _, _, _ in }, encode: { _, _, _ in })

    var isList = false
    var partKeys: [String] = []
    var labelKey = ""
    /// It leaves empty entries out.
    var get: @Sendable (Profile) -> [Entry]
    var set: @Sendable (inout Profile, [Entry]) -> Void
    let decode: @Sendable (inout Profile, KeyedDecodingContainer<JSONKey>, JSONKey) throws -> Void
    let encode: @Sendable ([Entry], inout KeyedEncodingContainer<JSONKey>, JSONKey) throws -> Void

    static func one<Value: EntryValue>(
        _ get: @escaping @Sendable (Profile) -> Value?, _ set: @escaping @Sendable (inout Profile, Value?) -> Void
    ) -> FieldStorage {
        FieldStorage(partKeys: Value.partKeys, labelKey: Value.labelKey) { card in
            get(card)?.entry.nonEmpty.map { [$0] } ?? []
        } set: { card, entries in
            set(&card, entries.first { !$0.isEmpty }.map(Value.init))
        } decode: { card, keys, key in
            let value = try keys.decodeIfPresent(Value.self, forKey: key)
            set(&card, value?.entry.isEmpty == false ? value : nil)
        } encode: { entries, keys, key in
            try keys.encode(Value(entries[0]), forKey: key)
        }
    }

    static func many<Value: EntryValue>(
        _ get: @escaping @Sendable (Profile) -> [Value], _ set: @escaping @Sendable (inout Profile, [Value]) -> Void
    ) -> FieldStorage {
        FieldStorage(isList: true, partKeys: Value.partKeys, labelKey: Value.labelKey) { card in
            get(card).compactMap { $0.entry.nonEmpty }
        } set: { card, entries in
            set(&card, entries.compactMap { $0.isEmpty ? nil : Value($0) })
        } decode: { card, keys, key in
            set(&card, try keys.decodeIfPresent([Value].self, forKey: key)?.filter { !$0.entry.isEmpty } ?? [])
        } encode: { entries, keys, key in
            try keys.encode(entries.map(Value.init), forKey: key)
        }
    }

    /// A list of texts whose labels are in `Profile.labels`.
    static func labelled(
        _ get: @escaping @Sendable (Profile) -> [String], _ set: @escaping @Sendable (inout Profile, [String]) -> Void
    ) -> FieldStorage {
        var storage = many(get, set)
        storage.get = { card in get(card).compactMap { $0.isEmpty ? nil : Entry($0, label: card.labels[$0]) }
        }
        storage.set = { card, entries in
            set(&card, entries.compactMap { $0.text.nonEmpty })
            for entry in entries where entry.label != nil || !card.labels.isEmpty {
                card.labels[entry.text] = entry.label
            }
            if !card.labels.isEmpty { card.labels = card.labelsInUse }
        }
        return storage
    }
}

extension Profile {
    /// A field's entries. A field that is no list keeps only the first that it is given.
    package subscript(field: ProfileField) -> [Entry] {
        get { field.definition.storage.get(self) }
        set { field.definition.storage.set(&self, newValue) }
    }

    package subscript(row row: FieldDefinition) -> [Entry] {
        get { row.storage.get(self) }
        set { row.storage.set(&self, newValue) }
    }

    package func has(_ field: ProfileField) -> Bool {
        field == .image ? userImage != nil : !self[field].isEmpty
    }

    /// The fields that hold something, as a person would list them.
    package var fields: [ProfileField] { ProfileField.allCases.filter { $0 != .nameParts && has($0) } }

    /// The card with only these fields.
    package func sharing(_ fields: Set<ProfileField>) -> Profile {
        var shared = Profile(userImage: fields.contains(.image) ? userImage : nil)
        for field in ProfileField.allCases where fields.contains(field == .nameParts ? .name : field) {
            shared[field] = self[field]
        }
        return shared
    }
}
