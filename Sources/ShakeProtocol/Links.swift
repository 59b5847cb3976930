/// The open links, oldest first. They last only as long as a shake has a use for them.
struct Links {
    struct Link {
        let info: LinkInfo
        var lastHeard: Double
        var hasSpoken = false
        var frames = 0
        /// Only after our `matched` may a frame be as large as a profile.
        var frameLimit = Wire.smallFrameBytes
    }

    private static let capacity = 128
    private static let perKey = 3

    private(set) var all: [Link] = []

    subscript(id: Int) -> Link? {
        all.first { $0.info.id == id }
    }

    /// Takes a link in, and returns the id of one that has to go to make room.
    mutating func add(_ info: LinkInfo, at now: Double) -> Int? {
        all.append(Link(info: info, lastHeard: now))
        let same = all.filter { $0.info.key == info.key }
        if same.count > Self.perKey { return same.first?.info.id }
        return all.count > Self.capacity ? info.id : nil
    }

    mutating func remove(_ id: Int) {
        all.removeAll { $0.info.id == id }
    }

    mutating func decode(_ bytes: [UInt8], on id: Int, at now: Double) throws(WireError) -> Frame? {
        guard let index = all.firstIndex(where: { $0.info.id == id }) else { return nil }
        all[index].lastHeard = now
        all[index].hasSpoken = true
        all[index].frames += 1
        guard all[index].frames <= Wire.framesPerShake else {
            throw WireError("sent more than \(Wire.framesPerShake) messages for one shake")
        }
        return try Frame(bytes: bytes, limit: all[index].frameLimit)
    }

    mutating func expectProfile(on id: Int) {
        for index in all.indices where all[index].info.id == id { all[index].frameLimit = Wire.frameBytes }
    }

    mutating func resetFrameCounts() {
        for index in all.indices { all[index].frames = 0 }
    }
}
