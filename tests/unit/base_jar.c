// The jar reader finds a well-formed entry, and stays inside its buffers whatever the file holds.
#include "base/jar.h"

#include <setjmp.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

// A launcher script, then one entry "A", deflated, that holds "aaaaaaaaaa".
static const char archive[] =
    "#!\n"
    "PK\3\4\24\0\0\0\10\0\0\0\0\0\0\0\0\0\5\0\0\0\12\0\0\0\1\0\0\0AKL\204\1\0"
    "PK\1\2\24\0\24\0\0\0\10\0\0\0\0\0\0\0\0\0\5\0\0\0\12\0\0\0\1\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0A"
    "PK\5\6\0\0\0\0\1\0\1\0\57\0\0\0\44\0\0\0\0\0";

typedef struct Reading {
    int file;
    int matches;
} Reading;

static void read_entry(Bytes name, JarEntry entry, void *context)
{
    Reading *reading = context;
    AUTO_FREE uint8_t *stored = entry.stored_size < KB ? jar_read_stored(reading->file, entry) : NULL;
    uint8_t text[10];
    reading->matches += name.length == 1 && name.data[0] == 'A' && stored && entry.is_deflated &&
                        entry.size == sizeof text &&
                        inflate_whole((Bytes){stored, entry.stored_size}, text, sizeof text) &&
                        memcmp(text, "aaaaaaaaaa", sizeof text) == 0;
}

static int count_matches(const char *bytes, size_t size)
{
    Reading reading = {.file = memfd_create("jar", 0)};
    assert_int_equal(write(reading.file, bytes, size), size);
    jar_list(reading.file, read_entry, &reading);
    close(reading.file);
    return reading.matches;
}

static void reads_an_entry(UNUSED void **state)
{
    assert_int_equal(count_matches(archive, sizeof archive - 1), 1);
}

static void survives_damage(UNUSED void **state)
{
    char copy[sizeof archive];
    int intact = 0;
    for (size_t at = 0; at < sizeof archive - 1; at++) {
        assert_int_equal(count_matches(archive, at), 0);
        memcpy(copy, archive, sizeof copy);
        copy[at] = (char)~copy[at];
        intact += count_matches(copy, sizeof copy - 1);
    }
    assert_in_range(intact, 1, sizeof archive - 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_an_entry), cmocka_unit_test(survives_damage)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
