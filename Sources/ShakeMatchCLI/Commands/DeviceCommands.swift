extension Command {
    static let deviceCommands: [Command] = []
}
