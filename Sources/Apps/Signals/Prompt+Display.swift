import ShakeMatch

extension Prompt {
    /// Whether the person has digits to compare. A group is checked by its size, and a badge by its motion.
    package var showsCode: Bool { devices == nil && !movedTogether }
    /// The code in two groups of three, as it is read aloud.
    package var spacedCode: String { "\(code.prefix(3)) \(code.dropFirst(3))" }
}
