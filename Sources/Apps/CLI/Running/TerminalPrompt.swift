import Glibc
import ShakeMatch
import ShakeSystem

/// Takes a typed y or n as the answer to a check code.
@EventLoop
struct TerminalPrompt {
    /// A program in the background that read its terminal would be stopped.
    nonisolated static var isAvailable: Bool { tcgetpgrp(STDIN_FILENO) == getpgrp() }

    private let watch: DescriptorWatch

    /// One answer serves all the devices, as in the demo.
    init?(for devices: [Device]) {
        guard Self.isAvailable, !devices.isEmpty else { return nil }
        var watch: DescriptorWatch?
        watch = try? DescriptorWatch(STDIN_FILENO) { _ in
            var bytes = [UInt8](repeating: 0, count: 256)
            let count = Self.isAvailable ? read(STDIN_FILENO, &bytes, bytes.count) : 0
            guard count > 0 else { return watch?.cancel() ?? () }
            let asking = devices.filter(\.awaitsAnswer)
            guard !asking.isEmpty else { return }
            switch String(decoding: bytes.prefix(count), as: UTF8.self).trimmed.lowercased() {
            case "y", "yes": for device in asking { device.answer(accept: true) }
            case "n", "no": for device in asking { device.answer(accept: false) }
            default: Console.note("Type y or n, then Enter.")
            }
        }
        guard let watch else { return nil }
        self.watch = watch
    }

    func stop() {
        watch.cancel()
    }
}
