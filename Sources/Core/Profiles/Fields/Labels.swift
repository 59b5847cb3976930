import ShakeText

/// The labels of e-mail addresses, numbers, links and postal addresses.
///
/// A label is either free text, kept as it was written, or some of vCard's own types in lower case, such as `work,fax`.
enum Labels {
    private static let types: Set<Substring> = [
        "work", "home", "cell", "fax", "voice", "pager", "main", "other", "iphone", "car", "text", "video", "msg",
        "isdn", "dom", "intl", "postal", "parcel",
    ]
    private static let synonyms: [Substring: Substring] = ["mobile": "cell", "business": "work"]
    /// Apple writes its own labels as tokens, which its address book translates.
    private static let appleTokens = [
        "_$!<HomePage>!$_": "homepage", "_$!<AssistantPhone>!$_": "assistant", "_$!<School>!$_": "school",
        "_$!<Home>!$_": "home", "_$!<Work>!$_": "work", "_$!<Other>!$_": "other", "_$!<Mobile>!$_": "cell",
        "_$!<Main>!$_": "main", "_$!<Pager>!$_": "pager", "_$!<HomeFAX>!$_": "home,fax",
        "_$!<WorkFAX>!$_": "work,fax", "_$!<OtherFAX>!$_": "other,fax",
    ]

    /// Whether address books know the label as a TYPE.
    static func isType(_ label: String) -> Bool {
        label.split(separator: ",", omittingEmptySubsequences: false).allSatisfy(types.contains)
    }

    /// The label that is kept for one that was typed or read: `cell` for "Mobile", but "Boat Phone" as it is.
    static func label(for written: String) -> String {
        if let known = appleTokens[written] { return known }
        let words = written.searchForm.split { $0 == " " || $0 == "," }.map { synonyms[$0] ?? $0 }
        return words.allSatisfy(types.contains) ? words.joined(separator: ",") : written
    }

    static func label(_ label: String?, has type: Substring) -> Bool {
        label?.split(separator: ",").contains(type) ?? false
    }

    /// The label as X-ABLabel writes it.
    static func forApple(_ label: String) -> String {
        appleTokens.first { $0.value == label }?.key ?? label
    }

    /// The label without the marks around one of Apple's tokens.
    static func shown(_ label: String) -> String {
        label.hasPrefix("_$!<") && label.hasSuffix(">!$_") ? String(label.dropFirst(4).dropLast(4)) : label
    }
}
