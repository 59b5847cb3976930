import CShakeLinux
import PeerLinks
import ShakeSystem

/// A DNS-SD service to publish.
package struct BonjourService: Sendable, Equatable {
    /// 1 to 63 bytes.
    package var name: String
    /// Such as `_http._tcp`.
    package var type: String
    package var port: UInt16
    /// Each entry is 1 to 255 bytes, usually `key=value`.
    package var txt: [[UInt8]]
    /// Indexes; nil means all, including those that come later.
    package var interfaces: [UInt32]?

    package init(name: String, type: String, port: UInt16, txt: [[UInt8]] = []) {
        self.name = name
        self.type = type
        self.port = port
        self.txt = txt
    }
}

package struct ResolvedService: Sendable, Equatable {
    package let name: String
    package let host: String
    package let port: UInt16
    package let txt: [[UInt8]]
    /// Every address of the host, the likeliest first. Never empty.
    package let addresses: [SocketAddress]
}

package enum PublicationEvent: Sendable, Equatable {
    /// It comes again after a rename or a restart of the daemon.
    case published(name: String)
    /// Only without renaming.
    case nameTaken
    case failed(String)
}

package enum BrowseEvent: Sendable, Equatable {
    /// Once for a name however many interfaces it is seen on, and again when anything about it changes.
    case resolved(ResolvedService)
    case removed(name: String)
    case failed(String)
}

/// A client of the Avahi daemon. What it is asked to publish and browse outlasts restarts of the daemon and of D-Bus.
///
/// Avahi's calls block, so they are made on a thread of their own, which runs until `stop` or until this is released.
@EventLoop
package final class Avahi {
    package typealias Handle = Int

    package private(set) var state = AvahiState.starting
    private let mailbox = AvahiMailbox()
    private var onState: (@EventLoop (AvahiState) -> Void)?
    private var lastHandle = 0
    private var publications: [Handle: @EventLoop (PublicationEvent) -> Void] = [:]
    private var browsers: [Handle: @EventLoop (BrowseEvent) -> Void] = [:]
    private var responseTimer: LoopTimer?
    private let hasStopped = Latch()

    package init(onState: @escaping @EventLoop (AvahiState) -> Void) {
        self.onState = onState
        responseTimer = LoopTimer(after: 5) { [weak self] in self?.handle(.state(.unresponsive)) }
        let deliver: @EventLoop (AvahiWorker.Report) -> Void = { [weak self] in self?.handle($0) }
        startThread(named: "avahi") { [mailbox] in
            AvahiWorker(mailbox: mailbox) { report in
                var taken: eventfd_t = 0
                eventfd_read(mailbox.reportSlots, &taken)
                EventLoop.post {
                    eventfd_write(mailbox.reportSlots, 1)
                    deliver(report)
                }
            }.run()
        }
    }

    deinit {
        mailbox.change { $0 = nil }
    }

    /// With `renames`, a name that is taken becomes "Name #2" and so on.
    package func publish(
        _ service: BonjourService, renames: Bool, onEvent: @escaping @EventLoop (PublicationEvent) -> Void
    ) -> Handle {
        lastHandle += 1
        publications[lastHandle] = onEvent
        mailbox.change { $0?.publications[lastHandle] = (service, renames) }
        return lastHandle
    }

    /// A change of the TXT record alone is made in place, so that browsers see no gap.
    package func update(_ handle: Handle, to service: BonjourService) {
        mailbox.change { $0?.publications[handle]?.service = service }
    }

    /// Finds and resolves the services of a type, our own included; with `name`, only that one.
    package func browse(
        type: String, name: String? = nil, interfaces: InterfaceFilter = InterfaceFilter(),
        onEvent: @escaping @EventLoop (BrowseEvent) -> Void
    ) -> Handle {
        lastHandle += 1
        browsers[lastHandle] = onEvent
        mailbox.change { $0?.browsers[lastHandle] = (type, name, interfaces) }
        return lastHandle
    }

    /// Ends a publication or a browser. No event follows.
    package func cancel(_ handle: Handle) {
        publications[handle] = nil
        browsers[handle] = nil
        mailbox.change { desired in
            desired?.publications[handle] = nil
            desired?.browsers[handle] = nil
        }
    }

    /// Withdraws everything. A daemon that hangs delays this by a second at most.
    package func stop() async {
        guard onState != nil else { return }
        publications = [:]
        browsers = [:]
        onState = nil
        responseTimer = nil
        mailbox.change { $0 = nil }
        await hasStopped.wait(atMost: 1)
    }

    private func handle(_ report: AvahiWorker.Report) {
        switch report {
        case .state(let new):
            responseTimer = nil
            guard new != state else { return }
            state = new
            onState?(new)
        case .publication(let handle, let event): publications[handle]?(event)
        case .browse(let handle, let event): browsers[handle]?(event)
        case .stopped: hasStopped.open()
        }
    }
}
