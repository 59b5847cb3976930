import Glibc
import PeerLinks
import ShakeSystem

/// Finds the interfaces on which mDNS doesn't work, with no need of a second device.
///
/// Avahi sees even its own services by way of the network, so one that can't be seen on an interface shows that this
/// machine's firewall drops mDNS there, or that Avahi has been told to leave the interface alone.
@EventLoop
package enum MulticastCheck {
    package enum Outcome: Sendable, Equatable {
        /// The names of the interfaces, if any, on which nothing was heard.
        case deaf(on: [String])
        case cannotPublish(String)
    }

    private static let type = "_shakecheck._udp"

    package static func run(on interfaces: [String], timeLimit: Double = 6) async -> Outcome {
        let avahi = Avahi { _ in }
        let done = Latch()
        var unheard = interfaces
        var failure: String?
        var service = BonjourService(name: RunID.random().text, type: type, port: 9)
        service.interfaces = interfaces.map { if_nametoindex($0) }
        _ = avahi.publish(service, renames: false) { event in
            guard case .failed(let reason) = event else { return }
            failure = reason
            done.open()
        }
        for interface in interfaces {
            _ = avahi.browse(type: type, name: service.name, interfaces: InterfaceFilter(allowed: [interface])) {
                if case .resolved = $0 { unheard.removeAll { $0 == interface } }
                if unheard.isEmpty { done.open() }
            }
        }
        if !interfaces.isEmpty { await done.wait(atMost: timeLimit) }
        await avahi.stop()
        return failure.map(Outcome.cannotPublish) ?? .deaf(on: unheard)
    }
}
