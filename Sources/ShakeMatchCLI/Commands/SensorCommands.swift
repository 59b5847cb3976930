extension Command {
    static let sensorCommands: [Command] = []
}
