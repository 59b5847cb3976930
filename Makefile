PREFIX ?= /usr/local
SWIFT_FLAGS ?=
# Debian's Python, which sees the python3-* packages.
PYTHON ?= /usr/bin/python3
# Where `make deb ARCH=arm64` and `make portability` keep their Debian 13 systems and downloads.
ROOTS ?= /var/cache/shakematch

PROGRAM := .build/release/shakematch
INSTALL_PACKAGES := Packaging/install-packages.sh Packaging/build-packages.txt
SCENES := env SHAKEMATCH=$(PROGRAM) $(PYTHON) -m pytest -q
PYTEST := $(SCENES) --dist loadgroup Tests/EndToEnd
# The default linker prints a warning about a function in Swift's own Foundation that is never called here.
RELEASE := -c release --static-swift-stdlib --disable-local-rpath -Xswiftc -use-ld=lld $(SWIFT_FLAGS)

.DEFAULT_GOAL := build
.PHONY: build demo test lint bench fuzz sanitize reference install uninstall deb archive clean portability
.PHONY: swift test-packages test-heavy test-live test-phones test-system test-arm64 test-debian13

swift:
	@Packaging/install-swift.sh

build: swift
	@$(INSTALL_PACKAGES)
	swift build $(RELEASE) --product shakematch

demo: build
	$(PROGRAM) demo

test-packages:
	@$(INSTALL_PACKAGES) Tests/packages.txt

# The core and the engine run on virtual time, and so in parallel. The other unit tests keep real time and take turns,
# or they would miss their deadlines behind those that compute.
VIRTUAL_TIME := 'Shake(Motion|Profiles|Protocol|Guests|Recordings|Pictures|Match)Tests\.(?!AppMotion)'
test: swift
	@$(INSTALL_PACKAGES)
	@$(MAKE) --no-print-directory --jobs 2 test-packages build
	swift test --filter $(VIRTUAL_TIME) -debug-info-format none $(SWIFT_FLAGS)
	swift test --skip $(VIRTUAL_TIME) --no-parallel --skip-build
	@$(MAKE) --no-print-directory --keep-going --jobs 2 --output-sync test-heavy test-live

test-heavy:
	nice -n 19 $(PYTEST) -n 3 -m heavy

# These run in real time and mostly wait, so many can run at once.
test-live:
	$(PYTEST) -n 8 -m 'not heavy'

# The scenes with real browsers as phones that `make test` leaves out.
test-phones: test-packages build
	@printf '%s\n' fonts-noto-cjk fonts-noto-core poppler-utils | $(INSTALL_PACKAGES) -
	$(SCENES) $(foreach name,phone guest form language,Tests/EndToEnd/$(name)_scenes.py)

# The package in a fresh root, and its services under systemd in the virtual machine.
test-system: test-packages build
	@printf '%s\n' debootstrap e2fsprogs patchelf | $(INSTALL_PACKAGES) -
	$(SCENES) Tests/EndToEnd/system_scenes.py

# Too slow for every change.
portability:
	@$(MAKE) --no-print-directory test-system
	@$(MAKE) --no-print-directory test-arm64
	@$(MAKE) --no-print-directory test-debian13

test-arm64:
	@$(MAKE) --no-print-directory deb ARCH=arm64
	@Packaging/install-packages.sh Tests/packages.txt
	PYTHON=$(PYTHON) Tests/emulate-arm64.sh $$(ls -t .build/shakematch_*_arm64.deb | head -n 1)

test-debian13:
	Packaging/debian13.sh --fresh $(ROOTS)/fresh make demo test

lint: swift
	Tests/lint.sh

fuzz: swift
	@echo jq | $(INSTALL_PACKAGES) -
	Tests/Fuzz/run.sh

sanitize: swift test-packages
	Tests/sanitize.sh

BENCHMARKS ?= latency phones exchange transfer detect idle sensor broker endurance contacts
bench: export PATH := $(PATH):$(CURDIR)/.build/daemons/usr/sbin:$(CURDIR)/.build/daemons/usr/bin
bench: test-packages build
	@Packaging/install-packages.sh Tests/Benchmarks/packages.txt
	swift build $(RELEASE) --product NearbyDriver
	swift build $(RELEASE) --product ShakeCrowd
	@Tests/Support/Rigs/vm.sh --check || true
	@for name in $(BENCHMARKS); do $(PYTHON) Tests/Benchmarks/$$name.py .build/release || exit; done

reference: build
	$(PROGRAM) manual markdown > Docs/commands.md

# Under sudo, Swift is rarely on the PATH, and root shouldn't own the build folder: run `make` first.
install: $(if $(SUDO_USER),,build)
	@test -x $(PROGRAM) || { echo "Run make first, without sudo." >&2; exit 1; }
	Packaging/install.sh $(PROGRAM) "$(PREFIX)" "$(DESTDIR)"

uninstall:
	Packaging/install.sh --remove "$(PREFIX)" "$(DESTDIR)"

ifeq ($(filter-out $(shell dpkg --print-architecture 2>/dev/null),$(ARCH)),)
deb: build
	@echo dpkg-dev | Packaging/install-packages.sh -
	@Packaging/make-deb.sh $(PROGRAM) .build
else ifeq ($(ARCH),arm64)
deb:
	@mkdir -p .build
	Packaging/debian13.sh $(ROOTS)/arm64 Packaging/cross-arm64.sh $(RELEASE) >.build/arm64.tar
	@tar -xvf .build/arm64.tar -C .build | sed 's|^|$(CURDIR)/.build/|' && rm .build/arm64.tar
else
deb:
	$(error ARCH is '$(ARCH)', and can be arm64 or this machine's own)
endif

archive: build
	@echo patchelf | $(INSTALL_PACKAGES) -
	@Packaging/make-archive.sh $(PROGRAM) .build

clean:
	rm -rf .build
