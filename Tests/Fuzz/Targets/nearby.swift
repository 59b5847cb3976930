import FoundationEssentials
import NearbyPeers
import PeerLinks

/// What a peer can put in connection data, datagrams, advertisements and JSON packets is read or refused, within
/// bounds.
@_cdecl("LLVMFuzzerTestOneInput")
public func fuzz(_ data: UnsafePointer<UInt8>, _ count: Int) -> Int32 {
    let bytes = Array(UnsafeBufferPointer(start: data, count: count))
    let text = String(decoding: bytes, as: UTF8.self)
    _ = try? ConnectionData(text)
    // With the right checksum, so that the fields behind it are reached.
    if let read = try? ConnectionData("np1." + Data(bytes + sha256(bytes).prefix(2)).base64EncodedString()) {
        precondition((1...63).contains(read.peer.displayName.utf8.count) && read.addresses.count <= 4)
    }

    var fragments = Fragments()
    for piece in bytes.split(separator: 255) { precondition(fragments.add(Array(piece))?.count ?? 0 <= count) }
    let message = Array(bytes.prefix(Fragments.messageLimit))
    var receiver = Fragments()
    precondition(fragments.split(message).compactMap { receiver.add($0) } == [message])

    var directory = Directory(ownID: "")
    directory.filter = { _, _ in true }
    directory.note(["key": String(repeating: "a", count: 64), "name": text, "a." + text: text], from: .random())
    for case .found(let peer, _) in directory.nextEvents() ?? [] {
        precondition(peer.displayName.utf8.allSatisfy { $0 >= 32 })
    }

    let packet = Packet(bytes: bytes)
    _ = (packet.json(Hello.self), packet.json(Offer.self), Refusal(packet))
    for member in packet.json([MemberInfo].self) ?? [] {
        precondition(MemberInfo.portable(member.addresses).count <= 8)
    }
    return 0
}
