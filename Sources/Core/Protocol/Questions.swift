/// A code that is on show. The person says yes if the partner's device shows the same.
public struct Prompt: Codable, Equatable, Sendable {
    /// Each is dark enough for white text.
    private static let colours = [
        "#b3261e", "#b45309", "#6b6400", "#1b7a35", "#00796b", "#0369a1", "#3f3fc9", "#7e22ce", "#b5177a", "#475569",
    ]

    /// The device that shows the same code.
    public let peer: String
    /// Six digits.
    public let code: String
    /// The colour to show them on, as in `#1b7a35`. It follows from the code.
    public let colour: String
    /// Whether this device's user has yet to answer. If not, only the other's has.
    public let needsAnswer: Bool
    /// In `group` mode, how many other devices a yes gives to. That count is then the thing to check.
    public let devices: Int?
    /// Whether the partner has proved that it moved as one with this device, so that there is nothing to compare.
    public let movedTogether: Bool

    /// Makes a prompt, as for a test.
    public init(peer: String, code: String, needsAnswer: Bool, devices: Int? = nil, movedTogether: Bool = false) {
        self.peer = peer
        self.code = code
        self.needsAnswer = needsAnswer
        self.devices = devices
        self.movedTogether = movedTogether
        colour = Self.colours[Int((UInt(code) ?? 0) % UInt(Self.colours.count))]
    }
}

/// Several devices could be the partner. Each shows its own number, and either person picks the other's.
public struct Choice: Codable, Equatable, Sendable {
    /// The most numbers that are listed.
    static let listLimit = 6

    /// This device's own four digits.
    public let number: String
    /// The others' numbers, in order. It is empty if they are too many to list, and the number must be typed.
    public let candidates: [String]
    /// The number that the user picked, for as long as that pick stands.
    public let picked: String?
    /// Why the last pick or code came to nothing, unless the user took it back.
    public let refusal: NoMatchReason?

    /// Makes a choice, as for a test.
    public init(number: String, candidates: [String] = [], picked: String? = nil, refusal: NoMatchReason? = nil) {
        self.number = number
        self.candidates = candidates
        self.picked = picked
        self.refusal = refusal
    }
}

/// Why a yes, a no or a pick was not taken. Its `description` is for the person.
#if hasAttribute(nonexhaustive)
    @nonexhaustive
#endif
public enum AnswerError: Error, Equatable, CustomStringConvertible {
    /// No code is on show.
    case noCode
    /// The code that was named is not on show.
    case otherCode
    /// Several codes are on show, and none was named.
    case severalCodes([String])
    /// No choice is on show.
    case noChoice
    /// The number is this device's own.
    case ownNumber
    /// No device that has shaken lately has that number.
    case unknownNumber
    /// The match with the device that has that number is already off.
    case refusedNumber

    /// What is wrong, and what to do.
    public var description: String {
        switch self {
        case .noCode: "The device has no code to answer just now."
        case .otherCode: "That code is not on show."
        case .severalCodes(let codes): "Several codes are on show: \(codes.joined(separator: ", ")). Name one."
        case .noChoice: "The device has no choice to make just now."
        case .ownNumber: "That is this device's own number. Pick the one that the other device shows."
        case .unknownNumber: "Nobody near has that number. Check it on the other device."
        case .refusedNumber: "The match with that device is already off. To meet it, both shake again."
        }
    }
}
