extension Command {
    static let recordingCommands: [Command] = []
}
