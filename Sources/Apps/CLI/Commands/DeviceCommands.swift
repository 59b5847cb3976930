import ShakeMatch
import ShakeStore

extension Command {
    static let deviceCommands: [Command] = [
        DemoCommand.command,
        RunCommand.command,
        HostCommand.command,
        Command(
            name: "shake", summary: "Make the running device act as if shaken",
            details:
                "For people and machines that can't shake. It matches by timing, so it never counts as held together.",
            options: [seconds, .json]
        ) { invocation in
            try invocation.tellRunningDevice(.shake(seconds: invocation.number(seconds, in: pressSeconds) ?? 3))
        },
        Command(
            name: "accept", summary: "Say yes to a check code, so that the cards are exchanged",
            details: """
                CODE is the six digits that the other device shows. The command fails unless this device shows them \
                too, so it can never answer a newer code. CODE may be left out while only one is on show.

                `status` says which card will go. The options give something else, in this exchange alone.
                """,
            operands: code, options: [card, .share, .receiveOnly, .json],
            rivals: [[card, .receiveOnly], [.share, .receiveOnly]]
        ) { invocation in
            let choice = CardChoice(card: invocation.value(card), share: try invocation.sharedFields())
            return try invocation.tellRunningDevice(.accept(code: invocation.digits, giving: choice))
        },
        Command(
            name: "decline", summary: "Say no to a check code",
            details: "CODE is as for `accept`. With no code on show, it ends a choice between several devices.",
            operands: code, options: [.json]
        ) { try $0.tellRunningDevice(.decline(code: $0.digits)) },
        Command(
            name: "pick", summary: "Choose the partner, when several devices shook at once",
            details: """
                NUMBER is the four digits that the partner's device shows. Either of the two people picks, and then \
                both get a check code. To take a wrong pick back, pick again.
                """,
            operands: Operands("NUMBER"), options: [.json]
        ) { try $0.tellRunningDevice(.pick(number: $0.digits ?? "")) },
        Command(
            name: "block", summary: "Refuse a device from now on",
            details:
                "ID is a contact, with all its keys, or one fingerprint. With none, the blocked devices are listed.",
            operands: Operands("[ID]", count: 0...1), options: [.json], run: Blocking.block),
        Command(
            name: "unblock", summary: "Allow a blocked device again",
            details: "ID is a contact, or one fingerprint.", operands: Operands("ID"),
            run: Blocking.unblock),
    ]

    /// A code is shown as "123 456", so it may be typed as two words.
    private static let code = Operands("[CODE]", count: 0...2)
    private static let card = Option("card", "CARD", help: "Give this one of your cards")
    private static let seconds = Option("seconds", "S", help: "For how long, from 0.1 to 60; 3 by default")
}

extension Invocation {
    fileprivate var digits: String? { operands.isEmpty ? nil : operands.joined() }

    fileprivate func tellRunningDevice(_ request: ControlRequest) throws -> ExitStatus {
        do {
            try ControlClient(folder: dataFolder).send(request)
        } catch is ControlClient.NotRunning {
            Console.note("No device is running on \(dataFolder). Start one with `\(commandLine("run"))`.")
            return .failed
        }
        if wantsJSON { try Console.output.json([command.name: true]) }
        return .done
    }
}
