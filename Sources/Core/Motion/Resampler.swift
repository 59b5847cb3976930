/// Turns unevenly timed samples into evenly spaced points. Each point is the mean, over its own interval, of the line
/// drawn through the samples, so a fast sensor is averaged and a slow one is interpolated.
struct Resampler: Sendable {
    private let interval: Double
    private let origin: Double
    /// How far the line has been followed, in seconds from `origin`, and its value there.
    private var reached = 0.0
    private var value: Vector
    private var area = Vector()
    private var boundary: Double

    /// The first point's interval begins at `origin`, where the line has this `value`.
    init(interval: Double, origin: Double, value: Vector) {
        self.interval = interval
        self.origin = origin
        self.value = value
        boundary = interval
    }

    /// Follows the line towards a later sample, and stops at the first point completed. Call until it returns nil.
    mutating func advance(to time: Double, value target: Vector) -> Vector? {
        let elapsed = time - origin
        guard elapsed >= boundary else {
            area += (value + target) * ((elapsed - reached) / 2)
            reached = elapsed
            value = target
            return nil
        }
        let edge = value + (target - value) * ((boundary - reached) / (elapsed - reached))
        let point = (area + (value + edge) * ((boundary - reached) / 2)) * (1 / interval)
        reached = boundary
        value = edge
        area = Vector()
        boundary += interval
        return point
    }
}
