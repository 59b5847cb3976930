import ShakeSystem

/// Why a key, a socket or an advertisement could not be set up, in words for a person.
package struct NetworkError: Error, CustomStringConvertible, Equatable {
    package let description: String
    /// True if what was asked for can never work, as with a malformed address; false if the system refused it.
    package let isBadInput: Bool

    package init(_ description: String, isBadInput: Bool = false) {
        self.description = description
        self.isBadInput = isBadInput
    }
}

/// What is most likely wrong, and what to do about it, in sentences for a person.
package struct Diagnosis: Codable, Equatable, Sendable {
    package let cause: Redactable
    package let fix: String

    package init(cause: Redactable, fix: String) {
        self.cause = cause
        self.fix = fix
    }

    package var text: String { "\(cause.text) \(fix)" }
}
