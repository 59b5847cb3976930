extension Command {
    static let profileCommands: [Command] = []
}
