// One device, in a dozen lines. With a recording as its argument it replays that instead of reading a sensor.
import ShakeMatch

var options = ShakeDevice.Options()
if let recording = CommandLine.arguments.dropFirst().first { options.motion = .replay(recording) }
let device = try await ShakeDevice(profile: Profile(userName: "Aiko", userID: "aiko"), options: options)

for await event in device.events {
    switch event {
    case .received(let contact, _, _): print("Met contact number \(contact.id).")
    case .noMatch(let reason): print(reason.advice)
    case .notice(let text): print(text)
    default: break
    }
}
