import PeerLinks
import PeerLinksBluetooth
import ShakeTestSupport
import Testing

struct AirTests {
    private func advertisement(from number: UInt32) throws -> Advertisement {
        Advertisement(sender: try #require(RunID(short: number)), psm: 0x80)
    }

    @Test func theExampleOnTheProtocolsPage() throws {
        let bytes: [UInt8] = [0x1A, 0x2B, 0x3C, 0x4D, 0x80, 0x07, 0x00, 0x4B, 0xFF, 0xFF]
        let read = try #require(Advertisement(bytes))
        #expect(read.sender.text == "1a2b3c4d00000000" && read.psm == 0x80 && read.hint == Array(bytes[5...]))
        #expect(read.bytes == bytes)
        #expect(
            Advertisement.uuid(of: .init(application: "shakematch", room: "")) == "9414e8e5-7a3c-4e51-b9d6-0c84f2e1a501"
        )
    }

    @Test func anyBytesAreReadBackAsTheyWereOrRefused() {
        var chance = SeededGenerator(seed: 1)
        for _ in 0..<2000 {
            let bytes = (0..<Int.random(in: 0...14, using: &chance)).map { _ in
                UInt8.random(in: 0...255, using: &chance)
            }
            let isValid = (5...10).contains(bytes.count) && bytes[4] >= 0x80
            #expect(Advertisement(bytes)?.bytes == (isValid ? bytes : nil))
        }
        #expect(Advertisement([0, 0, 0, 0, 0x80]) == nil)
    }

    @Test func roomsAndApplicationsHaveTheirOwnServices() {
        let places = [("shakematch", ""), ("shakematch", "a"), ("shakematcha", ""), ("game", "a")]
        #expect(Set(places.map { Advertisement.uuid(of: .init(application: $0, room: $1)) }).count == 4)
    }

    @Test func aPeerIsFollowedThroughRestartsAndNewAddresses() throws {
        let first = try advertisement(from: 1)
        let second = try advertisement(from: 2)
        var scanResults = ScanResults()
        #expect(scanResults.add(first, from: "a", at: 0) == [.found(first.sender)])
        #expect(scanResults.add(first, from: "b", at: 1) == [])
        #expect(scanResults.peers[first.sender]?.device == "b")
        #expect(scanResults.add(second, from: "b", at: 2) == [.lost(first.sender), .found(second.sender)])
    }

    @Test func silenceIsAbsenceUnlessThePeerIsConnected() throws {
        let peer = try advertisement(from: 1)
        var scanResults = ScanResults()
        _ = scanResults.add(peer, from: "a", at: 0)
        #expect(scanResults.expire(at: 31, connected: []) == [])
        #expect(scanResults.expire(at: 100, connected: ["a"]) == [])
        #expect(scanResults.expire(at: 131, connected: []) == [])
        #expect(scanResults.expire(at: 136, connected: []) == [.lost(peer.sender)])
    }

    @Test func aFloodPushesNobodyOut() throws {
        var scanResults = ScanResults()
        for number in 1...1000 as ClosedRange<UInt32> {
            _ = scanResults.add(try advertisement(from: number), from: "\(number)", at: 0)
        }
        #expect(scanResults.peers.count == ScanResults.capacity)
        #expect(scanResults.peers[try advertisement(from: 1).sender] != nil)
    }
}
