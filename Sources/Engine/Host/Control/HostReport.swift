/// A host's status, as it crosses the control socket. Its words stay text, so that two versions can talk.
package struct HostReport: Codable, Equatable, Sendable {
    package struct Peer: Codable, Equatable, Sendable {
        package let peer: String
        /// The sender's own text, once it has given a card.
        package let name: String?
        package let state: String
    }

    package let paused: Bool
    package let needsCard: Bool
    /// Nil, like the instruction, for a host with no device of its own.
    package let phase: String?
    package let instruction: String?
    package let headline: String
    package let detail: String
    package let code: String?
    package let peers: [Peer]
    /// How many phones are present. Nil unless it hosts them.
    package let guests: Int?

    package init(of status: Status?, paused: Bool, needsCard: Bool, guests: Int?) {
        self.paused = paused
        self.needsCard = needsCard
        self.guests = guests
        phase = status?.phase.rawValue
        instruction = status?.instruction.rawValue
        headline = status?.headline ?? "Hosting"
        detail = status?.detail ?? "It has no device of its own."
        code = status?.prompt?.code
        let near = (status?.peers ?? [:]).sorted { $0.key < $1.key }
        peers = near.map { Peer(peer: $0.key, name: status?.names[$0.key], state: $0.value.rawValue) }
    }
}
