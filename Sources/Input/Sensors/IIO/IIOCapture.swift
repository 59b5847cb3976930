import Glibc
import ShakeMotion
import ShakeSystem

/// One IIO device while it is read: at a usable rate, through its buffer if that works, and otherwise by polling.
final class IIOCapture {
    /// A buffer that has given nothing for this many seconds since it began has a trigger that never fires.
    private static let bufferTrial = 1.5
    /// A bus that is waking from suspend fails a few reads.
    private static let failuresAllowed = 25
    private static let slowReadsAllowed = 3

    /// In hertz, where the driver tells it.
    let rate: Double?
    private let device: IIODevice
    private var settings = SavedSettings()
    private var stream: any IIOStream
    private var trialEnd: Double?
    private var failures = 0
    private var slowReads = 0

    var descriptor: Int32? { stream.descriptor }

    init(_ device: IIODevice) throws(SystemError) {
        self.device = device
        IIOBufferedStream.stopAbandonedBuffer(on: device)
        rate = device.raiseRate(under: 50, to: 100, keeping: &settings)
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
            let start = Clocks.monotonic
            let readings = try stream.read()
            if descriptor == nil { raiseRateIfSlow(readTime: Clocks.monotonic - start) }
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

    /// Some drivers, such as st_lsm6dsx, start the chip for each axis and wait several of its periods. Only a high rate
    /// makes that quick enough. One slow read tells nothing, since it may have woken the chip.
    private func raiseRateIfSlow(readTime: Double) {
        guard slowReads < Self.slowReadsAllowed else { return }
        slowReads = readTime > batchInterval ? slowReads + 1 : 0
        if slowReads == Self.slowReadsAllowed { _ = device.raiseRate(under: 800, to: 800, keeping: &settings) }
    }

    private func giveUpBuffer() {
        trialEnd = nil
        guard let polled = try? IIOPolledStream(device) else { return }
        stream.close()
        stream = polled
    }
}
