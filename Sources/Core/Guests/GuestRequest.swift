import FoundationEssentials
import ShakeProfiles

/// Something that a page sent can't be used. The text is for the person at the page, and holds no values,
/// so that the page can look it up in its catalogue.
package struct RequestError: Error, CustomStringConvertible, Equatable {
    package let description: String

    package init(_ description: String) {
        self.description = description
    }
}

/// What a guest's page asks for, going by the method and the path after the code's secret.
package enum GuestRoute: Equatable, Sendable {
    /// What a guest who has joined may do.
    package enum Action: Equatable, Sendable {
        case motion, press, answer, pick, away, end
        case fetch(card: Int)
        case settle(card: Int, isKept: Bool)
    }

    case file(String)
    /// A script, style or catalogue of one version of the page.
    case asset(String, version: String)
    case event, check, importCard, join
    case visit(pass: String, Action)

    package init?(method: String, path: [Substring]) {
        if method == "GET" || method == "HEAD" {
            switch path.count {
            case 1: self = .file(String(path[0]))
            case 3 where path[0] == "v": self = .asset(String(path[2]), version: String(path[1]))
            default: return nil
            }
            return
        }
        guard method == "POST" else { return nil }
        switch (path.first, path.count) {
        case ("event", 1): self = .event
        case ("check", 1): self = .check
        case ("import", 1): self = .importCard
        case ("join", 1): self = .join
        case ("visits", 3...):
            guard let action = Self.action(Array(path[2...])) else { return nil }
            self = .visit(pass: String(path[1]), action)
        default: return nil
        }
    }

    package var mostBodyBytes: Int {
        switch self {
        case .check, .join: GuestCard.mostBytes
        case .importCard: 4 << 20
        case .visit(_, .motion): MotionBatch.mostBytes
        case .visit(_, .answer), .visit(_, .pick): 1 << 10
        case .file, .asset, .event, .visit: 0
        }
    }

    private static func action(_ path: [Substring]) -> Action? {
        switch (path[0], path.count) {
        case ("motion", 1): .motion
        case ("press", 1): .press
        case ("answer", 1): .answer
        case ("pick", 1): .pick
        case ("away", 1): .away
        case ("end", 1): .end
        case ("cards", 2): Int(path[1]).map { .fetch(card: $0) }
        case ("cards", 3) where path[2] == "kept" || path[2] == "lost":
            Int(path[1]).map { .settle(card: $0, isKept: path[2] == "kept") }
        default: nil
        }
    }
}

/// What a phone joins with.
package struct JoinRequest: Equatable, Sendable {
    private struct Body: Decodable {
        let secret: String
        let profile: Profile
    }

    /// The device's key is made from this, so a phone is the same device each time though the host stores nothing.
    package let secret: String
    package let profile: Profile

    package init(json: [UInt8]) throws(RequestError) {
        let body: Body = try decodeRequest(json)
        guard body.secret.utf8.count == 64, body.secret.utf8.allSatisfy("0123456789abcdef".utf8.contains) else {
            throw RequestError("The phone's secret must be 64 hexadecimal digits.")
        }
        secret = body.secret
        profile = try GuestCard.checked(body.profile)
    }
}

/// A yes or a no from either page.
package struct PageAnswer: Decodable, Sendable {
    package let accept: Bool
    /// The code that was on the screen. Only a no that gives up the choice has none.
    package let code: String?

    package init(json: [UInt8]) throws(RequestError) {
        self = try decodeRequest(json)
        guard code != nil || !accept else { throw RequestError("A yes must name its code.") }
    }
}

/// The partner's number, as it was tapped on either page.
package struct PagePick: Decodable, Sendable {
    package let number: String

    package init(json: [UInt8]) throws(RequestError) {
        self = try decodeRequest(json)
    }
}

func decodeRequest<Value: Decodable>(_ json: [UInt8]) throws(RequestError) -> Value {
    guard let value = try? JSONDecoder().decode(Value.self, from: Data(json)) else {
        throw RequestError("The request's body is not the JSON that was expected.")
    }
    return value
}
