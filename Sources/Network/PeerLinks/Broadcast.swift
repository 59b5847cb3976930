import ShakeSystem

/// Sends a hint to everyone on one way, again and again at that way's pace, until it is released.
@EventLoop
final class Broadcast {
    private let way: any MeetingWay
    private let series: UInt8
    private let makeHint: @EventLoop () -> [UInt8]
    private var sendings = 0
    private lazy var timer = LoopTimer { [weak self] in self?.send() }

    init(on way: any MeetingWay, series: UInt8, makeHint: @escaping @EventLoop () -> [UInt8]) {
        self.way = way
        self.series = series
        self.makeHint = makeHint
        send()
    }

    private func send() {
        way.announce(inSeries: series, makeHint)
        sendings += 1
        if let gap = way.pace.gap(after: sendings) { timer.fire(after: gap) }
    }
}
