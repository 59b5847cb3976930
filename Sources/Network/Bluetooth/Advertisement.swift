import PeerLinks
import ShakeSystem

/// What a device advertises: ten bytes of service data, which is what fits beside a 128-bit UUID.
package struct Advertisement: Equatable {
    package static let hintLimit = Pace.radio.hintBytes

    /// Only a short run id fits.
    package let sender: RunID
    /// Where it listens for L2CAP channels.
    package let psm: UInt8
    package var hint: [UInt8]

    package init(sender: RunID, psm: UInt8, hint: [UInt8] = []) {
        self.sender = sender
        self.psm = psm
        self.hint = hint
    }

    package init?(_ bytes: [UInt8]) {
        guard (5...5 + Self.hintLimit).contains(bytes.count), bytes[4] >= 0x80,
            let sender = RunID(short: UInt32(bigEndian: bytes, at: 0))
        else { return nil }
        self.init(sender: sender, psm: bytes[4], hint: Array(bytes[5...]))
    }

    package var bytes: [UInt8] { sender.number.bigEndianBytes.prefix(4) + [psm] + hint }

    /// The service's UUID stands for the version, the application and the room, so they take none of the ten bytes.
    package static func uuid(of place: Way.Place) -> String {
        let digest = sha256(Array("\(place.application)\0\(place.room)".utf8))
        return digest.prefix(4).hexadecimal + "-7a3c-4e51-b9d6-0c84f2e1a501"
    }
}
