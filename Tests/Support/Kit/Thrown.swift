/// What the work throws, if it is of this type. `#expect(throws:)` gives that back only from Swift 6.1 on.
package func thrown<Failure: Error>(_ type: Failure.Type, by work: () throws -> Void) -> Failure? {
    do {
        try work()
        return nil
    } catch {
        return error as? Failure
    }
}
