import FoundationEssentials
import Glibc
import ShakeSystem

/// How far a resource has got.
public struct TransferProgress: Hashable, Sendable {
    /// The bytes that have been sent or written so far.
    public let completedBytes: Int64
    /// The size of the file.
    public let totalBytes: Int64

    /// From 0 to 1.
    public var fractionCompleted: Double { totalBytes == 0 ? 1 : Double(completedBytes) / Double(totalBytes) }
}

/// A file that a peer offers. Nothing is transferred until you save it, and one that you let go of is declined.
public struct IncomingResource: Sendable {
    /// Its size in bytes. No more will be written.
    public let size: Int64

    private let transfer: Transfer
    private let lifetime: Lifetime

    init(_ transfer: Transfer, size: Int64) {
        self.transfer = transfer
        self.size = size
        lifetime = Lifetime { transfer.cancel() }
    }

    /// Who offers it.
    public var sender: Peer { transfer.peer }
    /// The sender's name for it: any text of up to 255 bytes, `../../.profile` included. Never make a path of it.
    public var name: String { transfer.offer.name }

    /// Takes the file, and returns once it is on the disk. It appears whole or not at all. To stop, cancel the task.
    ///
    /// - Parameters:
    ///   - destination: The file to make, in a folder that exists. If it can't be begun, you may try another.
    ///   - replacing: Whether a file that is already there gives way, once the new one is whole.
    ///   - progress: Called on a background thread, in order.
    public func save(
        to destination: URL, replacing: Bool = false,
        progress: @escaping @Sendable (TransferProgress) -> Void = { _ in }
    ) async throws(NearbyError) {
        try await receive(at: destination.localPath(), replacing: replacing, progress: progress)
    }

    /// Says no. Does nothing once saving has begun.
    public func decline() {
        EventLoop.post { transfer.decline() }
    }

    @EventLoop
    private func receive(
        at path: String, replacing: Bool, progress: @escaping @Sendable (TransferProgress) -> Void
    ) async throws(NearbyError) {
        let disk = DiskQueue()
        let draft = try await disk.run { () throws(SystemError) in try DraftFile(for: path, replacing: replacing) }
        var failure: NearbyError?
        do {
            try await fill(draft, progress: progress)
        } catch {
            failure = error
        }
        try await disk.run(draft.discard)
        if let failure { throw failure }
    }

    @EventLoop
    private func fill(
        _ draft: DraftFile, progress: @escaping @Sendable (TransferProgress) -> Void
    ) async throws(NearbyError) {
        let disk = DiskQueue(for: transfer)
        try transfer.accept()
        var written: Int64 = 0
        var packets: [Packet] = []
        repeat {
            written += packets.reduce(0) { $0 + Int64($1.body.count) }
            guard written <= size else { break }
            try await disk.run { [packets, written] () throws(SystemError) in
                for packet in packets { try draft.write(packet.body) }
                progress(TransferProgress(completedBytes: written, totalBytes: size))
            }
            packets = try await transfer.read()
        } while !packets.isEmpty
        guard written == size else {
            transfer.cancel()
            throw .brokeProtocol
        }
        try await disk.run { () throws(SystemError) in try draft.commit() }
        transfer.sendReceipt()
    }
}

extension Transfers {
    func sendFile(
        at path: String, named name: String, to member: Member,
        progress: @escaping @Sendable (TransferProgress) -> Void
    ) async throws(NearbyError) {
        let size = try await DiskQueue().run { () throws(SystemError) in try SourceFile(path).size }
        let transfer = try await open(Offer(name: name, size: size), to: member)
        let disk = DiskQueue(for: transfer)
        // Opened anew, so that files that wait their turn hold no descriptors.
        let file = try await disk.run { () throws(SystemError) in try SourceFile(path, expectingSize: size) }
        var sent: Int64 = 0
        while true {
            let packet = try await disk.run { [sent] () throws(SystemError) in
                progress(TransferProgress(completedBytes: sent, totalBytes: size))
                return try file.packet(at: sent)
            }
            guard let packet else { return try await transfer.finish() }
            try await transfer.write(packet)
            sent += Int64(packet.body.count)
        }
    }
}
