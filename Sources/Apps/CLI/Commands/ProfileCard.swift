import FoundationEssentials
import ShakePictures
import ShakeProfiles
import ShakeStore

/// A contact as a card for the terminal. Nothing in it can steer the terminal or pass for a line of ours.
///
/// - Parameter withRemarks: Not as a card arrives, when the other person may be looking at the screen.
func cardLines(for contact: Contact, withRemarks: Bool = false, style: Style) -> [String] {
    let met =
        contact.timesMet == 1
        ? LocalTime.text(contact.receivedAt)
        : "\(contact.timesMet) times, first \(LocalTime.text(contact.firstMetAt)), last \(LocalTime.text(contact.receivedAt))"
    let origin = contact.device == Contact.noDevice ? "imported" : "device \(contact.device.prefix(16)) · met"
    var footer = [style("contact \(contact.id) · \(origin) \(met)", .dim)]
    if contact.hasNamesake {
        footer.insert(style("Another device gave this name too. Check who this is.", .yellow), at: 0)
    }
    let remarks = [
        ("event", contact.meetings.events),
        ("tags", contact.tags.isEmpty ? [] : [contact.tags.joined(separator: ", ")]),
        ("my note", contact.ownNote?.safeLines ?? []),
    ]
    return cardLines(for: contact.profile, remarks: withRemarks ? remarks : [], footer: footer, style: style)
}

/// A contact's latest meetings, and what each of its cards changed.
func pastLines(of contact: Contact, history: [PastCard]) -> [String] {
    var lines: [String] = []
    if contact.timesMet > 2 || contact.meetings.events.count > 1 {
        lines.append("Latest meetings:")
        for meeting in contact.meetings.suffix(10).reversed() {
            lines.append("  " + LocalTime.text(meeting.at) + (meeting.event.map { "  " + $0.safeForTerminal } ?? ""))
        }
    }
    guard !history.isEmpty else { return lines }
    lines.append("Cards and changes (the first and the latest \(PastCard.mostKept - 1) are kept):")
    for card in history {
        lines += card.sentences.map { "  \(LocalTime.text(card.at))  \($0)" }
    }
    return lines
}

func cardLines(
    for profile: Profile, remarks: [(label: String, values: [String])] = [], footer: [String] = [], style: Style
) -> [String] {
    let role = (profile.texts(of: .title) + profile.texts(of: .organisation)).map(\.safeForTerminal)
    var lines = [style("(\(profile.initials))", .bold, .cyan) + " " + style(profile.displayName, .bold)]
    if !role.isEmpty { lines.append(role.joined(separator: " · ")) }
    let picture = profile.userImage.map { data in
        Picture.summary(of: data).map {
            "\($0.format.rawValue), \($0.width) × \($0.height), \((data.count + 1023) / 1024) KiB"
        }
            ?? "unreadable"
    }
    let rows: [(label: String, values: [String])] = [
        ("id", profile.texts(of: .id)), ("e-mail", profile.labelledTexts(of: .emails)),
        ("phone", profile.labelledTexts(of: .phones)),
        ("link", profile.texts(of: .links)), ("note", profile.texts(of: .note).flatMap(\.safeLines)),
        ("picture", picture.map { [$0] } ?? []),
    ]
    for (label, values) in rows + remarks {
        // A stranger's note of a thousand lines must not push everything else off the screen.
        let shown = values.count > 20 ? values.prefix(19) + ["… and \(values.count - 19) more; see --json"] : values
        for (index, value) in shown.enumerated() {
            lines.append(style((index == 0 ? label : "").padded(toWidth: 9), .dim) + value.safeForTerminal)
        }
    }
    lines += footer
    return lines.enumerated().map { index, line in
        let edge = lines.count == 1 ? "─" : index == 0 ? "╭" : index == lines.count - 1 ? "╰" : "│"
        return style(edge, .cyan) + " " + line
    }
}
