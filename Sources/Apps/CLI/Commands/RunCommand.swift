import Glibc
import ShakeMatch
import ShakeRecordings
import ShakeReplay
import ShakeSensors
import ShakeSystem

enum RunCommand {
    private static let replay = Option("replay", "FILE", kind: .file, help: "Play this recording instead of a sensor")
    private static let loop = Option("loop", help: "Play the recording again and again, with a rest after short ones")
    private static let startAt = Option(
        "start-at", "UNIX_SECONDS", help: "Start the recording at this time, without waiting for a peer")
    private static let once = Option("once", help: "End after one shake's exchanges")
    static let timeout = Option("timeout", "SECONDS", help: "End this long after being ready")
    private static let optionGroups: [[Option]] = [
        [.device, .stream, .baud, replay, loop, startAt], ReadingOptions.all,
        [.sensitivity], ConsentOptions.all, [.receiveOnly, .share], NetworkOptions.all, BrokerOptions.all,
        [BluetoothOption.option], GuestOptions.all, Signals.options,
        [once, timeout, EventHook.option, Session.web, GuestOptions.kiosk, .json],
    ]

    static let command = Command(
        name: "run", summary: "Run a device: wait for shakes and exchange cards",
        details: """
            It takes the best motion sensor that it finds, or waits for one, and looks for other devices through \
            Avahi. With --stream, a board or a script that prints x, y and z is the sensor.

            Shake two devices at the same time, and both show the same check code. Nothing is sent until both people \
            have said yes, by a key in the terminal, `accept`, the page or a notification. If several devices shook \
            at once, each shows a number, and one of the two people first types or `pick`s the other's. With \
            --match together or --no-confirm, this device says yes by itself.

            A replay waits for a peer, and two replays line up their first shakes. If the peers are all live devices, \
            it starts after 6 s. It asks nothing if its partner is on this machine. One that doesn't loop ends the \
            run once its exchanges are done. The status is 3 if a replay, --once or --timeout ends with no exchange.
            """,
        options: Array(optionGroups.joined()),
        rivals: [[.device, .stream, replay], [.receiveOnly, .share]] + ConsentOptions.rivals, run: run)

    private static func run(_ invocation: Invocation) async throws -> ExitStatus {
        var options = try options(from: invocation)
        options.endsAfterOneShake = invocation.has(once)
        options.endsWithReplay = !invocation.has(Session.web) && !invocation.has(GuestOptions.kiosk)
        options.waitsForCard = invocation.has(Session.web) && !invocation.has(GuestOptions.kiosk)
        options.ways = try BrokerOptions.ways(for: invocation, match: options.match)
        let limit = try invocation.number(timeout, in: 0...1e9)
        let hostsGuests = try GuestOptions.areWanted(by: invocation)
        let hosting = hostsGuests ? try await Hosting(invocation, options: options) : nil
        hosting?.includeOwner(&options)
        // An adapter can advertise only one device, so guests don't use Bluetooth.
        options.ways += BluetoothOption.ways(for: invocation)
        let host: Host
        do {
            host = try await Session.host(options)
        } catch CardError.noCard {
            throw UsageError(
                """
                You have no card to give yet. Set one, or run with --receive-only:
                  \(invocation.commandLine("profile set --name 'Your Name'"))
                """)
        } catch CardError.nothingToShare {
            throw UsageError("\(CardError.nothingToShare) Add one with `profile set`, or change --share.")
        } catch let error as DataFolder.InUse {
            throw UsageError(
                "\(error) To run a second one, give it a folder of its own:\n  \(secondDevice(invocation))")
        }
        let session = await Session(invocation, timeLimit: limit)
        try await session.start(host)
        try await hosting?.start(on: host, in: session)
        return try await session.finish()
    }

    private static func options(from invocation: Invocation) throws -> DeviceOptions {
        var options = invocation.networkOptions
        options.sensitivity = invocation.choice(.sensitivity) ?? .normal
        try ConsentOptions.apply(invocation, to: &options)
        options.share = try invocation.sharedFields()
        let stream = try invocation.motionStream()
        guard let path = invocation.value(replay) else {
            if let stray = [loop, startAt].first(where: invocation.has) {
                throw UsageError("--\(stray.name) goes with --replay FILE.")
            }
            options.motion =
                stream.map { stream in .source { StreamSource(stream) } } ?? .sensor(invocation.value(.device))
            return options
        }
        var wanted = Replay(recording: .file(path), loops: invocation.has(loop))
        wanted.start = try invocation.number(startAt, in: 0...1e10).map(Replay.Start.at) ?? .withPeers
        wanted.reading = try invocation.recordingOptions()
        options.motion = .replay(wanted)
        return options
    }

    static func endsByItself(_ invocation: Invocation) -> Bool {
        [once, timeout].contains(where: invocation.has) || invocation.has(replay) && !invocation.has(loop)
    }

    /// A shell line that starts another device like this one, which meets the running one even without Avahi.
    private static func secondDevice(_ invocation: Invocation) -> String {
        var folder = invocation.dataFolder
        while folder.count > 1, folder.hasSuffix("/") { folder.removeLast() }
        let elsewhere =
            "--data-dir "
            + ((2...).lazy.map { "\(folder)-\($0)" }.first { access($0, F_OK) != 0 } ?? folder).shellQuoted
        var words = ["shakematch run", elsewhere]
        let exclusive = ([NetworkOptions.listen, Session.web] + GuestOptions.all).map(\.name)
        for option in command.options where invocation.has(option) && !exclusive.contains(option.name) {
            words += invocation.values(option).map {
                "--\(option.name)" + (option.placeholder == nil ? "" : " " + $0.shellQuoted)
            }
        }
        if let listen = invocation.value(NetworkOptions.listen), let colon = listen.lastIndex(of: ":") {
            words.append("--listen " + String(listen[...colon] + "0").shellQuoted)
        }
        if let address = try? ControlClient(folder: invocation.dataFolder).report().network?.address {
            words.append("--peer " + address.shellQuoted)
        }
        return "shakematch profile set --name 'Second device' \(elsewhere) && " + words.joined(separator: " ")
    }
}
