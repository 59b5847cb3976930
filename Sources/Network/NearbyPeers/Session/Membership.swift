import FoundationEssentials
import PeerLinks
import ShakeSystem

/// Who gets into a session: invitations, introductions and returns.
extension SessionCore {
    /// How long the peer with the higher id leaves the call to the other, after both have been introduced.
    private static let deferralTime = 5.0

    func hasRoom(for peer: Peer) -> Bool {
        let seated = Set(members.keys).union(admissions.filter(\.value.isWanted).keys)
        return seated.union([peer.id]).count < options.maximumPeers
    }

    func invite(_ peer: Peer, context: Data, timeout: Double) async throws(NearbyError) {
        guard isActive else { throw .inactive }
        guard !Task.isCancelled else { throw .cancelled }
        guard peer != identity.peer else { throw .invalidArgument("Cannot invite yourself.") }
        guard context.count <= Packet.contextLimit else {
            throw .invalidArgument("Cannot invite with \(context.count) bytes of context: the limit is 16 KiB.")
        }
        guard members[peer.id] == nil else { return }
        var runs = visibility.directory.runs(of: peer)
        let data = addressBook.first { $0.peer == peer }
        if let data {
            refreshRoutes(to: data.run, at: data.addresses.map(\.description))
            if !runs.contains(data.run) { runs.append(data.run) }
        }
        guard !runs.isEmpty || admissions[peer.id] != nil else { throw .unreachable("it is not advertised now") }
        try await admission(for: peer).invite(
            by: .invite(runs: runs, pass: data?.pass, context: context), timeout: timeout)
    }

    func answer(_ hello: Hello, on link: Link) {
        guard isActive, let peer = Peer(id: link.fingerprint, displayName: hello.name), peer != identity.peer else {
            return link.refuse(.declined)
        }
        let isExpected = hello.joins == true && (returning.contains(peer.id) || members[peer.id] != nil)
        if admissions[peer.id]?.isWanted != true {
            // An answer to its last invitation must not count for this one.
            admissions[peer.id]?.fail(.cancelledByPeer)
            if let refusal = refusal(of: hello, from: peer, on: link, isExpected: isExpected) {
                return link.refuse(refusal)
            }
        }
        let admission = admission(for: peer)
        admission.answer(hello, on: link)
        if isExpected { admission.consent() }
    }

    func add(_ member: Member) {
        members[member.peer.id] = member
        returning.removeAll { $0 == member.peer.id }
        refreshRoutes(to: member.memberInfo)
        events.append(.stateChanged(member.peer, .connected))
        member.link.isReadingPaused = events.isFull
        if options.introducesPeers { introduce(member) }
    }

    func remove(_ member: Member, because error: NearbyError) {
        members[member.peer.id] = nil
        for other in members.values { other.introducers.remove(member.peer.id) }
        for admission in admissions.values { admission.introducers.remove(member.peer.id) }
        transfers.failAll(with: member.peer, because: error, afterGrace: !member.wasClosedHere)
        events.append(.stateChanged(member.peer, .notConnected))
    }

    func expectReturn(of peer: Peer) {
        returning = returning.filter { $0 != peer.id }.suffix(Self.memoryLimit - 1) + [peer.id]
    }

    func meet(_ list: [MemberInfo], introducedBy introducer: Member) {
        guard options.introducesPeers else { return }
        for memberInfo in list.prefix(options.maximumPeers) where memberInfo.id != identity.peer.id {
            if members[memberInfo.id] == nil {
                join(memberInfo, callingAfter: identity.peer.id < memberInfo.id ? 0 : Self.deferralTime)
            }
            members[memberInfo.id]?.introducers.insert(introducer.peer.id)
            admissions[memberInfo.id]?.introducers.insert(introducer.peer.id)
        }
    }

    func join(_ memberInfo: MemberInfo, callingAfter delay: Double) {
        guard let peer = Peer(id: memberInfo.id, displayName: memberInfo.name), hasRoom(for: peer) else { return }
        if admissions[peer.id]?.isWanted != true { refreshRoutes(to: memberInfo) }
        admission(for: peer).join(memberInfo, callingAfter: delay)
    }

    private func admission(for peer: Peer) -> Admission {
        let admission = admissions[peer.id] ?? Admission(for: peer, in: self)
        admissions[peer.id] = admission
        return admission
    }

    private func refusal(of hello: Hello, from peer: Peer, on link: Link, isExpected: Bool) -> Refusal? {
        if !isExpected {
            if hello.joins == true { return .notIntroduced }
            // Comparing digests keeps the time that this takes from saying anything about the pass.
            let hasPass = sha256(Array((hello.pass ?? "").utf8)) == sha256(Array(pass.utf8))
            guard visibility.isAdvertising || hasPass else { return .declined }
        }
        guard hasRoom(for: peer) else { return .full }
        let strangers = admissions.values.compactMap { $0.isWanted ? nil : $0.negotiation?.link }
        return !events.isFull && Connector.hasRoom(for: link, among: strangers) ? nil : .busy
    }

    /// Tells a new member and the others of each other, unless whoever introduced them to us has done that.
    private func introduce(_ new: Member) {
        let strangers = members.values.filter { old in
            old !== new && old.introducers.union([old.peer.id]).isDisjoint(with: new.introducers.union([new.peer.id]))
        }
        guard !strangers.isEmpty else { return }
        let introduction = Packet(.introduce, json: [new.memberInfo])
        for old in strangers { old.link.send(introduction) }
        new.link.send(Packet(.introduce, json: strangers.map(\.memberInfo)))
    }
}
