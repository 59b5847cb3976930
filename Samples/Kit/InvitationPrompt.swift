import NearbyPeers

extension Invitation {
    /// Asks a person, and accepts or declines. Cancel the task if the invitation ends meanwhile.
    ///
    /// - Parameter wish: Completes "Aiko wants to ...".
    /// - Returns: Whether the peer is now connected.
    package func prompt(wantsTo wish: String) async throws -> Bool {
        let question = "\(peer) wants to \(wish). Their check code should be \(checkCode). Accept? [y/n]"
        guard ["y", "yes"].contains(await Keyboard.shared.line(asking: question)?.lowercased()) else {
            decline()
            return false
        }
        try await accept()
        return true
    }
}
