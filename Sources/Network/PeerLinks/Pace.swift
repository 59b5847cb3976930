/// How slow and how small a way is, and how often it needs a hint. The defaults are those of a local network.
package struct Pace: Equatable, Sendable {
    /// How many seconds longer than on a local network a hint may take to be heard.
    package var hintDelay = 0.0
    /// The same for dialling.
    package var dialDelay = 0.0
    /// The most that a hint may hold. A longer one is not sent.
    package var hintBytes = Switchboard.hintLimit
    /// The seconds from each sending of a new broadcast to the next, to make up for loss.
    var repeats = [0.1, 0.2, 0.4, 0.8]
    /// The same from then on, for as long as the broadcast stands. Nil ends the repeats.
    var renewal: Double? = 1

    package static let localNetwork = Pace()
    /// Nothing is lost in memory.
    package static let memory = Pace(repeats: [], renewal: nil)
    /// A broker loses little, and each hint costs it one message for everyone in the room.
    package static let broker = Pace(repeats: [0.4], renewal: nil)
    /// Bluetooth LE: a hint may need two advertisements, 1.28 s apart, and a dial its turn and several tries. An
    /// advertisement can't age by itself, so its hint is made anew all the time.
    package static let radio = Pace(hintDelay: 2.9, dialDelay: 13, hintBytes: 5, repeats: [], renewal: 0.25)

    /// A slow way is dialled last, makes the run id short, and is left off unless the device is in `pair` mode.
    package var isSlow: Bool { hintDelay > 0 }

    /// The seconds until a broadcast that has been sent this many times is sent again, if it is.
    package func gap(after sendings: Int) -> Double? {
        sendings <= repeats.count ? repeats[sendings - 1] : renewal
    }
}
