// The limits that control groups put on this process, as in a container or a systemd service.
#pragma once

#include "base/base.h"

typedef struct CgroupLimits {
    size_t memory;  // Bytes, or 0 for no limit.
    int processors; // The quota, rounded up, or 0 for none.
} CgroupLimits;

// `membership` is a file like /proc/self/cgroup, and `mounts` a folder like /sys/fs/cgroup.
CgroupLimits cgroup_limits(const char *membership, const char *mounts);
