import FoundationEssentials
import PeerLinks
import ShakeSystem

/// Who gets into a session: invitations, introductions and returns.
extension SessionCore {
    /// How long the peer with the higher id leaves the call to the other, after both have been introduced.
    private static let courtesy = 5.0

    func hasRoom(for peer: Peer) -> Bool {
        let seated = Set(members.keys).union(attempts.filter(\.value.isWanted).keys)
        return seated.union([peer.id]).count < options.maximumPeers
    }

    func invite(_ peer: Peer, context: Data, timeout: Double) async throws(NearbyError) {
        guard isActive else { throw .inactive }
        guard !Task.isCancelled else { throw .cancelled }
        guard peer != identity.peer else { throw .invalidArgument("Cannot invite yourself.") }
        guard context.count <= Frame.contextLimit else {
            throw .invalidArgument("Cannot invite with \(context.count) bytes of context: the limit is 16 KiB.")
        }
        guard members[peer.id] == nil else { return }
        var plan = Attempt.Plan(runs: visibility.directory.runs(of: peer), context: context)
        if let data = addressBook.first(where: { $0.peer == peer }) {
            refreshRoutes(to: data.run, at: data.addresses.map(\.description))
            if !plan.runs.contains(data.run) { plan.runs.append(data.run) }
            plan.pass = data.pass
        }
        guard !plan.runs.isEmpty || attempts[peer.id] != nil else { throw .unreachable("it is not advertised now") }
        try await attempt(for: peer).invite(by: plan, timeout: timeout)
    }

    func answer(_ hello: Hello, on link: Link) {
        guard isActive, let peer = Peer(id: link.fingerprint, displayName: hello.name), peer != identity.peer else {
            return link.refuse(.declined)
        }
        let isExpected = hello.joins == true && (returning.contains(peer.id) || members[peer.id] != nil)
        if attempts[peer.id]?.isWanted != true {
            // An answer to its last invitation must not count for this one.
            attempts[peer.id]?.fail(.cancelledByPeer)
            if let refusal = refusal(of: hello, from: peer, on: link, isExpected: isExpected) {
                return link.refuse(refusal)
            }
        }
        let attempt = attempt(for: peer)
        attempt.answer(hello, on: link)
        if isExpected { attempt.consent() }
    }

    func add(_ member: Member) {
        members[member.peer.id] = member
        returning.removeAll { $0 == member.peer.id }
        refreshRoutes(to: member.contact)
        events.append(.stateChanged(member.peer, .connected))
        member.link.isReadingPaused = events.isFull
        if options.introducesPeers { introduce(member) }
    }

    func remove(_ member: Member, because error: NearbyError) {
        members[member.peer.id] = nil
        for other in members.values { other.introducers.remove(member.peer.id) }
        for attempt in attempts.values { attempt.introducers.remove(member.peer.id) }
        transfers.failAll(with: member.peer, because: error, afterGrace: !member.wasDismissed)
        events.append(.stateChanged(member.peer, .notConnected))
    }

    func expectReturn(of peer: Peer) {
        returning = returning.filter { $0 != peer.id }.suffix(Self.memoryLimit - 1) + [peer.id]
    }

    func meet(_ contacts: [Contact], introducedBy introducer: Member) {
        guard options.introducesPeers else { return }
        for contact in contacts.prefix(options.maximumPeers) where contact.id != identity.peer.id {
            if members[contact.id] == nil {
                join(contact, callingAfter: identity.peer.id < contact.id ? 0 : Self.courtesy)
            }
            members[contact.id]?.introducers.insert(introducer.peer.id)
            attempts[contact.id]?.introducers.insert(introducer.peer.id)
        }
    }

    func join(_ contact: Contact, callingAfter delay: Double) {
        guard let peer = Peer(id: contact.id, displayName: contact.name), hasRoom(for: peer) else { return }
        if attempts[peer.id]?.isWanted != true { refreshRoutes(to: contact) }
        attempt(for: peer).join(run: contact.run, callingAfter: delay)
    }

    private func attempt(for peer: Peer) -> Attempt {
        let attempt = attempts[peer.id] ?? Attempt(for: peer, in: self)
        attempts[peer.id] = attempt
        return attempt
    }

    private func refusal(of hello: Hello, from peer: Peer, on link: Link, isExpected: Bool) -> Refusal? {
        if !isExpected {
            if hello.joins == true { return .notIntroduced }
            // Comparing digests keeps the time that this takes from saying anything about the pass.
            let hasPass = sha256(Array((hello.pass ?? "").utf8)) == sha256(Array(pass.utf8))
            guard visibility.isAdvertising || hasPass else { return .declined }
        }
        guard hasRoom(for: peer) else { return .full }
        let strangers = attempts.values.compactMap { $0.isWanted ? nil : $0.negotiation?.link }
        return !events.isFull && Connector.hasRoom(for: link, among: strangers) ? nil : .busy
    }

    /// Tells a new member and the others of each other, unless whoever introduced them to us has done that.
    private func introduce(_ new: Member) {
        let strangers = members.values.filter { old in
            old !== new && old.introducers.union([old.peer.id]).isDisjoint(with: new.introducers.union([new.peer.id]))
        }
        guard !strangers.isEmpty else { return }
        let introduction = Frame(.introduce, json: [new.contact])
        for old in strangers { old.link.send(introduction) }
        new.link.send(Frame(.introduce, json: strangers.map(\.contact)))
    }
}
