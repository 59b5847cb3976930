extension Command {
    static let networkCommands: [Command] = []
}
