# A thin front for CMake and Ninja. `make CC=gcc` builds with gcc; BUILD names another build folder.

ifeq ($(origin CC),default)
CC := clang-22
endif
BUILD ?= build
PREFIX ?= /usr/local
LTO := $(if $(findstring clang,$(CC)),ON,OFF)

.PHONY: all ready install package run test arm64 test-arm64 test-page fuzz fuzz-readers compile-all bench format clean

all:
	@scripts/build $(BUILD) $(CC) -DHEARTH_LTO=$(LTO)

install package: ready

install:
	cmake --install $(BUILD) --strip --prefix "$(PREFIX)"

# A .deb and a tarball, in the build folder.
package:
	cd $(BUILD) && cpack

ready:
	@scripts/install-packages build
	@$(MAKE) --no-print-directory all

run: ready
	$(BUILD)/bin/hearth --explain examples/Mandelbrot.java

test:
	@scripts/install-packages build test tools workloads arm64
	@BUILD=$(BUILD) CC=$(CC) scripts/check

# A cross build, which $(BUILD)/arm64/run starts under qemu.
arm64:
	@scripts/install-packages build arm64
	@scripts/build-arm64 $(BUILD)/arm64 -DHEARTH_CHECKS=ON

test-arm64:
	@scripts/install-packages build test tools workloads arm64
	@BUILD=$(BUILD) scripts/check arm64_all

# The long hunts for faults. For example: make fuzz ARGS="--vm build/arm64/run --count 2000".
fuzz compile-all:
	@scripts/install-packages build test workloads
	@$(MAKE) --no-print-directory all
	@scripts/$@ --vm $(BUILD)/bin/hearth $(ARGS)

fuzz-readers:
	@scripts/install-packages build test
	@scripts/fuzz-readers $(ARGS)

# Chromium is large, so this is not a part of `make test`.
test-page:
	@scripts/install-packages build page
	@$(MAKE) --no-print-directory all
	@scripts/check-page $(BUILD)/bin/hearth

# For example: make bench ARGS="--repeat 3 javac h2"; ARGS=--kernels or ARGS=--steady for peak speed.
# `bench/run --help` lists the options.
bench:
	@scripts/install-packages build bench
	@$(MAKE) --no-print-directory all
	@bench/run --vm $(BUILD)/bin/hearth $(ARGS)

format:
	@find src tests -name '*.[ch]' -exec clang-format-22 -i {} +

clean:
	rm -rf $(BUILD)
