import PeerLinks
import ShakeGuests
import ShakeMatch
import ShakeSystem

/// All that the guests' listener serves. Every path starts with the code's secret, and none leads to the owner's things.
@EventLoop
final class GuestSite: Site {
    private struct Joined: Encodable {
        let pass: String
    }

    private struct Event: Encodable {
        let title: String?
        let version = PageFiles.version
    }

    private static let tooOften = Response(429, "This phone is asking too often. Wait a moment.")
    private static let forgotten = Response(410, "The host no longer knows this visit. Reload the page.")

    private nonisolated let secret: String
    private let title: String?
    private let guests: GuestList
    private var deflatedFiles: [String: Response] = [:]
    /// Limits requests that carry no pass, by address. The burst lets a whole room in from behind one router.
    private var requests = RateLimiter<SocketAddress?>(each: TokenBucket(perSecond: 50, burst: 10_000))

    init(secret: String, title: String?, guests: GuestList) {
        self.secret = secret
        self.title = title
        self.guests = guests
    }

    func admit(_ request: Request) throws(Response) -> Int {
        let route = try route(of: request)
        let now = Clocks.monotonic
        if case .visit(let pass, let action) = route {
            guard let guest = guests[pass: pass] else { throw Self.forgotten }
            guard guest.requests.spend(Self.cost(of: action), at: now) else { throw Self.tooOften }
        } else {
            guard requests.spend(Self.cost(of: route), by: request.client, at: now) else { throw Self.tooOften }
        }
        return route.mostBodyBytes
    }

    func respondAtOnce(to request: Request) -> Response? {
        do {
            switch try route(of: request) {
            case .file(let name):
                return file(name, for: request, isCacheable: name.isEmpty || name.hasSuffix(".html"))
            case .asset(let name, PageFiles.version):
                return file(name, for: request, isCacheable: true)
            case .asset(let name, _):
                // Versions never mix. This one script reloads a page that finds the others gone.
                return name == "old.js" ? file(name, for: request, isCacheable: false) : .notFound
            case .event:
                return try Response(json: Event(title: title))
            case .check:
                return try Response(json: GuestCard.checked(json: request.body))
            case .importCard:
                return nil
            case .join:
                return try Response(
                    json: Joined(pass: guests.join(JoinRequest(json: request.body), from: request.client).pass))
            case .visit(let pass, let action):
                return try guests[pass: pass].map { try respond(to: action, of: $0, body: request.body) }
                    ?? Self.forgotten
            }
        } catch {
            return Response(error)
        }
    }

    /// Reading a file of cards is the one thing that takes long.
    nonisolated func respond(to request: Request) -> Response {
        do {
            return try Response(json: GuestCard.imported(request.body))
        } catch {
            return Response(error)
        }
    }

    /// A phone that keeps the page can open it, with its cards, when the host has gone.
    private func file(_ name: String, for request: Request, isCacheable: Bool) -> Response {
        var response = PageFiles.guest.response(for: name)
        guard response.status == 200 else { return response }
        if request.acceptsDeflate {
            response = deflatedFiles[name] ?? response.deflated
            deflatedFiles[name] = response
        }
        response.isCacheable = isCacheable
        return response
    }

    private func respond(to action: GuestRoute.Action, of guest: Guest, body: [UInt8]) throws -> Response {
        switch action {
        case .motion:
            guest.take(try MotionBatch(bytes: body))
            return try guest.report()
        case .fetch(let card): return try guest.inbox.card(card, at: title)
        case .settle(let card, let isKept): guest.inbox.settle(card, isKept: isKept)
        case .press: if guest.isPresent { guest.device.press() }
        case .answer: try guest.device.answer(PageAnswer(json: body))
        case .pick: try guest.device.pick(PagePick(json: body).number)
        case .away: guest.markAway()
        case .end: guests.remove(guest)
        }
        return .done
    }

    private func route(of request: Request) throws(Response) -> GuestRoute {
        guard request.token.isSameSecret(as: secret) else {
            throw Response(403, "This address doesn’t work, or no longer does. Scan the host’s code again.")
        }
        try request.checkOrigin(scheme: "https")
        guard let route = GuestRoute(method: request.method, path: request.path) else { throw .notFound }
        return route
    }

    private static func cost(of route: GuestRoute) -> Double {
        switch route {
        case .file, .asset, .event, .visit: 1
        case .check, .join: 10
        case .importCard: 100
        }
    }

    private static func cost(of action: GuestRoute.Action) -> Double {
        switch action {
        case .motion, .settle, .answer, .end: 1
        case .fetch, .pick: 4
        case .press, .away: 20
        }
    }
}
