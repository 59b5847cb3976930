import FoundationEssentials
import Glibc
import ShakeSystem

/// Another program, started with default signals and out of reach of the terminal's Ctrl-C.
struct ChildProcess {
    enum Separation: Int16 {
        /// POSIX_SPAWN_SETPGROUP
        case ownGroup = 0x02
        /// POSIX_SPAWN_SETSID, which Glibc hides. The child outlives the terminal.
        case ownSession = 0x80
    }

    let id: pid_t

    /// The first word is looked for on the PATH. A stream that isn't given is /dev/null.
    init(
        _ words: [String], in separation: Separation, input: Int32? = nil, output: Int32? = nil, errors: Int32? = nil,
        environment additions: [String: String] = [:], action: String
    ) throws(SystemError) {
        var files = posix_spawn_file_actions_t()
        posix_spawn_file_actions_init(&files)
        defer { posix_spawn_file_actions_destroy(&files) }
        for (stream, source) in [(STDIN_FILENO, input), (STDOUT_FILENO, output), (STDERR_FILENO, errors)] {
            if let source {
                posix_spawn_file_actions_adddup2(&files, source, stream)
            } else {
                posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0)
            }
        }

        var attributes = posix_spawnattr_t()
        posix_spawnattr_init(&attributes)
        defer { posix_spawnattr_destroy(&attributes) }
        var signals = sigset_t()
        posix_spawnattr_setsigmask(&attributes, &signals)
        sigfillset(&signals)
        posix_spawnattr_setsigdefault(&attributes, &signals)
        posix_spawnattr_setflags(
            &attributes, separation.rawValue | Int16(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF))

        let variables = ProcessInfo.processInfo.environment.merging(additions) { $1 }
        let arguments = words.map { (word: String) in strdup(word) } + [nil]
        let environment = variables.map { strdup("\($0)=\($1)") } + [nil]
        defer { for text in arguments + environment { free(text) } }
        var child: pid_t = 0
        let code = posix_spawnp(&child, words[0], &files, &attributes, arguments, environment)
        guard code == 0 else { throw SystemError(action, code: code) }
        id = child
    }

    /// How it ended, as `waitpid` tells it, or nil if it still runs at this time on `Clocks.monotonic`.
    func wait(until deadline: Double) -> Int32? {
        var status: Int32 = 0
        while waitpid(id, &status, WNOHANG) == 0 {
            guard Clocks.monotonic < deadline else { return nil }
            usleep(5000)
        }
        return status
    }
}
