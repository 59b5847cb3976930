/// Completion scripts, written from the command table.
enum Completions {
    static var bash: String {
        let commands = Command.all.map { command in
            let values = command.allOptions.filter { $0.placeholder != nil && !$0.kind.isOptional }
            return """
                    \(command.spellings.map { "\"\($0) \"*" }.joined(separator: "|")))
                        case $prev in
                \(values.map { "            --\($0.name)) \(bashAction($0.kind)); return ;;" }.joined(separator: "\n"))
                        esac
                        if [[ $cur == -* ]]; then
                            \(bashAction(.choice(command.allOptions.map { "--" + $0.name })))
                        else
                            \(bashAction(command.operands.kind))
                        fi ;;
                """
        }
        // A command with an alias comes last, since its pattern also fits its siblings.
        let ordered = zip(Command.all, commands).sorted { $0.0.alias == nil && $1.0.alias != nil }.map(\.1)
        return """
            _shakematch_offer() {
                mapfile -t COMPREPLY < <(compgen "$@" -- "$cur")
                [[ $1 == -W ]] || compopt -o filenames 2>/dev/null
            }

            _shakematch() {
                local cur=${COMP_WORDS[COMP_CWORD]} prev=${COMP_WORDS[COMP_CWORD - 1]}
                COMPREPLY=()
                if ((COMP_CWORD == 1)); then \(bashAction(.choice(Command.firstWords))); return; fi
                if ((COMP_CWORD == 2)) && [[ $cur != -* ]]; then
                    case $prev in
            \(families.map { "            \($0.word)) \(bashAction(.choice($0.members.map(\.lastWord)))); return ;;" }.joined(separator: "\n"))
                    esac
                fi
                case "${COMP_WORDS[*]:1:2} " in
            \(ordered.joined(separator: "\n"))
                esac
            }
            complete -F _shakematch shakematch
            """
    }

    static var zsh: String {
        let ordered = Command.all.filter { $0.alias == nil } + Command.all.filter { $0.alias != nil }
        let cases = ordered.flatMap { command in
            command.spellings.map { spelling in
                let count = spelling.split(separator: " ").count
                let operands =
                    command.operands.count.upperBound > 0 ? ["*:operand:" + zshAction(command.operands.kind)] : []
                let words = (command.allOptions.map(zshSpecification) + operands).map(\.shellQuoted)
                return "    \"\(spelling) \"*)\n        shift \(count) words; ((CURRENT -= \(count)))\n"
                    + "        _arguments \\\n            " + words.joined(separator: " \\\n            ") + " ;;"
            }
        }
        let second = families.map { family in
            "    \(family.word)) \(zshList(family.members.map { ($0.lastWord, $0.summary) })); return ;;"
        }
        return """
            #compdef shakematch

            local -a list
            if ((CURRENT == 2)); then \(zshList(firstWords)); return; fi
            if ((CURRENT == 3)) && [[ $words[3] != -* ]]; then case $words[2] in
            \(second.joined(separator: "\n"))
            esac; fi
            case "$words[2] $words[3] " in
            \(cases.joined(separator: "\n"))
            esac
            """
    }

    static var fish: String {
        var lines = [
            """
            # Whether the words after the program's name begin with (or, with --only, are) the given ones.
            function __shakematch_at
                argparse only -- $argv
                set -l typed (string match -v -- '-*' (commandline -opc)[2..] | string join ' ')
                set -q _flag_only; and test "$typed" = "$argv"; and return
                not set -q _flag_only; and string match -q -- "$argv *" "$typed "
            end

            complete -c shakematch -f
            """
        ]
        func complete(when condition: String, _ rest: String, help: String = "") {
            lines.append(
                "complete -c shakematch -n '\(condition)' \(rest)" + (help.isEmpty ? "" : " -d " + help.shellQuoted))
        }
        for (word, summary) in firstWords { complete(when: "__shakematch_at --only", "-a " + word, help: summary) }
        for (word, members) in families {
            for member in members {
                complete(when: "__shakematch_at --only " + word, "-a " + member.lastWord, help: member.summary)
            }
        }
        for command in Command.all {
            let condition =
                "__shakematch_at " + command.name + (command.alias.map { "; or __shakematch_at --only " + $0 } ?? "")
            if command.operands.kind != .text { complete(when: condition, fishAction(command.operands.kind)) }
            for option in command.allOptions {
                let value =
                    option.placeholder == nil || option.kind.isOptional ? "" : " -r " + fishAction(option.kind)
                complete(when: condition, "-l " + option.name + value, help: option.help)
            }
        }
        return lines.joined(separator: "\n")
    }

    private static var families: [(word: String, members: [Command])] {
        Command.firstWords.map { ($0, Command.family($0)) }.filter { $0.1.count > 1 }
    }

    private static var firstWords: [(String, String)] {
        Command.firstWords.map { word in
            let family = Command.family(word)
            return (word, family.count == 1 ? family[0].summary : family.map(\.lastWord).joined(separator: ", "))
        }
    }

    private static func bashAction(_ kind: ValueKind) -> String {
        switch kind {
        case .file: "_shakematch_offer -f"
        case .folder: "_shakematch_offer -d"
        case .choice(let words): "_shakematch_offer -W '\(words.joined(separator: " "))'"
        case .text, .optionalPort, .optionalAddress, .optionalAdapter, .optionalName: ":"
        }
    }

    private static func zshAction(_ kind: ValueKind) -> String {
        switch kind {
        case .file: "_files"
        case .folder: "_files -/"
        case .choice(let words): "(\(words.joined(separator: " ")))"
        case .text, .optionalPort, .optionalAddress, .optionalAdapter, .optionalName: " "
        }
    }

    private static func fishAction(_ kind: ValueKind) -> String {
        switch kind {
        case .file: "-F"
        case .folder: "-f -a '(__fish_complete_directories)'"
        case .choice(let words): "-f -a '\(words.joined(separator: " "))'"
        case .text, .optionalPort, .optionalAddress, .optionalAdapter, .optionalName: "-f"
        }
    }

    private static func zshSpecification(_ option: Option) -> String {
        let help = option.help.replacing("[", with: "\\[").replacing("]", with: "\\]")
        let value =
            option.placeholder == nil
            ? "" : (option.kind.isOptional ? "::" : ":") + "value:" + zshAction(option.kind)
        return (option.repeats ? "*" : "") + "--\(option.name)[\(help)]" + value
    }

    private static func zshList(_ items: [(String, String)]) -> String {
        "list=(\(items.map { "\($0):\($1)".shellQuoted }.joined(separator: " "))); _describe command list"
    }
}

extension Command {
    fileprivate var lastWord: String { String(name.split(separator: " ").last ?? "") }
}
