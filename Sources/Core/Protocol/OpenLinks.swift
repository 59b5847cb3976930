/// The open links, oldest first. They last only as long as a shake has a use for them.
struct OpenLinks {
    struct Entry {
        let info: LinkInfo
        /// Every pairing looks for its links after every event, and numbers compare far faster than text.
        let peerHash: Int
        var lastHeard: Double
        /// Since when no pairing has had a use for it. Nil while one has.
        var unusedSince: Double?
        var hasSpoken = false
        var frames = 0
    }

    private static let capacity = 128
    private static let perKey = 3

    private(set) var all: [Entry] = []

    subscript(id: Int) -> Entry? {
        all.first { $0.info.id == id }
    }

    func to(_ peer: String) -> [Entry] {
        guard !all.isEmpty else { return [] }
        let hash = peer.hashValue
        return all.indices.filter { all[$0].peerHash == hash && all[$0].info.peer == peer }.map { all[$0] }
    }

    /// Takes a link in, and returns the id of one that has to go to make room.
    mutating func add(_ info: LinkInfo, at now: Double) -> Int? {
        all.append(Entry(info: info, peerHash: info.peer.hashValue, lastHeard: now))
        let same = all.filter { $0.info.linkKey == info.linkKey }
        if same.count > Self.perKey { return same.first?.info.id }
        return all.count > Self.capacity ? info.id : nil
    }

    mutating func remove(_ id: Int) {
        all.removeAll { $0.info.id == id }
    }

    mutating func noteFrame(on id: Int, at now: Double) throws(WireError) {
        guard let index = all.firstIndex(where: { $0.info.id == id }) else { return }
        all[index].lastHeard = now
        all[index].hasSpoken = true
        all[index].frames += 1
        guard all[index].frames <= Wire.framesPerShake else {
            throw WireError("sent more than \(Wire.framesPerShake) messages for one shake")
        }
    }

    mutating func noteUse(ofKeys keys: Set<String>, at now: Double) {
        for index in all.indices {
            all[index].unusedSince = keys.contains(all[index].info.linkKey) ? nil : all[index].unusedSince ?? now
        }
    }

    mutating func resetFrameCounts() {
        for index in all.indices { all[index].frames = 0 }
    }
}
