/// Which of a table's columns hold what, and in which units as far as their names tell.
struct ColumnPlan {
    /// The places in a `Row`.
    enum Slot {
        static var time: Int { 0 }
        /// Each of these is the first of three.
        static var vector: Int { 1 }
        static var gravity: Int { 4 }
        static var rotation: Int { 7 }
        static var count: Int { 10 }

        /// A number this large is damage: more than nanoseconds since 1970, or than any sensor counts.
        static func limit(_ slot: Int) -> Double { slot == time ? 1e20 : 1e9 }
    }

    let names: [String]
    /// The column in each slot.
    private(set) var columns = [Int?](repeating: nil, count: Slot.count)
    private(set) var timeUnit: Unit?
    private(set) var vectorUnit: Unit?
    /// For when neither the names nor gravity settle it.
    private(set) var likelyUnit: AccelerationUnit?
    private(set) var rotationUnit: Unit?
    private(set) var warnings: [String] = []

    /// The columns with one stem.
    private struct Group {
        let stem: String
        var columns: [Int?] = [nil, nil, nil]
        var unit: Unit?
        var kind: ColumnNames.Kind?
        var rank = Int.max
    }

    /// Nil if the names don't include what the request needs. `impliedTime` is a column that the format adds itself.
    init?(names: [String], request: TableRequest, impliedTime: Int? = nil) {
        self.names = names
        let parsed = names.map(ColumnName.init)
        let groups = Self.groups(in: parsed, allowingForeignUnits: request.options.givesScale)
        let keys = Set(parsed.map(\.key))
        let implied = request.units ?? ColumnNames.signatures.first { !keys.isDisjoint(with: $0.names) }?.units ?? [:]
        let rotation = groups.first { $0.kind == .rotation && $0.columns[2] != nil }

        if let chosen = request.options.columns {
            let found = chosen.compactMap { Self.column(called: $0, names: names, parsed: parsed) }
            guard Set(found).count == chosen.count else { return nil }
            let axes = found.suffix(3).map(Optional.some)
            let unit = groups.first { Set($0.columns) == Set(axes) }?.unit ?? parsed[found[found.count - 1]].unit
            fill(Slot.vector, with: axes)
            vectorUnit = unit?.quantity == .acceleration ? unit : implied[.acceleration]
            if found.count == 4 { columns[Slot.time] = found[0] }
        } else if request.quantity == .rotation {
            guard let group = rotation ?? groups.first(where: { $0.kind == .plain }) else { return nil }
            fill(Slot.vector, with: group.columns)
            vectorUnit = group.unit?.quantity == .rotation ? group.unit : implied[.rotation]
        } else {
            guard chooseAcceleration(among: groups, keys: keys, implied: implied[.acceleration]) else { return nil }
        }
        if request.quantity == .acceleration, let rotation, !columns.contains(rotation.columns[0]) {
            fill(Slot.rotation, with: rotation.columns)
            rotationUnit = rotation.unit ?? implied[.rotation]
        }
        chooseTime(among: parsed, options: request.options, implied: impliedTime)
    }

    var hasTime: Bool { columns[Slot.time] != nil }
    var hasZ: Bool { columns[Slot.vector + 2] != nil }

    /// For each column up to the last one used, its slot or -1.
    var slots: [Int] {
        (0...(columns.compactMap { $0 }.max() ?? 0)).map { columns.firstIndex(of: $0) ?? -1 }
    }

    private mutating func fill(_ slot: Int, with axes: [Int?]) {
        columns.replaceSubrange(slot..<slot + 3, with: axes)
    }

    private mutating func chooseAcceleration(among groups: [Group], keys: Set<String>, implied: Unit?) -> Bool {
        let candidates = groups.filter { [.withGravity, .plain, .withoutGravity].contains($0.kind) }
        guard let best = candidates.first(where: { $0.columns[2] != nil }) ?? candidates.first else { return false }
        fill(Slot.vector, with: best.columns)
        vectorUnit = best.unit ?? implied
        if best.stem == "a", !keys.isDisjoint(with: ColumnNames.physicsToolboxHints) {
            likelyUnit = .metresPerSecondSquared
        }
        if best.columns[2] == nil { warnings.append("It has no z column, so it is read as a two-axis sensor.") }
        if candidates.count(where: { $0.rank == best.rank }) > 1, let x = best.columns[0] {
            warnings.append(
                "Of several accelerations, that of \"\(names[x].excerpt)\" is read; --columns picks another.")
        }
        // Sensor Logger passes on Core Motion's user acceleration from a watch under a plain name, in either unit.
        let isFromWatch = best.stem == "acceleration" && keys.isSuperset(of: ["secondselapsed", "quaternionw"])
        if isFromWatch { vectorUnit = nil }
        if best.kind == .withoutGravity || isFromWatch,
            let gravity = groups.first(where: { $0.kind == .gravity && $0.columns[2] != nil }),
            gravity.unit == nil || gravity.unit == vectorUnit
        {
            fill(Slot.gravity, with: gravity.columns)
        }
        return true
    }

    private mutating func chooseTime(among parsed: [ColumnName], options: RecordingOptions, implied: Int?) {
        if columns[Slot.time] == nil, options.columns == nil || options.rate == nil {
            let free = parsed.indices.filter { !columns.contains($0) && $0 != implied }
            let named = ColumnNames.times.flatMap(\.names).lazy.compactMap { name in
                free.first { parsed[$0].key == name }
            }
            let others = free.filter { parsed[$0].timeUnit != nil } + free.filter { parsed[$0].endsInWordForTime }
            columns[Slot.time] = named.first ?? others.first { parsed[$0].isSensorsOwn } ?? others.first ?? implied
        }
        guard let column = columns[Slot.time] else { return }
        if options.rate != nil {
            warnings.append("Times come from --rate, not from the column \"\(names[column].excerpt)\".")
            columns[Slot.time] = nil
        } else {
            timeUnit =
                parsed[column].timeUnit ?? ColumnNames.times.first { $0.names.contains(parsed[column].key) }?.unit
        }
    }

    private static func column(called name: String, names: [String], parsed: [ColumnName]) -> Int? {
        if let number = Int(name) { return number >= 1 && number <= names.count ? number - 1 : nil }
        let key = ColumnName(name).key
        return names.firstIndex(of: name) ?? names.firstIndex { $0.lowercased() == name.lowercased() }
            ?? parsed.firstIndex { $0.key == key && !key.isEmpty }
    }

    /// The stems that have at least an x and a y, best first.
    private static func groups(in parsed: [ColumnName], allowingForeignUnits: Bool) -> [Group] {
        struct Identity: Hashable {
            let stem: String
            let quantity: Quantity?
        }
        var groups: [Identity: Group] = [:]
        for (column, name) in parsed.enumerated() where !name.hasForeignUnit || allowingForeignUnits {
            // After an axis, `ms` is what is left of m/s², not a time.
            let unit = name.unit?.quantity == .time ? nil : name.unit
            for (stem, axis) in name.components {
                let identity = Identity(stem: stem, quantity: unit?.quantity)
                var group = groups[identity] ?? Group(stem: stem, unit: unit)
                // Axes in different units are not one vector.
                if group.columns[axis] == nil, group.unit == unit { group.columns[axis] = column }
                groups[identity] = group
            }
        }
        return groups.values.filter { $0.columns[0] != nil && $0.columns[1] != nil }.map(classified).sorted {
            ($0.rank, $0.columns[0] ?? 0, $0.stem) < ($1.rank, $1.columns[0] ?? 0, $1.stem)
        }
    }

    /// A stated unit outweighs the name: `x (rad/s)` is rotation, and `gx (g)` acceleration.
    private static func classified(_ group: Group) -> Group {
        var group = group
        let table = ColumnNames.vectors
        if let index = table.firstIndex(where: { $0.stems.contains(group.stem) }),
            group.unit == nil || (group.unit?.quantity == .rotation) == (table[index].kind == .rotation)
        {
            group.kind = table[index].kind
            group.unit = group.unit ?? table[index].unit
            group.rank = index * 100 + (table[index].stems.firstIndex(of: group.stem) ?? 0)
        } else if let unit = group.unit {
            group.kind = unit.quantity == .rotation ? .rotation : .plain
        } else if group.stem.hasPrefix("acc") || group.stem.hasSuffix("acc") || group.stem.contains("accel") {
            group.kind = .plain
        }
        return group
    }
}
