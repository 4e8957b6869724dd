// Limits are found in both versions of control groups, wherever above the process they are set.
#include "base/cgroup.h"

#include <ftw.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>

#include <cmocka.h>

static char *folder;

static int make_folder(UNUSED void **state)
{
    folder = must_format("%s/cgroup-XXXXXX", P_tmpdir);
    return !mkdtemp(folder);
}

static int remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int type,
                        UNUSED struct FTW *walk)
{
    return remove(path);
}

static int remove_folder(UNUSED void **state)
{
    int failure = nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(folder);
    return failure;
}

static void put(const char *name, const char *text)
{
    AUTO_FREE char *path = must_format("%s/%s", folder, name);
    for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static void expect(size_t memory, int processors)
{
    AUTO_FREE char *membership = must_format("%s/membership", folder);
    CgroupLimits limits = cgroup_limits(membership, folder);
    assert_int_equal(limits.memory, memory);
    assert_int_equal(limits.processors, processors);
}

static void version_2_container(UNUSED void **state)
{
    expect(0, 0);
    put("membership", "0::/\n");
    put("memory.max", "max\n");
    put("cpu.max", "max 100000\n");
    expect(0, 0);
    put("memory.max", "536870912\n");
    put("cpu.max", "150000 100000\n");
    expect(512 * MB, 2);
}

static void version_2_service(UNUSED void **state)
{
    put("membership", "0::/system.slice/shop:web.service\n");
    put("system.slice/memory.max", "1073741824\n");
    put("system.slice/cpu.max", "800000 100000\n");
    put("system.slice/shop:web.service/memory.max", "2147483648\n");
    put("system.slice/shop:web.service/cpu.max", "300000 100000\n");
    expect(GB, 3);
}

static void version_1_container(UNUSED void **state)
{
    put("membership", "5:cpuset:/other\n4:memory:/docker/1f\n3:cpuacct,cpu:/docker/1f\n0::/\n");
    put("memory/memory.limit_in_bytes", "9223372036854771712\n");
    put("cpu/cpu.cfs_quota_us", "-1\n");
    put("cpu/cpu.cfs_period_us", "100000\n");
    put("cpu/other/cpu.cfs_quota_us", "1\n");
    put("cpu/other/cpu.cfs_period_us", "1\n");
    expect(0, 0);
    put("memory/memory.limit_in_bytes", "268435456\n");
    put("cpu/cpu.cfs_quota_us", "400000\n");
    expect(256 * MB, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(version_2_container, make_folder, remove_folder),
        cmocka_unit_test_setup_teardown(version_2_service, make_folder, remove_folder),
        cmocka_unit_test_setup_teardown(version_1_container, make_folder, remove_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
