// Hands a file or a web address to somebody nearby, who is asked first.
import FoundationEssentials
import NearbyPeers
import NearbySampleKit

let usage = """
    Usage: nearby-photodrop NAME receive [FOLDER]
           nearby-photodrop NAME send FILE|WEB-ADDRESS
    """

/// Goes with the invitation, so that the other person knows what they are agreeing to.
enum Drop: Codable {
    case file(name: String, size: Int64)
    case webAddress
}

func openSession(as name: String, showsCode: Bool) async throws -> PeerSession {
    var options = PeerSession.Options()
    options.maximumPeers = 2
    options.maximumMessageSize = 8192
    options.introducesPeers = false
    options.verifyPeer = { certificate in
        if showsCode { say("Waiting for \(certificate.peer). The check code is \(certificate.checkCode).") }
        return true
    }
    return try await PeerSession(PeerIdentity(displayName: name), serviceType: "photodrop", options: options)
}

let arguments = Array(CommandLine.arguments.dropFirst())
do {
    switch (arguments.dropFirst().first, arguments.count) {
    case ("send", 3):
        try await send(arguments[2], from: openSession(as: arguments[0], showsCode: true))
    case ("receive", 2...3):
        let folder = URL(filePath: arguments.count == 3 ? arguments[2] : ".")
        try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
        try await receive(into: folder, in: openSession(as: arguments[0], showsCode: false))
    default:
        quit(usage, status: 2)
    }
} catch {
    quit("\(error)")
}
