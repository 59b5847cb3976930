import PeerLinks
import PeerLinksLAN
import ShakeSystem

/// `doctor`'s checks of the local network, from this machine outwards.
enum NetworkChecks {
    static func run(_ invocation: Invocation) async throws -> [Finding] {
        let survey: NetworkSurvey
        do {
            survey = try await NetworkSurvey(invocation)
        } catch let error as NetworkError where error.isBadInput {
            throw UsageError(error.description)
        } catch {
            return [Finding(error is NetworkError ? "port" : "device", .problem, "\(error)")]
        }
        let local = [device(survey, invocation)] + interfaces(survey.report) + (await discovery(survey.report))
        let findings = local + peers(survey, isExplained: local.contains { $0.status == .problem })
        guard let radio = try await survey.triedBluetooth() else { return findings }
        guard let adapter = radio.adapter else {
            let silence = Diagnosis(cause: "Bluetooth has not started yet.", fix: "Ask again in a few seconds.")
            return findings + [Finding("bluetooth", .problem, radio.problem ?? silence)]
        }
        let works: Redactable =
            "\(public: adapter) can advertise and listen, and does so only around a shake. It then shows its fixed address, "
            + "unless /etc/bluetooth/main.conf says `Privacy = device`."
        return findings.map { finding in
            guard finding.status == .problem else { return finding }
            return Finding(finding.check, .warning, finding.detail + " Bluetooth works without it.", fix: finding.fix)
        } + [Finding("bluetooth", .ok, works)]
    }

    private static func device(_ survey: NetworkSurvey, _ invocation: Invocation) -> Finding {
        guard let report = survey.running?.network else {
            return Finding(
                "device", .warning, "No device is running here, so others can't find this machine.",
                fix: "Start one with `\(invocation.commandLine("run"))`.")
        }
        let scope = report.configuration?.scope ?? ""
        let room: Redactable = scope.isEmpty ? "" : " in the room '\(scope.safeForTerminal)'"
        return Finding("device", .ok, "Running as \(report.id) at \(report.address ?? "no address")\(room).")
    }

    private static func interfaces(_ report: NetworkReport) -> [Finding] {
        let outward = report.interfaces.filter { !$0.isLoopback }
        let working = outward.filter { $0.isUp && !$0.addresses.isEmpty }
        var findings = working.map { interface in
            let name: Redactable = "\(interface.name) (\(interface.addresses.joined(separator: ", ")))"
            if !interface.isAllowed { return Finding("interfaces", .ok, "\(name) is left out, as the options ask.") }
            if interface.carriesDiscovery || report.avahi == nil { return Finding("interfaces", .ok, name + ".") }
            return Finding(
                "interfaces", .warning,
                "\(name) is point-to-point or has no multicast, as is usual for a VPN, so Avahi doesn't search it.",
                fix: "To meet a device over it, use `--peer HOST:PORT`.")
        }
        guard !working.contains(where: \.isAllowed) else { return findings }
        // Two terminals on one machine need nothing more.
        let status: Finding.Status = report.peers.contains(where: \.isReachable) ? .warning : .problem
        let names = { (list: [NetworkInterface]) in list.map(\.name).joined(separator: ", ") }
        let bare = outward.filter { $0.isUp && $0.isAllowed }
        if !bare.isEmpty {
            findings.append(
                Finding(
                    "interfaces", status, "\(names(bare)) has no IP address.",
                    fix: "Check the network's DHCP, or switch IPv6 on, which needs no server."))
        } else if !working.isEmpty {
            findings.append(
                Finding(
                    "interfaces", status, "The options leave out every interface that leads to other machines.",
                    fix: "Change --interface, --deny-interface or --listen to take in one of: \(names(working))."))
        } else {
            let down: Redactable = outward.isEmpty ? "" : " Down or unplugged: \(names(outward))."
            findings.append(
                Finding(
                    "interfaces", status, "No network is connected, so only this machine can be reached." + down,
                    fix: "Join a Wi-Fi network or plug in a cable. With no router, see Docs/networks.md."))
        }
        return findings
    }

    private static func discovery(_ report: NetworkReport) async -> [Finding] {
        guard let state = report.avahi else { return [Finding("avahi", .ok, "Not used, as the options ask.")] }
        let status: Finding.Status = report.peers.contains(where: \.isReachable) ? .warning : .problem
        if let problem = Diagnosis(state == .starting ? .unresponsive : state) {
            return [Finding("avahi", status, problem)]
        }
        let searched = report.interfaces.filter {
            !$0.isLoopback && $0.isUp && $0.isAllowed && $0.carriesDiscovery && !$0.addresses.isEmpty
        }
        switch await MulticastCheck.run(on: searched.map(\.name)) {
        case .cannotPublish(let reason):
            return [
                Finding(
                    "avahi", status, "It runs, but won't advertise this device: \(reason).",
                    fix: "Set disable-publishing and disable-user-service-publishing to no in "
                        + "/etc/avahi/avahi-daemon.conf, and restart it.")
            ]
        case .deaf(let names) where names.isEmpty:
            return [Finding("avahi", .ok, "Running.")]
        case .deaf(let names):
            return [
                Finding(
                    "avahi", names.count == searched.count ? status : .warning,
                    "It runs, but doesn't hear even itself on \(names.joined(separator: ", ")): this machine's "
                        + "firewall drops mDNS, or Avahi is set to ignore that interface or its IP version.",
                    fix: "Let in UDP port 5353, as with `sudo ufw allow 5353/udp`, and check allow-interfaces, "
                        + "deny-interfaces and use-ipv6 in /etc/avahi/avahi-daemon.conf.")
            ]
        }
    }

    /// `isExplained`: a problem on this machine already accounts for seeing nobody.
    private static func peers(_ survey: NetworkSurvey, isExplained: Bool) -> [Finding] {
        let report = survey.report
        var findings = report.peers.map { peer($0, survey) }
        findings += report.silentAddresses.map { Finding("peers", .problem, Diagnosis($0)) }
        if report.peersElsewhere > 0 {
            findings.append(
                Finding(
                    "peers", report.peers.isEmpty ? .warning : .ok,
                    "Seen in another room: \(public: Doctor.counted(report.peersElsewhere, "device")).",
                    fix: report.peers.isEmpty ? "Give both devices the same `--room`, or neither." : nil))
        }
        if report.peersOfOtherVersions > 0 {
            findings.append(
                Finding(
                    "peers", .warning,
                    "Seen with another version of the protocol: "
                        + "\(public: Doctor.counted(report.peersOfOtherVersions, "device")).",
                    fix: "Update shakematch on both."))
        }
        guard findings.isEmpty, !isExplained, report.isComplete else { return findings }
        if report.bluetooth?.adapter != nil {
            let fix = "Start the other device with `--bluetooth` and the same `--room`, and shake both."
            return [Finding("peers", .warning, "Nobody is heard. By Bluetooth, an idle device is silent.", fix: fix)]
        }
        guard report.avahi != nil else {
            return [Finding("peers", .warning, "Nobody is nearby, and discovery is off.", fix: "Give `--peer`.")]
        }
        return [
            Finding(
                "peers", .warning,
                """
                Nobody is nearby. If another device is running, it is on another network, or this one blocks \
                multicast or keeps its clients apart (client isolation), as guest Wi-Fi often does.
                """,
                fix: "Run `doctor --peer HOST:PORT` with the other device's address, to tell which. `run --peer` "
                    + "gets past blocked multicast; isolation needs a phone's hotspot or `--broker`.")
        ]
    }

    private static func peer(_ peer: NetworkReport.Peer, _ survey: NetworkSurvey) -> Finding {
        if let problem = survey.diagnosis(of: peer) { return Finding("peers", .problem, problem) }
        let place: Redactable =
            peer.addresses.first.map { "at \($0)" } ?? (peer.ways.contains("broker") ? "at the broker" : "on Bluetooth")
        let detail: Redactable = "\(peer.id) \(place) is \(public: peer.summary)."
        guard survey.report.avahi == .running, !peer.isDiscovered, !peer.addresses.isEmpty else {
            return Finding("peers", .ok, detail)
        }
        return Finding(
            "peers", .warning,
            detail + " But it is not discovered: the network blocks multicast, or that device has no Avahi.",
            fix: "Keep giving one of the two the other's address with `--peer`.")
    }
}
