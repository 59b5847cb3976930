import ShakeGuests
import ShakeMatch

// What the buttons that both pages have do to a device.
extension Device {
    /// The button that stands in for a shake.
    func press() {
        shake(seconds: 3)
    }

    func answer(_ answer: PageAnswer) throws {
        // Without a code, a no would land on whichever code has appeared since the page last looked.
        guard answer.code != nil || status.prompts.isEmpty else { throw Response(409, "A code has just appeared.") }
        try self.answer(accept: answer.accept, code: answer.code)
    }
}

extension Response {
    /// The refusal that tells a page of an error.
    init(_ error: any Error) {
        switch error {
        case let response as Response: self = response
        case is RequestError, is ProfileError: self.init(400, "\(error)")
        case is AnswerError: self.init(409, "\(error)")
        default: self.init(500, "\(error)")
        }
    }
}
