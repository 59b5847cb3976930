import ShakeSystem
import Testing

struct RedactableTests {
    @Test func onlyLiteralsAndWhatIsMarkedArePublished() {
        let (name, port) = ("Aiko", 4100)
        let inner: Redactable = "\(name) at \(port)"
        let whole: Redactable = "Saw \(inner), " + "\(public: 2) times."
        #expect(whole.text == "Saw Aiko at 4100, 2 times.")
        #expect(whole.redacted == "Saw … at …, 2 times.")
    }
}
