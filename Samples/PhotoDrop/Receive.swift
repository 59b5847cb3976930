import FoundationEssentials
import Glibc
import NearbyPeers
import NearbySampleKit

@MainActor
func receive(into folder: URL, in session: PeerSession) async throws {
    try await session.startAdvertising()
    say("Visible as \(session.localPeer). Files go to \(folder.path).")
    // One drop at a time. An invitation or a resource that no case below takes is declined.
    var current: (peer: Peer, drop: Drop, question: Task<Void, Never>)?
    for await event in session.events {
        switch (event, current?.drop) {
        case (.invitation(let invitation), nil):
            guard let drop = try? JSONDecoder().decode(Drop.self, from: invitation.context) else { break }
            let question = Task {
                guard (try? await invitation.prompt(wantsTo: drop.wish)) != true else { return }
                say("Nothing was taken from \(invitation.peer).")
                if !Task.isCancelled { current = nil }
            }
            current = (invitation.peer, drop, question)
        case (.invitationEnded(let peer), _) where peer == current?.peer,
            (.stateChanged(let peer, .notConnected), _) where peer == current?.peer:
            current?.question.cancel()
            current = nil
        case (.resource(let resource), .file(let name, let size)) where resource.size == size:
            let destination = freeName(in: folder, like: name)
            let bar = ProgressBar()
            do {
                try await resource.save(to: destination) { bar.show($0.fractionCompleted) }
                say("Saved \(destination.path)")
            } catch {
                say("Nothing was saved. \(error)")
            }
            await session.disconnect(resource.sender)
        case (.message(let message), .webAddress):
            say("\(message.sender) sent \((try? message.decode(String.self)) ?? "something unreadable")")
            await session.disconnect(message.sender)
        case (.problem(let problem), _):
            say(problem.description, to: STDERR_FILENO)
        default:
            break
        }
    }
}

/// The sender's name for the file only picks an ending from our own list. It never becomes a path.
private func freeName(in folder: URL, like name: String) -> URL {
    let endings = ["jpg", "jpeg", "png", "gif", "webp", "heic", "mp4", "mov", "pdf", "txt", "zip"]
    let ending = endings.first { name.lowercased().hasSuffix(".\($0)") } ?? "bin"
    var number = 1
    while FileManager.default.fileExists(atPath: folder.appending(path: "drop-\(number).\(ending)").path) {
        number += 1
    }
    return folder.appending(path: "drop-\(number).\(ending)")
}

extension Drop {
    fileprivate var wish: String {
        switch self {
        case .file(let name, let size): "send you \"\(name.prefix(80))\" (\(size) bytes)"
        case .webAddress: "send you a web address"
        }
    }
}
