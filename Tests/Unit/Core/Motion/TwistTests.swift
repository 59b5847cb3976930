import Glibc
import ShakeMotion
import Testing

/// Swings of `angle` radians each, from 1 s on, by a device that is otherwise at rest.
private func twisting(
    swings: Int, angle: Double = 1, perSecond: Double = 4, axis: Int = 2, bias: Double = 0, rate: Double = 50
) -> [MotionSample] {
    let seconds = Double(swings) / perSecond
    return Motion.rest.samples(seconds: seconds + 3, rate: rate).map { sample in
        var rotation = SIMD3<Double>(0, 0, bias)
        if (1..<1 + seconds).contains(sample.time) {
            rotation[axis] += angle / 2 * .pi * perSecond * sin(.pi * perSecond * (sample.time - 1))
        }
        return MotionSample(time: sample.time, acceleration: sample.acceleration, rotationRate: rotation)
    }
}

@Suite struct Twists {
    @Test(arguments: [20.0, 100, 1000], [2.5, 4, 6]) func sevenSwingsCount(rate: Double, perSecond: Double) throws {
        let shakes = twisting(swings: 7, perSecond: perSecond, rate: rate).shakes
        try #require(shakes.count == 1)
        #expect(abs(shakes[0].start - 1) < 0.1)
        #expect(abs(shakes[0].end - (1 + 7 / perSecond)) < 0.2)
    }

    @Test(arguments: [0, 0.1, -0.1]) func aLongTwistIsOneGestureDespiteDrift(bias: Double) {
        #expect(twisting(swings: 40, angle: -1.5, bias: bias).shakes.count == 1)
    }

    @Test func tooFewSmallOrSlowSwingsDoNot() {
        #expect(twisting(swings: 6, angle: 2).shakes == [])
        #expect(twisting(swings: 20, angle: 0.6).shakes == [])
        #expect(twisting(swings: 20, angle: 2, perSecond: 1.8).shakes == [])
    }

    @Test func otherAxesAndSpinningDoNot() {
        #expect(twisting(swings: 20, axis: 0).shakes == [])
        #expect(twisting(swings: 20, angle: 0, bias: 12).shakes == [])
    }

    @Test(arguments: [1, 2]) func onlyTheAxisOutOfTheFaceCounts(axis: Int) {
        var samples = twisting(swings: 12, axis: axis)
        for index in samples.indices { samples[index].faceAxis = .y }
        #expect(samples.shakes.count == (axis == 1 ? 1 : 0))
    }

    @Test func twistingWhileShakingIsOneGesture() {
        let shake = Motion.shake(seed: 1, during: 1..<4)
        let both = twisting(swings: 12).map {
            MotionSample(time: $0.time, acceleration: shake.acceleration($0.time), rotationRate: $0.rotationRate)
        }
        #expect(both.shakes.count == 1)
    }
}
