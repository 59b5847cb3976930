/// Why a link ended before either side had closed it.
package enum LinkError: Error, Equatable, CustomStringConvertible {
    /// The pipe underneath failed, for this reason.
    case broken(String)
    /// The peer hung up without ending the TLS session, so something may be missing.
    case cutShort
    case silent(seconds: Int)
    case garbled(String)
    case otherProtocol
    case oversized(bytes: Int, limit: Int)
    /// Another device answered, or we did.
    case wrongPeer(isOurselves: Bool)
    case notReading
    case crowdedOut
    case unexpected

    /// Completes a sentence such as "Dropped the link to X: ...".
    package var description: String {
        switch self {
        case .broken(let reason): reason
        case .cutShort: "it hung up"
        case .silent(let seconds): "it was silent for \(seconds) s"
        case .garbled(let detail): "what it sent was garbled (\(detail))"
        case .otherProtocol: "it speaks another protocol, or another version of this one"
        case .oversized(let bytes, let limit): "a frame of \(bytes) bytes is too large (the limit is \(limit))"
        case .wrongPeer(let isOurselves): isOurselves ? "it leads back to this device" : "another device is there"
        case .notReading: "it stopped reading what we send"
        case .crowdedOut: "too many connections are open"
        case .unexpected: "it dialed while this device was not expecting anyone"
        }
    }
}
