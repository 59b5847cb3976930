import Dispatch

/// `Task.sleep` wakes through the shared pool, where it would queue for half a minute behind the tests that compute.
private let alarms = DispatchQueue(label: "until")

package struct NeverHappened: Error, CustomStringConvertible {
    package let description: String

    package init(description: String) {
        self.description = description
    }
}

/// Waits for a condition, which is tested on the caller's actor. The limit only keeps a failure from hanging.
package func until(
    file: String = #fileID, line: Int = #line, isolation: isolated (any Actor)? = #isolation, _ condition: () -> Bool
) async throws {
    let deadline = ContinuousClock.now + .seconds(90)
    while !condition() {
        guard ContinuousClock.now < deadline else {
            throw NeverHappened(description: "The condition at \(file):\(line) was not met in 90 s.")
        }
        try Task.checkCancellation()
        await withCheckedContinuation { waiting in alarms.asyncAfter(deadline: .now() + 0.005) { waiting.resume() } }
    }
}
