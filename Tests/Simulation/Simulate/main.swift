// Runs the production matcher under virtual time. Docs/performance.md has the commands and the figures.
import FoundationEssentials
import Glibc
import ShakeMotion
import ShakeRecordings
import ShakeSimulator
import ShakeSystem

let usage = """
    Usage: ShakeSimulate rooms [COUPLES [SEED [PAIRS.tsv]]]   rooms of 2 to 1,000 devices, under each kind of consent
           ShakeSimulate radio [COUPLES [SEED]]               two devices and a room of ten, by Bluetooth
           ShakeSimulate carried CLIPS.tsv [HOURS [SEED]]     false questions among devices that are only carried
           ShakeSimulate faults [RUNS [FIRST_SEED]]           seeded runs in which everything goes wrong
           ShakeSimulate replay SEED                          what each user was told in one such run
    """

func fail(_ message: String) -> Never {
    _ = (message + "\n").withCString { write(STDERR_FILENO, $0, strlen($0)) }
    exit(2)
}

func number(at index: Int, or usual: Int? = nil) -> Int {
    let arguments = CommandLine.arguments
    guard let number = index < arguments.count ? Int(arguments[index]) : usual, number >= 0 else { fail(usage) }
    return number
}

/// The `together` pairs of a table with the columns a, b and label.
func recordings(listedIn table: String) throws -> [[[MotionSample]]] {
    let folder = URL(filePath: table).deletingLastPathComponent()
    let lines = try String(contentsOfFile: table, encoding: .utf8).split(separator: "\n")
    return try lines.map { $0.split(separator: "\t") }.filter { $0.last == "together" }.map { columns in
        try columns.prefix(2).map { try RecordingReader(path: folder.appending(path: $0).path).readAll() }
    }
}

func median(_ values: [Double]) -> String {
    values.isEmpty ? "-" : values.sorted()[values.count / 2].fixed(1)
}

func describe(_ tally: Room.Tally) -> String {
    "\((100 * tally.rightShare).fixed(2))% of \(tally.couples) couples right at the first shake, \(tally.wrong) wrong, "
        + "median \(median(tally.seconds)) s, \((Double(tally.links) / Double(max(1, tally.couples))).fixed(1)) links a couple"
}

func measureRooms() throws -> Bool {
    let couples = number(at: 2, or: 5000)
    let pairs = try CommandLine.arguments.dropFirst(4).flatMap(recordings)
    var isMet = true
    for consent in Room.Consent.allCases where consent != .together || !pairs.isEmpty {
        for size in [2, 10, 200, 1000] {
            for isAtOnce in [false, true] {
                let room = Room(seed: UInt64(number(at: 3, or: 1)), devices: size, consent: consent, recordings: pairs)
                if isAtOnce {
                    room.runAllAtOnce(rounds: max(1, 2 * couples / size))
                } else {
                    room.runAtRandom(attempts: couples)
                }
                print("\(consent), \(size) devices, \(isAtOnce ? "all at once" : "at random"): \(describe(room.tally))")
                for failure in room.world.audit.failures { print(failure) }
                let isGood = consent != .compare || (room.tally.rightShare >= 0.99 && room.tally.wrong == 0)
                isMet = isMet && isGood && room.world.audit.failures.isEmpty
            }
        }
    }
    return isMet
}

func measureRadio(advertisesOnRestart: Bool) -> Bool {
    print(advertisesOnRestart ? "Controllers that advertise on each restart" : "Controllers that keep to 1.28 s")
    let count = number(at: 2, or: 2000)
    let room = Room(seed: UInt64(number(at: 3, or: 1)), devices: 10, consent: .compare, hasRadio: true)
    room.world.radio?.advertisesOnRestart = advertisesOnRestart
    room.runAtRandom(attempts: count)
    print("10 devices, at random: \(describe(room.tally))")
    var failures = room.world.audit.failures
    for (loss, failedDials) in [(0, 0), (0.3, 0), (0.3, 0.2)] {
        let couples = (0..<UInt64(count)).map {
            Couple(
                seed: $0, loss: loss, failedDials: failedDials, pictureBytes: 60_000,
                advertisesOnRestart: advertisesOnRestart)
        }
        print(
            "2 devices, loss \(loss), failed dials \(failedDials): \(couples.count { $0.cards != nil }) of \(count) finish; "
                + "medians: code \(median(couples.map { $0.code ?? .infinity })) s, "
                + "names \(median(couples.map { $0.names ?? .infinity })) s, "
                + "60 KB pictures \(median(couples.map { $0.cards ?? .infinity })) s")
        failures += couples.flatMap(\.failures)
    }
    for failure in failures { print(failure) }
    return failures.isEmpty && room.tally.wrong == 0
}

/// Each cell has as many device-hours as `HOURS` in a room of 200.
func measureCarried() throws {
    guard let table = CommandLine.arguments.dropFirst(2).first else { fail(usage) }
    let folder = URL(filePath: table).deletingLastPathComponent()
    let clips = try String(contentsOfFile: table, encoding: .utf8).split(separator: "\n")
        .map { $0.split(separator: "\t") }.filter { $0.count > 2 && $0[1] == "other" }
    let deviceHours = 200 * Double(max(1, number(at: 3, or: 5)))
    for (name, words) in [("walking", ["walk", "stairs"]), ("wrist", ["wrist"])] {
        let recordings = try clips.filter { $0[2].split(separator: "-").contains { words.contains(String($0)) } }
            .map { try RecordingReader(path: folder.appending(path: $0[0]).path).readAll() }
        guard !recordings.isEmpty else { fail("\(table) lists no \(name) recordings.") }
        for size in [2, 10, 200] {
            for listening in CarriedRoom.Listening.allCases {
                let room = CarriedRoom(
                    seed: UInt64(number(at: 4, or: 1)), devices: size, listening: listening, recordings: recordings)
                room.run(seconds: 3600 * deviceHours / Double(size))
                print(
                    "\(name), \(size) devices, high \(listening): \((Double(room.shakes) / deviceHours).fixed(2)) shakes",
                    "and \((Double(room.questions) / deviceHours).fixed(3)) questions an hour on each device")
            }
        }
    }
}

func runFaults() -> Bool {
    let runs = number(at: 2, or: 100_000)
    let first = number(at: 3, or: 0)
    var (failed, stored, withImpostors, withMiddle) = (0, 0, 0, 0)
    for seed in first..<first + runs {
        let world = Ordeal(seed: UInt64(seed)).world
        stored += world.devices.reduce(0) { $0 + $1.disk.count }
        if world.devices.contains(where: { $0.forger != nil }) { withImpostors += 1 }
        if world.middle != nil { withMiddle += 1 }
        guard let failure = world.audit.failures.first else { continue }
        failed += 1
        print("seed \(seed): \(failure)")
    }
    print(
        "\(runs) runs, \(withImpostors) with impostors, \(withMiddle) with a device in between; "
            + "\(stored) cards stored; \(failed) runs failed")
    return failed == 0
}

func replay() -> Bool {
    let world = Ordeal(seed: UInt64(number(at: 2))).world
    let told = world.devices.flatMap { device in device.reports.map { ($0.time, "\(device.name) \($0.report)") } }
    for (time, line) in told.sorted(by: { $0.0 < $1.0 }) { print(time.fixed(3), line) }
    for failure in world.audit.failures { print(failure) }
    return world.audit.failures.isEmpty
}

do {
    switch CommandLine.arguments.dropFirst().first {
    case "rooms": exit(try measureRooms() ? 0 : 1)
    case "radio": exit([false, true].map(measureRadio).contains(false) ? 1 : 0)
    case "carried": try measureCarried()
    case "faults": exit(runFaults() ? 0 : 1)
    case "replay": exit(replay() ? 0 : 1)
    default: fail(usage)
    }
} catch {
    fail("\(error)")
}
