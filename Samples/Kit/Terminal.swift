import Dispatch
import Glibc

/// Prints a line at once, even into a pipe. Control characters, which a peer could steer the terminal with, become `?`.
package func say(_ text: String, to descriptor: Int32 = STDOUT_FILENO) {
    let isHarmless = { (scalar: Unicode.Scalar) in
        scalar == "\t" || scalar.properties.generalCategory != .control && !scalar.properties.isBidiControl
    }
    put(String(String.UnicodeScalarView(text.unicodeScalars.map { isHarmless($0) ? $0 : "?" })) + "\n", to: descriptor)
}

/// Ends the program with a message on standard error.
package func quit(_ message: String, status: Int32 = 1) -> Never {
    put(message + "\n", to: STDERR_FILENO)
    exit(status)
}

func put(_ text: String, to descriptor: Int32) {
    var rest = Array(text.utf8)[...]
    while !rest.isEmpty {
        let count = rest.withUnsafeBytes { write(descriptor, $0.baseAddress, $0.count) }
        guard count > 0 else { return }
        rest = rest.dropFirst(count)
    }
}

/// Standard input, for tasks: waiting for a line blocks no other task, and can be cancelled.
package actor Keyboard {
    package static let shared = Keyboard()

    private var waiter: CheckedContinuation<String?, Never>?
    private var isReading = false
    private var turn = 0

    /// Nil at the end of input, or if the task is cancelled. The question is shown only once an answer would count.
    package func line(asking question: String? = nil) async -> String? {
        turn += 1
        return await withTaskCancellationHandler {
            await withCheckedContinuation { continuation in
                guard !Task.isCancelled else { return continuation.resume(returning: nil) }
                answer(nil)
                waiter = continuation
                if let question {
                    // What was typed before the question is no answer to it.
                    tcflush(STDIN_FILENO, TCIFLUSH)
                    say(question)
                }
                guard !isReading else { return }
                isReading = true
                DispatchQueue.global().async {
                    let line = readLine()
                    Task { await self.finishReading(line) }
                }
            }
        } onCancel: { [turn] in
            Task { await self.withdraw(turn) }
        }
    }

    private func withdraw(_ cancelledTurn: Int) {
        if cancelledTurn == turn { answer(nil) }
    }

    /// A line that comes after its question was withdrawn is dropped, so that it can't answer the next one.
    private func finishReading(_ line: String?) {
        isReading = false
        answer(line)
    }

    private func answer(_ line: String?) {
        waiter?.resume(returning: line)
        waiter = nil
    }
}
