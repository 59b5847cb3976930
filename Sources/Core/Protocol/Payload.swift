import FoundationEssentials
import ShakeProfiles

/// What one device gives another. The state machine carries it and never looks inside.
///
/// Its JSON must hold all of it, since that is the only form that a peer without the feature `attachment` takes.
package protocol Payload: Codable, Equatable, Sendable {
    /// The bulky part, such as a picture, which can follow the rest in pieces. At most `Wire.attachmentBytes`.
    var attachment: Data { get set }
    /// Whether the rest is worth keeping if the attachment never comes.
    var isUsefulWithoutAttachment: Bool { get }

    /// Throws if it is past its type's limits.
    func validate() throws
}

/// A payload under way, whose attachment may be still to come.
package struct Parcel: Equatable, Sendable {
    package var payload: any Payload
    /// The size of the attachment that the payload lacks.
    package var missingBytes: Int

    package init(_ payload: any Payload, missingBytes: Int = 0) {
        self.payload = payload
        self.missingBytes = missingBytes
    }

    package var isWhole: Bool { missingBytes == 0 }

    package static func == (left: Parcel, right: Parcel) -> Bool {
        left.missingBytes == right.missingBytes && left.payload.equals(right.payload)
    }
}

extension Payload {
    fileprivate func equals(_ other: any Payload) -> Bool {
        other as? Self == self
    }
}

extension Profile: Payload {
    package var attachment: Data {
        get { userImage ?? Data() }
        set { userImage = newValue.isEmpty ? nil : newValue }
    }

    package var isUsefulWithoutAttachment: Bool { ProfileField.allCases.contains { !texts(of: $0).isEmpty } }
}
