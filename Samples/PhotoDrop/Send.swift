import FoundationEssentials
import NearbyPeers
import NearbySampleKit

func send(_ item: String, from session: PeerSession) async throws {
    let file = URL(filePath: item).resolvingSymlinksInPath()
    var drop = Drop.webAddress
    if !item.hasPrefix("https://"), !item.hasPrefix("http://") {
        let attributes = try? FileManager.default.attributesOfItem(atPath: file.path)
        guard attributes?[.type] as? FileAttributeType == .typeRegular,
            let size = attributes?[.size] as? any BinaryInteger
        else { quit("Cannot send \(item): it is neither a file nor a web address.", status: 2) }
        drop = .file(name: file.lastPathComponent, size: Int64(size))
    }
    guard let peer = try await PeerPicker().pick(in: session) else { quit("Nobody was chosen.") }
    try await session.invite(peer, context: JSONEncoder().encode(drop), timeout: .seconds(120))
    let bar = ProgressBar()
    if case .file = drop {
        try await session.sendResource(at: file, to: peer) { bar.show($0.fractionCompleted) }
    } else {
        try await session.send(item, to: [peer])
        bar.show(1)
    }
    await session.close()
    say("Sent to \(peer).")
}
