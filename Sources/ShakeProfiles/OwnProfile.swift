import FoundationEssentials

extension Profile {
    /// One's own profile as it is stored: no empty fields, an id, and within the limits.
    package func completed() throws(ProfileError) -> Profile {
        let first = { (field: ProfileField) in self.texts(of: field).first { !$0.trimmed.isEmpty } }
        let all = { (field: ProfileField) in self.texts(of: field).filter { !$0.trimmed.isEmpty } }
        let profile = Profile(
            userName: first(.name), userID: first(.id) ?? UUID().uuidString.lowercased(), userImage: userImage,
            emails: all(.emails), phones: all(.phones), links: all(.links), organisation: first(.organisation),
            title: first(.title), note: first(.note))
        try profile.validate()
        return profile
    }
}
