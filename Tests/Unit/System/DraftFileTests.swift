import FoundationEssentials
import Glibc
import ShakeSystem
import ShakeTestSupport
import Testing

@Suite struct DraftFileTests {
    let scratch: ScratchFolder

    init() throws { scratch = try ScratchFolder() }

    @Test(arguments: [false, true]) func theEarlierFileStaysUntilTheCommit(needsPath: Bool) throws {
        let path = scratch.path + "/file"
        try DraftFile.save([1], to: path, replacing: false)
        #expect(throws: SystemError("save \(path)", code: EEXIST)) {
            try DraftFile.save([9], to: path, replacing: false)
        }
        for commits in [false, true] {
            let draft = try DraftFile(for: path, replacing: true, needsPath: needsPath)
            try draft.write([2, 3])
            if commits { try draft.commit() }
            draft.discard()
            #expect(try Array(Data(contentsOf: URL(filePath: path))) == (commits ? [2, 3] : [1]))
            #expect(try FileManager.default.contentsOfDirectory(atPath: scratch.path) == ["file"])
        }
    }

    @Test(arguments: [false, true]) func aReleasedDraftLeavesNoDescriptorOrPiece(needsPath: Bool) throws {
        _ = try DraftFile(for: scratch.path + "/dropped", replacing: true, needsPath: needsPath)
        try DraftFile(for: scratch.path + "/kept", replacing: true, needsPath: needsPath).commit()
        let files = FileManager.default
        let open = try files.contentsOfDirectory(atPath: "/proc/self/fd").compactMap {
            try? files.destinationOfSymbolicLink(atPath: "/proc/self/fd/" + $0)
        }
        #expect(!open.isEmpty && !open.contains { $0.hasPrefix(scratch.path) })
        #expect(try files.contentsOfDirectory(atPath: scratch.path) == ["kept"])
    }

    @Test func foldersAreMadeForTheirOwner() throws {
        try makeFolders(scratch.path + "/a//b/", action: "make")
        for path in ["/a", "/a/b"] {
            var status = stat()
            #expect(stat(scratch.path + path, &status) == 0 && status.st_mode & 0o777 == 0o700)
        }
        #expect(throws: SystemError("make", code: ENOTDIR)) { try makeFolders("/dev/null/a", action: "make") }
    }
}
