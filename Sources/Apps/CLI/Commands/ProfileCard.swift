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
    let origin = contact.hasDevice ? "device \(contact.device.prefix(16)) · met" : "imported"
    var footer = [style("contact \(contact.id) · \(origin) \(met)", .dim)]
    if contact.hasNamesake {
        footer.insert(style("Another device gave this name too. Check who this is.", .yellow), at: 0)
    }
    let remarks = [
        ("event", contact.meetings.events),
        ("I gave", contact.meetings.compactMap(\.gave).distinct),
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
    lines.append("Cards and changes (of those from meetings, the first and the latest \(PastCard.mostKept - 1)):")
    for card in history {
        lines += card.sentences.map { "  \(LocalTime.text(card.at))  \($0)" }
    }
    return lines
}

func cardLines(
    for profile: Profile, remarks: [(label: String, values: [String])] = [], footer: [String] = [], style: Style
) -> [String] {
    let role = ProfileField.role.flatMap(profile.texts(of:)).map(\.safeForTerminal)
    var lines = [style("(\(profile.initials))", .bold, .cyan) + " " + style(profile.displayName, .bold)]
    if !role.isEmpty { lines.append(role.joined(separator: " · ")) }
    lines += fieldLines(
        of: profile, profile.fields.filter { $0 != .name && !ProfileField.role.contains($0) }, style: style)
    lines += remarks.flatMap { rowLines($0.label, $0.values, style: style) }
    lines += footer
    return lines.enumerated().map { index, line in
        let edge = lines.count == 1 ? "─" : index == 0 ? "╭" : index == lines.count - 1 ? "╰" : "│"
        return style(edge, .cyan) + " " + line
    }
}

/// A line for each entry of these fields, after the field's heading.
func fieldLines(of profile: Profile, _ fields: [ProfileField], style: Style) -> [String] {
    fields.flatMap { field in
        var values = profile.labelledTexts(of: field)
        if field == .note { values = values.flatMap(\.safeLines) }
        if field == .other { values = values.map { $0.truncated(toWidth: 100) } }
        if field == .image, let picture = profile.userImage {
            let size = "\((picture.count + 1023) / 1024) KiB"
            values = [
                Picture.summary(of: picture).map { "\($0.format.rawValue), \($0.width) × \($0.height), \(size)" }
                    ?? "unreadable"
            ]
        }
        return rowLines(field.definition.heading.lowercased(), values, style: style)
    }
}

private func rowLines(_ heading: String, _ values: [String], style: Style) -> [String] {
    // A stranger's note of a thousand lines must not push everything else off the screen.
    let shown = values.count > 20 ? values.prefix(19) + ["… and \(values.count - 19) more"] : values
    return shown.enumerated().map { index, value in
        style((index == 0 ? heading + " " : "").padded(toWidth: 9), .dim) + value.safeForTerminal
    }
}
