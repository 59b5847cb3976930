import ShakeSystem

/// A further way for devices to meet, such as a broker. The product that implements one adds its constructor.
public struct Way: Sendable {
    /// Who is to be met. Only devices in equal places meet.
    package struct Place: Hashable, Sendable {
        package var application: String
        package var room: String

        package init(application: String, room: String) {
            self.application = application
            self.room = room
        }
    }

    /// Makes one device's end of the way.
    package let open: @EventLoop @Sendable (Place) throws -> any MeetingWay

    package init(open: @escaping @EventLoop @Sendable (Place) throws -> any MeetingWay) {
        self.open = open
    }

    /// A new network inside this process, for tests: the devices that are given this same value meet each other.
    public static func inMemory() -> Way {
        let rooms = Locked<[Place: MemoryRoom]>([:])
        return Way { place in
            let room = rooms.withLock { $0[place] } ?? MemoryRoom()
            rooms.withLock { $0[place] = room }
            return MemoryWay(in: room)
        }
    }
}
