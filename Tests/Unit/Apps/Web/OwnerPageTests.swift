import FoundationEssentials
import ShakeMatch
import ShakeReplay
import ShakeSystem
import ShakeTestSupport
import Testing

@testable import ShakeMatchWeb

/// The owner's routes on hosts that meet in memory.
@Suite(.timeLimit(.minutes(2))) @EventLoop
struct OwnerPageTests {
    struct State: Decodable {
        struct Device: Decodable {
            let progress: Progress
            let needsCard: Bool
            let warnings: [String]
        }

        struct Progress: Decodable {
            let phase, headline: String
            let isShaking, isDelivered: Bool
            let peers, names: [String: String]
            let steps: [String: Double]
            let arrivals: Int
        }

        let devices: [Device]
        let canPlayAgain: Bool?
    }

    let folder: ScratchFolder
    let air = Way.inMemory()
    let routes = Routes(stage: Stage())

    init() throws {
        folder = try ScratchFolder()
    }

    private func host(_ name: String?, motion: DeviceOptions.Motion = .none) async throws -> Host {
        var options = ShakeDevice.Options()
        options.dataFolder = folder.path + "/" + (name ?? "new")
        options.motion = motion
        options.localNetwork = false
        options.ways = [air]
        var setup = Host.Setup(options: options, profile: name.map { Profile(userName: $0) })
        setup.waitsForCard = true
        setup.endsWithReplay = false
        let host = try await Host(setup)
        routes.stage.add(host)
        try await host.start()
        return host
    }

    /// A route blocks until the event loop has served it, so it runs on a thread of its own.
    @discardableResult
    private func ask(_ path: String, post body: String? = nil) async -> (status: UInt32, body: Data) {
        let request = Request(
            method: body == nil ? "GET" : "POST", path: "/\(routes.gate.token)/\(path)", host: "localhost", origin: nil,
            query: [:], body: Array((body ?? "").utf8))
        return await withCheckedContinuation { continuation in
            startThread(named: "request") { [routes] in
                let response = routes.respond(to: request)
                guard case .bytes(let bytes) = response.body else { return continuation.resume(returning: (0, Data())) }
                continuation.resume(returning: (response.status, Data(bytes)))
            }
        }
    }

    private func state() async throws -> State {
        try JSONDecoder().decode(State.self, from: await ask("state").body)
    }

    @Test func thePageShowsTheStatusOfAnExchange() async throws {
        let hosts = [try await host("Aiko"), try await host("Ben")]
        try await until { hosts.allSatisfy { $0.owner?.status.peers.count == 1 } }
        for index in hosts.indices { await ask("devices/\(index)/shake", post: "") }
        try await until { hosts.allSatisfy { $0.owner?.status.phase == .exchanged } }

        let shown = try await state().devices[0].progress
        #expect(shown.headline == "Exchanged!" && shown.isDelivered && shown.arrivals == 1)
        #expect(Array(shown.peers.values) == ["sent"] && Array(shown.names.values) == ["Ben"])
        #expect(shown.steps.keys.sorted() == ["matched", "received", "sent", "shaking"])
        for host in hosts { await host.stop() }
    }

    @Test func aDeviceWithNoCardStaysHiddenUntilThePageHasOne() async throws {
        let newcomer = try await host(nil)
        #expect(try await state().devices[0].needsCard && newcomer.owner?.isPaused == true)
        #expect(await ask("devices/0/resume", post: "").status == 200 && newcomer.owner?.isPaused == true)

        #expect(await ask("devices/0/profile", post: #"{"userName":"Mei"}"#).status == 200)
        #expect(try await !state().devices[0].needsCard && newcomer.owner?.isPaused == false)
        #expect((newcomer.owner?.offer as? Profile)?.userName == "Mei")
        await newcomer.stop()
    }

    @Test func theSwitchPausesAndResumes() async throws {
        let aiko = try await host("Aiko")
        await ask("devices/0/pause", post: "")
        #expect(try await state().devices[0].progress.phase == "paused")
        await ask("devices/0/resume", post: "")
        #expect(try await state().devices[0].progress.phase == "ready")
        #expect(await ask("devices/1/pause", post: "").status == 404)
        await aiko.stop()
    }

    @Test func playingAgainClearsThePageAndARecordingWithNoShakeSaysSo() async throws {
        var replay = Replay(recording: .file(projectPath("Samples/Recordings/rest.csv")))
        replay.start = .onCue
        let aiko = try await host("Aiko", motion: .replay(replay))
        let device = try #require(aiko.owner)
        #expect(try await state().devices[0].warnings.contains { $0.contains("holds no shake") })

        device.replay?.play(from: Clocks.monotonic - 60)
        device.shake(seconds: 0.1)
        try await until { device.status.phase == .noMatch && device.replay?.canPlayAgain == true }
        await ask("play", post: "")
        let after = try await state()
        #expect(after.devices[0].progress.phase == "ready" && after.devices[0].progress.steps.isEmpty)
        #expect(after.canPlayAgain == false)
        await aiko.stop()
    }
}
