import FoundationEssentials
import ShakeMotion
import ShakeRecordings
import ShakeSystem
import ShakeTestSupport
import Testing

/// Small files that between them reach every parser.
private func fuzzSeeds() throws -> [String] {
    try FileManager.default.subpathsOfDirectory(atPath: projectPath("Tests/Fuzz/Seeds"))
        .filter { $0.hasPrefix("Recording") && $0.contains("/") }
}

@Suite struct PropertyTests {
    @Test(arguments: 0..<60 as Range<UInt64>)
    func anyDialectGivesTheCleanResult(seed: UInt64) throws {
        var generator = SeededGenerator(seed: seed)
        func pick<Choice>(_ choices: Choice...) -> Choice { choices[Int(generator.next() % UInt64(choices.count))] }
        let samples = randomSamples(25, using: &generator)
        let order = [0, 1, 2, 3].shuffled(using: &generator)
        let (delimiter, mark) = pick((",", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ","))
        let (minus, quote, newline) = (pick("-", "−"), pick("", "\""), pick("\n", "\r\n", "\r"))
        let (unit, scale) = pick(("g", 1.0), ("m/s^2", 9.80665), ("m/s²", 9.80665))
        let clocks: [(Double) -> String] = [
            { $0.fixed(3) }, { (1.7e12 + $0 * 1000).fixed(0) }, { "12:30:" + (10 + $0).fixed(3) },
        ]
        let (timeName, time) = pick(("time (s)", clocks[0]), ("timestamp", clocks[1]), ("time", clocks[2]))
        func line(_ cells: [String]) -> String { order.map { quote + cells[$0] + quote }.joined(separator: delimiter) }

        let names = [timeName] + ["x", "y", "z"].map { "Acceleration \($0) (\(unit))" }
        var lines: [String] = pick([], [""], ["Walk, 3 May", "# by x, y and z"])
        lines.append(line(pick(names, names.map { $0.uppercased() })))
        for sample in samples {
            let cells = [time(sample.time)] + (0..<3).map { (sample.acceleration[$0] * scale).fixed(6) }
            let row = line(cells.map { $0.replacing(".", with: mark).replacing("-", with: minus) })
            lines += pick([row], [row], [row, row], [row, ""], ["# note", row])
        }
        let text = lines.joined(separator: newline) + pick("", newline, newline + "1")
        let wide: [UInt8] = ("\u{FEFF}" + text).utf16.flatMap { [UInt8($0 & 0xFF), UInt8($0 >> 8)] }
        let bytes = pick(Array(text.utf8), Array(("\u{FEFF}" + text).utf8), wide)
        let packed = try #require(gzipped(bytes))
        #expect(try isClose(Reading(bytes: pick(bytes, packed)).samples, samples))
    }

    @Test(arguments: 0..<30 as Range<UInt64>)
    func jsonCutAnywhereGivesTheWholeRecordsBeforeTheCut(seed: UInt64) throws {
        var generator = SeededGenerator(seed: seed)
        let samples = randomSamples(12, using: &generator)
        let records = samples.map { sample in
            let values = [sample.time] + (0..<3).map { sample.acceleration[$0] }
            var members = zip(["t", "gFx", "gFy", "gFz"], values).map {
                Bool.random(using: &generator) ? "\"\($0)\":\($1)" : " \"\($0)\" : \"\($1)\""
            }
            members.append(#""note": "a \"b\" \u00e9""#)
            return "{" + members.shuffled(using: &generator).joined(separator: ",") + "}"
        }
        let text = seed % 2 == 0 ? records.joined(separator: "\n") : "[\n" + records.joined(separator: ",\n") + "]"
        let kept = text.prefix(Int.random(in: text.count / 2...text.count, using: &generator))
        #expect(try isClose(Reading(String(kept)).samples, Array(samples.prefix(kept.count { $0 == "}" }))))
    }

    @Test(arguments: 0..<20 as Range<UInt64>)
    func eventLogsGiveWhatTheDeviceSent(seed: UInt64) throws {
        var generator = SeededGenerator(seed: seed)
        let samples = randomSamples(20, using: &generator)
        var evemu = "N: ST LIS3LV02DL Accelerometer\nI: 0019 0000 0000 0000\nB: 03 07 00\n"
        var evtest = "Input device name: \"ST LIS3LV02DL Accelerometer\"\n  Event type 3 (EV_ABS)\n"
        for code in 0..<3 { evtest += "    Event code \(code) (ABS)\n      Value 0\n" }
        for sample in samples {
            let time = (1_700_000_000 + sample.time).fixed(6)
            for code in [0, 1, 2].shuffled(using: &generator) {
                let value = Int((sample.acceleration[code] * 1000).rounded())
                evemu += "E: \(time) 0003 000\(code) \(value)\t# EV_ABS\n"
                evtest += "Event: time \(time), type 3 (EV_ABS), code \(code) (ABS), value \(value)\r\n"
            }
            evemu += "E: \(time) 0000 0000 0000\n"
            evtest += "Event: time \(time), -------------- SYN_REPORT ------------\r\n"
        }
        #expect(try isClose(Reading(evemu + "E: 17").samples, samples))
        #expect(try isClose(Reading(evtest + "Event: time 17").samples, samples))
    }

    @Test(arguments: try fuzzSeeds())
    func damagedFilesGiveAnErrorOrSoundSamples(name: String) throws {
        let whole = [UInt8](try Data(contentsOf: URL(filePath: projectPath("Tests/Fuzz/Seeds/\(name)"))))
        #expect(try Reading(bytes: whole).samples.count >= 2)
        for seed in 0..<40 as Range<UInt64> {
            var generator = SeededGenerator(seed: seed)
            var bytes = whole
            let start = Int.random(in: bytes.indices, using: &generator)
            let end = min(bytes.count, start + Int.random(in: 0...4, using: &generator))
            bytes.replaceSubrange(start..<end, with: whole.shuffled(using: &generator).prefix(Int(seed % 4)))
            do {
                let reading = try Reading(bytes: bytes)
                #expect(reading.times.first == 0 && reading.times == reading.times.sorted(), "seed \(seed)")
                #expect(reading.samples.allSatisfy { $0.acceleration.sum().isFinite }, "seed \(seed)")
            } catch {
                #expect(error.description.hasPrefix("Cannot read test"), "seed \(seed)")
            }
        }
    }
}
