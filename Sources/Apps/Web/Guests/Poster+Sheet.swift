extension Poster {
    /// One page to print, as HTML that needs no other file and no script.
    package var sheet: String {
        let catalogues = languages.prefix(2).compactMap(Catalogue.init(language:))
        let style = String(decoding: builtInFile(PageFiles.folder + "Owner/sheet.css") ?? [], as: UTF8.self)
        let slogans = catalogues.map { "<p \($0.attributes)>\($0[Self.slogan].escaped)</p>" }
        return """
            <!doctype html>
            <html lang="\(catalogues.first?.language ?? "en")">
            <meta charset="utf-8">
            <title>\((title ?? "shakematch").escaped)</title>
            <style>\(style)</style>
            <header>\(title.map { "<h1 dir=\"auto\">\($0.escaped)</h1>" } ?? "")\(slogans.joined())</header>
            <main \(catalogues.first?.attributes ?? "")>\(wifiFigure)\(figure(for: QRCode(url.utf8), "join", [url]))</main>
            <footer>\(catalogues.map(list).joined())</footer>
            </html>

            """
    }

    private var wifiFigure: String {
        guard let wifi else { return "" }
        return figure(for: wifi.code, "wifi", ["Wi-Fi", wifi.name] + (wifi.password.map { [$0] } ?? []))
    }

    private func figure(for code: QRCode?, _ kind: String, _ lines: [String]) -> String {
        let caption = lines.map { "<bdi>\($0.escaped)</bdi>" }.joined()
        return "<figure class=\"\(kind)\">\(code?.svg ?? "")<figcaption>\(caption)</figcaption></figure>"
    }

    private func list(in catalogue: Catalogue) -> String {
        let items = steps.map { step in
            "<li>\(catalogue[step.text].escaped)<small>\(step.hint.map { catalogue[$0].escaped } ?? "")</small></li>"
        }
        return "<ol \(catalogue.attributes)>\(items.joined())</ol>"
    }
}

extension Catalogue {
    fileprivate var attributes: String { "lang=\"\(language)\" dir=\"\(isRightToLeft ? "rtl" : "ltr")\"" }
}

extension String {
    /// For HTML, between tags. It goes by scalars, since a mark after a bracket would hide it in a `Character`.
    fileprivate var escaped: String {
        unicodeScalars.map { $0 == "&" ? "&amp;" : $0 == "<" ? "&lt;" : String($0) }.joined()
    }
}
