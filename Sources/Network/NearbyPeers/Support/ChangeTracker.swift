/// What is there now, and what the application has been told. Changes that nobody has read yet cancel out, so services
/// that come and go take no room however slowly it reads.
struct ChangeTracker<Value: Equatable> {
    private(set) var current: [String: Value] = [:]
    private var reported: [String: Value] = [:]
    private var changed: Set<String> = []

    mutating func set(_ key: String, to value: Value?) {
        current[key] = value
        if value == reported[key] { changed.remove(key) } else { changed.insert(key) }
    }

    mutating func nextChange() -> (old: Value?, new: Value?)? {
        guard let key = changed.popFirst() else { return nil }
        defer { reported[key] = current[key] }
        return (reported[key], current[key])
    }
}
