// Runs the production matcher under virtual time. Docs/matching.md has the commands and the figures.
import FoundationEssentials
import Glibc
import ShakeMotion
import ShakeRecordings
import ShakeSimulator
import ShakeSystem

let usage = """
    Usage: ShakeSimulate room ROW [ATTEMPTS [SEED [PAIRS.tsv]]]   one row, 1 to 4, of the table of rooms
           ShakeSimulate radio [ATTEMPTS [SEED]]                  row 1 by Bluetooth, and two devices alone
           ShakeSimulate faults [RUNS [FIRST_SEED]]               seeded runs in which everything goes wrong
           ShakeSimulate replay SEED                              what each user was told in one such run
    """

struct Row {
    var devices: Int
    var gap: Double
    var falseShakes: Double
    var shakes: Int
    var right: Double
    var wrong: Double
}

let rows = [
    Row(devices: 10, gap: 60, falseShakes: 0.5, shakes: 1, right: 0.85, wrong: 0.003),
    Row(devices: 200, gap: 20, falseShakes: 4, shakes: 3, right: 0.95, wrong: 0.001),
    Row(devices: 200, gap: 6, falseShakes: 4, shakes: 3, right: 0.9, wrong: 0.003),
    Row(devices: 200, gap: 6, falseShakes: 4, shakes: 1, right: 0.8, wrong: 0.001),
]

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

func describe(_ tally: Room.Tally) -> String {
    let right = (1...3).map { (100 * tally.rightShare(within: $0)).fixed(1) + "%" }.joined(separator: ", ")
    return "right partner after 1, 2, 3 shakes: \(right) of \(tally.couples); "
        + "wrong: \((100 * tally.wrongShare).fixed(3))% (\(tally.wrong) of \(tally.exchanges) exchanges)"
}

func measureRoom() throws -> Bool {
    guard (1...rows.count).contains(number(at: 2)) else { fail(usage) }
    let row = rows[number(at: 2) - 1]
    let pairs = number(at: 2) == 4 ? try CommandLine.arguments.dropFirst(5).flatMap(recordings) : []
    guard number(at: 2) != 4 || !pairs.isEmpty else { fail("Row 4 needs a table that lists `together` pairs.") }
    let room = Room(seed: UInt64(number(at: 4, or: 1)), devices: row.devices, recordings: pairs)
    room.run(attempts: number(at: 3, or: 10_000), every: row.gap, falseShakesAnHour: row.falseShakes)
    print("shakematch   \(describe(room.tally))\nsimple rule  \(describe(room.simpleRule))")
    for failure in room.world.audit.failures { print(failure) }
    return room.world.audit.failures.isEmpty && room.tally.rightShare(within: row.shakes) >= row.right
        && room.tally.wrongShare <= row.wrong
}

func measureRadio() -> Bool {
    let row = rows[0]
    let attempts = number(at: 2, or: 10_000)
    let room = Room(seed: UInt64(number(at: 3, or: 1)), devices: row.devices, hasRadio: true)
    room.run(attempts: attempts, every: row.gap, falseShakesAnHour: row.falseShakes)
    print("\(row.devices) devices, \(describe(room.tally))")
    var failures = room.world.audit.failures
    for (loss, failedDials) in [(0, 0), (0.3, 0), (0.3, 0.2)] {
        let couples = (0..<UInt64(max(attempts / 40, 1))).map {
            Couple(seed: $0, loss: loss, failedDials: failedDials, pictureBytes: 60_000)
        }
        let names = couples.map { $0.names ?? .infinity }.sorted()
        let cards = couples.map { $0.cards ?? .infinity }.sorted()
        print(
            "2 devices, loss \(loss), failed dials \(failedDials): names in \(names[names.count / 2].fixed(1)) s (median), "
                + "\(names.count { $0 <= 5 }) of \(names.count) within 5 s, \(names.count(where: \.isInfinite)) never; "
                + "60 KB pictures in \(cards[cards.count / 2].fixed(1)) s")
        failures += couples.flatMap(\.failures)
    }
    for failure in failures { print(failure) }
    return failures.isEmpty && room.tally.wrongShare <= row.wrong
}

func runFaults() -> Bool {
    let runs = number(at: 2, or: 100_000)
    let first = number(at: 3, or: 0)
    var failed = 0
    var stored = 0
    var unconfirmed = 0
    for seed in first..<first + runs {
        let world = Ordeal(seed: UInt64(seed)).world
        for device in world.devices {
            stored += device.disk.count
            unconfirmed += device.reports.count { if case .failed(.unconfirmed, _) = $0.report { true } else { false } }
        }
        guard let failure = world.audit.failures.first else { continue }
        failed += 1
        print("seed \(seed): \(failure)")
    }
    print("\(runs) runs, \(stored) profiles stored, \(unconfirmed) unconfirmed, \(failed) runs failed")
    return failed == 0
}

func replay() -> Bool {
    let world = Ordeal(seed: UInt64(number(at: 2))).world
    let told = world.devices.flatMap { device in device.reports.map { ($0.time, "\(device.key) \($0.report)") } }
    for (time, line) in told.sorted(by: { $0.0 < $1.0 }) { print(time.fixed(3), line) }
    for failure in world.audit.failures { print(failure) }
    return world.audit.failures.isEmpty
}

do {
    switch CommandLine.arguments.dropFirst().first {
    case "room": exit(try measureRoom() ? 0 : 1)
    case "radio": exit(measureRadio() ? 0 : 1)
    case "faults": exit(runFaults() ? 0 : 1)
    case "replay": exit(replay() ? 0 : 1)
    default: fail(usage)
    }
} catch {
    fail("\(error)")
}
