import ShakeEvdev
import ShakeMotion

/// Tells a file's format from its content, and sets up the decoder for it.
struct Formats {
    private static let mostEntriesTried = 20

    let options: RecordingOptions
    let warnings: Warnings
    /// The file in an archive that is being read.
    private(set) var entry: String?

    mutating func open(_ stored: StoredBytes, named name: String) throws(RecordingProblem) -> any SampleDecoder {
        let stream = stored.stream()
        if ZipArchive.recognizes(try stream.head()) {
            return try open(ZipArchive(stored.isPipe ? StoredBytes(copying: stream) : stored))
        }
        let text = try stream.decodedText()
        let source = try mixesSensors(text) && stored.isPipe ? StoredBytes(copying: text) : stored
        let reopen = { () throws(RecordingProblem) in try source.stream().decodedText() }
        return try open(source === stored ? text : reopen(), named: SensorName(path: name), reopen: reopen)
    }

    private func mixesSensors(_ text: ByteStream) throws(RecordingProblem) -> Bool {
        let head = try text.head()
        return JSONRecords.recognizes(head) && JSONRows.mayMixSensors(head) && !EdgeImpulseRows.recognizes(head)
    }

    private func open(
        _ text: ByteStream, named name: SensorName, reopen: () throws(RecordingProblem) -> ByteStream
    ) throws(RecordingProblem) -> any SampleDecoder {
        if try mixesSensors(text) { return try openMixed(JSONRows.sensors(in: text), reopen: reopen) }
        var request = request(for: name)
        request.faceAxis = RecordingWriter.model(in: try text.head()).map(FaceAxis.init(ofModel:)) ?? .z
        if EdgeImpulseRows.recognizes(try text.head()) {
            return try ScaledTable(EdgeImpulseRows(text, request: request), request: request)
        }
        if JSONRecords.recognizes(try text.head()) {
            return try ScaledTable(JSONRows(text, request: request), request: request)
        }
        if EvdevLog.recognizes(try text.head()) {
            if options != RecordingOptions() {
                warnings.add("An event log has no use for --unit, --counts, --rate or --columns.")
            }
            return try EvdevLog(text, warnings: warnings)
        }
        if BoardRows.recognizes(try text.head()) {
            return try ScaledTable(BoardRows(text, request: request), request: request)
        }
        let rows = try DelimitedRows(text, request: request)
        // Sensor Logger heads every sensor's file alike, so only the name tells them apart.
        if let other = name.otherSensor, options.columns == nil, !options.givesScale,
            rows.plan.names.contains(where: { ColumnName.key($0) == "secondselapsed" })
        {
            throw .otherSensor(other)
        }
        return try ScaledTable(rows, request: request)
    }

    private func openMixed(
        _ sensors: [[UInt8]], reopen: () throws(RecordingProblem) -> ByteStream
    ) throws(RecordingProblem) -> any SampleDecoder {
        func table(_ sensor: [UInt8]?, _ request: TableRequest) throws(RecordingProblem) -> ScaledTable<JSONRows> {
            var request = request
            request.units = request.units ?? (sensor.map(SensorName.init)?.isSensorLoggers == true ? Self.siUnits : nil)
            return try ScaledTable(JSONRows(reopen(), sensor: sensor, request: request), request: request)
        }
        guard let best = SensorName.best(of: sensors, warnings: warnings) else {
            if let other = sensors.compactMap({ SensorName($0).otherSensor }).first { throw .otherSensor(other) }
            return try table(nil, request(for: SensorName([])))
        }
        let acceleration = try table(best, request(for: SensorName(best)))
        guard let gyroscope = sensors.first(where: { SensorName($0).isGyroscope }) else { return acceleration }
        return joining(acceleration) { request throws(RecordingProblem) in try table(gyroscope, request) }
    }

    private mutating func open(_ archive: ZipArchive) throws(RecordingProblem) -> any SampleDecoder {
        let all = try archive.entries()
        if all.contains(where: { $0.path == "xl/workbook.xml" }) { throw .unsupported("an Excel workbook") }
        let files = all.map { (entry: $0, name: SensorName(path: $0.path)) }.filter(\.name.mayHoldSamples)
        let candidates = files.filter { $0.name.otherSensor == nil }.sorted { $0.name.rank < $1.name.rank }
        var firstFailure: (entry: String, problem: RecordingProblem)?
        for (file, name) in candidates.prefix(Self.mostEntriesTried) {
            entry = file.path
            let reopen = { () throws(RecordingProblem) in try archive.stream(file).decodedText() }
            let acceleration: any SampleDecoder
            do {
                acceleration = try open(reopen(), named: name, reopen: reopen)
            } catch {
                // A sensor that the phone lacks leaves an empty file, and other sensors' files have other columns.
                switch error {
                case .empty, .noSamples, .noHeader, .noAcceleration, .noSuchColumns, .nothingInJSON, .unsupported:
                    if name.isAcceleration { firstFailure = firstFailure ?? (file.path, error) }
                    continue
                default: throw error
                }
            }
            if candidates.count(where: { $0.name.rank == name.rank }) > 1 {
                warnings.add("The archive may hold several recordings. Only \(file.path.excerpt) is read.")
            }
            guard let gyroscope = files.first(where: { $0.name.isGyroscope && $0.name.folder == name.folder }) else {
                return acceleration
            }
            return joining(acceleration) { request throws(RecordingProblem) -> ScaledTable<DelimitedRows> in
                let rows = try DelimitedRows(archive.stream(gyroscope.entry).decodedText(), request: request)
                return try ScaledTable(rows, request: request)
            }
        }
        entry = firstFailure?.entry
        throw firstFailure?.problem ?? .nothingInArchive
    }

    private static let siUnits: [Quantity: Unit] = [
        .acceleration: .acceleration(.metresPerSecondSquared), .rotation: .radiansPerSecond,
    ]

    private func request(for name: SensorName) -> TableRequest {
        // Sensor Logger's uncalibrated readings are in g on iOS and in m/s² on Android. Gravity will tell.
        TableRequest(options: options, units: name.isUncalibrated ? [:] : nil, warnings: warnings)
    }

    /// Adds a gyroscope that has a table of its own. Shakes can be found without it, so its faults only warn.
    private func joining(
        _ acceleration: any SampleDecoder, gyroscope: (TableRequest) throws(RecordingProblem) -> some SampleDecoder
    ) -> any SampleDecoder {
        // With times of the user's choosing, the two tables may no longer share a clock.
        guard options.rate == nil, options.columns == nil else { return acceleration }
        do {
            let rotation = try gyroscope(TableRequest(options: .init(), quantity: .rotation, warnings: Warnings()))
            return JoinedTables(acceleration: acceleration, rotation: rotation, warnings: warnings)
        } catch {
            if error != .empty, error != .noSamples { warnings.add("The gyroscope is left out: \(error)") }
            return acceleration
        }
    }
}
