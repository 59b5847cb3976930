extension Command {
    static let manualCommands: [Command] = []
}
