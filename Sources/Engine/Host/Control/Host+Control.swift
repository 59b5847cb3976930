extension Host {
    private static let inAnotherProgram = ControlReply(refusal: "The device is part of another program.")

    func reply(to request: ControlRequest) async -> ControlReply {
        switch request.action {
        case .shake:
            guard let owner else { return ControlReply(refusal: "This host has no device of its own to shake.") }
            guard !owner.isPaused else { return ControlReply(refusal: "The device is paused, so it ignores shakes.") }
            owner.shake(seconds: request.seconds ?? 3)
        case .accept, .decline, .pick:
            guard let owner else { return ControlReply(refusal: "This host has no device of its own to answer for.") }
            do {
                if request.action == .pick {
                    try owner.pick(request.digits ?? "")
                } else if request.action == .accept {
                    try await accept(code: request.digits, giving: request.giving ?? CardChoice())
                } else {
                    try owner.answer(accept: false, code: request.digits)
                }
            } catch {
                return ControlReply(refusal: "\(error)")
            }
        case .reload:
            do { try await reload() } catch { return ControlReply(refusal: "\(error)") }
        case .status:
            return ControlReply(report: report)
        case .pause, .resume:
            guard owner != nil else { return ControlReply(refusal: "This host has no device of its own to pause.") }
            do { try await setPaused(request.action == .pause) } catch { return ControlReply(refusal: "\(error)") }
        case .page:
            guard let frontEnd else { return Self.inAnotherProgram }
            do { return ControlReply(page: try frontEnd.page()) } catch { return ControlReply(refusal: "\(error)") }
        case .stop:
            guard let frontEnd else { return Self.inAnotherProgram }
            frontEnd.stop()
        }
        return ControlReply()
    }
}
