/// The open links, oldest first. They last only as long as a shake has a use for them.
struct OpenLinks {
    struct Entry {
        let info: LinkInfo
        /// Every pairing looks for its links after every event, and numbers compare far faster than text.
        let peerHash: Int
        var lastHeard: Double
        var hasSpoken = false
        var frames = 0
        /// Only after our `matched` may frames be as large and as many as a payload needs.
        var expectsPayload = false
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
        let same = all.filter { $0.info.key == info.key }
        if same.count > Self.perKey { return same.first?.info.id }
        return all.count > Self.capacity ? info.id : nil
    }

    mutating func remove(_ id: Int) {
        all.removeAll { $0.info.id == id }
    }

    mutating func decode(_ bytes: [UInt8], on id: Int, _ context: Context) throws(WireError) -> Frame? {
        guard let index = index(of: id) else { return nil }
        all[index].lastHeard = context.now
        all[index].hasSpoken = true
        all[index].frames += 1
        let mostFrames = all[index].expectsPayload ? Wire.framesPerExchange : Wire.framesPerShake
        guard all[index].frames <= mostFrames else {
            throw WireError("sent more than \(mostFrames) messages for one shake")
        }
        let mostBytes = all[index].expectsPayload ? Wire.frameBytes : Wire.smallFrameBytes
        return try Frame(bytes: bytes, limit: mostBytes, carrying: context.settings.payloadType)
    }

    /// Only a link that may carry a payload has an excuse for a slow frame. Returns its key if so.
    mutating func noteTrickle(on id: Int, at now: Double) -> String? {
        guard let index = index(of: id), all[index].expectsPayload else { return nil }
        all[index].lastHeard = now
        return all[index].info.key
    }

    mutating func expectPayload(on id: Int) {
        if let index = index(of: id) { all[index].expectsPayload = true }
    }

    mutating func resetFrameCounts() {
        for index in all.indices { all[index].frames = 0 }
    }

    private func index(of id: Int) -> Int? {
        all.firstIndex { $0.info.id == id }
    }
}
