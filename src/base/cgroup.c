// Version 2 has one hierarchy; version 1 has one for each controller, in a folder of its name.
//
// A group is bound by the limits of all groups above it, so the search goes up to the root. That also
// serves a container that has only its own group mounted, under a path that starts at the host's root.
#include "base/cgroup.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#define NO_MEMORY_LIMIT (INT64_C(1) << 62) // Version 1 writes a number above this.

static bool read_text(const char *path, char *text, size_t size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    ssize_t length = read(file, text, size - 1);
    close(file);
    text[MAX(length, 0)] = '\0';
    return length > 0;
}

// The `column`th number in a file, or 0 if it is missing or negative.
static int64_t read_number(const char *group, const char *name, int column)
{
    AUTO_FREE char *path = must_format("%s/%s", group, name);
    char text[64], *at = text;
    int64_t number = 0;
    if (read_text(path, text, sizeof text))
        for (int i = 0; i <= column; i++)
            number = strtoll(at, &at, 10);
    return MAX(number, 0);
}

static int64_t memory_limit(const char *group, bool is_unified)
{
    int64_t bytes = read_number(group, is_unified ? "memory.max" : "memory.limit_in_bytes", 0);
    return bytes < NO_MEMORY_LIMIT ? bytes : 0;
}

static int64_t processor_limit(const char *group, bool is_unified)
{
    int64_t quota = read_number(group, is_unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
    int64_t period = quota ? read_number(group, is_unified ? "cpu.max" : "cpu.cfs_period_us", is_unified) : 0;
    return period ? MIN((quota - 1) / period + 1, INT_MAX) : 0;
}

// Each line is ID:CONTROLLERS:PATH, where version 2 lists none. Returns the path, which a newline ends.
static const char *find_group(const char *lines, const char *controller)
{
    size_t length = strlen(controller);
    for (const char *at = lines; (at = strchr(at, ':')); at = strchrnul(at, '\n')) {
        const char *path = strchr(at + 1, ':');
        for (; path && at < path; at += 1 + strcspn(at + 1, ",:"))
            if (strcspn(at + 1, ",:") == length && strncmp(at + 1, controller, length) == 0)
                return path + 1;
    }
    return NULL;
}

static int64_t tightest(const char *lines, const char *mounts, const char *controller,
                        int64_t (*limit_of)(const char *group, bool is_unified))
{
    const char *path = find_group(lines, controller);
    bool is_unified = !path;
    if (is_unified && !(path = find_group(lines, "")))
        return 0;
    AUTO_FREE char *root = must_format("%s/%s", mounts, is_unified ? "" : controller);
    int64_t least = 0;
    for (size_t length = strcspn(path, "\n");; length--) {
        if (length && (path[length - 1] == '/' || !strchr("/\n", path[length])))
            continue;
        AUTO_FREE char *group = must_format("%s%.*s", root, (int)length, path);
        int64_t limit = limit_of(group, is_unified);
        least = limit && (!least || limit < least) ? limit : least;
        if (!length)
            return least;
    }
}

CgroupLimits cgroup_limits(const char *membership, const char *mounts)
{
    char lines[8 * KB];
    if (!read_text(membership, lines, sizeof lines))
        return (CgroupLimits){0};
    return (CgroupLimits){(size_t)tightest(lines, mounts, "memory", memory_limit),
                          (int)tightest(lines, mounts, "cpu", processor_limit)};
}
