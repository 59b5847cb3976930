// When to put forward the button that stands in for a shake, for whoever can't shake or isn't detected.
extension Device {
    /// Long enough for two people to talk it over and try again.
    private static var suggestionSeconds: Double { 60 }

    func suggestButton(from time: Double) {
        // A press has no motion to compare.
        guard options.match != .together else { return }
        let start = buttonSuggestion.contains(clock.now) ? clock.now : time
        buttonSuggestion = start..<max(start, time + Self.suggestionSeconds)
        buttonTimer.fire(at: start)
    }

    func showButton() {
        if isPaused || hasPartner { buttonSuggestion = 0..<0 }
        status.suggestsButton = buttonSuggestion.contains(clock.now) && !isBusy
    }

    func buttonTimerFired() {
        publishStatus()
        let next = [buttonSuggestion.lowerBound, buttonSuggestion.upperBound].first { $0 > clock.now }
        if let next, !buttonSuggestion.isEmpty { buttonTimer.fire(at: next) }
    }

    /// Whether a shake has led to a question or an exchange that is still under way.
    private var hasPartner: Bool { !status.prompts.isEmpty || status.phase == .choosing || status.phase == .matched }
}
