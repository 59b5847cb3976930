/// Words for a person, with a second form that may be published. In that, whatever was interpolated is left out unless
/// it was marked as `\(public: …)`, so that a name or an address can't get in by an oversight.
package struct Redactable: ExpressibleByStringInterpolation, StringInterpolationProtocol, Codable, Equatable, Sendable {
    package private(set) var text = ""
    package private(set) var redacted = ""

    package init(literalCapacity: Int, interpolationCount: Int) {}

    package init(stringLiteral literal: StaticString) {
        appendLiteral(literal)
    }

    package init(stringInterpolation: Redactable) {
        self = stringInterpolation
    }

    package mutating func appendLiteral(_ literal: StaticString) {
        appendInterpolation(public: literal)
    }

    package mutating func appendInterpolation(public value: some CustomStringConvertible) {
        text += value.description
        redacted += value.description
    }

    package mutating func appendInterpolation(_ other: Redactable) {
        text += other.text
        redacted += other.redacted
    }

    package mutating func appendInterpolation(_ value: some Any) {
        text += "\(value)"
        redacted += "…"
    }

    package static func + (left: Redactable, right: Redactable) -> Redactable {
        "\(left)\(right)"
    }
}
