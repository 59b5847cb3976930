import FoundationEssentials
import ShakeMatch
import ShakeTestSupport
import Testing

@testable import ShakeMatchWeb

struct CatalogueTests {
    /// The forms that `Intl.PluralRules` chooses among.
    private static let pluralForms = [
        "en": ["one", "other"], "de": ["one", "other"], "ja": ["other"], "zh": ["other"], "ko": ["other"],
        "es": ["one", "many", "other"], "pt": ["one", "many", "other"], "fr": ["one", "many", "other"],
        "ar": ["zero", "one", "two", "few", "many", "other"],
    ]

    private func source(_ path: String) throws -> String {
        try String(contentsOfFile: projectPath(path), encoding: .utf8)
    }

    private func sources(in folder: String, ending: String) throws -> [String] {
        try FileManager.default.subpathsOfDirectory(atPath: projectPath(folder)).filter { $0.hasSuffix(ending) }
            .map { try source(folder + "/" + $0) }
    }

    private func captures(of pattern: String, in texts: [String]) throws -> [String] {
        let regex = try Regex<(Substring, Substring)>(pattern)
        return texts.flatMap { $0.matches(of: regex).map { String($0.1) } }
    }

    private func textsOfPages() throws -> [String] {
        let untranslated = try Regex(#"(?s)<noscript>.*?</noscript>|<(\w+)[^>]* translate="no".*?</\1>|<!--.*?-->"#)
        let markup = try sources(in: PageFiles.folder, ending: ".html").map { $0.replacing(untranslated, with: "") }
        return try captures(of: #">\s*([^<>]*[^<>\s])\s*<"#, in: markup)
            + captures(of: #" (?:alt|aria-label|placeholder|title|data-unreachable)="([^"]+)""#, in: markup)
            + captures(of: #"[^\w]t\(\s*"([^"]+)""#, in: sources(in: PageFiles.folder, ending: ".js"))
    }

    private func textsOfStatuses() -> [String] {
        let reasons = [nil] + NoMatchReason.allCases
        var situations: [Status.Situation] = [
            .paused, .alone, .ready, .shaking, .matching, .connecting(number: "1"), .oneCode, .severalCodes,
            .movedTogether, .group(devices: 1), .group(devices: 2), .waiting, .exchanging(progress: nil),
            .exchanging(progress: 0),
        ]
        situations += Status.Instruction.allCases.map { .nearly($0) }
        situations += reasons.flatMap { [.noMatch($0), .choosing(after: $0)] }
        situations += ([nil] + ExchangeFailure.allCases).map { .failed($0) }
        situations += [true, false].flatMap { gave in [true, false].map { .exchanged(gave: gave, got: $0) } }
        return situations.map { $0.words(for: "card") }.flatMap { [$0.headline, $0.detail] }
    }

    /// All but those that only a program of someone's own could cause.
    private func textsOfRefusals() throws -> [String] {
        let answers: [AnswerError] = [.noCode, .otherCode, .noChoice, .ownNumber, .unknownNumber, .refusedNumber]
        let servers = ["Guests/GuestSite", "Guests/GuestList", "PageActions", "HTTP/HTTPServer"]
        return try answers.map(\.description)
            + captures(of: #"RequestError\(\s*"([^"]+)""#, in: [source("Sources/Core/Guests/GuestCard.swift")])
            + captures(
                of: #"Response\(\s*\d+, "([^"\\]+)""#, in: servers.map { try source("Sources/Apps/Web/\($0).swift") })
    }

    @Test func theEnglishCatalogueHasEveryTextAndNoOther() throws {
        let steps = [true, false].flatMap { Poster.steps(hasWiFiCode: $0, willWarn: true) }
        let wanted = try Set(
            textsOfPages() + textsOfStatuses() + textsOfRefusals() + FieldDefinition.all.map(\.heading)
                + steps.flatMap { [$0.text, $0.hint ?? Poster.slogan] })
        let english = try #require(Catalogue(language: "en")).texts
        let present = Set(english.keys.map { String($0.prefix { $0 != "_" }) })
        #expect(wanted.subtracting(present).sorted() == [], "These are missing")
        #expect(present.subtracting(wanted).sorted() == [], "These are no longer used")
        #expect(!english.keys.contains { $0.contains("{{count}}") && !$0.contains("_") })
    }

    @Test(arguments: Catalogue.languages)
    func aLanguageHasEveryTextInEveryPluralFormWithItsValues(language: String) throws {
        let forms = try #require(Self.pluralForms[language])
        let wanted = try #require(Catalogue(language: "en")).texts.keys.flatMap { key in
            key.contains("_") ? forms.map { key.prefix { $0 != "_" } + "_" + $0 } : [key]
        }
        let texts = try #require(Catalogue(language: language)).texts
        #expect(Set(wanted).symmetricDifference(texts.keys).sorted() == [])
        let values = { (text: String) in
            Set(
                text.split(separator: "}}").flatMap {
                    $0.split(separator: "{{", omittingEmptySubsequences: false).dropFirst()
                })
        }
        for (key, text) in texts {
            // A language may have a word for none, one or two.
            let optional: Set<Substring> = ["_zero", "_one", "_two"].contains(where: key.hasSuffix) ? ["count"] : []
            #expect(!text.isEmpty && values(text).union(optional) == values(key).union(optional), "\(key)")
        }
    }

    @Test func thePagesOfferEachLanguage() throws {
        let offered = try captures(of: #"\n  (\w\w): ""#, in: [source(PageFiles.folder + "Common/language.js")])
        #expect(offered.sorted() == Catalogue.languages.sorted())
    }
}
