import FoundationEssentials
import Glibc
import ShakePictures
import ShakeProfiles
import ShakeStore
import ShakeSystem

/// One request's view of a device's store. It has its own connection, so a long download never delays an exchange.
struct AddressBook {
    /// A contact as the page shows it: no direction overrides, and the picture by its own address.
    private struct Card: Encodable {
        let id: Int
        let name: String
        let initials: String
        let fields: [String: [String]]
        let hasPicture: Bool
        let device: String
        let receivedAt: Double
        let timesMet: Int
        let hasNamesake: Bool

        init(_ contact: Contact) {
            let profile = contact.profile
            (id, name, initials, device) = (contact.id, profile.displayName, profile.initials, contact.device)
            fields = Dictionary(
                uniqueKeysWithValues: ProfileField.allCases.map {
                    ($0.rawValue, profile.texts(of: $0).map(\.safeForFiles))
                })
            hasPicture = Picture.summary(of: profile.userImage) != nil
            (receivedAt, timesMet) = (contact.receivedAt.timeIntervalSince1970, contact.timesMet)
            hasNamesake = contact.hasNamesake
        }
    }

    private struct Listing: Encodable {
        let total: Int
        let cards: [Card]
    }

    private struct Own: Encodable {
        let profile: Profile
        let name: String
        let initials: String
    }

    private static let mostListed = 500

    private let store: ContactStore

    init(folder: String) throws {
        guard let store = try ContactStore.existing(folder: folder) else {
            throw Response(500, "The store in \(folder) is gone.")
        }
        self.store = store
    }

    func list(search: String, count: Int) throws -> Response {
        let query = ContactQuery(search: search, latest: min(max(count, 0), Self.mostListed))
        var cards: [Card] = []
        try store.forEachContact(query) { cards.append(Card($0)) }
        return try Response(json: Listing(total: store.count(query), cards: cards))
    }

    func card(_ id: String) throws -> Response {
        try Response(json: Card(contact(id)))
    }

    func picture(_ id: String) throws -> Response {
        guard let bytes = try contact(id).profile.userImage, let summary = Picture.summary(of: bytes) else {
            throw Response.notFound
        }
        return Response(mediaType: summary.format.mediaType, body: .bytes(Array(bytes)))
    }

    func vCard(_ id: String) throws -> Response {
        let contact = try contact(id)
        return Response(
            mediaType: "text/vcard; charset=utf-8", body: .bytes(VCardWriter.card(for: contact)),
            fileName: "contact-\(contact.id).vcf")
    }

    /// Goes through a nameless file, so that it needn't fit in memory and a failure shows before the download starts.
    func vCards(search: String) throws -> Response {
        let action = "write the download to the temporary folder"
        guard let file = tmpfile() else { throw SystemError(action) }
        defer { fclose(file) }
        var size = 0
        try store.forEachContact(ContactQuery(search: search)) { contact in
            let bytes = VCardWriter.card(for: contact)
            try writeAll(bytes, to: fileno(file), action: action)
            size += bytes.count
        }
        let descriptor = try systemCall(action) { fcntl(fileno(file), F_DUPFD_CLOEXEC, 0) }
        return Response(
            mediaType: "text/vcard; charset=utf-8", body: .file(descriptor: descriptor, size: size),
            fileName: "contacts.vcf")
    }

    func ownProfile() throws -> Response {
        let profile = try store.ownProfile() ?? Profile()
        return try Response(json: Own(profile: profile, name: profile.displayName, initials: profile.initials))
    }

    func setOwnProfile(_ draft: Profile) throws {
        var profile = try draft.completed()
        guard profile.userName != nil else { throw ProfileError("A profile needs a name.") }
        profile.userImage = try profile.userImage.map(Picture.prepare)
        try store.setOwnProfile(profile)
    }

    private func contact(_ id: String) throws -> Contact {
        guard let number = Int(id), let contact = try store.contact(number) else { throw Response.notFound }
        return contact
    }
}
