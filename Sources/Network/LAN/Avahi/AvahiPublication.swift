import CShakeAvahi

/// Keeps one service published. It lives on Avahi's thread.
final class AvahiPublication {
    private static let txtSizeLimit = 8192
    /// The daemon takes no more entries in one group, and each interface needs an entry.
    private static let groupLimit = 32

    var wanted: BonjourService
    private let renames: Bool
    private let report: (PublicationEvent) -> Void
    private var groups: [OpaquePointer] = []
    private var pendingState: AvahiEntryGroupState?
    /// What the daemon was last asked for, whether or not it agreed.
    private var attempted: BonjourService?
    /// The name in use, which differs from the wanted one after a collision.
    private var name = ""

    init(_ service: BonjourService, renames: Bool, report: @escaping (PublicationEvent) -> Void) {
        wanted = service
        self.renames = renames
        self.report = report
    }

    func withdraw() {
        for group in groups { avahi_entry_group_free(group) }
        groups = []
        pendingState = nil
        attempted = nil
    }

    func reconcile(with client: OpaquePointer) {
        if attempted != wanted, !updateTXTInPlace() {
            if attempted?.name != wanted.name { name = wanted.name }
            register(with: client)
        }
        attempted = wanted
        let pendingState = pendingState
        self.pendingState = nil
        switch pendingState {
        case AVAHI_ENTRY_GROUP_ESTABLISHED: report(.published(name: name))
        case AVAHI_ENTRY_GROUP_COLLISION: if rename() { register(with: client) }
        case AVAHI_ENTRY_GROUP_FAILURE: fail(avahi_client_errno(client))
        default: break
        }
    }

    private func updateTXTInPlace() -> Bool {
        guard var old = attempted, !groups.isEmpty, problemWithWanted == nil else { return false }
        old.txt = wanted.txt
        return old == wanted
            && forEachInterface { group, interface, txt in
                avahi_entry_group_update_service_txt_strlst(
                    group, interface, AvahiProtocol(AVAHI_PROTO_UNSPEC), .init(0), name, wanted.type, nil, txt)
            } == 0
    }

    private func register(with client: OpaquePointer) {
        withdraw()
        attempted = wanted
        if let problemWithWanted { return report(.failed(problemWithWanted)) }
        for _ in stride(from: 0, to: wanted.interfaces?.count ?? 1, by: Self.groupLimit) {
            let group = avahi_entry_group_new(
                client, { _, state, publication in (unwrap(publication) as AvahiPublication?)?.note(state) }, wrap(self)
            )
            guard let group else {
                fail(avahi_client_errno(client))
                return withdraw()
            }
            groups.append(group)
        }
        var status: Int32
        while true {
            // One entry for both IP versions: separate ones leave a stale record behind.
            status = forEachInterface { group, interface, txt in
                avahi_entry_group_add_service_strlst(
                    group, interface, AvahiProtocol(AVAHI_PROTO_UNSPEC), .init(0), name, wanted.type, nil, nil,
                    wanted.port, txt)
            }
            guard status == AVAHI_ERR_COLLISION else { break }
            guard rename() else { return }
            for group in groups { avahi_entry_group_reset(group) }
        }
        for group in groups where status == 0 { status = avahi_entry_group_commit(group) }
        if status != 0 { fail(status) }
    }

    /// One group's success must not hide another's trouble.
    private func note(_ state: AvahiEntryGroupState) {
        if pendingState != AVAHI_ENTRY_GROUP_COLLISION, pendingState != AVAHI_ENTRY_GROUP_FAILURE {
            pendingState = state
        }
    }

    /// Checked here because the library would silently truncate these.
    private var problemWithWanted: String? {
        if wanted.name.utf8.contains(0) || wanted.type.utf8.contains(0) { return "its name or type holds a NUL" }
        if !wanted.txt.allSatisfy({ (1...255).contains($0.count) }) { return "a TXT entry must be 1 to 255 bytes" }
        if wanted.txt.joined().count > Self.txtSizeLimit { return "its TXT record is over \(Self.txtSizeLimit) bytes" }
        return nil
    }

    /// Returns the first error, or zero.
    private func forEachInterface(
        _ call: (OpaquePointer, AvahiIfIndex, UnsafeMutablePointer<AvahiStringList>?) -> Int32
    ) -> Int32 {
        var txt: UnsafeMutablePointer<AvahiStringList>?
        for entry in wanted.txt { txt = avahi_string_list_add_arbitrary(txt, entry, entry.count) }
        defer { avahi_string_list_free(txt) }
        let interfaces = wanted.interfaces?.map(AvahiIfIndex.init(clamping:)) ?? [AvahiIfIndex(AVAHI_IF_UNSPEC)]
        for (index, interface) in interfaces.enumerated() {
            let status = call(groups[index / Self.groupLimit], interface, txt)
            if status != 0 { return status }
        }
        return 0
    }

    private func rename() -> Bool {
        guard renames, let alternative = avahi_alternative_service_name(name) else {
            report(.nameTaken)
            return false
        }
        name = String(cString: alternative)
        avahi_free(alternative)
        return true
    }

    private func fail(_ code: Int32) {
        if let problem = avahiProblem(code) { report(.failed(problem)) }
    }
}
