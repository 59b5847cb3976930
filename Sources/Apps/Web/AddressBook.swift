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
        /// The title, organisation and department.
        let role: [String]
        let rows: [CardRow]
        let hasPicture: Bool
        let device: String
        let receivedAt: Double
        let timesMet: Int
        let hasNamesake: Bool
        let isImported: Bool
        let ownNote: String
        let tags: [String]
        /// The latest, newest first.
        let meetings: [Occasion]
        /// Newest first, and only for a single card.
        let changes: [Occasion]

        init(_ contact: Contact, history: [PastCard] = []) {
            let profile = contact.profile
            id = contact.id
            name = profile.displayName
            initials = profile.initials
            role = ProfileField.role.flatMap(profile.texts(of:)).map(\.safeForTerminal)
            rows = CardRow.rows(of: profile, profile.fields.filter { $0 != .name && !ProfileField.role.contains($0) })
            hasPicture = Picture.summary(of: profile.userImage) != nil
            device = contact.device
            receivedAt = contact.receivedAt.timeIntervalSince1970
            timesMet = contact.timesMet
            hasNamesake = contact.hasNamesake
            isImported = !contact.hasDevice
            ownNote = contact.ownNote?.safeForFiles ?? ""
            tags = contact.tags
            meetings = contact.meetings.suffix(10).reversed().map {
                Occasion(at: $0.at, text: $0.event ?? "", gave: $0.gave)
            }
            changes = history.reversed().flatMap { card in card.sentences.map { Occasion(at: card.at, text: $0) } }
        }
    }

    private struct Occasion: Encodable {
        let at: Double
        let text: String
        /// The own card that was given at a meeting.
        let gave: String?

        init(at time: Date, text: String, gave: String? = nil) {
            self.gave = gave
            self.at = time.timeIntervalSince1970
            self.text = text
        }
    }

    private struct Listing: Encodable {
        let total: Int
        let cards: [Card]
        /// The name that new meetings get.
        let event: String
    }

    private struct Own: Encodable {
        let profile: Profile
        let name: String
        let initials: String
        let warnings: [String]
        /// The names of all the user's cards, and of this one.
        let cards: [String]
        let card: String?
        var editor: CardEditor?
    }

    /// Whatever is left out stays as it is.
    private struct Remark: Decodable {
        let ownNote: String?
        /// Parted by commas.
        let tags: String?
        /// For the latest meeting.
        let event: String?
    }

    private struct CardRequest: Decodable {
        enum Action: String, Decodable { case use, new }

        let action: Action
        let name: String
    }

    private static let mostListed = 500

    private let store: ContactStore

    init(folder: String) throws {
        guard let store = try ContactStore.existing(folder: folder) else {
            throw Response(500, "The store in \(folder) is gone.")
        }
        self.store = store
    }

    func respond(to request: Request, with action: OwnerRoute.AddressBookAction) throws -> Response {
        let search = request.query["search"] ?? ""
        switch action {
        case .contacts: return try list(search: search, count: request.query["count"].flatMap { Int($0) } ?? 20)
        case .contact(let id): return try card(id)
        case .annotate(let id): return try annotate(id, with: request.decodedBody())
        case .picture(let id): return try picture(id)
        case .vCard(let id): return try vCard(id)
        case .vCards: return try download(.vcard, search: search)
        case .outlookTable: return try download(.outlook, search: search)
        case .ownCard: return try ownProfile()
        case .saveOwnCard: try saveOwnCard(request.decodedBody())
        case .switchOwnCard: try switchOwnCard(request)
        case .nameEvent: try store.setCurrentEvent((request.decodedBody() as Remark).event)
        }
        return .done
    }

    private func switchOwnCard(_ request: Request) throws {
        let choice: CardRequest = try request.decodedBody()
        switch choice.action {
        case .use: try store.useOwnCard(named: choice.name)
        case .new: try store.addOwnCard(named: choice.name)
        }
    }

    private func list(search: String, count: Int) throws -> Response {
        let query = ContactQuery(search: search, withMeetings: true, latest: min(max(count, 0), Self.mostListed))
        var cards: [Card] = []
        try store.forEachContact(query) { cards.append(Card($0)) }
        return try Response(json: Listing(total: store.count(query), cards: cards, event: store.currentEvent() ?? ""))
    }

    private func card(_ id: String) throws -> Response {
        let contact = try contact(id)
        return try Response(json: Card(contact, history: store.history(of: contact.id, withPictures: false)))
    }

    private func annotate(_ id: String, with remark: Remark) throws -> Response {
        let number = try contact(id).id
        // All three are checked before any is saved.
        let note = try Remarks.note(remark.ownNote)
        let tags = try Remarks.tags([remark.tags ?? ""])
        let event = try Remarks.event(remark.event)
        if remark.ownNote != nil { try store.setNote(note, on: number) }
        if remark.tags != nil { try store.changeTags(on: number) { _ in tags } }
        if remark.event != nil { try store.nameMeetings(event, with: [number], since: nil) }
        return try card(id)
    }

    private func picture(_ id: String) throws -> Response {
        guard let bytes = try contact(id).profile.userImage, let summary = Picture.summary(of: bytes) else {
            throw Response.notFound
        }
        return Response(mediaType: summary.format.mediaType, body: .bytes(Array(bytes)))
    }

    private func vCard(_ id: String) throws -> Response {
        let contact = try contact(id)
        return Response(
            mediaType: "text/vcard; charset=utf-8",
            body: .bytes(VCardWriter.card(for: contact.withPictureForAddressBooks)),
            fileName: "contact-\(contact.id).vcf")
    }

    /// Goes through a nameless file, so that it needn't fit in memory and a failure shows before the download starts.
    private func download(_ format: ContactExport.Format, search: String) throws -> Response {
        let action = "write the download to the temporary folder"
        guard let file = tmpfile() else { throw SystemError(action) }
        defer { fclose(file) }
        var export = ContactExport(format: format)
        var size = 0
        func write(_ bytes: [UInt8]) throws {
            try writeAll(bytes, to: fileno(file), action: action)
            size += bytes.count
        }
        try write(export.opening)
        let query = ContactQuery(search: search, withPictures: format.hasPictures, withMeetings: true)
        try store.forEachContact(query) { try write(export.bytes(for: $0.withPictureForAddressBooks)) }
        let descriptor = try systemCall(action) { fcntl(fileno(file), F_DUPFD_CLOEXEC, 0) }
        return Response(
            mediaType: (format == .vcard ? "text/vcard" : "text/csv") + "; charset=utf-8",
            body: .file(descriptor: descriptor, size: size),
            fileName: format == .vcard ? "contacts.vcf" : "contacts.csv")
    }

    private func ownProfile() throws -> Response {
        let current = try store.ownCard()
        let profile = current.profile ?? Profile()
        let own = Own(
            profile: profile, name: profile.displayName, initials: profile.initials,
            warnings: current.profile.map(Cards.doubts(about:)) ?? [], cards: try store.ownCards().map(\.name),
            card: current.name, editor: CardEditor(current.contents ?? CardContents()))
        return try Response(json: own)
    }

    private func saveOwnCard(_ changes: CardEditor.Changes) throws {
        let before = try store.ownCard().contents
        var card = try changes.applied(to: before ?? CardContents())
        do {
            card.given = try Cards.edited(card.given, from: before?.given).profile
        } catch {
            throw Response(400, error.description)
        }
        card.given.userImage = try card.given.userImage.map(Picture.prepare)
        try store.setOwnCard(card)
    }

    private func contact(_ id: String) throws -> Contact {
        guard let number = Int(id), let contact = try store.contact(number, withMeetings: true) else {
            throw Response.notFound
        }
        return contact
    }
}

// For a public screen, with nothing that the owner keeps to themselves.
extension AddressBook {
    static func view(ofVisitor contact: Contact) throws -> Response {
        let bare = Contact(
            id: contact.id, receivedAt: contact.receivedAt, device: contact.device, profile: contact.profile,
            firstMetAt: contact.receivedAt, timesMet: contact.timesMet, hasNamesake: false)
        return try Response(json: Card(bare))
    }

    static func view(ofOffer card: Profile) throws -> Response {
        try Response(
            json: Own(
                profile: card, name: card.displayName, initials: card.initials, warnings: [], cards: [], card: nil))
    }
}
