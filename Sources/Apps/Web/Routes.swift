import Dispatch
import FoundationEssentials
import ShakeMatch
import ShakePictures
import ShakeSystem

/// What each address under the token does.
struct Routes: Site {
    private struct Answer: Decodable {
        let peer: String
        let accept: Bool
    }

    let gate = Gate()
    let stage: Stage

    func admit(_ request: Request) throws(Response) -> Int {
        try gate.route(of: request) == ["picture"] ? Picture.mostFileBytes : ProfileLimits.jsonBytes
    }

    func respond(to request: Request) -> Response {
        do {
            let route = try gate.route(of: request)
            guard route.count > 2, route[0] == "devices", let index = Int(route[1]) else {
                return try respond(to: request, at: route.joined(separator: "/"))
            }
            return try respond(to: request, device: index, at: Array(route.dropFirst(2)))
        } catch {
            return error as? Response ?? Response(error is ProfileError ? 400 : 500, "\(error)")
        }
    }

    private func respond(to request: Request, at name: String) throws -> Response {
        try onLoop { try stage.kiosk?.check(request.method, name) }
        switch (request.method, name) {
        case _ where name.hasPrefix("guests/"):
            let rest = String(name.trimmingPrefix("guests/"))
            return try onLoop { try stage.poster?.respond(to: request.method, at: rest) ?? .notFound }
        case ("GET", "state"):
            let cursors = (request.query["since"] ?? "").split(separator: ",").map { Double($0) ?? 0 }
            return try Response(json: onLoop { stage.snapshot(since: cursors) })
        case ("POST", "play"):
            try onLoop { stage.playAgain() }
            return .done
        case ("POST", "picture"):
            return try Response(json: Picture.prepare(Data(request.body)))
        case ("GET", _), ("HEAD", _):
            return .file(name, ofPage: "Owner")
        default:
            return .notFound
        }
    }

    private func respond(to request: Request, device index: Int, at route: [String]) throws -> Response {
        let kiosks = try onLoop {
            try stage.kiosk?.respond(to: request.method, at: route, of: stage.member(index).device)
        }
        if let kiosks { return kiosks }
        let folder = try onLoop { try stage.member(index).host.setup.options.dataFolder }
        switch (request.method, route[0], route.count) {
        case ("GET", "code", 1):
            guard let card = try onLoop({ try stage.member(index).device.offer as? Profile }) else {
                throw Response(404, "This device gives no card.")
            }
            return try Response(QRCode(card: card))
        case ("POST", "profile", 1), ("POST", "cards", 1):
            try AddressBook(folder: folder).changeOwnCards(request, at: route[0])
            try onLoop { try await stage.member(index).host.reload() }
        case ("POST", "shake", 1):
            try onLoop { try stage.member(index).device.shake(seconds: 3) }
        case ("POST", "answer", 1):
            let answer: Answer = try request.decodedBody()
            try onLoop { try stage.member(index).device.answer(accept: answer.accept, peer: answer.peer) }
        case ("POST", "pause", 1), ("POST", "resume", 1):
            try onLoop { try await stage.member(index).host.setPaused(route[0] == "pause") }
        default: return try AddressBook(folder: folder).respond(to: request, at: route)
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
