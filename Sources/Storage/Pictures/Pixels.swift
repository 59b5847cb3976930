/// An image as rows of red, green and blue bytes.
struct Pixels {
    let width: Int
    let height: Int
    var bytes: [UInt8]

    init(width: Int, height: Int) {
        self.width = width
        self.height = height
        bytes = [UInt8](repeating: 0, count: width * height * 3)
    }

    /// Averages square blocks, the smallest that bring the longer side within `side`.
    func shrunk(toFit side: Int) -> Pixels {
        let factor = (max(width, height) + side - 1) / side
        guard factor > 1 else { return self }
        let across = min(factor, width)
        let down = min(factor, height)
        var small = Pixels(width: width / across, height: height / down)
        bytes.withUnsafeBufferPointer { source in
            for pixel in 0..<small.width * small.height {
                let corner = (pixel / small.width * down * width + pixel % small.width * across) * 3
                var red = 0
                var green = 0
                var blue = 0
                for row in 0..<down {
                    var at = corner + row * width * 3
                    let end = at + across * 3
                    while at < end {
                        red += Int(source[at])
                        green += Int(source[at + 1])
                        blue += Int(source[at + 2])
                        at += 3
                    }
                }
                small.bytes[pixel * 3] = UInt8(red / (across * down))
                small.bytes[pixel * 3 + 1] = UInt8(green / (across * down))
                small.bytes[pixel * 3 + 2] = UInt8(blue / (across * down))
            }
        }
        return small
    }

    /// Turns and mirrors the image as Exif's orientation, from 1 to 8, asks.
    func oriented(_ orientation: Int) -> Pixels {
        guard orientation != 1 else { return self }
        let swapsSides = orientation >= 5
        let mirrorsX = [2, 3, 7, 8].contains(orientation)
        let mirrorsY = [3, 4, 6, 7].contains(orientation)
        var upright = swapsSides ? Pixels(width: height, height: width) : Pixels(width: width, height: height)
        for pixel in 0..<width * height {
            let (row, column) = pixel.quotientAndRemainder(dividingBy: upright.width)
            let (x, y) = swapsSides ? (row, column) : (column, row)
            let source = ((mirrorsY ? height - 1 - y : y) * width + (mirrorsX ? width - 1 - x : x)) * 3
            upright.bytes[pixel * 3] = bytes[source]
            upright.bytes[pixel * 3 + 1] = bytes[source + 1]
            upright.bytes[pixel * 3 + 2] = bytes[source + 2]
        }
        return upright
    }
}
