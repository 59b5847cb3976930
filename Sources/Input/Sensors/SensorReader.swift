import ShakeMotion
import ShakeSystem

/// One open sensor. It reports nothing before its initialiser returns, and nothing after `close()`.
@EventLoop
protocol SensorReader: AnyObject {
    func close()
}

enum ReaderEvent: Sendable {
    case samples([MotionSample])
    /// The device is set to this rate, in hertz, which is too slow and could not be raised.
    case tooSlow(Double)
    /// The device is gone or can no longer be read. The reader must still be closed.
    case failed(SystemError)
}

/// Waking for each sample costs more than all the work on it, so readers let this many seconds' worth gather.
let batchInterval = 0.02
