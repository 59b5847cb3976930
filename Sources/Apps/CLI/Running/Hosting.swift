import PeerLinks
import PeerLinksLAN
import ShakeMatch
import ShakeMatchWeb
import ShakeSystem

/// Lets phones join a host, and shows the code that they scan.
@EventLoop
final class Hosting {
    private struct Record: Encodable {
        var event = "guests"
        var time = Clocks.unix.rounded(decimals: 6)
        let url: String
    }

    private let settings: GuestServer.Settings
    private let wantsJSON: Bool
    private let rules: Rules
    private let moreWays: [Way]
    private nonisolated let hub: Hub

    /// Each guest opens the options' ways for itself, so they must not hold a radio.
    init(_ invocation: Invocation, options: DeviceOptions) throws(UsageError) {
        settings = try GuestOptions.settings(for: invocation)
        wantsJSON = invocation.wantsJSON
        rules = options.rules(for: .contacts)
        moreWays = options.ways
        hub = Hub(options.networkConfiguration(by: rules))
    }

    /// Has the owner's device meet the guests, and the local network through their hub.
    nonisolated func seatOwner(_ options: inout DeviceOptions) {
        options.localNetwork = false
        options.ways =
            [Way { [hub] _ in Entrance(to: hub) }, Way { [hub] _ in Seat(at: hub, needsDoor: false) }]
            + options.ways
    }

    func start(on host: Host, in session: Session) async throws {
        let printer = session.printer
        let guests = GuestList(at: hub, moreWays: moreWays, rules: rules) { try await host.add($0) }
        let server = GuestServer(settings, folder: host.setup.options.dataFolder, guests: guests)
        server.onNotice = { printer.note($0, from: nil) }
        server.onCode = { [self] code in
            if wantsJSON { printer.show(Record(url: code.url)) } else { printer.tell(poster(for: code), from: nil) }
        }
        host.onStop { server.stop() }
        host.countGuests = { [weak guests] in guests?.presentCount }
        session.guests = server
        do {
            if host.owner == nil {
                let device = try lookout(telling: printer)
                host.lookout = device
                try await host.add(device)
            }
            try server.start()
        } catch is CancellationError {
            // The host was told to end meanwhile.
        } catch {
            await host.stop()
            throw (error as? NetworkError)?.isBadInput == true ? UsageError("\(error)") : error
        }
    }

    /// With no owner, a device that never shakes stands on the network for the guests, and tells how that fares.
    private func lookout(telling printer: EventPrinter) throws -> Device {
        let ways = try [Entrance(to: hub)] + moreWays.map { try $0.open(rules.place) }
        let device = Device(key: try DeviceKey(), motion: nil, ways: ways, offer: nil, inbox: NoInbox(), rules: rules)
        device.onEvent { [wantsJSON] timed in
            switch timed.event {
            case .notice(let text): printer.note(text, from: nil)
            case .ready where wantsJSON, .peerFound where wantsJSON, .peerLost where wantsJSON:
                printer.show(timed, with: device.status, from: nil)
            default: break
            }
        }
        return device
    }

    private func poster(for code: GuestCode) -> [String] {
        let style = Console.output.style
        let picture = { (code: QRCode?) in [""] + (code?.lines(usingColour: style.usesColour) ?? []) + [""] }
        var lines: [String] = []
        if let wifi = settings.wifi {
            lines +=
                picture(wifi.code) + [style("First scan this, to join the Wi-Fi \(wifi.name.safeForTerminal).", .bold)]
        }
        lines += picture(QRCode(code.url.utf8))
        lines += [style("Scan this with a phone on the same network, type your name, and shake.", .bold), code.url]
        if settings.certificate == nil {
            lines.append(
                "The browser will warn once about the certificate. Choose Advanced or Show Details, and go on.")
        }
        return lines
    }
}

private final class NoInbox: Inbox {
    func keep(_ delivery: Delivery, exchange: String) throws -> Arrival? { throw CancellationError() }
}
