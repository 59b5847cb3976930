/// Who says the yes without which a ``ShakeSwap`` gives nothing.
#if hasAttribute(nonexhaustive)
    @nonexhaustive
#endif
public enum Consent: Sendable {
    /// The person does. The closure shows the question and returns their answer, however long that takes. Its task is
    /// cancelled when the question goes off show or changes, and an answer after that counts for nothing.
    case ask(@Sendable (Question) async -> Answer)
    /// A standing yes, for a device that moves as one with this one.
    case together
    /// A standing yes, for the only device that shakes with this one, or in `group` mode for all that do.
    case noConfirm

    func applied(to options: DeviceOptions) -> DeviceOptions {
        var options = options
        switch self {
        case .ask: options.confirm = true
        case .together: (options.confirm, options.match) = (false, .together)
        case .noConfirm: (options.confirm, options.noConfirm) = (false, true)
        }
        return options
    }
}

/// What the person is asked.
public enum Question: Equatable, Sendable {
    /// Does the partner's device show this code? Now and then several are asked at once.
    case confirm(Prompt)
    /// Which number does the partner's device show? Show this device's own too, since either person may pick.
    case choose(Choice)
}

/// What the person says.
public enum Answer: Equatable, Sendable {
    /// Yes, to a code.
    case accept
    /// No, to a code or to the choice.
    case decline
    /// The partner's number.
    case pick(String)
}
