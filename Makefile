# A thin front for CMake and Ninja. `make CC=gcc` builds with gcc; BUILD names another build folder.

ifeq ($(origin CC),default)
CC := clang-22
endif
BUILD ?= build
LTO := $(if $(findstring clang,$(CC)),ON,OFF)

.PHONY: all run test test-page bench format clean

all:
	@scripts/build $(BUILD) $(CC) -DHEARTH_LTO=$(LTO) -DHEARTH_NO_UNDEFINED=ON

run:
	@scripts/install-packages build
	@$(MAKE) --no-print-directory all
	$(BUILD)/bin/hearth --explain examples/Mandelbrot.java

test:
	@scripts/install-packages build test workloads
	@BUILD=$(BUILD) CC=$(CC) scripts/check

# Chromium is large, so this is not a part of `make test`.
test-page:
	@scripts/install-packages build page
	@$(MAKE) --no-print-directory all
	@scripts/check-page $(BUILD)/bin/hearth

# For example: make bench ARGS="--repeat 3 javac h2"; ARGS=--kernels or ARGS=--steady for peak speed.
# `bench/run --help` lists the options.
bench:
	@scripts/install-packages build workloads
	@$(MAKE) --no-print-directory all
	@bench/run --vm $(BUILD)/bin/hearth $(ARGS)

format:
	@find src tests -name '*.[ch]' -exec clang-format-22 -i {} +

clean:
	rm -rf $(BUILD)
