import ShakeMatch
import ShakeSystem

/// What a public screen shows of a device: the card that it gives, and the latest visitor's for a short while.
@EventLoop
final class Kiosk {
    private static let cardSeconds = 20.0

    /// By device, while a visitor's card is on show.
    private var timers: [ObjectIdentifier: LoopTimer] = [:]

    func watch(_ device: Device<Profile>) {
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

    /// The device's status, without the owner's name for the card and what is left in it of earlier visitors.
    func status(of device: Device<Profile>) -> Status {
        var status = device.status
        status.names = [:]
        status.gives = nil
        if timers[ObjectIdentifier(device)] == nil { status.arrival = nil }
        return status
    }

    /// Nil where a visitor gets the same response as the owner.
    func response(to action: OwnerRoute.Action, of device: Device<Profile>) throws -> Response? {
        switch action {
        case .addressBook(.contact(let id)), .addressBook(.picture(let id)):
            guard let visitor = status(of: device).arrival?.contact, id == String(visitor.id) else {
                throw Response.publicScreen
            }
            return action == .addressBook(.contact(id)) ? try AddressBook.view(ofVisitor: visitor) : nil
        case .addressBook(.ownCard):
            return try AddressBook.view(ofOffer: device.offer.value ?? Profile())
        default:
            return nil
        }
    }
}

extension Response {
    static let publicScreen = Response(403, "This screen is public, so it lists no contacts and changes nothing.")
}
