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
            let status: Status
            let needsCard: Bool
            let warnings: [String]
        }

        let devices: [Device]
        let canPlayAgain: Bool?
    }

    let folder: ScratchFolder
    let air = Way.inMemory()
    let site = OwnerSite(isKiosk: false)

    init() throws {
        folder = try ScratchFolder()
    }

    private func host(_ name: String?, motion: DeviceOptions.Motion = .none) async throws -> Host {
        var options = DeviceOptions()
        options.dataFolder = folder.path + "/" + (name ?? "new")
        options.motion = motion
        options.localNetwork = false
        options.ways = [air]
        options.profile = name.map { Profile(userName: $0) }
        options.waitsForCard = true
        options.endsWithReplay = false
        let host = try await Host(options)
        site.dashboard.add(host)
        try await host.start()
        return host
    }

    /// A route blocks until the event loop has served it, so it runs on a thread of its own.
    @discardableResult
    private func ask(_ path: String, post body: String? = nil, token: String? = nil) async -> (
        status: UInt32, body: Data
    ) {
        var request = Request(
            method: body == nil ? "GET" : "POST", path: "/\(token ?? site.tokens.main)/\(path)", host: "localhost",
            origin: nil,
            query: [:])
        request.body = Array((body ?? "").utf8)
        return await withCheckedContinuation { continuation in
            startThread(named: "request") { [site, request] in
                let response = site.respond(to: request)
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
        try await until { hosts.allSatisfy { $0.owner?.status.prompts.count == 1 } }
        for (index, device) in try await state().devices.enumerated() {
            await ask(
                "devices/\(index)/answer", post: #"{"accept": true, "code": "\#(device.status.prompts[0].code)"}"#)
        }
        try await until { hosts.allSatisfy { $0.owner?.status.phase == .exchanged } }

        let shown = try await state().devices[0].status
        #expect(shown.headline == "Exchanged!" && shown.isDelivered && shown.arrivals == 1)
        #expect(Array(shown.peers.values) == [.sent] && Array(shown.names.values) == ["Ben"])
        #expect(Set(shown.steps.keys) == [.shaking, .matched, .received, .sent])
        for host in hosts { await host.stop() }
    }

    @Test func aDeviceWithNoCardStaysHiddenUntilThePageHasOne() async throws {
        let newcomer = try await host(nil)
        #expect(try await state().devices[0].needsCard && newcomer.owner?.isPaused == true)
        #expect(await ask("devices/0/resume", post: "").status == 200 && newcomer.owner?.isPaused == true)

        #expect(await ask("devices/0/profile", post: #"{"userName":"Mei"}"#).status == 200)
        #expect(try await !state().devices[0].needsCard && newcomer.owner?.isPaused == false)
        #expect(newcomer.owner?.offer.value?.userName == "Mei")
        await newcomer.stop()
    }

    @Test func theWallsTokenReachesNoDevice() async throws {
        let aiko = try await host("Aiko")
        let wall = site.tokens.wall
        let state = await ask("state", token: wall).body
        #expect(try JSONDecoder().decode(State.self, from: state).devices.isEmpty)
        for path in ["contacts", "contacts/1", "pictures/1", "vcards", "profile", "code"] {
            #expect(await ask("devices/0/" + path, token: wall).status == 403)
        }
        for path in ["devices/0/shake", "devices/0/answer", "devices/0/pick", "guests/renew", "play"] {
            #expect(await ask(path, post: "", token: wall).status == 403)
        }
        await aiko.stop()
    }

    @Test func theSwitchPausesAndResumes() async throws {
        let aiko = try await host("Aiko")
        await ask("devices/0/pause", post: "")
        #expect(try await state().devices[0].status.phase == .paused)
        await ask("devices/0/resume", post: "")
        #expect(try await state().devices[0].status.phase == .ready)
        #expect(await ask("devices/1/pause", post: "").status == 404)
        await aiko.stop()
    }

    @Test func playingAgainClearsThePageAndARecordingWithNoShakeSaysSo() async throws {
        var replay = Replay(recording: .file(projectPath("Samples/Recordings/rest.csv")))
        replay.start = .onCue
        let aiko = try await host("Aiko", motion: .replay(replay))
        let device = try #require(aiko.owner)
        #expect(try await state().devices[0].warnings.contains { $0.contains("holds no shake") })

        aiko.replay?.play(from: Clocks.monotonic - 60)
        device.shake(seconds: 0.1)
        try await until { device.status.phase == .noMatch && aiko.replay?.canPlayAgain == true }
        await ask("play", post: "")
        let after = try await state()
        #expect(after.devices[0].status.phase == .ready && after.devices[0].status.steps.isEmpty)
        #expect(after.canPlayAgain == false)
        await aiko.stop()
    }
}
