import ShakeBus
import ShakeSystem

/// Keeps the desktop's notifications in step with a list, by the freedesktop.org specification.
@EventLoop
package final class Notifications {
    private enum Posting {
        case sent
        case shown(id: UInt32)
        /// Refused, or lost with the daemon that showed it.
        case gone
    }

    private static let service = "org.freedesktop.Notifications"
    /// A daemon that is started on demand has this long, which is also the most that it can delay the end of a run.
    private static let timeLimit = 5.0

    private let endsSoon: Bool
    private let advise: (String) -> Void
    private let onAction: (Notice.Action) -> Void
    private var postings: [Notice: Posting] = [:]
    /// The daemon's number for the latest notice that is no question.
    private var lastNews: UInt32?
    private var hasAdvised = false
    private var openCalls = 0
    private var onLastReply: CheckedContinuation<Void, Never>?
    private lazy var bus = BusClient(of: Self.service, on: .session) { [weak self] in self?.handle($0) }

    /// `advise` is told when notifications can't be shown. With `endsSoon`, news is posted so that it outlasts us.
    package init(
        endsSoon: Bool, advise: @escaping (String) -> Void = { _ in },
        onAction: @escaping (Notice.Action) -> Void = { _ in }
    ) {
        self.endsSoon = endsSoon
        self.advise = advise
        self.onAction = onAction
    }

    /// Posts those that are new, and withdraws those that no longer hold.
    package func show(_ notices: [Notice]) {
        for (notice, posting) in postings where !notices.contains(notice) {
            postings[notice] = nil
            if case .shown(let id) = posting { withdraw(notice, id: id) }
        }
        for notice in notices where postings[notice] == nil { post(notice) }
    }

    /// Waits until the daemon has it all, so that the card of a run's last exchange is still shown.
    package func finish() async {
        show([])
        if openCalls > 0 { await withCheckedContinuation { onLastReply = $0 } }
        bus.close()
    }

    private func post(_ notice: Notice) {
        postings[notice] = .sent
        // GNOME shows one banner at a time, and keeps it up until the keyboard or the mouse is touched.
        if notice.isQuestion, let id = lastNews.take() { close(id) }
        // A question is not `transient`, since GNOME would then drop it for good as soon as its banner is hidden.
        var hints: [String: BusValue] = ["urgency": .byte(notice.isQuestion ? 2 : 1)]
        // With this, a click opens our page. But GNOME then removes the notification when we leave the bus.
        if notice.isQuestion || !endsSoon { hints["desktop-entry"] = .string("shakematch") }
        let arguments: [BusValue] = [
            .string("Shakematch"), .uint32(0), .string("shakematch"), .string(notice.summary), .string(notice.markup),
            .strings(notice.buttons.flatMap { [$0.action.key, $0.label] }), .dictionary(hints), .int32(-1),
        ]
        call("Notify", arguments) { [self] result in
            switch result {
            case .success(let reply): posted(notice, id: reply.first?.uint32 ?? 0)
            case .failure(let error): failed(notice, with: error)
            }
        }
    }

    private func posted(_ notice: Notice, id: UInt32) {
        hasAdvised = false
        if !notice.isQuestion { lastNews = id }
        guard case .sent = postings[notice] else { return withdraw(notice, id: id) }
        postings[notice] = .shown(id: id)
    }

    private func failed(_ notice: Notice, with error: BusError) {
        if postings[notice] != nil { postings[notice] = .gone }
        if !hasAdvised { advise("Cannot show a notification: \(error). Is this a desktop's session?") }
        hasAdvised = true
    }

    private func withdraw(_ notice: Notice, id: UInt32) {
        if notice.isQuestion { close(id) }
    }

    private func close(_ id: UInt32) {
        call("CloseNotification", [.uint32(id)]) { _ in }
    }

    private func call(_ member: String, _ arguments: [BusValue], completion: @escaping BusClient.Completion) {
        openCalls += 1
        let message = BusMessage(
            path: "/org/freedesktop/Notifications", interface: Self.service, member: member, arguments)
        bus.call(message, timeLimit: Self.timeLimit) { [self] result in
            completion(result)
            openCalls -= 1
            guard openCalls == 0 else { return }
            onLastReply?.resume()
            onLastReply = nil
        }
    }

    private func handle(_ event: BusClient.Event) {
        if case .signal = event {} else { lastNews = nil }
        for case (let notice, .shown(let id)) in postings {
            guard case .signal(let message) = event else {
                // The next daemon gives the same numbers to other programs' notifications.
                postings[notice] = .gone
                continue
            }
            guard message.member == "ActionInvoked", message[0].uint32 == id,
                let button = notice.buttons.first(where: { $0.action.key == message[1].text })
            else { continue }
            onAction(button.action)
        }
    }
}
