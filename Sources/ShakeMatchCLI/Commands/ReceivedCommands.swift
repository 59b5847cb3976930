extension Command {
    static let receivedCommands: [Command] = []
}
