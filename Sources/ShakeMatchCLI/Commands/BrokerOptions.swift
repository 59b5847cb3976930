import PeerLinks
import ShakeSystem

enum BrokerOptions {
    static let all: [Option] = []

    static func ways(for invocation: Invocation) throws -> @EventLoop () throws -> [any MeetingWay] {
        { [] }
    }
}
