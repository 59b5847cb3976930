import Dispatch
import FoundationEssentials
import ShakeGuests
import ShakeMatch
import ShakePictures
import ShakeSystem

/// All that the listener on loopback serves: the owner's page, and the public screens that are made from it.
struct OwnerSite: Site {
    let tokens: AccessTokens
    let dashboard: Dashboard

    @EventLoop
    init(isKiosk: Bool) {
        tokens = AccessTokens(isKiosk: isKiosk)
        dashboard = Dashboard(kiosk: isKiosk ? Kiosk() : nil, wallPath: "/\(tokens.wall)/")
    }

    func admit(_ request: Request) throws(Response) -> Int {
        try route(of: request).route.mostBodyBytes
    }

    func respond(to request: Request) -> Response {
        do {
            let (route, audience) = try route(of: request)
            return try respond(to: request, at: route, for: audience)
        } catch {
            return Response(error)
        }
    }

    private func route(of request: Request) throws(Response) -> (route: OwnerRoute, audience: Audience) {
        let audience = try tokens.audience(of: request)
        guard let route = OwnerRoute(method: request.method, path: request.path) else { throw .notFound }
        guard route.isOpen(to: audience) else { throw .publicScreen }
        return (route, audience)
    }

    private func respond(to request: Request, at route: OwnerRoute, for audience: Audience) throws -> Response {
        switch route {
        case .file(let name):
            return PageFiles.owner.response(for: name)
        case .state:
            let cursors = (request.query["since"] ?? "").split(separator: ",").map { Double($0) ?? 0 }
            return try Response(json: onLoop { dashboard.snapshot(for: audience, since: cursors) })
        case .preparePicture:
            return try Response(json: Picture.prepare(Data(request.body)))
        case .guestCode:
            return try onLoop { dashboard.guests?.code.flatMap { QRCode($0.url.utf8) } }.map(Response.init) ?? .notFound
        case .wifiCode:
            return try onLoop { dashboard.guests?.settings.wifi?.code }.map(Response.init) ?? .notFound
        case .poster:
            guard var poster = try onLoop({ dashboard.guests.flatMap(Poster.init(of:)) }) else { return .notFound }
            poster.languages = request.query["languages"]?.split(separator: ",").map(String.init) ?? poster.languages
            var response = Response(mediaType: "text/html; charset=utf-8", body: .bytes(Array(poster.sheet.utf8)))
            response.isSheet = true
            return response
        case .device(let index, let action):
            return try respond(to: request, with: action, of: onLoop { try dashboard.member(index) })
        case .renewGuestCode:
            try onLoop { try dashboard.guests?.renew() }
        case .playAgain:
            try onLoop { dashboard.playAgain() }
        }
        return .done
    }

    private func respond(to request: Request, with action: OwnerRoute.Action, of member: Dashboard.Member) throws
        -> Response
    {
        if let response = try onLoop({ try dashboard.kiosk?.response(to: action, of: member.device) }) {
            return response
        }
        switch action {
        case .ownCode:
            guard let card = try onLoop({ member.device.offer.value }) else {
                throw Response(404, "This device gives no card.")
            }
            return try Response(QRCode(card: card))
        case .addressBook(let action):
            let addressBook = try AddressBook(folder: member.host.options.dataFolder)
            let response = try addressBook.respond(to: request, with: action)
            if action == .saveOwnCard || action == .switchOwnCard { try onLoop { try await member.host.reload() } }
            return response
        case .shake:
            try onLoop { member.device.press() }
        case .answer:
            let answer = try PageAnswer(json: request.body)
            let choice: CardChoice = try request.decodedBody()
            try onLoop {
                guard answer.accept, choice != CardChoice() else { return try member.device.answer(answer) }
                // At a public screen, it is a visitor who taps.
                guard dashboard.kiosk == nil else { throw Response.publicScreen }
                try await member.host.accept(code: answer.code, giving: choice)
            }
        case .pick:
            try onLoop { try member.device.pick(PagePick(json: request.body).number) }
        case .pause, .resume:
            try onLoop { try await member.host.setPaused(action == .pause) }
        }
        return .done
    }

    /// Blocks the connection's thread, which is its own, until the event loop has done the work.
    private func onLoop<Value: Sendable>(_ work: @escaping @EventLoop () async throws -> Value) throws -> Value {
        let outcome = Locked<Result<Value, any Error>>(.failure(CancellationError()))
        let finished = DispatchSemaphore(value: 0)
        Task { @EventLoop in
            let result: Result<Value, any Error>
            do { result = .success(try await work()) } catch { result = .failure(error) }
            outcome.withLock { $0 = result }
            finished.signal()
        }
        finished.wait()
        return try outcome.withLock { $0 }.get()
    }
}
