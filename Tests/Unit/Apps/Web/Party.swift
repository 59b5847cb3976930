import FoundationEssentials
import Glibc
import PeerLinks
import PeerLinksLAN
import ShakeMatch
import ShakeSystem
import ShakeTestSupport
import Testing

@testable import ShakeMatchWeb

/// A host's guests and their site, with no listener.
@EventLoop
final class Party {
    let port: SharedPort
    let guests: GuestList
    let site: GuestSite

    init(_ change: (inout DeviceOptions) -> Void = { _ in }) {
        var options = DeviceOptions()
        change(&options)
        port = SharedPort(LANConfiguration(serviceType: "_shakematch._tcp", listen: "127.0.0.1:0", discovery: false))
        guests = GuestList(at: port, options: options) { try await $0.start() }
        site = GuestSite(secret: "secret", title: "Expo", guests: guests)
    }

    /// As the server would. `path` follows the secret, unless it starts with a slash.
    func ask(_ path: String, _ body: [UInt8] = [], method: String = "POST", origin: String? = nil, from host: UInt8 = 1)
        -> Response
    {
        var request = Request(
            method: method, path: path.hasPrefix("/") ? path : "/secret/" + path, host: "host", origin: origin,
            query: [:])
        request.body = body
        request.client = SocketAddress(bytes: [127, 0, 0, host], port: 0)
        do {
            _ = try site.admit(request)
            return site.respondAtOnce(to: request) ?? site.respond(to: request)
        } catch {
            return error
        }
    }

    func join(_ name: String, from host: UInt8 = 1) throws -> Page {
        let body = #"{"secret": "\#(sha256(Array(name.utf8)).hexadecimal)", "profile": {"userName": "\#(name)"}}"#
        let answer = ask("join", Array(body.utf8), from: host)
        guard answer.status == 200 else { throw answer }
        let joined: [String: String] = try answer.decoded()
        return try Page(pass: #require(joined["pass"]), at: self)
    }

    /// Keeps the pages open, each reporting as a real one does, until the condition holds.
    func run(_ pages: [Page], line: Int = #line, while isWanted: () -> Bool) async throws {
        try await until(line: line) {
            for page in pages { page.report() }
            return !isWanted()
        }
    }
}

/// What the guests' page does, with a hand that is told when to shake.
@EventLoop
final class Page {
    private struct Waiting: Decodable {
        let card: Int?
    }

    struct Card: Decodable {
        let name: String
        let device: String
    }

    let pass: String
    /// Nil leaves a card waiting.
    var verdict: String? = "kept"
    /// Whether its person says yes to every code.
    var agrees = true
    private(set) var status = Status(phase: .paused)
    private(set) var waitingCard: Int?
    private(set) var cards: [Card] = []

    private let party: Party
    private let clockOffset = Double.random(in: -1000...1000)
    private var sampledUntil = Clocks.monotonic - 0.5
    private var shake = (start: 0.0, hertz: 0.0)

    init(pass: String, at party: Party) {
        self.pass = pass
        self.party = party
    }

    var device: Device<Profile>? { party.guests[pass: pass]?.device }

    @discardableResult
    func tell(_ action: String, _ body: [UInt8] = []) -> Response {
        party.ask("visits/\(pass)/\(action)", body)
    }

    @discardableResult
    func answer(_ accept: Bool, to code: String) -> Response {
        tell("answer", Array(#"{"code": "\#(code)", "accept": \#(accept)}"#.utf8))
    }

    @discardableResult
    func pick(_ number: String) -> Response {
        tell("pick", Array(#"{"number": "\#(number)"}"#.utf8))
    }

    func shake(at start: Double, hertz: Double) {
        shake = (start, hertz)
    }

    func report() {
        let now = Clocks.monotonic
        guard now - sampledUntil > 0.07 else { return }
        var numbers = [now + clockOffset]
        for time in stride(from: max(sampledUntil, now - 2) + 1 / 60, to: now, by: 1 / 60) {
            numbers += [time + clockOffset] + acceleration(at: time - shake.start) + [0, 0, 0]
            sampledUntil = time
        }
        let report = tell("motion", numbers.withUnsafeBytes(Array.init))
        guard let status: Status = try? report.decoded(), let waiting: Waiting = try? report.decoded() else { return }
        self.status = status
        waitingCard = waiting.card
        for prompt in status.prompts where agrees && prompt.needsAnswer { answer(true, to: prompt.code) }
        guard let number = waitingCard, let verdict, let card: Card = try? tell("cards/\(number)").decoded() else {
            return
        }
        cards.append(card)
        tell("cards/\(number)/\(verdict)")
    }

    /// Uneven in tempo and strength, as a hand is.
    private func acceleration(at time: Double) -> [Double] {
        guard (0...3.2).contains(time) else { return [0, 0, 1] }
        let hertz = shake.hertz
        let size = min(1, time / 0.1) * (2.6 + 0.5 * sin(hertz * time))
        let phase = 2 * .pi * hertz * time + 1.5 * sin(0.7 * hertz * time)
        return [size * sin(phase), 0.2 * size * sin(4.1 * hertz * time), 1 + 0.15 * size * sin(7.7 * hertz * time)]
    }
}

extension Response {
    var bytes: [UInt8] { if case .bytes(let bytes) = body { bytes } else { [] } }

    func decoded<Value: Decodable>() throws -> Value {
        try JSONDecoder().decode(Value.self, from: Data(bytes))
    }
}
