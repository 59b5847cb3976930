import ShakeProfiles

extension QRCode {
    /// One's card as a vCard that a phone's camera reads. A picture would make it too dense, and the id is of no use there.
    package init(card: Profile) throws(ProfileError) {
        var text = card
        text.userImage = nil
        text.userID = nil
        let bytes = VCardWriter.card(forOwn: text)
        guard let code = QRCode(bytes) else {
            throw ProfileError("The card has \(bytes.count) bytes of text, and a QR code holds 2331. Shorten its note.")
        }
        self = code
    }
}
