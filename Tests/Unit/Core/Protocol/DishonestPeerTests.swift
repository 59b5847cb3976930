import ShakeMotion
import ShakeProtocol
import ShakeSimulator
import Testing

@Suite struct StolenMotion {
    let motion = Chance(seed: 1).motion()
    let salt = [UInt8](repeating: 1, count: 32)

    private func commit(_ trace: MotionTrace, to subject: Subject) {
        let hash = subject.commitments.motion(trace, salt: salt, subject.binding)
        subject.say(.commit(hash: hash, lag: 0))
    }

    private func revealed(by subject: Subject) throws -> MotionTrace {
        let traces = subject.sent.compactMap { if case .reveal(let trace, _) = $0 { trace } else { nil } }
        return try #require(traces.first)
    }

    /// Shows that the attacks below fail for the right reason.
    @Test func theRightMotionInTimeIsAccepted() throws {
        let alice = Subject(.together)
        let trace = try #require(MotionTrace(samples: motion, from: 0, duration: Timing.motionWindow))
        alice.shakeAndGreet(motion)
        alice.wait(until: Timing.commitsClose - 0.01)
        commit(trace, to: alice)
        #expect(alice.types == ["hello", "proposed", "commit"])
        alice.wait(until: Timing.reveal)
        alice.say(.reveal(trace, salt: salt))
        alice.agree()
        #expect(
            alice.types == [
                "hello", "proposed", "commit", "reveal", "nonce", "accepted", "key", "matched", "payload", "part",
            ])
        #expect(try revealed(by: alice).duration == Timing.motionWindow)
    }

    @Test func anEchoFails() throws {
        let alice = Subject(.together)
        alice.shakeAndGreet(motion)
        for time in [Timing.motionWindow, Timing.reveal] {
            alice.wait(until: time)
            alice.say(try #require(alice.sent.last))
        }
        alice.agree()
        #expect(alice.types.contains("reveal") && !alice.gaveOrStored)
        #expect(alice.mistakes.first?.contains("hadn't committed") == true)
    }

    /// Alice and Bob are in one hand, and the peer hands each one's messages to the other.
    @Test func forwardingFails() throws {
        let (alice, bob) = (Subject(.together, seed: 1), Subject(.together, seed: 2))
        for subject in [alice, bob] { subject.shakeAndGreet(motion) }
        for time in [Timing.motionWindow, Timing.reveal] {
            for subject in [alice, bob] { subject.wait(until: time) }
            let (fromAlice, fromBob) = (try #require(alice.sent.last), try #require(bob.sent.last))
            alice.say(fromBob)
            bob.say(fromAlice)
        }
        for subject in [alice, bob] {
            subject.agree()
            #expect(subject.types.contains("reveal") && !subject.gaveOrStored && subject.mistakes.count == 1)
        }
    }

    /// The peer buys Alice's motion with a worthless commitment, and commits to it at Bob, who started 0.15 s later.
    @Test func passingOnWhatOnePartnerRevealedFails() throws {
        let (alice, bob) = (Subject(.together, seed: 1), Subject(.together, seed: 2))
        for subject in [alice, bob] { subject.shakeAndGreet(motion) }
        alice.say(.commit(hash: salt, lag: 0))
        var time = 0.6
        while !alice.types.contains("reveal"), time < 4 {
            time += 0.001
            alice.wait(until: time)
        }
        let stolen = try revealed(by: alice)
        bob.wait(until: time - 0.15)
        commit(stolen, to: bob)
        bob.wait(until: Timing.reveal)
        bob.say(.reveal(stolen, salt: salt))
        bob.agree()
        bob.wait(until: 10)
        #expect(bob.types == ["hello", "proposed", "commit", "noMatch"])
    }
}

@Suite struct BrokenRules {
    static let unearned: [Frame.Body] = [
        .matched, .payload(.init(text: 1)), .part(offset: 0, bytes: .init([1])), .receipt,
    ]

    @Test(arguments: unearned) func aDeviceAtRestGivesAndStoresNothing(body: Frame.Body) {
        let alice = Subject(.pair)
        alice.give(.linkOpened(alice.link))
        alice.say(body)
        #expect(alice.sent == [] && !alice.gaveOrStored && alice.effects.contains(.close(link: 1)))
        #expect(alice.mistakes == ["The peer sent \"\(body.type)\" without a match."])
    }

    @Test(arguments: [MatchMode.together, .pair]) func agreeingFromOneSideIsNotEnough(mode: MatchMode) {
        let alice = Subject(mode, asks: mode == .pair)
        alice.shakeAndGreet(peerMode: .pair)
        alice.agree()
        for body in Self.unearned { alice.say(body) }
        #expect(!alice.gaveOrStored && !alice.types.contains("key") && alice.mistakes.count == 1)
    }

    @Test func aPayloadBeforeTheKeysIsNotStored() {
        let alice = Subject(.pair)
        alice.shakeAndGreet(peerMode: .pair)
        for body in [.stance(.proposed), .nonce(Subject.nonce), .accepted(.init())] + Self.unearned { alice.say(body) }
        #expect(alice.types.contains("key") && !alice.gaveOrStored)
    }

    /// The proof is good, but was made for Bob.
    @Test func aKeyCannotBePassedOn() {
        let (alice, bob) = (Subject(.pair, seed: 1), Subject(.pair, seed: 2))
        for subject in [alice, bob] { subject.shakeAndGreet(peerMode: .pair) }
        alice.say(bob.peersKey)
        #expect(alice.mistakes == ["The peer showed a key that it couldn't prove."])
    }

    @Test func anotherRoomIsRefusedInsideTheLink() {
        let alice = Subject(.pair)
        alice.shakeAndGreet(peerMode: .pair, room: "elsewhere")
        alice.agree()
        #expect(alice.sent == [] && alice.mistakes.first?.contains("another room") == true)
    }

    @Test func theCheckCodeCannotBeSteered() {
        let alice = Subject(.pair, asks: true)
        alice.shakeAndGreet(peerMode: .pair)
        alice.say(.nonce([UInt8](repeating: 9, count: 32)))
        #expect(alice.mistakes.first?.contains("pledged") == true)
    }

    @Test func anotherKeyCannotFinishAMatch() {
        let alice = Subject(.pair)
        alice.shakeAndGreet(peerMode: .pair)
        alice.give(.linkClosed(1, byPeer: true))
        var other = alice.link
        other.linkKey = "keyX"
        alice.give(.linkOpened(other))
        alice.agree()
        #expect(alice.types == ["hello", "proposed"] && !alice.gaveOrStored)
    }

    @Test(arguments: [MatchMode.pair, .group]) func aGroupAndAnotherModeGetNoPairing(mode: MatchMode) {
        let alice = Subject(mode, asks: true)
        alice.shakeAndGreet(peerMode: mode == .group ? .pair : .group)
        #expect(alice.sent == [.noMatch(.nobody)])
    }

    @Test func aSilentLinkIsClosed() {
        let alice = Subject(.pair)
        alice.give(.linkOpened(alice.link))
        alice.wait(until: 6)
        #expect(alice.effects.contains(.close(link: 1)) && alice.mistakes == [])
    }

    @Test func aChatteringLinkIsClosed() {
        let alice = Subject(.pair)
        alice.shakeAndGreet()
        for _ in 1..<Wire.framesPerShake { alice.say(.unknown) }
        #expect(alice.mistakes == [])
        alice.say(.unknown)
        #expect(alice.mistakes.count == 1)
    }

    @Test func aLargeFrameIsNotParsed() {
        let alice = Subject(.together)
        alice.shakeAndGreet()
        alice.give(Matcher.Event(bytes: [UInt8](repeating: 32, count: Wire.frameBytes + 1), link: 1))
        #expect(alice.mistakes.first?.contains("16385 bytes") == true)
    }

    /// Our own devices stop announcing past the limits; this peer doesn't.
    @Test func aPeerThatClaimsTooManyShakesIsNoCandidate() {
        let alice = Subject(.pair)
        for number in 0..<12 {
            alice.give(.heard(.shake(ShakeClaim(number: 2000 + number, age: 9, duration: 1)), from: "mallory"))
        }
        alice.shakeAndGreet(peerMode: .pair)
        alice.agree()
        #expect(!alice.types.contains("matched") && !alice.gaveOrStored)
    }
}
