import Testing

@testable import ShakeMatchWeb

struct AddressWatchTests {
    /// What follows when a code that led to "wifi", beside "cable", finds these addresses at these times.
    private func steps(_ looks: [(time: Double, all: [String])], isFixed: Bool = false) -> [AddressWatch.Step] {
        var watch = AddressWatch()
        _ = watch.step(from: "wifi", best: nil, among: ["wifi", "cable"], at: 0)
        return looks.map {
            watch.step(from: "wifi", best: isFixed ? nil : $0.all.first, among: Set($0.all), at: $0.time)
        }
    }

    @Test func aBriefDropKeepsTheCode() {
        #expect(
            steps([(3, ["cable"]), (6, ["cable"]), (9, ["wifi", "cable"]), (12, [])]) == [.wait, .stay, .stay, .wait])
    }

    @Test func aLongOneFallsBackOnTheCable() {
        #expect(steps([(3, ["cable"]), (AddressWatch.graceSeconds, ["cable"])]) == [.wait, .move(to: "cable")])
    }

    @Test func aNewAddressIsTakenAtOnce() {
        #expect(steps([(3, ["new", "cable"])]) == [.move(to: "new")])
    }

    @Test func theLossOfAChosenAddressIsToldOnce() {
        #expect(steps([(3, ["new"]), (1000, ["new"])], isFixed: true) == [.wait, .stay])
    }
}
