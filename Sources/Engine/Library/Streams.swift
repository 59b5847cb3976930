import ShakeSystem

/// A device's events and statuses, for a reader on any thread. Both end when it stops.
struct Streams: Sendable {
    static let eventBacklog = 1024

    let events: AsyncStream<DeviceEvent>
    let statuses: AsyncStream<Status>

    /// - Parameter onStop: Registers the call that ends the streams.
    @EventLoop
    init(of device: Device<some Swappable>, endingWith onStop: (@escaping @EventLoop () -> Void) -> Void) {
        let event = AsyncStream.makeStream(of: DeviceEvent.self, bufferingPolicy: .bufferingNewest(Self.eventBacklog))
        let status = AsyncStream.makeStream(of: Status.self, bufferingPolicy: .bufferingNewest(1))
        events = event.stream
        statuses = status.stream
        device.onEvent { event.continuation.yield($0.event) }
        device.onStatus { status.continuation.yield($0) }
        onStop {
            event.continuation.finish()
            status.continuation.finish()
        }
    }
}
