#!/bin/bash
# A package runs warm, and one for the oldest processor does so on any. Unlike package.sh, this works under qemu.
# stock: skip
# machine: aarch64
# shellcheck source=tests/cache.sh
. "$(dirname "$0")/../cache.sh"

compile_sum
vm --aot=package --cpu=armv8 -cp base app.Sum
expect_success "$SUM"
rm -r base
sed -i /--cpu/d package/hearth-package
JDK_JAVA_OPTIONS="-Xbatch --stats -verbose:cache" run ${EMULATOR:+"$EMULATOR"} package/bin/run
expect_success "$SUM"
expect_reused app.Sum.add
[[ ! -e cache ]] || fail "the package used the ordinary cache"
