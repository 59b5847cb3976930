/// A part of the manual: prose, in which an indented paragraph is an example, and then a table of terms.
struct Topic {
    let title: String
    var prose = ""
    var heading = ("Option", "Meaning")
    var terms: [(String, String)] = []

    /// What holds for every command.
    static let general = [
        Topic(
            title: "Common options",
            prose: """
                Options may follow the command in any order. Results go to standard output, and progress and errors \
                to standard error. Colour is used on a terminal, unless `NO_COLOR` is set.
                """,
            terms: Option.common.map { ($0.usage, $0.help) }),
        Topic(
            title: "Exit status", heading: ("Status", "Meaning"),
            terms: [
                ("0", "Done, or stopped by SIGINT or SIGTERM"), ("1", "Failed while running"),
                ("2", "Wrong usage or unusable input"),
                ("3", "`demo`, a replay, `--once` or `--timeout` ended with no exchange"),
            ]),
        Topic(
            title: "Configuration",
            prose: """
                Any option can stand in `$XDG_CONFIG_HOME/shakematch/config`, by default \
                `~/.config/shakematch/config`, which holds at most 64 KiB. Lines at the top apply to every command \
                that has the option, and lines under a heading to that command alone. The command line wins; there, \
                `--notify=false` switches a flag off again. A `#` that begins a word, outside quotes, \
                begins a comment. A `title` at the top is the event's, and never a card's.

                    # The version of this format. It may be left out.
                    version = 1
                    room = attic
                    [run]
                    notify = true
                    share = name,image,emails
                """),
        Topic(
            title: "Events",
            prose: """
                `run --json` and `demo --json` print one object a line, at once. Each has `event` and `time` (Unix \
                seconds), and in `demo` also `device`. `peer` is the other device's id for its present run. Later \
                versions may add events, keys and reasons.

                `--on-event` runs its command through `sh` for each event, in order, with that line on standard \
                input and the event's name in `SHAKEMATCH_EVENT`. It gets \(Int(EventHook.timeLimit)) s, never delays \
                an exchange, and prints to standard error. Up to \(EventHook.backlogLimit) events wait for it.
                """,
            heading: ("Event", "Meaning and further keys"),
            terms: [
                ("ready", "Listening at `address`"),
                ("guests", "Phones can join at `url`, which is what the QR code holds"),
                ("peerFound, peerLost", "`peer` has come or gone"),
                ("shakeBegan, shakeEnded", "This device's shake, when it was detected"),
                ("nudge", "This device's motion is nearly a shake; the `advice` is `harder`, `faster` or `keepGoing`"),
                (
                    "state",
                    "The `state` with `peer`: `notShaking`, `shaking`, `matched`, or `sent` once it has stored yours"
                ),
                (
                    "confirm",
                    "The `code` that `peer` should show too, on its `colour`. With `needsAnswer`, use `accept` or "
                        + "`decline`. A group is asked about once, with the number of `devices`. With `movedTogether`, "
                        + "the partner is a badge that moved as one with this device, and shows no code. `card` "
                        + "names the card that a yes gives"
                ),
                (
                    "choose",
                    "Several could be the partner, so use `pick`. `number` is this device's own, and `candidates` has "
                        + "the others' if there are at most six. It comes again, with a `reason`, if a pick fails"
                ),
                ("progress", "On a slow link, this `fraction` of the exchange with `peer` has crossed"),
                ("textReceived", "On a slow link, the text of a card is stored ahead; its keys are as in `received`"),
                (
                    "received",
                    "The card of `peer` is stored as contact `id`, with `userName`; `new` is false if met before"
                ),
                ("noMatch", "Nothing was sent, for this `reason`: " + Reference.noMatchReasons),
                ("unconfirmed", "Your card went to `peer`, but no receipt came"),
                ("notReceived", "The card of `peer` never arrived"),
                ("incomplete", "The card of `peer` arrived without its picture"),
                ("missed", "`peer` shook with the group, but was never reached"),
                ("notStored", "The card of `peer` arrived, but could not be stored"),
                ("peerCouldNotStore", "`peer` could not store yours"),
            ]),
        Topic(
            title: "Files",
            prose: "The data folder is `$XDG_DATA_HOME/shakematch`, by default `~/.local/share/shakematch`.",
            heading: ("File", "What it holds"),
            terms: [
                ("contacts.sqlite", "Your cards, your contacts and the blocked devices"),
                ("device-key.pem", "The key by which others know this device again, made on first use"),
                ("guests.json", "The address, the certificate and the secret behind the guests' code"),
                ("control.socket", "How other commands reach the running device"),
            ]),
    ]
}
