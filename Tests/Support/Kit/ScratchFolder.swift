import FoundationEssentials

/// A folder of a test's own, removed when the last reference to it goes.
package final class ScratchFolder: Sendable {
    package let path: String

    package init() throws {
        path = FileManager.default.temporaryDirectory.appending(path: "shakematch-test-\(UUID().uuidString)").path
        try FileManager.default.createDirectory(atPath: path, withIntermediateDirectories: true)
    }

    deinit {
        try? FileManager.default.removeItem(atPath: path)
    }
}

/// The path of a file in this checkout, such as `Samples/Recordings/walking.csv`.
package func projectPath(_ relative: String) -> String {
    URL(filePath: #filePath + "/../../../../" + relative).standardized.path
}
