import PeerLinks
import ShakeStore
import ShakeSystem

extension Engine {
    /// The public options, and what only the command and the benchmarks set.
    package struct Setup: Sendable {
        package var options: ShakeDevice.Options
        /// Given instead of the stored profile.
        package var profile: Profile?
        package var endsAfterOneShake = false
        package var endsWithReplay = true
        /// Ways to meet besides the local network, such as a broker.
        package var moreWays: @EventLoop () throws -> [any MeetingWay] = { [] }

        package init(options: ShakeDevice.Options, profile: Profile? = nil) {
            self.options = options
            self.profile = profile
        }
    }

    /// There is nothing to give, though the device is meant to give something.
    package struct NoProfile: Error, CustomStringConvertible {
        package var description: String {
            "There is no profile to give. Pass one, or store one with `shakematch profile set --name NAME`."
        }
    }

    package struct NothingToShare: Error, CustomStringConvertible {
        package var description: String { "The profile has none of the fields that are to be shared." }
    }

    /// What other commands may change in the store while the device runs.
    struct Preferences: Sendable {
        let profile: Profile?
        let blocked: Set<String>

        init(for setup: Setup, in store: ContactStore) throws {
            blocked = try store.blockedDevices()
            guard setup.options.share != [] else {
                profile = nil
                return
            }
            guard let whole = try setup.profile ?? store.ownProfile() else { throw NoProfile() }
            try whole.validate()
            let shared = setup.options.share.map(whole.sharing) ?? whole
            profile = shared == Profile() ? nil : shared
        }
    }

    /// What a device reads from disk before it starts.
    struct Belongings: Sendable {
        let recording: SurveyedRecording?
        let folder: DataFolder
        let storage: Storage
        let preferences: Preferences
        let key: DeviceKey

        init(for setup: Setup) throws {
            if case .replay(let replay) = setup.options.motion.kind {
                recording = try SurveyedRecording(replay, sensitivity: setup.options.sensitivity)
            } else {
                recording = nil
            }
            folder = try DataFolder(locking: setup.options.dataFolder)
            storage = try Storage(folder: folder.path)
            preferences = try Preferences(for: setup, in: storage.store)
            if preferences.profile == nil, setup.options.share != [] { throw NothingToShare() }
            key = try DeviceKey(storedAt: folder.keyPath)
        }
    }
}

extension ShakeDevice.Options {
    package var networkConfiguration: LocalNetwork.Configuration {
        var configuration = LocalNetwork.Configuration(serviceType: "_shakematch._tcp")
        configuration.scope = room
        configuration.listen = listen
        configuration.peers = peers
        configuration.discovery = discovery
        configuration.allowedInterfaces = allowedInterfaces
        configuration.deniedInterfaces = deniedInterfaces
        return configuration
    }
}
