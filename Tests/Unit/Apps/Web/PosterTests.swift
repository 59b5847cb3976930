import Testing

@testable import ShakeMatchWeb

struct PosterTests {
    private func sheet(title: String? = nil, wifi: GuestServer.WiFi? = nil, languages: [String] = ["en"]) -> String {
        let steps = Poster.steps(hasWiFiCode: wifi != nil, willWarn: true)
        return Poster(url: "https://10.0.0.2:2000/a/", title: title, wifi: wifi, steps: steps, languages: languages)
            .sheet
    }

    @Test func theOrganisersTextStaysText() {
        let page = sheet(title: "R&D </title><\u{301}script>", wifi: .init(name: "<b>", password: "</bdi>&lt;"))
        #expect(page.contains("R&amp;D &lt;/title>&lt;\u{301}script>") && page.contains("<bdi>&lt;/bdi>&amp;lt;</bdi>"))
        #expect(page.ranges(of: "<svg").count == 2 && !page.contains("<b>"))
    }

    @Test func itHasAtMostTwoLanguagesEachInItsOwnDirection() {
        let page = sheet(languages: ["ar", "ja", "de"])
        #expect(page.contains(#"<ol lang="ar" dir="rtl">"#) && page.contains(#"<ol lang="ja" dir="ltr">"#))
        #expect(page.ranges(of: "<ol").count == 2 && page.ranges(of: "<svg").count == 1 && !page.contains("Scan"))
        #expect(sheet(languages: ["../../x", "en"]).ranges(of: "<ol").count == 1)
    }
}
