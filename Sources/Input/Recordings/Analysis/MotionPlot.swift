import Glibc
import ShakeMotion
import ShakeSystem

/// Draws recordings as an SVG picture: for each, the three axes against time, with its shakes marked, and
/// below them the detector's score against its threshold.
package enum MotionPlot {
    package struct Panel {
        fileprivate let title: String
        fileprivate let survey: MotionSurvey
        fileprivate let curves: [[MotionEnvelope.Point]]

        /// Nil unless the survey kept an envelope.
        package init?(_ survey: MotionSurvey, title: String) {
            guard let envelope = survey.envelope else { return nil }
            self.title = title.count > 50 ? "..." + title.suffix(47) : title
            self.survey = survey
            curves = (0..<3).map(envelope.points)
        }
    }

    private static let width = 880
    private static let panelHeight = 410
    /// The edges of the area that the curves take.
    private static let left = 56.0
    private static let right = 856.0
    private static let top = 72.0
    private static let bottom = 284.0
    /// The strip for the score, and the margins over the threshold that it spans.
    private static let scoreTop = 322.0
    private static let scoreBottom = 392.0
    private static let margins = -12.0...12.0
    /// These stay apart for the colour-blind.
    private static let axes = [("x", "#0072b2"), ("y", "#d55e00"), ("z", "#009e73")]
    private static let ink = "#1f2328"
    private static let faintInk = "#59636e"
    private static let shakeFill = "#fff1c2"
    private static let shakeInk = "#8a6100"

    package static func svg(of panels: [Panel]) -> String {
        let height = panelHeight * panels.count
        let summary = panels.map { "\($0.title): \($0.survey.verdict)" }.joined(separator: "; ")
        let groups = panels.enumerated().flatMap { index, panel in
            ["<g transform=\"translate(0 \(index * panelHeight))\">"] + elements(of: panel) + ["</g>"]
        }
        return """
            <svg xmlns="http://www.w3.org/2000/svg" width="\(width)" height="\(height)" \
            viewBox="0 0 \(width) \(height)" role="img" font-family="Helvetica, Arial, sans-serif" font-size="12">
            <title>\(escaped(summary))</title>
            <rect width="\(width)" height="\(height)" rx="8" fill="#fff"/>
            \(groups.joined(separator: "\n"))
            </svg>

            """
    }

    private static func elements(of panel: Panel) -> [String] {
        let values = panel.curves.joined().map(\.value)
        let low = min(values.min() ?? 0, -1)
        let high = max(values.max() ?? 0, 1)
        let margin = (high - low) * 0.05
        let x = Scale(values: 0...max(panel.survey.seconds, 0.1), from: left, to: right)
        let y = Scale(values: low - margin...high + margin, from: bottom, to: top)
        let curves = zip(panel.curves, axes).map { curve, axis in
            let points = curve.map { "\(x($0.time).fixed(1)),\(y($0.value).fixed(1))" }.joined(separator: " ")
            return "<polyline fill=\"none\" stroke=\"\(axis.1)\" stroke-width=\"1.3\" stroke-opacity=\"0.9\" "
                + "stroke-linejoin=\"round\" points=\"\(points)\"/>"
        }
        let shakes = panel.survey.shakes
        let bands = shakes.map { box(x($0.start), top, max(1, x($0.end) - x($0.start)), bottom - top, shakeFill) }
        return heading(of: panel) + bands + grid(x: x, y: y) + curves + detections(shakes, x: x)
            + score(of: panel, x: x)
    }

    private static func score(of panel: Panel, x: Scale) -> [String] {
        let y = Scale(values: margins, from: scoreBottom, to: scoreTop)
        // Where nothing moved there is no score, and the line breaks.
        let longestStep = max(0.2, 2 * (panel.survey.margins?.width ?? 0))
        var previous = -Double.infinity
        let course = (panel.survey.margins?.points(ofAxis: 0) ?? []).map { point in
            defer { previous = point.time }
            let height = y(min(max(point.value, margins.lowerBound), margins.upperBound))
            return "\(point.time - previous > longestStep ? "M" : "L")\(x(point.time).fixed(1)) \(height.fixed(1))"
        }
        let strip = [
            box(left, scoreTop, right - left, y(0) - scoreTop, shakeFill + "80"),
            box(left, y(0), right - left, scoreBottom - y(0), "#0000000a"),
            box(left, y(0) - 0.5, right - left, 1, shakeInk),
            text("score", left - 8, y(0) + 4, faintInk, "text-anchor=\"end\""),
            text("threshold", right - 6, y(0) - 5, shakeInk, "text-anchor=\"end\""),
            "<path d=\"\(course.joined())\" fill=\"none\" stroke=\"\(ink)\" stroke-width=\"1.5\"/>",
        ]
        guard let miss = panel.survey.nearMiss else { return strip }
        let centre = min(max(x(miss.time), left + 110), right - 180)
        let label = "nearest at \(miss.time.fixed(2)) s: \(miss.reason.words)"
        return strip + [
            box(x(miss.time) - 0.5, scoreTop + 20, 1, scoreBottom - scoreTop - 20, faintInk),
            text(label, centre, scoreTop + 15, ink, "text-anchor=\"middle\""),
        ]
    }

    private static func heading(of panel: Panel) -> [String] {
        let legend = axes.enumerated().flatMap { index, axis in
            let start = right - 200 + Double(index) * 46
            return [box(start, 23, 18, 3, axis.1), text(axis.0, start + 23, 28, ink)]
        }
        return legend + [
            box(right - 58, 18, 18, 13, shakeFill), text("shake", right - 35, 28, ink),
            text(panel.title, left, 28, ink, "font-size=\"15\" font-weight=\"bold\""),
            text("\(panel.survey.verdict) in \(panel.survey.facts)", left, 46, faintInk),
        ]
    }

    private static func grid(x: Scale, y: Scale) -> [String] {
        let rows = y.ticks(about: 6).flatMap { value, label in
            [
                box(left, y(value) - 0.5, right - left, 1, value == 0 ? "#0003" : "#0001"),
                text("\(label) g", left - 8, y(value) + 4, faintInk, "text-anchor=\"end\""),
            ]
        }
        let columns = x.ticks(about: 10).flatMap { value, label in
            [
                box(x(value) - 0.5, bottom, 1, 5, faintInk),
                text("\(label) s", x(value), bottom + 19, faintInk, "text-anchor=\"middle\""),
            ]
        }
        return rows + columns + [box(left, bottom, right - left, 1, faintInk)]
    }

    /// A line at each detection, labelled where there is room.
    private static func detections(_ shakes: [Shake], x: Scale) -> [String] {
        var elements: [String] = []
        var lastLine = -Double.infinity
        var lastLabel = -Double.infinity
        for shake in shakes where x(shake.detected) - lastLine >= 6 {
            lastLine = x(shake.detected)
            let course = "M\(lastLine.fixed(1)) \(top - 3)V\(bottom)"
            elements.append("<path d=\"\(course)\" stroke=\"\(shakeInk)\" stroke-dasharray=\"4 3\"/>")
            let centre = min(max(lastLine, left + 50), right - 50)
            guard centre - lastLabel >= 130 else { continue }
            lastLabel = centre
            let label = "detected at \(shake.detected.fixed(2)) s"
            elements.append(text(label, centre, top - 8, shakeInk, "text-anchor=\"middle\""))
        }
        return elements
    }

    private static func box(_ x: Double, _ y: Double, _ width: Double, _ height: Double, _ fill: String) -> String {
        "<rect x=\"\(x.fixed(1))\" y=\"\(y.fixed(1))\" width=\"\(width.fixed(1))\" height=\"\(height.fixed(1))\" "
            + "fill=\"\(fill)\"/>"
    }

    private static func text(_ text: String, _ x: Double, _ y: Double, _ fill: String, _ style: String = "") -> String {
        "<text x=\"\(x.fixed(1))\" y=\"\(y.fixed(1))\" fill=\"\(fill)\" \(style)>\(escaped(text))</text>"
    }

    private static func escaped(_ text: String) -> String {
        let entities: [Unicode.Scalar: String] = ["&": "&amp;", "<": "&lt;", ">": "&gt;"]
        return text.printable(first: .max).unicodeScalars.map { entities[$0] ?? String($0) }.joined()
    }

    /// Maps values onto a stretch of the picture.
    private struct Scale {
        let values: ClosedRange<Double>
        let from: Double
        let to: Double

        private var span: Double { values.upperBound - values.lowerBound }

        func callAsFunction(_ value: Double) -> Double { from + (value - values.lowerBound) / span * (to - from) }

        /// Round values, a step of 1, 2 or 5 times a power of ten apart.
        func ticks(about count: Double) -> [(value: Double, label: String)] {
            let power = pow(10, floor(log10(span / count)))
            let step = [1, 2, 5].map { $0 * power }.first { span / $0 <= count * 1.3 } ?? 10 * power
            let decimals = max(0, Int(-floor(log10(step) + 1e-9)))
            return stride(from: Int(ceil(values.lowerBound / step)), through: Int(values.upperBound / step), by: 1).map
            {
                (Double($0) * step, (Double($0) * step).fixed(decimals))
            }
        }
    }
}
