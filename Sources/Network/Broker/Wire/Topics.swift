import PeerLinks
import ShakeSystem

/// The topics of one room. Each ends in its sender's id, so that access rules can keep a client to its own.
package struct Topics: Sendable {
    package static let version = 1

    private let prefix: String

    /// The room shows only as a digest, so no name can hold a wildcard or a level, or be too long.
    package init(application: String, room: String) {
        let digest = sha256(Array(application.utf8) + [0] + room.utf8).prefix(16)
        prefix = "\(application)/\(Self.version)/\(digest.hexadecimal)/"
    }

    /// Where `sender` writes to one device, or with nil to everyone.
    package func topic(from sender: RunID, to recipient: RunID?) -> String {
        stem(to: recipient) + sender.text
    }

    /// What to subscribe to for the messages to one device, or with nil for those to everyone.
    package func filter(to recipient: RunID?) -> String {
        stem(to: recipient) + "+"
    }

    /// Nil unless the topic is this room's, and is meant for everyone or for `recipient`.
    package func sender(of topic: String, to recipient: RunID) -> (id: RunID, isDirect: Bool)? {
        for target in [nil, recipient] {
            let stem = stem(to: target).utf8
            guard topic.utf8.starts(with: stem) else { continue }
            return String(topic.utf8.dropFirst(stem.count)).flatMap(RunID.init).map { ($0, target != nil) }
        }
        return nil
    }

    private func stem(to recipient: RunID?) -> String {
        prefix + (recipient.map { "to/\($0)/" } ?? "all/")
    }
}
