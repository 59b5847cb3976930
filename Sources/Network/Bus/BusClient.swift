import CShakeSystemd
import Glibc
import ShakeSystem

/// Talks to one service on D-Bus, across restarts of the service and of the bus. Nothing here blocks, and no handler
/// is called from inside a call. The loop keeps it alive until `close`.
@EventLoop
package final class BusClient {
    package enum Bus: Sendable { case system, session }

    package enum Absence: Sendable {
        /// libsystemd is not installed.
        case noLibrary
        case noBus
        /// Nobody has the name. A call may still have the bus start the service.
        case noService
    }

    package enum Event: Equatable {
        /// The service is there, and if it has restarted, it has forgotten this client.
        case appeared
        case absent(Absence)
        /// Only the service's own signals come here.
        case signal(BusMessage)
    }

    package typealias Completion = @EventLoop (Result<[BusValue], BusError>) -> Void

    private static let daemon = "org.freedesktop.DBus"
    private static let callLimit = 256
    /// How many messages are read before the rest of the loop gets its turn.
    private static let batch = 64

    /// Answers the service's calls to this client's objects. Nil says that there is no such method.
    package var onCall: (@EventLoop (BusMessage) -> [BusValue]?)?

    private let service: String
    private let bus: Bus
    private var onEvent: (@EventLoop (Event) -> Void)?
    private var connection: (sd: shake_bus_functions, handle: OpaquePointer, watch: DescriptorWatch)?
    /// The unique name of whoever provides the service.
    private var owner: String?
    private var absence: Absence?
    private var calls: [UInt64: (completion: Completion, timer: LoopTimer)] = [:]
    private lazy var retryTimer = LoopTimer { [weak self] in self?.connect() }

    /// `appeared` or `absent` comes soon. Calls may be made at once.
    package init(of service: String, on bus: Bus, onEvent: @escaping @EventLoop (Event) -> Void) {
        self.service = service
        self.bus = bus
        self.onEvent = onEvent
        connect()
    }

    package var isServiceThere: Bool { owner != nil }

    /// `completion` is called once, unless the client is closed first.
    package func call(_ message: BusMessage, timeLimit: Double = 25, completion: @escaping Completion = { _ in }) {
        call(service, message, timeLimit: timeLimit, completion: completion)
    }

    package func emit(_ signal: BusMessage) {
        _ = send(signal.arguments) { sd, handle, made in
            sd.message_new_signal(handle, &made, signal.path, signal.interface, signal.member)
        }
    }

    /// Leaves the bus, which tells the service. No event or completion follows.
    package func close() {
        onEvent = nil
        onCall = nil
        calls = [:]
        retryTimer.cancel()
        disconnect()
    }

    private func connect() {
        guard let sd = sdBus else { return EventLoop.post { self.report(.noLibrary) } }
        var handle: OpaquePointer?
        let status = bus == .system ? sd.open_system(&handle) : sd.open_user(&handle)
        guard status >= 0, let handle,
            let watch = try? DescriptorWatch(sd.get_fd(handle), handler: { _ in self.process() })
        else {
            _ = sd.close_unref(handle)
            retryTimer.fire(after: 2)
            return EventLoop.post { self.report(.noBus) }
        }
        connection = (sd, handle, watch)
        askDaemon("AddMatch", "type='signal',sender='\(Self.daemon)',member='NameOwnerChanged',arg0='\(service)'")
        askDaemon("AddMatch", "type='signal',sender='\(service)'")
        askDaemon("GetNameOwner", service) { [weak self] in
            if self?.connection != nil { self?.follow(owner: try? $0.get().first?.text) }
        }
    }

    private func disconnect() {
        guard let (sd, handle, watch) = connection else { return }
        watch.cancel()
        _ = sd.close_unref(handle)
        connection = nil
        owner = nil
    }

    private func askDaemon(_ member: String, _ argument: String, completion: @escaping Completion = { _ in }) {
        let path = "/org/freedesktop/DBus"
        let message = BusMessage(path: path, interface: Self.daemon, member: member, [.string(argument)])
        call(Self.daemon, message, timeLimit: 25, completion: completion)
    }

    private func call(_ name: String, _ message: BusMessage, timeLimit: Double, completion: @escaping Completion) {
        guard calls.count < Self.callLimit,
            let cookie = send(
                message.arguments,
                in: { $0.message_new_method_call($1, &$2, name, message.path, message.interface, message.member) })
        else {
            let error = BusError(connection == nil ? "there is no D-Bus" : "D-Bus can't take the call")
            return EventLoop.post { if self.onEvent != nil { completion(.failure(error)) } }
        }
        let timer = LoopTimer(after: timeLimit) { [weak self] in
            self?.finish(cookie, with: .failure(BusError("it gave no answer in \(Int(timeLimit)) s")))
        }
        calls[cookie] = (completion, timer)
    }

    private func finish(_ cookie: UInt64, with result: Result<[BusValue], BusError>) {
        calls.removeValue(forKey: cookie)?.completion(result)
    }

    /// Returns the message's number, or nil if it could not be sent.
    private func send(
        _ arguments: [BusValue], in make: (shake_bus_functions, OpaquePointer, inout OpaquePointer?) -> Int32
    ) -> UInt64? {
        guard let (sd, handle, _) = connection, let message = RawMessage(sd, make: { make(sd, handle, &$0) }) else {
            return nil
        }
        for argument in arguments where !message.append(argument) { return nil }
        var cookie: UInt64 = 0
        defer { updateInterest() }
        return sd.send(handle, message.pointer, &cookie) >= 0 ? cookie : nil
    }

    private func process() {
        for _ in 0..<Self.batch {
            guard let (sd, handle, _) = connection else { return }
            var status: Int32 = 0
            let message = RawMessage(sd) { made in
                status = sd.process(handle, &made)
                return status
            }
            if status < 0 { return loseBus() }
            if status == 0 { return updateInterest() }
            if let message { receive(message) }
        }
        // The library may hold more, of which the descriptor shows nothing.
        EventLoop.post { self.process() }
    }

    private func updateInterest() {
        guard let (sd, handle, watch) = connection else { return }
        watch.interest = sd.get_events(handle) & POLLOUT == 0 ? .readable : [.readable, .writable]
    }

    private func receive(_ raw: borrowing RawMessage) {
        let message = raw.read()
        switch raw.type {
        case Int(SD_BUS_MESSAGE_METHOD_CALL):
            answer(raw.pointer, with: raw.sender == owner ? onCall?(message) : nil)
        case Int(SD_BUS_MESSAGE_SIGNAL):
            if raw.sender == owner {
                onEvent?(.signal(message))
            } else if raw.sender == Self.daemon, message.member == "NameOwnerChanged", message[0].text == service {
                follow(owner: message[2].text == "" ? nil : message[2].text)
            }
        default:
            finish(raw.replyCookie, with: raw.error.map { .failure($0) } ?? .success(message.arguments))
        }
    }

    private func answer(_ call: OpaquePointer, with results: [BusValue]?) {
        _ = send(results ?? []) { sd, _, made in
            guard results == nil else { return sd.message_new_method_return(call, &made) }
            return "org.freedesktop.DBus.Error.UnknownMethod".withCString { name in
                var error = sd_bus_error(name: name, message: nil, _need_free: 0)
                return sd.message_new_method_error(call, &made, &error)
            }
        }
    }

    private func follow(owner new: String?) {
        let old = owner
        owner = new
        guard new != nil else { return report(.noService) }
        absence = nil
        if new != old { onEvent?(.appeared) }
    }

    private func loseBus() {
        disconnect()
        retryTimer.fire(after: 2)
        report(.noBus)
        for cookie in calls.keys { finish(cookie, with: .failure(BusError("D-Bus has gone"))) }
    }

    private func report(_ new: Absence) {
        guard new != absence else { return }
        absence = new
        onEvent?(.absent(new))
    }
}
