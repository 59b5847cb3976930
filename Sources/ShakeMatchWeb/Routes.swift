import CShakeWebFiles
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
        switch (request.method, name) {
        case ("GET", "state"):
            let cursors = (request.query["since"] ?? "").split(separator: ",").map { Double($0) ?? 0 }
            return try Response(json: onLoop { stage.snapshot(since: cursors) })
        case ("POST", "play"):
            try onLoop { stage.playAgain() }
            return .done
        case ("POST", "picture"):
            return try Response(json: Picture.prepare(Data(request.body)))
        case ("GET", _), ("HEAD", _):
            guard let file = shake_web_file_named(name)?.pointee else { return .notFound }
            let bytes = UnsafeBufferPointer(start: file.bytes, count: file.count)
            return Response(mediaType: String(cString: file.media_type), body: .bytes(Array(bytes)))
        default:
            return .notFound
        }
    }

    private func respond(to request: Request, device index: Int, at route: [String]) throws -> Response {
        let folder = try onLoop { try stage.engine(index).options.dataFolder }
        let book = { try AddressBook(folder: folder) }
        let search = request.query["search"] ?? ""
        switch (request.method, route[0], route.count) {
        case ("GET", "contacts", 1):
            return try book().list(search: search, count: request.query["count"].flatMap { Int($0) } ?? 20)
        case ("GET", "contacts", 2): return try book().card(route[1])
        case ("GET", "pictures", 2): return try book().picture(route[1])
        case ("GET", "vcards", 1): return try book().vCards(search: search)
        case ("GET", "vcards", 2): return try book().vCard(route[1])
        case ("GET", "profile", 1): return try book().ownProfile()
        case ("POST", "profile", 1):
            try book().setOwnProfile(request.decodedBody())
            try onLoop { try await stage.engine(index).reload() }
        case ("POST", "shake", 1):
            try onLoop { try stage.engine(index).shake(seconds: 3) }
        case ("POST", "answer", 1):
            let answer: Answer = try request.decodedBody()
            try onLoop { try stage.answer(on: index, peer: answer.peer, accept: answer.accept) }
        default: return .notFound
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
