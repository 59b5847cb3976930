import Testing

@testable import ShakeMatchWeb

struct QRCodeTests {
    @Test func theLimitIsTheFormats() {
        #expect(QRCode(repeatElement(65, count: 62))?.size == 33 + 8)
        #expect(QRCode(repeatElement(65, count: 2331))?.size == 177 + 8)
        #expect(QRCode(repeatElement(65, count: 2332)) == nil)
    }

    @Test func wifiNamesAreEscaped() {
        #expect(QRCode.wifiText(name: #"A;b:"c""#, password: #"p\,"#) == #"WIFI:T:WPA;S:A\;b\:\"c\";P:p\\\,;;"#)
        #expect(QRCode.wifiText(name: "Café", password: nil) == "WIFI:T:nopass;S:Café;;")
    }
}
