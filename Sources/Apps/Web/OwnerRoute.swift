import ShakePictures
import ShakeProfiles

/// What the owner's page asks for, going by the method and the path after the token.
enum OwnerRoute: Equatable, Sendable {
    /// What may be asked of one device.
    enum Action: Equatable, Sendable {
        case shake, answer, pick, pause, resume, ownCode
        case addressBook(AddressBookAction)
    }

    /// What may be asked of a device's store. A contact is named by its id.
    enum AddressBookAction: Equatable, Sendable {
        case contacts, vCards, outlookTable, nameEvent, ownCard, saveOwnCard, switchOwnCard
        case contact(String)
        case annotate(String)
        case picture(String)
        case vCard(String)
    }

    case file(String)
    case state, playAgain, preparePicture, guestCode, wifiCode, poster, renewGuestCode
    case device(Int, Action)

    init?(method: String, path: [Substring]) {
        switch (method, path.joined(separator: "/")) {
        case ("GET", "state"): self = .state
        case ("POST", "play"): self = .playAgain
        case ("POST", "picture"): self = .preparePicture
        case ("GET", "guests/code"): self = .guestCode
        case ("GET", "guests/wifi"): self = .wifiCode
        case ("GET", "guests/poster"): self = .poster
        case ("POST", "guests/renew"): self = .renewGuestCode
        case ("GET", let name) where path.count == 1, ("HEAD", let name) where path.count == 1: self = .file(name)
        default:
            guard path.count > 2, path[0] == "devices", let index = Int(path[1]),
                let action = Self.action(method, path[2...].map(String.init))
            else { return nil }
            self = .device(index, action)
        }
    }

    var mostBodyBytes: Int { self == .preparePicture ? Picture.mostFileBytes : ProfileLimits.jsonBytes }

    /// A public screen is refused whatever is not named here.
    func isOpen(to audience: Audience) -> Bool {
        switch self {
        case .file, .state, .guestCode, .wifiCode, .poster:
            true
        case .playAgain, .device(_, .shake), .device(_, .answer), .device(_, .pick), .device(_, .ownCode),
            .device(_, .addressBook(.ownCard)), .device(_, .addressBook(.contact)), .device(_, .addressBook(.picture)):
            audience != .wall
        default:
            audience == .owner
        }
    }

    private static func action(_ method: String, _ path: [String]) -> Action? {
        switch (method, path[0], path.count) {
        case ("POST", "shake", 1): .shake
        case ("POST", "answer", 1): .answer
        case ("POST", "pick", 1): .pick
        case ("POST", "pause", 1): .pause
        case ("POST", "resume", 1): .resume
        case ("GET", "code", 1): .ownCode
        case ("GET", "contacts", 1): .addressBook(.contacts)
        case ("GET", "contacts", 2): .addressBook(.contact(path[1]))
        case ("POST", "contacts", 2): .addressBook(.annotate(path[1]))
        case ("GET", "pictures", 2): .addressBook(.picture(path[1]))
        case ("GET", "vcards", 1): .addressBook(.vCards)
        case ("GET", "vcards", 2): .addressBook(.vCard(path[1]))
        case ("GET", "outlook", 1): .addressBook(.outlookTable)
        case ("POST", "event", 1): .addressBook(.nameEvent)
        case ("GET", "profile", 1): .addressBook(.ownCard)
        case ("POST", "profile", 1): .addressBook(.saveOwnCard)
        case ("POST", "cards", 1): .addressBook(.switchOwnCard)
        default: nil
        }
    }
}
