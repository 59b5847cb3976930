import FoundationEssentials

/// One language's texts, by their English. The pages read the same files.
package struct Catalogue: Sendable {
    private static let folder = PageFiles.folder + "Languages/"

    /// The codes of the languages that are built in.
    package static let languages = builtInPaths.filter { $0.hasPrefix(folder) }
        .map { String($0.dropFirst(folder.count).prefix { $0 != "." }) }

    let language: String
    let texts: [String: String]

    init?(language: String) {
        guard let bytes = builtInFile(Self.folder + language + ".json"),
            let texts = try? JSONDecoder().decode([String: String].self, from: Data(bytes))
        else { return nil }
        self.language = language
        self.texts = texts
    }

    var isRightToLeft: Bool { language == "ar" }

    subscript(english: String) -> String { texts[english] ?? english }
}
