import FoundationEssentials
import PeerLinks
import ShakeMatchWeb
import ShakeProfiles

/// The options for letting phones join, shared by `host` and `run`.
enum GuestOptions {
    static let guests = Option(
        "guests", "HOST:PORT", kind: .optionalAddress, help: "Let phones join, at this address or at the kept one")
    static let kiosk = Option(
        "kiosk", help: "Serve the page for a public screen: it lists no contacts and edits nothing")
    private static let certificate = Option(
        "certificate", "FILE", kind: .file, help: "Show phones this certificate, in PEM, and not a self-signed one")
    private static let key = Option("key", "FILE", kind: .file, help: "The certificate's private key, in PEM")
    private static let newCode = Option("new-code", help: "Renew the code's secret, so that earlier codes stop working")
    private static let wifi = Option("wifi", "NAME", help: "Also show a code that joins this Wi-Fi network")
    private static let wifiPassword = Option("wifi-password", "TEXT", help: "Its password, which is shown to everyone")
    private static let title = Option(
        "title", "TEXT", help: "The event's name, for the pages, the poster and saved cards")
    private static let poster = Option(
        "poster", "FILE", kind: .file, help: "Write a page to print, in HTML, with the codes and the steps")
    private static let language = Option(
        "poster-language", "CODE", kind: .choice(Catalogue.languages), repeats: true,
        help: "One of the poster's two languages, not this machine's and English")

    static let all = [guests, title, poster, language, certificate, key, newCode, wifi, wifiPassword]

    /// For `run`, which hosts phones only if asked.
    static func areWanted(by invocation: Invocation) throws(UsageError) -> Bool {
        if let value = invocation.value(guests) { return value != "false" }
        // The configuration file may hold these for `host`.
        let stray = all.first { invocation.has($0) && !invocation.configured.contains($0.name) }
        if let stray { throw UsageError("--\(stray.name) goes with --guests.") }
        return false
    }

    static func settings(for invocation: Invocation) throws(UsageError) -> GuestServer.Settings {
        for (option, partner) in [(certificate, key), (key, certificate), (wifiPassword, wifi)]
        where invocation.has(option) && !invocation.has(partner) {
            throw UsageError("--\(option.name) goes with \(partner.usage).")
        }
        var settings: GuestServer.Settings
        do {
            settings = GuestServer.Settings(listen: try HostAndPort(invocation.explicitValue(guests) ?? "0"))
            if let chainFile = invocation.value(certificate), let keyFile = invocation.value(key) {
                settings.certificate = try ServerCertificate(chainFile: chainFile, keyFile: keyFile)
            }
        } catch {
            throw UsageError(error.description)
        }
        guard !settings.listen.host.contains("%") else {
            throw UsageError("Browsers can't open a link-local IPv6 address. Give --guests another.")
        }
        settings.interfaces = InterfaceFilter(
            allowed: invocation.values(NetworkOptions.interface),
            denied: invocation.values(NetworkOptions.denyInterface))
        settings.renewsCode = invocation.has(newCode)
        settings.languages = try languages(for: invocation)
        do {
            settings.title = try Remarks.event(invocation.value(title))
        } catch {
            throw UsageError(error.description)
        }
        if let name = invocation.value(wifi) {
            let password = invocation.value(wifiPassword) ?? ""
            guard (1...32).contains(name.utf8.count), password.utf8.count <= 64 else {
                throw UsageError("A Wi-Fi network's name has 1 to 32 bytes, and its password at most 64.")
            }
            settings.wifi = GuestServer.WiFi(name: name, password: password.isEmpty ? nil : password)
        }
        return settings
    }

    static func posterFile(for invocation: Invocation) throws(UsageError) -> OutputFile? {
        guard let path = invocation.value(poster) else { return nil }
        guard ["html", "htm"].contains(URL(filePath: path).pathExtension.lowercased()) else {
            throw UsageError(
                "The poster is a web page, so its name must end in .html. A browser prints it, or saves it as a PDF.")
        }
        return try OutputFile(path, for: invocation, inputs: [certificate, key].compactMap(invocation.value))
    }

    private static func languages(for invocation: Invocation) throws(UsageError) -> [String] {
        let named = invocation.values(language)
        guard named.count <= 2 else { throw UsageError("A poster has room for two languages.") }
        let environment = ProcessInfo.processInfo.environment
        let locale = ["LC_ALL", "LC_MESSAGES", "LANG"].compactMap { environment[$0] }.first { !$0.isEmpty } ?? ""
        let own = Catalogue.languages.filter { $0 == locale.prefix(while: \.isLetter) }
        let wanted = named.isEmpty ? own + ["en"] : named
        return wanted.first == wanted.last ? [wanted[0]] : wanted
    }
}
