import ShakeMatch
import ShakeSensors
import ShakeSystem

/// Takes a press of a controller's or a GPIO button as the owner's yes.
@EventLoop
package final class ConsentButton {
    private let button: Button
    private let advise: (String) -> Void
    private let accept: (_ code: String) -> Void
    private var question = ButtonQuestion()
    private var reader: ButtonReader?

    /// `advise` is told why the button can't be read.
    package init(_ button: Button, advise: @escaping (String) -> Void, accept: @escaping (_ code: String) -> Void) {
        self.button = button
        self.advise = advise
        self.accept = accept
        // A fault should show at the start, and not only at the first shake.
        open()?.close()
    }

    /// The button is read only while there is a question, so it costs nothing at rest and may be plugged in later.
    package func show(_ status: Status) {
        let earlier = question.code
        question.show(status, at: Clocks.monotonic)
        guard question.code != earlier else { return }
        stop()
        if question.code != nil { reader = open() }
    }

    package func stop() {
        reader?.close()
        reader = nil
    }

    private func open() -> ButtonReader? {
        do {
            return try ButtonReader(button) { [weak self] isDown, time in
                if let code = self?.question.buttonMoved(isDown: isDown, at: time) { self?.accept(code) }
            }
        } catch {
            advise("\(error)")
            return nil
        }
    }
}
