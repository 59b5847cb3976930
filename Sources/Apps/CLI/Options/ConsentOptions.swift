import ShakeMatch
import ShakeSensors

/// The options that say who may get the card, and whether the owner is asked first.
enum ConsentOptions {
    static let match = Option(
        "match", choices: MatchMode.allCases.map(\.rawValue),
        help: "Exchange with one device (the default), only with one that moves as one with this, or with a group")
    static let confirm = Option("confirm", help: "Always ask before giving the card, even with --match together")
    static let noConfirm = Option(
        "no-confirm", help: "Don't ask: give the card to the one device that shakes with this one, whoever's it is")
    static let button = Option(
        "button", "NAME", kind: .optionalName,
        help: "Always ask, and take this controller's or GPIO button as the yes; BTN_SOUTH by default")

    static let all = [match, confirm, noConfirm, button]
    static let rivals = [[confirm, noConfirm], [button, noConfirm]]

    static func apply(_ invocation: Invocation, to options: inout DeviceOptions) throws(UsageError) {
        options.match = invocation.choice(match) ?? .pair
        options.confirm = invocation.has(confirm) || invocation.has(button)
        options.noConfirm = invocation.has(noConfirm)
        guard try chosenButton(invocation) == nil || options.match != .group else {
            throw UsageError("--button can't answer for a group, since it doesn't show how many would get your card.")
        }
    }

    static func chosenButton(_ invocation: Invocation) throws(UsageError) -> Button? {
        guard invocation.has(button) else { return nil }
        guard let name = invocation.explicitValue(button) else { return .south }
        guard let named = Button(named: name) else {
            throw UsageError("--button takes the kernel's name for one, such as BTN_SOUTH or BTN_TL, not '\(name)'.")
        }
        return named
    }
}
