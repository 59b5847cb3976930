/// "Did you mean ...?" for the known word nearest to a mistyped one, if any is near.
func suggestion(for typed: String, among known: [String]) -> String? {
    let typed = String(typed.lowercased().prefix(64))
    let nearest = known.map { ($0, editDistance(Array(typed), Array($0))) }.min { $0.1 < $1.1 }
    let close = nearest.flatMap { $0.1 <= (typed.count > 5 ? 2 : 1) ? $0.0 : nil }
    let completed = known.first { typed.count >= 4 && ($0.hasPrefix(typed) || typed.hasPrefix($0)) }
    return (close ?? completed).map { "Did you mean `\($0)`?" }
}

/// Insertions, deletions, replacements and swaps of neighbours each count one.
private func editDistance(_ a: [Character], _ b: [Character]) -> Int {
    var table = (0...a.count).map { row in (0...b.count).map { column in row + column } }
    for i in a.indices {
        for j in b.indices {
            var best = min(table[i][j + 1] + 1, table[i + 1][j] + 1, table[i][j] + (a[i] == b[j] ? 0 : 1))
            if i > 0, j > 0, a[i] == b[j - 1], a[i - 1] == b[j] { best = min(best, table[i - 1][j - 1] + 1) }
            table[i + 1][j + 1] = best
        }
    }
    return table[a.count][b.count]
}
