import ShakeMotion
import ShakeRecordings
import ShakeSystem

enum Compare {
    static let command = Command(
        name: "compare", summary: "Say whether two recordings were shaken as one",
        details: """
            Reads both time columns as one clock and compares the motion, whichever way each device was turned. \
            The score runs from 0 to 1, and the status is 0 either way.
            """,
        operands: Operands("A B", count: 2...2, kind: .file), options: ReadingOptions.all + [.json], run: run)

    private static func run(_ invocation: Invocation) throws -> ExitStatus {
        guard invocation.operands != ["-", "-"] else { throw UsageError("Only one of A and B can be standard input.") }
        let options = try invocation.recordingOptions()
        let pair: RecordingPair
        do {
            let a = try RecordingReader(path: invocation.operands[0], options: options)
            let b = try RecordingReader(path: invocation.operands[1], options: options)
            pair = try RecordingPair(a, b)
            for reader in [a, b] { Console.warn(about: reader.name, reader.warnings) }
        } catch {
            throw UsageError(error.description)
        }
        if pair.sharedSeconds < MotionTrace.minimumDuration {
            Console.note(
                "The two time columns share \(pair.sharedSeconds.fixed(2)) s, and a comparison needs "
                    + "\(MotionTrace.minimumDuration) s. Both recordings must be on one clock.")
        }

        struct Report: Encodable {
            let together: Bool
            let score: Double
        }
        let together = pair.best.together
        let score = pair.best.score
        if invocation.wantsJSON {
            try Console.output.json(Report(together: together, score: score.rounded(decimals: 4)))
        } else {
            let style = Console.output.style
            let verdict = together ? style("Shaken as one", .bold, .green) : style("Not shaken as one", .bold)
            try Console.output.line(
                "\(verdict) (score \(score.fixed(3)); \(MotionComparison.threshold) or more counts)")
        }
        return .done
    }
}
