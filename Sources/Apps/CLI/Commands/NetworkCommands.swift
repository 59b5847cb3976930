extension Command {
    static let networkCommands: [Command] = [PeersCommand.command, Doctor.command]
}
