import PeerLinks
import PeerLinksLAN
import ShakeMatch
import ShakeMatchWeb
import ShakeSystem

/// Lets phones join a host, and shows the code that they scan.
@EventLoop
final class Hosting {
    private let settings: GuestServer.Settings
    private let posterFile: OutputFile?
    private let wantsJSON: Bool
    private let options: DeviceOptions
    private nonisolated let port: SharedPort

    /// Each guest opens the options' ways for itself, so Bluetooth must not be among them.
    init(_ invocation: Invocation, options: DeviceOptions) throws(UsageError) {
        settings = try GuestOptions.settings(for: invocation)
        posterFile = try GuestOptions.posterFile(for: invocation)
        wantsJSON = invocation.wantsJSON
        self.options = options
        port = SharedPort(options.networkConfiguration())
    }

    /// Has the owner's device meet the guests, and share their port.
    nonisolated func includeOwner(_ options: inout DeviceOptions) {
        options.localNetwork = false
        options.ways =
            [Way { [port] _ in MemoryWay(in: port.room) }, Way { [port] _ in SharedPortWay(at: port) }]
            + options.ways
    }

    func start(on host: Host, in session: Session) async throws {
        let printer = session.printer
        let guests = GuestList(at: port, options: options) { try await host.add($0) }
        let server = GuestServer(settings, folder: host.options.dataFolder, guests: guests)
        server.onNotice = { printer.note($0, from: nil) }
        server.onCode = { [self, unowned server] code in
            // The file is there when a script hears of the code, and the code is shown even if the file fails.
            let saving = Result { try savePoster(of: server, telling: printer) }
            if wantsJSON {
                printer.show(EventRecord(guestsURL: code.url))
            } else {
                printer.tell(lines(for: code), from: nil)
            }
            try saving.get()
        }
        host.onStop { server.stop() }
        host.countGuests = { [weak guests] in guests?.presentCount }
        session.guests = server
        do {
            if host.owner == nil { try watchNetwork(for: host, telling: printer) }
            try server.start()
            if options.match == .together {
                printer.note("--match together has no effect on guests: each is asked, and compares a code.", from: nil)
            }
        } catch is CancellationError {
            // The host was told to end meanwhile.
        } catch {
            await host.stop()
            throw (error as? NetworkError)?.isBadInput == true ? UsageError("\(error)") : error
        }
    }

    private func savePoster(of server: GuestServer, telling printer: EventPrinter) throws {
        guard let posterFile, let poster = Poster(of: server) else { return }
        try posterFile.save(poster.sheet)
        printer.note("The poster is in \(posterFile.path). Open it in a browser, and print it.", from: nil)
    }

    /// With no owner's device to do so, this keeps the port open and reports on the network and the broker.
    private func watchNetwork(for host: Host, telling printer: EventPrinter) throws {
        let show = { @EventLoop [wantsJSON] (event: DeviceEvent) in
            if wantsJSON { printer.show(TimedEvent(event: event, time: Clocks.unix), with: Status(), from: nil) }
        }
        let network = SharedPortWay(at: port)
        let board = Switchboard(
            id: .random(), key: try DeviceKey(), protocolName: "none", frameLimit: 0,
            ways: try [network] + options.ways.map { try $0.open(options.place()) }
        ) { event in
            switch event {
            case .notice(let text): printer.note(text, from: nil)
            case .found(let peer): show(.peerFound(peer.text))
            case .lost(let peer): show(.peerLost(peer.text))
            default: break
            }
        }
        board.acceptsLinks = false
        try host.watchNetwork(with: board)
        show(.ready(address: network.address))
    }

    private func lines(for code: GuestCode) -> [String] {
        let style = Console.output.style
        let picture = { (code: QRCode?) in [""] + (code?.lines(usingColour: style.usesColour) ?? []) + [""] }
        var lines: [String] = []
        if let wifi = settings.wifi {
            lines +=
                picture(wifi.code) + [style("First scan this, to join the Wi-Fi \(wifi.name.safeForTerminal).", .bold)]
        }
        lines += picture(QRCode(code.url.utf8))
        lines += [style("Scan this with a phone on the same network, type your name, and shake.", .bold), code.url]
        lines.append("If Android says that the Wi-Fi has no internet, choose to stay connected.")
        if settings.certificate?.covers(code.host) != true {
            lines.append(
                "The browser will warn once about the certificate. Choose Advanced or Show Details, and go on.")
        }
        return lines
    }
}
