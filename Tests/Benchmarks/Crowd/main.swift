// Runs many devices in one process, each with a broker connection of its own, for Tests/Benchmarks/broker.py.
//
//   ShakeCrowd PLAN.json
//
// It prints one JSON line for each event that the benchmark counts, and ends when its standard input closes.
import FoundationEssentials
import Glibc
import PeerLinksBroker
import ShakeMatch
import ShakeReplay
import ShakeSystem

struct Plan: Decodable {
    struct Member: Decodable {
        let name: String
        let room: String
        /// Absent for a device that only stands by.
        let recording: String?
        let startAt: Double?
    }

    let broker: String
    let user: String
    let password: String
    let folder: String
    /// What every member gives, under its own name.
    let profile: Profile
    let members: [Member]
}

struct Line: Encodable {
    let device: String
    let time: Double
    let event: String
    let detail: String?

    init?(_ timed: TimedEvent, of device: String) {
        (self.device, time) = (device, timed.time)
        switch timed.event {
        case .shakeBegan: (event, detail) = ("shakeBegan", nil)
        case .state(.matched, _): (event, detail) = ("matched", nil)
        case .received(let contact, _, _): (event, detail) = ("received", contact.profile.userName)
        case .noMatch(let reason): (event, detail) = ("noMatch", reason.rawValue)
        case .failed(let failure, _): (event, detail) = ("failed", failure.rawValue)
        case .notice(let text): (event, detail) = ("notice", text)
        default: return nil
        }
    }
}

@EventLoop
func join(_ member: Plan.Member, by plan: Plan) async throws -> Host {
    var options = ShakeDevice.Options()
    options.dataFolder = plan.folder + "/" + member.name
    options.match = .together
    options.room = member.room
    options.discovery = false
    options.listen = "127.0.0.1:0"
    options.motion = .none
    if let recording = member.recording {
        var replay = Replay(recording: .file(recording))
        replay.start = member.startAt.map(Replay.Start.at) ?? .withPeers
        options.motion = .replay(replay)
    }
    options.profile = plan.profile
    options.profile?.userName = member.name
    options.endsWithReplay = false
    let settings = try BrokerSettings(
        address: BrokerAddress(plan.broker), topics: Topics(application: "shakematch", room: member.room),
        login: BrokerLogin(user: plan.user, password: plan.password))
    options.ways = [Way { _ in BrokerWay(settings, listening: .afterSpeaking) }]

    let host = try await Host(options)
    host.owner?.onEvent { timed in
        guard let line = Line(timed, of: member.name), let json = try? JSONEncoder().encode(line) else { return }
        try? writeAll(Array(json) + [0x0A], to: STDOUT_FILENO, action: "report an event")
    }
    try await host.start()
    return host
}

do {
    let plan = try JSONDecoder().decode(
        Plan.self, from: Data(contentsOf: URL(filePath: CommandLine.arguments.last ?? "")))
    var hosts: [Host] = []
    for member in plan.members { hosts.append(try await join(member, by: plan)) }
    while readLine() != nil {}
    for host in hosts { await host.stop() }
} catch {
    try? writeAll(Array("\(error)\n".utf8), to: STDERR_FILENO, action: "report an error")
    exit(1)
}
