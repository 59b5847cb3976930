import ShakeSystem

/// Keeps one call of an app's closure running for each question that is on show.
@EventLoop
final class Asker<Value: Swappable> {
    /// Before a question is put again, so that a closure that can't answer it doesn't spin.
    private static var pause: Duration { .milliseconds(200) }

    private weak var device: Device<Value>?
    private let ask: @Sendable (Question) async -> Answer
    private var open: [(question: Question, task: Task<Void, Never>)] = []

    /// The device keeps it alive.
    @discardableResult
    init(on device: Device<Value>, ask: @escaping @Sendable (Question) async -> Answer) {
        self.device = device
        self.ask = ask
        device.onStatus { self.show(Self.questions(in: $0)) }
        device.onStop { self.show([]) }
    }

    private static func questions(in status: Status) -> [Question] {
        if status.prompts.isEmpty, let choice = status.choice { return [.choose(choice)] }
        return status.prompts.filter(\.needsAnswer).map(Question.confirm)
    }

    private func show(_ questions: [Question]) {
        for (question, task) in open where !questions.contains(question) { task.cancel() }
        open.removeAll { !questions.contains($0.question) }
        for question in questions where !open.contains(where: { $0.question == question }) {
            open.append((question, Task { await self.put(question) }))
        }
    }

    private func put(_ question: Question) async {
        while !Task.isCancelled {
            let answer = await ask(question)
            if !Task.isCancelled { give(answer, to: question) }
            try? await Task.sleep(for: Self.pause)
        }
    }

    private func give(_ answer: Answer, to question: Question) {
        do {
            switch (question, answer) {
            case (.confirm(let prompt), .accept): try device?.answer(accept: true, code: prompt.code)
            case (.confirm(let prompt), .decline): try device?.answer(accept: false, code: prompt.code)
            case (.choose, .decline): try device?.answer(accept: false, code: nil)
            case (.choose, .accept): throw AnswerError.noCode
            case (_, .pick(let number)): try device?.pick(number)
            }
        } catch {
            device?.notify("\(error)")
        }
    }
}
