import FoundationEssentials
import ShakePictures
import ShakeProfiles

/// A contact as a card for the terminal. Nothing in it can steer the terminal or pass for a line of ours.
func cardLines(for contact: Contact, style: Style) -> [String] {
    let met =
        contact.timesMet == 1
        ? LocalTime.text(contact.receivedAt)
        : "\(contact.timesMet) times, first \(LocalTime.text(contact.firstMetAt)), last \(LocalTime.text(contact.receivedAt))"
    var footer = [style("contact \(contact.id) · device \(contact.device.prefix(16)) · met \(met)", .dim)]
    if contact.hasNamesake {
        footer.insert(style("Another device gave this name too. Check who this is.", .yellow), at: 0)
    }
    return cardLines(for: contact.profile, footer: footer, style: style)
}

func cardLines(for profile: Profile, footer: [String] = [], style: Style) -> [String] {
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
        ("id", profile.texts(of: .id)), ("e-mail", profile.texts(of: .emails)), ("phone", profile.texts(of: .phones)),
        ("link", profile.texts(of: .links)), ("note", profile.texts(of: .note).flatMap(\.safeLines)),
        ("picture", picture.map { [$0] } ?? []),
    ]
    for (label, values) in rows {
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
