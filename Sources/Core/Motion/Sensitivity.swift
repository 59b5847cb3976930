/// How readily motion counts as a shake.
#if hasAttribute(nonexhaustive)
    @nonexhaustive
#endif
public enum Sensitivity: String, CaseIterable, Codable, Sendable {
    /// Asks for a firm shake. For a device that is worn or carried during sport.
    case low
    /// The default: finds an ordinary shake, and ignores walking, jogging and driving.
    case normal
    /// Accepts a gentle shake, at the cost of more false ones. For heavy devices and weak hands.
    case high
}
