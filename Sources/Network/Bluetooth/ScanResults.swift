import PeerLinks

/// The peers whose advertisements were received lately, and their addresses. It has no socket and reads no clock.
package struct ScanResults {
    package struct Entry {
        /// BlueZ's object for the address.
        package let device: String
        package let psm: UInt8
        fileprivate let heardAt: Double
    }

    package enum Change: Equatable {
        case found(RunID)
        case lost(RunID)
    }

    /// A controller may report a device only once in each scan of 10.24 s. This allows for two scans that miss it.
    package static let silenceLimit = 35.0
    package static let capacity = 256

    package private(set) var peers: [RunID: Entry] = [:]

    package init() {}

    /// When it is full, those who were here before a flood stay.
    package mutating func add(_ advertisement: Advertisement, from device: String, at now: Double) -> [Change] {
        let sender = advertisement.sender
        // Another id at the same address is a restart.
        var changes = forget { $0 != sender && $1.device == device }
        if peers[sender] == nil {
            guard peers.count < Self.capacity else { return changes }
            changes.append(.found(sender))
        }
        peers[sender] = Entry(device: device, psm: advertisement.psm, heardAt: now)
        return changes
    }

    /// Many controllers stop advertising while they are connected, so a connection counts as being heard.
    package mutating func expire(at now: Double, connected: Set<String>) -> [Change] {
        for (peer, entry) in peers where connected.contains(entry.device) {
            peers[peer] = Entry(device: entry.device, psm: entry.psm, heardAt: now)
        }
        return forget { now - $1.heardAt > Self.silenceLimit }
    }

    private mutating func forget(where isGone: (RunID, Entry) -> Bool) -> [Change] {
        let gone = peers.filter(isGone).keys
        for peer in gone { peers[peer] = nil }
        return gone.map(Change.lost)
    }
}
