import ShakeRecordings

/// Any bytes, read as a recording, give a printable error or finite samples whose times rise from zero.
///
/// The format is told from the content, and the length picks the options.
package func checkRecording(_ bytes: [UInt8]) {
    let options: RecordingOptions =
        switch bytes.count % 8 {
        case 0: .init(unit: .g, rate: 50)
        case 1: .init(unit: .milliG, columns: ["1", "2", "3", "4"])
        case 2: .init(rate: 1000, columns: ["x", "y", "z"])
        default: .init()
        }
    do {
        let reader = try RecordingReader(bytes: bytes, name: "fuzz", options: options)
        var survey = MotionSurvey(sensitivity: .high, forPlot: true)
        while let sample = try reader.next() {
            precondition(survey.samples == 0 ? sample.time == 0 : sample.time >= survey.seconds)
            precondition((sample.time + sample.acceleration.sum() + (sample.rotationRate?.sum() ?? 0)).isFinite)
            survey.add([sample])
        }
        survey.finish()
        precondition(survey.samples > 0)
        if bytes.count % 16 == 3, let panel = MotionPlot.Panel(survey, title: "fuzz") {
            _ = MotionPlot.svg(of: [panel])
        }
    } catch {
        precondition(!error.description.utf8.contains { $0 < 0x20 })
    }
}
