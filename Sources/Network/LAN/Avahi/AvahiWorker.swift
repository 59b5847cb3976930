import CShakeAvahi
import CShakeLinux
import Glibc
import PeerLinks
import ShakeSystem

/// Tells Avahi's thread what is wanted now, and wakes it. Nothing queues up here while the daemon hangs.
final class AvahiMailbox: Sendable {
    struct DesiredState {
        var publications: [Avahi.Handle: (service: BonjourService, renames: Bool)] = [:]
        var browsers: [Avahi.Handle: (type: String, name: String?, filter: InterfaceFilter)] = [:]
    }

    let wake = eventfd(0, Int32(EFD_CLOEXEC | EFD_NONBLOCK))
    /// Counts the reports that may still be posted to the loop. The thread waits when there is room for none.
    let reportSlots = eventfd(1024, Int32(EFD_CLOEXEC | EFD_SEMAPHORE))
    /// Nil once it is time to stop.
    private let desired = Locked<DesiredState?>(DesiredState())

    deinit {
        close(wake)
        close(reportSlots)
    }

    func change(_ change: (inout DesiredState?) -> Void) {
        desired.withLock(change)
        eventfd_write(wake, 1)
    }

    func read() -> DesiredState? {
        var count: eventfd_t = 0
        eventfd_read(wake, &count)
        return desired.withLock { $0 }
    }
}

/// Owns every Avahi object, on one thread, so nothing needs a lock.
///
/// Avahi's callbacks can come from inside its own calls, so they only note what happened. All calls are made between
/// turns of the poll, by the `reconcile` methods, which bring the daemon into line with what is wanted.
final class AvahiWorker {
    enum Report {
        case state(AvahiState)
        case publication(Avahi.Handle, PublicationEvent)
        case browse(Avahi.Handle, BrowseEvent)
        case stopped
    }

    private static let retryInterval = 1.0

    private let mailbox: AvahiMailbox
    private let report: (Report) -> Void
    private var client: OpaquePointer?
    private var clientState = AVAHI_CLIENT_CONNECTING
    /// Whether the host's name has been in doubt since the last turn.
    private var mustRepublish = false
    private var reportedState = AvahiState.starting
    private var connectAt = 0.0
    private var publications: [Avahi.Handle: AvahiPublication] = [:]
    private var browsers: [Avahi.Handle: AvahiBrowser] = [:]

    init(mailbox: AvahiMailbox, report: @escaping (Report) -> Void) {
        self.mailbox = mailbox
        self.report = report
    }

    func run() {
        defer { report(.stopped) }
        guard let poll = avahi_simple_poll_new(), let api = avahi_simple_poll_get(poll) else { return }
        defer { avahi_simple_poll_free(poll) }
        _ = api.pointee.watch_new(api, mailbox.wake, AVAHI_WATCH_IN, { _, _, _, _ in }, nil)
        while let desired = mailbox.read() {
            follow(desired)
            if clientState == AVAHI_CLIENT_FAILURE { disconnect() }
            if client == nil, Clocks.monotonic >= connectAt { connect(api) }
            reconcile()
            let mustRetry =
                client == nil || clientState == AVAHI_CLIENT_FAILURE || browsers.values.contains(where: \.isWaiting)
            guard avahi_simple_poll_iterate(poll, mustRetry ? Int32(Self.retryInterval * 1000) : -1) == 0 else { break }
        }
        disconnect()
    }

    private func follow(_ desired: AvahiMailbox.DesiredState) {
        for handle in publications.keys where desired.publications[handle] == nil {
            publications.removeValue(forKey: handle)?.withdraw()
        }
        for handle in browsers.keys where desired.browsers[handle] == nil {
            browsers.removeValue(forKey: handle)?.release()
        }
        for (handle, request) in desired.publications {
            if publications[handle] == nil {
                publications[handle] = AvahiPublication(request.service, renames: request.renames) { [report] in
                    report(.publication(handle, $0))
                }
            }
            publications[handle]?.wanted = request.service
        }
        for (handle, request) in desired.browsers where browsers[handle] == nil {
            browsers[handle] = AvahiBrowser(type: request.type, name: request.name, filter: request.filter) {
                [report] in
                report(.browse(handle, $0))
            }
        }
    }

    private func connect(_ api: UnsafePointer<AvahiPoll>) {
        connectAt = Clocks.monotonic + Self.retryInterval
        var error: Int32 = 0
        // NO_FAIL waits for a daemon, but neither for a bus nor for a daemon that has been there and gone.
        client = avahi_client_new(
            api, AVAHI_CLIENT_NO_FAIL,
            { _, state, worker in
                guard let worker: AvahiWorker = unwrap(worker) else { return }
                worker.clientState = state
                if state != AVAHI_CLIENT_S_RUNNING { worker.mustRepublish = true }
            }, wrap(self), &error)
        guard client == nil else { return }
        clientState = AVAHI_CLIENT_CONNECTING
        change(to: error == AVAHI_ERR_TIMEOUT ? .unresponsive : .noBus)
    }

    private func disconnect() {
        for publication in publications.values { publication.withdraw() }
        for browser in browsers.values { browser.release() }
        if let client { avahi_client_free(client) }
        client = nil
        clientState = AVAHI_CLIENT_CONNECTING
    }

    private func reconcile() {
        guard let client, clientState != AVAHI_CLIENT_FAILURE else { return }
        guard clientState != AVAHI_CLIENT_CONNECTING else { return change(to: .noDaemon) }
        change(to: .running)
        for browser in browsers.values { browser.reconcile(with: client) }
        if mustRepublish {
            mustRepublish = false
            for publication in publications.values { publication.withdraw() }
        }
        guard clientState == AVAHI_CLIENT_S_RUNNING else { return }
        for publication in publications.values { publication.reconcile(with: client) }
    }

    private func change(to state: AvahiState) {
        if state != reportedState { report(.state(state)) }
        reportedState = state
    }
}

/// The pointer that Avahi hands back to a callback. The object must free its Avahi objects before it goes.
func wrap(_ object: AnyObject) -> UnsafeMutableRawPointer {
    Unmanaged.passUnretained(object).toOpaque()
}

func unwrap<Object: AnyObject>(_ pointer: UnsafeMutableRawPointer?) -> Object? {
    pointer.map { Unmanaged<Object>.fromOpaque($0).takeUnretainedValue() }
}

/// Avahi's words for an error, or nil if it only means that the daemon has gone, which is told in another way.
func avahiProblem(_ code: Int32) -> String? {
    let daemonHasGone = [AVAHI_ERR_DISCONNECTED, AVAHI_ERR_NO_DAEMON, AVAHI_ERR_BAD_STATE, AVAHI_ERR_DBUS_ERROR]
    return daemonHasGone.contains(Int(code)) ? nil : "Avahi says \"\(String(cString: avahi_strerror(code)))\""
}
