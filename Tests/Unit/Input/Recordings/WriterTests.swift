import Glibc
import ShakeMotion
import ShakeRecordings
import ShakeSystem
import ShakeTestSupport
import Testing

@Suite struct WriterTests {
    let folder: ScratchFolder

    init() throws {
        folder = try ScratchFolder()
    }

    @Test(arguments: ["a.csv", "a.csv.gz"])
    func readsBackWhatWasWrittenEvenBeforeTheEnd(name: String) throws {
        var generator = SeededGenerator(seed: 1)
        var samples = randomSamples(200, using: &generator)
        for index in samples.indices.dropFirst() { samples[index].rotationRate = samples[index].acceleration / 3 }
        let path = "\(folder.path)/\(name)"
        let writer = try RecordingWriter(
            path: path, description: ["device: two\n1,2,3,4 lines"], hasGyroscope: true, timeOffset: 1.8e9)
        try samples.forEach(writer.append)

        let early = try RecordingReader(path: path).readAll()
        #expect(isClose(early, Array(samples.prefix(early.count))))
        #expect(samples[samples.count - 1].time - samples[early.count - 1].time < 1)
        try writer.finish()
        let reader = try RecordingReader(path: path)
        #expect(try isClose(reader.readAll(), samples))
        #expect(reader.startTime == 1.8e9 && reader.warnings == [])
    }

    @Test func replayingGivesTheSameShakes() throws {
        var live = try RecordingReader(path: projectPath("Samples/Recordings/shake-aiko.csv")).readAll()
        for index in live.indices { live[index].acceleration *= 8191.0 / 8192 }
        let writer = try RecordingWriter(path: folder.path + "/a.csv", description: [], hasGyroscope: false)
        try live.forEach(writer.append)
        try writer.finish()
        let shakes = ShakeDetector.shakes(in: try RecordingReader(path: folder.path + "/a.csv").readAll())
        #expect(shakes.count == 1 && shakes.map(\.detected) == ShakeDetector.shakes(in: live).map(\.detected))
    }

    @Test func leavesAnExistingFileAlone() throws {
        let path = folder.path + "/a.csv"
        try RecordingWriter(path: path, description: [], hasGyroscope: false).finish()
        #expect(throws: SystemError("write \(path)", code: EEXIST)) {
            try RecordingWriter(path: path, description: [], hasGyroscope: false)
        }
    }
}
