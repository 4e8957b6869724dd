#!/bin/bash
# A container's limits size the heap and count the processors. The test shows the VM files of its own in place
# of the real control groups, in a private mount namespace.
# stock: skip
# shellcheck source=tests/assert.sh
. "$(dirname "$0")/../assert.sh"

mkdir -p groups/{memory,cpu}
echo 1073741824 | tee groups/memory.max >groups/memory/memory.limit_in_bytes
echo 50000 100000 >groups/cpu.max
echo 50000 >groups/cpu/cpu.cfs_quota_us
echo 100000 >groups/cpu/cpu.cfs_period_us

# contained COMMAND...
contained() {
    # shellcheck disable=SC2016 # The inner shell expands it.
    run unshare --map-root-user --mount sh -c 'mount --bind groups /sys/fs/cgroup && exec "$@"' - "$@"
}

# Where namespaces are not allowed, unit/base_cgroup.c still covers reading the limits.
contained true
((status == 0)) || exit 0

contained "$VM" -XX:+PrintFlagsFinal -version
expect_matches stdout 'MaxHeapSize += 268435456 '
expect_matches stdout 'ActiveProcessorCount += 1 '

contained "$VM" -XX:MaxRAMPercentage=75 -XX:ActiveProcessorCount=3 -XX:+PrintFlagsFinal -version
expect_matches stdout 'MaxHeapSize += 805306368 '
expect_matches stdout 'ActiveProcessorCount += 3 '

contained "$VM" -XX:-UseContainerSupport -XX:+PrintFlagsFinal -version
expect_matches stdout "ActiveProcessorCount += $(nproc) "
