import PeerLinks
import ShakeSystem

extension Diagnosis {
    private static let openThePort =
        "Give one device a fixed port, as with `--listen :4100`, and let that port in for both TCP and UDP, "
        + "as with `sudo ufw allow 4100`."
    private static let leaveIsolation =
        "Against client isolation, switch it off at the access point, join a phone's hotspot, or meet through a broker."

    /// Nil if nothing is known to stand in the way of an exchange.
    package init?(_ peer: NetworkReport.Peer, ownPort: UInt16?) {
        guard !peer.isReachable else { return nil }
        let seen: Redactable = "Peer \(peer.id) at \(peer.addresses.first ?? "no address") is seen but unreachable"
        if peer.answers {
            let here = ownPort.map { " For this run alone, let in TCP port \($0) here." } ?? ""
            self.init(
                cause: "\(seen): neither device can connect to the other, so both have a closed firewall.",
                fix: Self.openThePort + here)
            return
        }
        switch peer.outbound {
        case .hostUnreachable:
            self.init(
                cause: "\(seen): no packet gets to its host. The network keeps its clients apart (client isolation), "
                    + "or the device has just left.", fix: Self.leaveIsolation)
        case .noRoute:
            self.init(
                cause:
                    "\(seen): the two are on different subnets with no route between them, or that is a VPN's address.",
                fix: "Put both on one network, or meet through a broker.")
        case .open:
            self.init(cause: "\(seen): TCP gets through, but a firewall drops UDP.", fix: Self.openThePort)
        case .refused:
            self.init(cause: "\(seen): a firewall rejects its port, or it has just stopped.", fix: Self.openThePort)
        case .dropped, .untested:
            self.init(
                cause: "\(seen): all that is sent to it is dropped, by a firewall or by client isolation.",
                fix: "\(Self.openThePort) \(Self.leaveIsolation)")
        }
    }

    package init(_ silent: NetworkReport.SilentAddress) {
        let nobody: Redactable = "Nobody answers at \(silent.address)"
        switch silent.outbound {
        case _ where !silent.isResolved:
            self.init(cause: "\(nobody): the name can't be looked up.", fix: "Check its spelling, or give the address.")
        case .refused:
            self.init(
                cause: "\(nobody): the host is there, but nothing listens on that port, or its firewall rejects it.",
                fix: "Start the other device with `--listen` and that port, and let the port in there.")
        case .open:
            self.init(
                cause: "\(nobody): something listens there, but it is in another room, is another program, "
                    + "or is behind a firewall that drops UDP.",
                fix: "Give both devices the same `--room`, and let the port in for UDP too.")
        case .noRoute:
            self.init(cause: "\(nobody): this machine has no route to it.", fix: "Check the address and the network.")
        case .hostUnreachable:
            self.init(
                cause: "\(nobody): the host is off, or the network keeps its clients apart (client isolation).",
                fix: "Check the address. \(Self.leaveIsolation)")
        case .dropped, .untested:
            self.init(
                cause: "\(nobody): all that is sent there is dropped, by a firewall or by client isolation.",
                fix: "Let the port in there for TCP and UDP, or give that device this one's address with `--peer`.")
        }
    }

    /// Nil if Avahi works, or is about to.
    package init?(_ state: AvahiState) {
        let fix =
            "Install and start it with `sudo apt install avahi-daemon` and `sudo systemctl enable --now avahi-daemon`"
        switch state {
        case .starting, .running:
            return nil
        case .noDaemon:
            self.init(cause: "Avahi is not running, so nearby devices can't be discovered.", fix: fix + ".")
        case .noBus:
            self.init(
                cause: "Avahi is not running or can't be reached, as there is no D-Bus system bus, so nearby devices "
                    + "can't be discovered.", fix: fix + ", which starts D-Bus too.")
        case .unresponsive:
            self.init(
                cause: "Avahi does not answer, so nearby devices can't be discovered.",
                fix: "Restart it with `sudo systemctl restart avahi-daemon`.")
        }
    }
}
