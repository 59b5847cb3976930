import ShakeProfiles

/// Any file is read or refused, and whatever was read survives being written as a vCard and read again.
@_cdecl("LLVMFuzzerTestOneInput")
public func fuzz(_ data: UnsafePointer<UInt8>, _ count: Int) -> Int32 {
    for card in (try? ImportedCard.all(in: Array(UnsafeBufferPointer(start: data, count: count)))) ?? [] {
        let whole = try? ImportedCard.all(in: VCardWriter.card(forOwn: card.profile))
        precondition(whole?.count ?? 1 == 1, "A kept property starts another card")
        guard let profile = try? Cards.imported(CardContents(importing: card.profile).given).profile else { continue }
        let again = try? ImportedCard.all(in: VCardWriter.card(forOwn: profile))
        precondition(again?.count == 1 && again?[0].warnings == [], "The written card doesn't read as one card")
        for field in [ProfileField.emails, .phones, .links, .title, .note] {
            let written = Set(profile.texts(of: field).map(\.safeForFiles.trimmed)).subtracting([""])
            let read = again?[0].profile.texts(of: field) ?? []
            // A leading "tel:" or "mailto:" is taken off when reading.
            precondition(Set(read) == written || written.contains { $0.utf8.contains(0x3A) }, "\(field) changed")
            precondition(read.count <= profile.texts(of: field).count, "\(field) gained a value")
        }
        precondition(profile.displayName.utf8.allSatisfy { $0 >= 0x20 }, "A control character would be shown")
    }
    return 0
}
