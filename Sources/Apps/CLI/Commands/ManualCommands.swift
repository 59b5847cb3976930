extension Command {
    static let manualCommands = [
        Command(
            name: "manual", summary: "Print the man page, the command reference or a shell's completions",
            details: """
                `make install` and the package put these where they belong. To try one in the present shell:

                    source <(shakematch manual bash)
                """,
            operands: Operands(
                ManualForm.allCases.map(\.rawValue).joined(separator: "|"),
                kind: .choice(ManualForm.allCases.map(\.rawValue)))
        ) { invocation in
            try Console.output.line(ManualForm(rawValue: invocation.operands[0])?.text ?? "")
            return .done
        }
    ]
}

private enum ManualForm: String, CaseIterable {
    case man, markdown, bash, zsh, fish

    var text: String {
        switch self {
        case .man: Reference.manPage
        case .markdown: Reference.markdown
        case .bash: Completions.bash
        case .zsh: Completions.zsh
        case .fish: Completions.fish
        }
    }
}
