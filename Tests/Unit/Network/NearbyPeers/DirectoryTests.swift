import NearbyPeers
import PeerLinks
import Testing

struct DirectoryTests {
    private let me = String(repeating: "0", count: 64)
    private let first = RunID.random()
    private let second = RunID.random()
    private var directory: Directory

    init() {
        directory = Directory(ownID: me)
        directory.filter = { _, _ in true }
    }

    private func entries(_ name: String, key: Character = "a", info: [String: String] = [:]) -> [String: String] {
        Peer(id: String(repeating: key, count: 64), displayName: name).map { Directory.entries(for: $0, info: info) }
            ?? [:]
    }

    private mutating func news() -> [String] {
        var lines: [String] = []
        while let events = directory.nextEvents() {
            for event in events {
                switch event {
                case .found(let peer, let info): lines.append("found \(peer) \(info)")
                case .infoChanged(let peer, let info): lines.append("changed \(peer) \(info)")
                case .lost(let peer): lines.append("lost \(peer)")
                default: lines.append("\(event)")
                }
            }
        }
        return lines
    }

    @Test mutating func repeatedSightingsMakeOneFoundAndOneLost() {
        for _ in 0..<4 { directory.note(entries("Ben", info: ["name": "x"]), from: first) }
        #expect(news() == [#"found Ben ["name": "x"]"#])
        directory.note(entries("Ben"), from: first)
        #expect(news() == ["changed Ben [:]"])
        for _ in 0..<4 { directory.note(nil, from: first) }
        #expect(news() == ["lost Ben"])
    }

    @Test mutating func aRestartedPeerIsNeverListedTwice() {
        directory.note(entries("Ben"), from: first)
        #expect(news().count == 1)
        directory.note(entries("Ben"), from: second)
        #expect(news() == ["lost Ben", "found Ben [:]"])
        directory.note(nil, from: first)
        #expect(news() == [])
    }

    @Test mutating func ourselvesMereBrowsersAndNonsenseAreLeftOut() {
        let key = String(repeating: "a", count: 64)
        for bad in [entries("Me", key: "0"), [:], ["key": "zz", "name": "Ben"], ["key": key, "name": "\u{1b}[2J"]] {
            directory.note(bad, from: .random())
        }
        #expect(news() == [])
    }

    @Test mutating func theFilterFollowsTheInfo() {
        directory.filter = { _, info in info["room"] == "red" }
        directory.note(entries("Ben", info: ["room": "blue"]), from: first)
        #expect(news() == [])
        directory.note(entries("Ben", info: ["room": "red"]), from: first)
        #expect(news() == [#"found Ben ["room": "red"]"#])
        directory.filter = nil
        #expect(news() == ["lost Ben"])
    }

    @Test mutating func comingsAndGoingsThatNobodyReadsCancelOut() {
        for run in (0..<100).map({ _ in RunID.random() }) {
            directory.note(entries("Ben"), from: run)
            directory.note(nil, from: run)
        }
        #expect(news() == [])
    }
}
