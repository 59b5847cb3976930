import Glibc
import ShakeMotion
import ShakeSystem

/// One IIO device while it is read: at a usable rate, through its buffer if that works, and otherwise by polling.
final class IIOCapture {
    /// A buffer that has given nothing for this many seconds since it began has a trigger that never fires.
    private static let bufferTrial = 1.5
    /// A bus that is waking from suspend fails a few reads.
    private static let failuresAllowed = 25

    /// In hertz, where the driver tells it.
    let rate: Double?
    private let device: IIODevice
    private var settings = BorrowedSettings()
    private var stream: any IIOStream
    private var trialEnd: Double?
    private var failures = 0

    var descriptor: Int32? { stream.descriptor }

    init(_ device: IIODevice) throws(SystemError) {
        self.device = device
        IIOBufferedStream.stopAbandonedBuffer(on: device)
        rate = device.raiseRate(keeping: &settings)
        if let buffered = IIOBufferedStream(device, rate: rate) {
            stream = buffered
            trialEnd = Clocks.monotonic + Self.bufferTrial
            return
        }
        do {
            stream = try IIOPolledStream(device)
        } catch {
            settings.restore()
            throw error
        }
    }

    func read() throws(SystemError) -> [IIOReading] {
        do {
            let readings = try stream.read()
            failures = 0
            if !readings.isEmpty { trialEnd = nil }
            if let end = trialEnd, Clocks.monotonic > end { giveUpBuffer() }
            return readings
        } catch {
            failures += 1
            if error.code == ENODEV || failures > Self.failuresAllowed { throw error }
            return []
        }
    }

    func close() {
        stream.close()
        settings.restore()
    }

    private func giveUpBuffer() {
        trialEnd = nil
        guard let polled = try? IIOPolledStream(device) else { return }
        stream.close()
        stream = polled
    }
}
