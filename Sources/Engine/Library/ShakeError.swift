import PeerLinks
import ShakeRecordings
import ShakeSensors

/// Why a device could not start, or its contacts could not be read. Its `description` is for a person.
#if hasAttribute(nonexhaustive)
    @nonexhaustive
#endif
public enum ShakeError: Error, Equatable, CustomStringConvertible {
    /// There is no profile to give, or it can't be given.
    case card(CardError)
    /// A name, an address or a value can't be used, for this reason.
    case invalidArgument(String)
    /// Another device is running on this data folder.
    case folderInUse(String)
    /// The sensor or the recording can't be read, for this reason.
    case motion(String)
    /// The port, the key or a way to meet can't be used, for this reason.
    case network(String)
    /// The data folder or a file can't be used, for this reason.
    case storage(String)

    /// What failed and why.
    public var description: String {
        switch self {
        case .card(let error): error.description
        case .folderInUse(let path): DataFolder.InUse(path: path).description
        case .invalidArgument(let text), .motion(let text), .network(let text), .storage(let text): text
        }
    }

    init(_ error: any Error) {
        self =
            switch error {
            case let error as ShakeError: error
            case let error as CardError: .card(error)
            case let error as DataFolder.InUse: .folderInUse(error.path)
            case let error as NetworkError: error.isBadInput ? .invalidArgument("\(error)") : .network("\(error)")
            case is SensorError, is RecordingError: .motion("\(error)")
            default: .storage("\(error)")
            }
    }
}
