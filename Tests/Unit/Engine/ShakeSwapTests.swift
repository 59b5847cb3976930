import ShakeMatch
import ShakeSystem
import ShakeTestSupport
import Testing

@Suite(.timeLimit(.minutes(5)))
struct ShakeSwapTests {
    struct Gift: Codable, Equatable {
        var name: String
    }

    struct Score: Codable {
        var points: Int
    }

    var options = DeviceOptions()

    init() {
        options.motion = .none
        // It stands still, so that a busy machine can't make a wait run out.
        options.clock = VirtualClock()
        options.localNetwork = false
        options.ways = [.inMemory()]
    }

    private func meet<A, B>(_ a: ShakeSwap<A>, _ b: ShakeSwap<B>) async -> (
        ShakeSwap<A>.Exchange?, ShakeSwap<B>.Exchange?
    ) {
        for await case .peerFound in a.events { break }
        await a.shake(seconds: 20)
        await b.shake(seconds: 20)
        return (await a.exchanges.first { _ in true }, await b.exchanges.first { _ in true })
    }

    @Test func anyCodableIsSwappedAndOtherAppsAreNeverSeen() async throws {
        let folder = try ScratchFolder()
        var contactOptions = ShakeDevice.Options()
        contactOptions.dataFolder = folder.path
        contactOptions.motion = .none
        contactOptions.localNetwork = false
        contactOptions.ways = options.ways
        let contacts = try await ShakeDevice(profile: Profile(userName: "Aiko"), options: contactOptions)
        let stranger = try await ShakeSwap(Gift(name: "coal"), app: "other", consent: .noConfirm, options: options)
        await contacts.shake(seconds: 20)
        await stranger.shake(seconds: 20)

        let large = Gift(name: String(repeating: "茶", count: 80_000))
        let a = try await ShakeSwap(large, app: "gifts", consent: .noConfirm, options: options)
        let b = try await ShakeSwap(Gift(name: "cake"), app: "gifts", consent: .noConfirm, options: options)
        let (atA, atB) = await meet(a, b)
        #expect(atA?.received == Gift(name: "cake") && atA?.isDelivered == true)
        #expect(atB?.received == large && atB?.isDelivered == true)

        await stranger.stop()
        await contacts.stop()
        for events in [stranger.events, contacts.events] {
            for await case .peerFound in events { Issue.record("Another app's device was found") }
        }
        #expect(try await contacts.contacts().isEmpty)
    }

    @Test func theClosureIsGivenTheChoiceAndThenTheCode() async throws {
        let numbers = Locked<[String: String]>([:])
        let codes = Locked<[String: String]>([:])
        func join(_ name: String, picking partner: String? = nil) async throws -> ShakeSwap<Gift> {
            let consent = Consent.ask { question in
                switch question {
                case .choose(let choice):
                    numbers.withLock { $0[name] = choice.number }
                    try? await until { numbers.withLock { $0.count == 3 } && partner != nil }
                    return .pick(numbers.withLock { $0[partner ?? ""] ?? "" })
                case .confirm(let prompt):
                    // A code that shows before the third shake is heard is withdrawn, which cancels this.
                    try? await until { numbers.withLock { $0.count == 3 } }
                    codes.withLock { $0[name] = prompt.code }
                    return .accept
                }
            }
            return try await ShakeSwap(Gift(name: name), app: "gifts", consent: consent, options: options)
        }
        let swaps = [try await join("tea", picking: "cake"), try await join("coal"), try await join("cake")]
        for swap in swaps { await swap.shake(seconds: 20) }
        #expect(await swaps[0].exchanges.first { _ in true }?.received == Gift(name: "cake"))
        #expect(codes.withLock { $0["tea"] != nil && $0["tea"] == $0["cake"] })
        for swap in swaps { await swap.stop() }
        #expect(await swaps[1].exchanges.first { _ in true } == nil)
    }

    @Test func aNoFromTheClosureGivesNothing() async throws {
        let a = try await ShakeSwap(Gift(name: "tea"), app: "gifts", consent: .ask { _ in .decline }, options: options)
        let b = try await ShakeSwap(Gift(name: "cake"), app: "gifts", consent: .noConfirm, options: options)
        for swap in [a, b] { await swap.shake(seconds: 20) }
        #expect(await b.statuses.first { $0.phase == .noMatch }?.reason == .declined)
        await b.stop()
        #expect(await b.exchanges.first { _ in true } == nil)
    }

    @Test func aCancelledReadLosesNothing() async throws {
        let a = try await ShakeSwap(Gift(name: "tea"), app: "gifts", consent: .noConfirm, options: options)
        let b = try await ShakeSwap(Gift(name: "cake"), app: "gifts", consent: .noConfirm, options: options)
        let reading = Task { await a.exchanges.first { _ in true } }
        reading.cancel()
        #expect(await reading.value == nil)
        #expect(await meet(a, b).0?.received == Gift(name: "cake"))
        #expect(await a.statuses.first { $0.phase == .exchanged }?.detail == "You each have the other’s item.")
    }

    @Test func aValueOfAnotherTypeGetsNoReceipt() async throws {
        let a = try await ShakeSwap(Gift(name: "tea"), app: "gifts", consent: .noConfirm, options: options)
        let b = try await ShakeSwap(Score(points: 3), app: "gifts", consent: .noConfirm, options: options)
        let (atA, _) = await meet(a, b)
        #expect(atA != nil && atA?.received == nil && atA?.isDelivered == false)
    }

    @Test(arguments: [true, false]) func theAppsOwnKeepingIsTheReceipt(succeeds: Bool) async throws {
        let kept = Locked<[Gift]>([])
        let a = try await ShakeSwap(Gift(name: "old"), app: "gifts", consent: .noConfirm, options: options)
        try await a.give(Gift(name: "tea"))
        let b = try await ShakeSwap<Gift>(nil, app: "gifts", consent: .noConfirm, options: options) { gift in
            guard succeeds else { throw CancellationError() }
            kept.withLock { $0.append(gift) }
        }
        let (atA, _) = await meet(a, b)
        #expect(atA?.isDelivered == succeeds && kept.withLock { $0 } == (succeeds ? [Gift(name: "tea")] : []))
    }

    @Test func mistakesAreTypedErrors() async throws {
        func error(_ gift: String, app: String, _ options: DeviceOptions) async -> ShakeError? {
            do {
                _ = try await ShakeSwap(Gift(name: gift), app: app, consent: .noConfirm, options: options)
                return nil
            } catch {
                return error
            }
        }
        let huge = String(repeating: "x", count: 300_000)
        for (gift, app) in [("tea", ""), ("tea", "My App"), ("tea", "a/b"), ("tea", "shakematch"), (huge, "gifts")] {
            guard case .invalidArgument = await error(gift, app: app, options) else {
                Issue.record("Accepted \(gift.count) letters for \"\(app)\"")
                continue
            }
        }
        var missing = options
        missing.motion = .replay("/no/such/recording.csv")
        guard case .motion(let text) = await error("tea", app: "gifts", missing) else {
            Issue.record("A missing recording was accepted")
            return
        }
        #expect(text.contains("/no/such/recording.csv"))
    }
}
