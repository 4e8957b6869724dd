// Every NEON opcode and field, against llvm-mc. They are plain numbers, so this runs on any machine.
#include "compiler/arm64/neon.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

#define ASSEMBLE "llvm-mc-22 -triple=aarch64 -mattr=+dotprod -show-encoding"

static const char letters[] = "bhsd";
static const char *const full[] = {"16b", "8h", "4s", "2d"}, *const half[] = {"8b", "4h", "2s"};

static char source[64 * KB];
static size_t source_length;
static uint32_t words[1024], word_count;

__attribute__((format(printf, 2, 3))) static void expect(uint32_t word, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    source_length +=
        (size_t)vsnprintf(source + source_length, sizeof source - source_length, format, arguments);
    va_end(arguments);
    assert_true(source_length + 1 < sizeof source && word_count < COUNT_OF(words));
    source[source_length++] = '\n';
    words[word_count++] = word;
}

static void compare_with_assembler(void)
{
    AUTO_FREE char *command = NULL;
    assert_true(asprintf(&command, "echo '%.*s' | " ASSEMBLE, (int)source_length, source) > 0);
    FILE *listing = popen(command, "r"); // NOLINT(cert-env33-c,bugprone-command-processor)
    assert_non_null(listing);
    uint32_t count = 0;
    for (char line[256]; fgets(line, sizeof line, listing);) {
        char *next = strstr(line, "encoding: [");
        if (!next)
            continue;
        uint32_t word = 0;
        next = strchr(next, '[');
        for (unsigned shift = 0; shift < 32; shift += 8)
            word |= (uint32_t)strtoul(next + 1, &next, 16) << shift;
        if (word != words[count++])
            fail_msg("%08x is not%s", words[count - 1], line);
    }
    assert_int_equal(pclose(listing), 0);
    assert_int_equal(count, word_count);
    source_length = word_count = 0;
}

static void encodes_each_opcode(UNUSED void **state)
{
#define X(name, opcode, text) expect(N_##name, text);
    NEON_INSTRUCTIONS(X)
#undef X
    compare_with_assembler();
}

static void encodes_each_size_of_lane(UNUSED void **state)
{
    for (unsigned size = 0; size < 4; size++) {
        const char *lanes = full[size];
        unsigned bits = 8u << size, last = (16u >> size) - 1;
        expect(N_SSHL | UNSIGNED | FULL | lanes_of_size(size), "ushl v0.%s, v0.%s, v0.%s", lanes, lanes,
               lanes);
        expect(N_SHL | FULL | left_by(size, bits - 1), "shl v0.%s, v0.%s, #%u", lanes, lanes, bits - 1);
        expect(N_SSHR | FULL | right_by(size, bits), "sshr v0.%s, v0.%s, #%u", lanes, lanes, bits);
        expect(N_SSRA | UNSIGNED | FULL | right_by(size, 1), "usra v0.%s, v0.%s, #1", lanes, lanes);
        expect(N_DUP_LANE | FULL | lane_at(size, last), "dup v0.%s, v0.%c[%u]", lanes, letters[size], last);
        expect(N_DUP_INTEGER | FULL | lane_at(size, 0), "dup v0.%s, %s", lanes, size == 3 ? "x0" : "w0");
        expect(N_UMOV | (size == 3 ? FULL : 0) | lane_at(size, last), "umov %s, v0.%c[%u]",
               size == 3 ? "x0" : "w0", letters[size], last);
        expect(N_INS | lane_at(size, last), "ins v0.%c[%u], v0.%c[0]", letters[size], last, letters[size]);
    }
    for (unsigned size = 0; size < 3; size++) {
        const char *wide = full[size + 1];
        expect(N_SSHLL | left_by(size, 3), "sshll v0.%s, v0.%s, #3", wide, half[size]);
        expect(N_SHRN | FULL | right_by(size, 5), "shrn2 v0.%s, v0.%s, #5", full[size], wide);
        expect(N_SMLAL | UNSIGNED | FULL | lanes_of_size(size), "umlal2 v0.%s, v0.%s, v0.%s", wide,
               full[size], full[size]);
    }
    expect(N_FADD | FULL | lanes_of_size(1), "fadd v0.2d, v0.2d, v0.2d");
    expect(N_EXT | FULL | from_byte(15), "ext v0.16b, v0.16b, v0.16b, #15");
    compare_with_assembler();
}

static const char *register_list(unsigned count, const char *lanes)
{
    static char list[64];
    size_t length = 0;
    for (unsigned i = 0; i < count; i++)
        length += (size_t)snprintf(list + length, sizeof list - length, "%sv%u.%s", i ? ", " : "", i, lanes);
    return list;
}

static void encodes_accesses_of_several_registers(UNUSED void **state)
{
    for (unsigned size = 0; size < 4; size++) {
        for (unsigned count = 1; count <= 4; count++) {
            const char *list = register_list(count, full[size]);
            expect(N_STORE | FULL | whole_vectors(size, count, false), "st1 {%s}, [x0]", list);
            expect(N_STORE | N_LOADS | N_ADVANCES | FULL | whole_vectors(size, count, true),
                   "ld%u {%s}, [x0], #%u", count, list, 16 * count);
            list = register_list(count, (char[]){letters[size], '\0'});
            for (unsigned lane = 0; lane < 16u >> size; lane++)
                expect(N_STORE | N_ADVANCES | one_lane(size, count, lane), "st%u {%s}[%u], [x0], #%u", count,
                       list, lane, count << size);
        }
    }
    compare_with_assembler();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(encodes_each_opcode),
        cmocka_unit_test(encodes_each_size_of_lane),
        cmocka_unit_test(encodes_accesses_of_several_registers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
