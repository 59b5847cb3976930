import ShakeMatch

/// A device's status as JSON for a page.
struct StatusView: Encodable, Sendable {
    struct Card: Encodable, Sendable {
        let contact: Int
        let isNew: Bool
    }

    let phase: String
    let instruction: String
    let headline: String
    let detail: String
    let advice: String?
    let notice: String?
    let isShaking: Bool
    let peers: [String: PeerState]
    let names: [String: String]
    let prompts: [Prompt]
    let fraction: Double?
    let steps: [String: Double]
    let arrival: Card?
    let arrivals: Int
    let isDelivered: Bool

    init(_ status: Status) {
        phase = status.phase.rawValue
        instruction = status.instruction.rawValue
        headline = status.headline
        detail = status.detail
        advice = status.advice
        notice = status.notice?.safeForFiles
        isShaking = status.isShaking
        peers = status.peers
        names = status.names
        prompts = status.prompts
        fraction = status.progress
        steps = Dictionary(uniqueKeysWithValues: status.steps.map { ($0.key.rawValue, $0.value) })
        arrival = status.arrival.map { Card(contact: $0.contact.id, isNew: $0.isNew) }
        arrivals = status.arrivals
        isDelivered = status.isDelivered
    }
}
