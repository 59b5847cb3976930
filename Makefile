PREFIX ?= /usr/local
SWIFT_FLAGS ?=
# Debian's Python, which sees the python3-* packages.
PYTHON ?= /usr/bin/python3

PROGRAM := .build/release/shakematch
INSTALL_PACKAGES := Sources/Packaging/install-packages.sh Sources/Packaging/build-packages.txt
PYTEST := env SHAKEMATCH=$(PROGRAM) $(PYTHON) -m pytest -q --dist loadgroup Tests/EndToEnd
# The default linker prints a warning about a function in Swift's own Foundation that is never called here.
RELEASE := -c release --static-swift-stdlib --disable-local-rpath -Xswiftc -use-ld=lld $(SWIFT_FLAGS)

.PHONY: build demo test lint bench fuzz sanitize reference install uninstall deb clean test-packages test-heavy test-live

build:
	@$(INSTALL_PACKAGES)
	swift build $(RELEASE) --product shakematch

demo: build
	$(PROGRAM) demo

test-packages:
	@$(INSTALL_PACKAGES) Tests/packages.txt

test: test-packages build
	swift test $(SWIFT_FLAGS)
	@$(MAKE) --no-print-directory --keep-going --jobs 2 --output-sync test-heavy test-live

test-heavy:
	nice -n 19 $(PYTEST) -n 3 -m heavy

# These run in real time and mostly wait, so many can run at once.
test-live:
	$(PYTEST) -n 8 -m 'not heavy'

lint:
	Tests/lint.sh

fuzz:
	@$(INSTALL_PACKAGES)
	Tests/Fuzz/run.sh

sanitize: test-packages
	Tests/sanitize.sh

BENCHMARKS ?= latency exchange transfer detect idle sensor broker endurance contacts
bench: export PATH := $(PATH):$(CURDIR)/.build/daemons/usr/sbin:$(CURDIR)/.build/daemons/usr/bin
bench: test-packages build
	@Sources/Packaging/install-packages.sh Tests/Benchmarks/packages.txt
	swift build $(RELEASE) --product NearbyDriver
	swift build $(RELEASE) --product ShakeCrowd
	@Tests/Rigs/vm.sh --check || true
	@for name in $(BENCHMARKS); do $(PYTHON) Tests/Benchmarks/$$name.py .build/release || exit; done

reference: build
	$(PROGRAM) manual markdown > Docs/commands.md

# Under sudo, Swift is rarely on the PATH, and root shouldn't own the build folder: run `make` first.
install: $(if $(SUDO_USER),,build)
	@test -x $(PROGRAM) || { echo "Run make first, without sudo." >&2; exit 1; }
	Sources/Packaging/install.sh $(PROGRAM) "$(PREFIX)" "$(DESTDIR)"

uninstall:
	Sources/Packaging/install.sh --remove "$(PREFIX)" "$(DESTDIR)"

deb: build
	@echo dpkg-dev | Sources/Packaging/install-packages.sh -
	@Sources/Packaging/make-deb.sh $(PROGRAM) .build

clean:
	rm -rf .build
