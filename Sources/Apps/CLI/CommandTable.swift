extension Command {
    /// Every command, in the order that the help shows.
    static let all: [Command] = [
        deviceCommands, desktopCommands, profileCommands, receivedCommands, recordingCommands, sensorCommands,
        networkCommands,
        manualCommands,
    ].flatMap { $0 }

    static var firstWords: [String] {
        all.reduce(into: []) { words, command in
            if !words.contains(command.firstWord) { words.append(command.firstWord) }
        }
    }

    var firstWord: String { String(name.prefix { $0 != " " }) }

    /// The commands that begin with this word.
    static func family(_ word: String) -> [Command] {
        all.filter { $0.firstWord == word }
    }
}
