import ShakeMatch
import ShakeSystem

/// The rules of a page on a public screen. A route is refused unless it is named here.
@EventLoop
final class Kiosk {
    private static let refusal = Response(403, "This screen is public, so it lists no contacts and changes nothing.")
    private static let cardSeconds = 20.0

    /// By device, while a visitor's card is on show.
    private var timers: [ObjectIdentifier: LoopTimer] = [:]

    func watch(_ device: Device) {
        var arrivals = device.status.arrivals
        device.onStatus { [weak self, weak device] status in
            guard let self, let device, status.arrivals != arrivals else { return }
            arrivals = status.arrivals
            timers[ObjectIdentifier(device)] = LoopTimer(after: Self.cardSeconds) { [weak self] in
                self?.timers[ObjectIdentifier(device)] = nil
                device.clearOutcome()
            }
        }
    }

    /// The device's status, without what is left in it of earlier visitors.
    func status(of device: Device) -> Status {
        var status = device.status
        status.names = [:]
        if timers[ObjectIdentifier(device)] == nil { status.arrival = nil }
        return status
    }

    /// For a route that belongs to no device.
    func check(_ method: String, _ name: String) throws(Response) {
        guard method != "POST" || name == "play" else { throw Self.refusal }
    }

    /// Nil lets the usual answer through.
    func respond(to method: String, at route: [String], of device: Device) throws -> Response? {
        switch (method, route[0], route.count) {
        case ("POST", "shake", 1), ("POST", "answer", 1), ("GET", "code", 1):
            return nil
        case ("GET", "contacts", 2), ("GET", "pictures", 2):
            guard let visitor = status(of: device).arrival?.contact, route[1] == String(visitor.id) else {
                return Self.refusal
            }
            return route[0] == "contacts" ? try AddressBook.view(ofVisitor: visitor) : nil
        case ("GET", "profile", 1):
            return try AddressBook.view(ofOffer: device.offer as? Profile ?? Profile())
        default:
            return Self.refusal
        }
    }
}
