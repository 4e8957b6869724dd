// Instruction encodings. Each test writes the assembly of what it emits, and llvm-mc must make the same
// words.
#include "compiler/arm64/assembler.h"

#include "../random.h"
#include "compiler/backend/target.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include <cmocka.h>

static Arena arena;
static CodeBuffer code;
static VECTOR(const char *) lines;

#define SAY(...) VECTOR_PUSH(NULL, lines, arena_format(&arena, __VA_ARGS__))

static int set_up(UNUSED void **state)
{
    arena_reset(&arena);
    code_init(&code, &arena, 0);
    lines.count = 0;
    return 0;
}

static void expect_same_as_llvm(void)
{
    char path[] = "/tmp/hearth-encodings-XXXXXX";
    FILE *source = fdopen(mkstemp(path), "w");
    assert_non_null(source);
    VECTOR_EACH (line, lines)
        fprintf(source, "%s\n", *line);
    fclose(source);
    // NOLINTNEXTLINE(bugprone-command-processor,cert-env33-c)
    FILE *words = popen(
        arena_format(
            &arena, "llvm-mc-22 -triple=aarch64 -mattr=+all -filetype=obj %s | llvm-objcopy-22 -O binary - -",
            path),
        "r");
    Opcode *expected = ARENA_ARRAY(&arena, Opcode, lines.count + 1);
    size_t count = fread(expected, sizeof *expected, lines.count + 1, words);
    pclose(words);
    unlink(path);
    assert_int_equal(count, lines.count);
    assert_int_equal(code.bytes.count, count * sizeof *expected);
    for (size_t i = 0; i < count; i++) {
        Opcode word;
        memcpy(&word, code.bytes.items + i * sizeof word, sizeof word);
        if (word != expected[i])
            fail_msg("%s is %08x, not %08x", lines.items[i], expected[i], word);
    }
}

static void encodes_every_opcode(UNUSED void **state)
{
    enum { D = 1, N = 2, M = 29 };
    const Opcode wide = WIDE, word = SIZE_FIELD(2), doubleword = SIZE_FIELD(3), a = third_register(4);
    const struct {
        Opcode opcode;
        unsigned d, n, m;
        const char *text;
    } rows[] = {
        {A_ADD, D, N, M, "add w1, w2, w29"},
        {A_ADD | wide | SETS_FLAGS | shifted(SHIFT_LSR, 63), D, N, M, "adds x1, x2, x29, lsr 63"},
        {A_SUB | shifted(SHIFT_ASR, 31), D, ZR, M, "neg w1, w29, asr 31"},
        {A_SUB | wide | SETS_FLAGS | extended(EXTEND_UXTX, 0), ZR, STACK_REGISTER, M, "cmp sp, x29"},
        {A_ADD | wide | extended(EXTEND_SXTW, 4), D, N, M, "add x1, x2, w29, sxtw 4"},
        {A_ADD | extended(EXTEND_UXTB, 0), D, N, M, "add w1, w2, w29, uxtb"},
        {A_ADD | extended(EXTEND_UXTH, 0), D, N, M, "add w1, w2, w29, uxth"},
        {A_ADD | wide | extended(EXTEND_UXTW, 0), D, N, M, "add x1, x2, w29, uxtw"},
        {A_AND | INVERTED, D, N, M, "bic w1, w2, w29"},
        {A_ORR | wide | shifted(SHIFT_LSL, 7), D, N, M, "orr x1, x2, x29, lsl 7"},
        {A_EOR | shifted(SHIFT_ROR, 7), D, N, M, "eor w1, w2, w29, ror 7"},
        {A_ANDS, ZR, N, M, "tst w2, w29"},
        {A_SDIV | wide, D, N, M, "sdiv x1, x2, x29"},
        {A_SHIFT | SHIFT_LSL << 10, D, N, M, "lsl w1, w2, w29"},
        {A_SHIFT | SHIFT_LSR << 10, D, N, M, "lsr w1, w2, w29"},
        {A_SHIFT | SHIFT_ASR << 10, D, N, M, "asr w1, w2, w29"},
        {A_SHIFT | SHIFT_ROR << 10 | wide, D, N, M, "ror x1, x2, x29"},
        {A_MADD | a, D, N, M, "madd w1, w2, w29, w4"},
        {A_MSUB | wide | a, D, N, M, "msub x1, x2, x29, x4"},
        {A_SMADDL | wide | third_register(ZR), D, N, M, "smull x1, w2, w29"},
        {A_SMULH | wide, D, N, M, "smulh x1, x2, x29"},
        {A_CSEL | wide | provided(CC_HI), D, N, M, "csel x1, x2, x29, hi"},
        {A_CSINC | provided(CC_LE), D, ZR, ZR, "cset w1, gt"},
        {A_CSINV | provided(CC_MI), D, N, M, "csinv w1, w2, w29, mi"},
        {A_CSNEG | provided(CC_VS), D, N, M, "csneg w1, w2, w29, vs"},
        {A_SBFM | bit_field(wide, 0, 31), D, N, 0, "sxtw x1, w2"},
        {A_UBFM | bit_field(0, 8, 12), D, N, 0, "ubfx w1, w2, 8, 5"},
        {A_RBIT | wide, D, N, 0, "rbit x1, x2"},
        {A_REV, D, N, 0, "rev w1, w2"},
        {A_REV | wide | 1 << 10, D, N, 0, "rev x1, x2"},
        {A_CLZ, D, N, 0, "clz w1, w2"},
        {A_ADR, D, 0, 0, "adr x1, 0"},
        {A_ADR | wide, D, 0, 0, "adrp x1, 0"},
        {F_MUL, V0 + D, V0 + N, V29, "fmul s1, s2, s29"},
        {F_DIV | DOUBLE, D, N, M, "fdiv d1, d2, d29"},
        {F_ADD, D, N, M, "fadd s1, s2, s29"},
        {F_SUB, D, N, M, "fsub s1, s2, s29"},
        {F_MAX, D, N, M, "fmax s1, s2, s29"},
        {F_MIN, D, N, M, "fmin s1, s2, s29"},
        {F_MADD | DOUBLE | a, D, N, M, "fmadd d1, d2, d29, d4"},
        {F_CMP | DOUBLE, 0, N, M, "fcmp d2, d29"},
        {F_CMP_ZERO, 0, N, 0, "fcmp s2, 0.0"},
        {F_CCMP | provided(CC_VC), 4, N, M, "fccmp s2, s29, 4, vc"},
        {F_ABS, D, N, 0, "fabs s1, s2"},
        {F_NEG | DOUBLE, D, N, 0, "fneg d1, d2"},
        {F_SQRT, D, N, 0, "fsqrt s1, s2"},
        {F_TO_DOUBLE, D, N, 0, "fcvt d1, s2"},
        {F_TO_FLOAT, D, N, 0, "fcvt s1, d2"},
        {F_ROUND_NEAREST | DOUBLE, D, N, 0, "frintn d1, d2"},
        {F_ROUND_UP, D, N, 0, "frintp s1, s2"},
        {F_ROUND_DOWN, D, N, 0, "frintm s1, s2"},
        {F_FROM_INTEGER | wide, D, N, 0, "scvtf s1, x2"},
        {F_TRUNCATE | DOUBLE, D, N, 0, "fcvtzs w1, d2"},
        {F_BITS_TO_INTEGER | wide | DOUBLE, D, N, 0, "fmov x1, d2"},
        {F_BITS_FROM_INTEGER, D, N, 0, "fmov s1, w2"},
        {F_ZERO, D, 0, 0, "movi v1.2d, 0"},
        {F_COPY, D, N, N, "mov v1.16b, v2.16b"},
        {F_COUNT_BITS, D, N, 0, "cnt v1.8b, v2.8b"},
        {F_SUM_BYTES, D, N, 0, "addv b1, v2.8b"},
        {F_LOAD_LITERAL, D, 0, 0, "ldr s1, 0"},
        {F_LOAD_LITERAL | word, D, 0, 0, "ldr q1, 0"},
        {A_LDAR, D, N, 0, "ldarb w1, [x2]"},
        {A_STLR | doubleword, D, N, 0, "stlr x1, [x2]"},
        {A_LDAXR | word, D, N, 0, "ldaxr w1, [x2]"},
        {A_STLXR | doubleword, D, N, M, "stlxr w29, x1, [x2]"},
        {A_CAS | word | CAS_ACQUIRES, D, N, M, "casa w29, w1, [x2]"},
        {A_CAS | doubleword | CAS_RELEASES, D, N, M, "casl x29, x1, [x2]"},
        {A_SWPAL | word, D, N, M, "swpal w29, w1, [x2]"},
        {A_LDADDAL | doubleword, D, N, M, "ldaddal x29, x1, [x2]"},
        {A_BL, 0, 0, 0, "bl 0"},
        {A_BR, 0, N, 0, "br x2"},
        {A_BLR, 0, N, 0, "blr x2"},
        {A_RET, 0, 0, 0, "ret"},
        {A_NOP, 0, 0, 0, "nop"},
        {A_DMB_ALL, 0, 0, 0, "dmb ish"},
        {A_DMB_LOADS, 0, 0, 0, "dmb ishld"},
        {A_DMB_STORES, 0, 0, 0, "dmb ishst"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        arm64_encode(&code, rows[i].opcode, rows[i].d, rows[i].n, rows[i].m);
        SAY("%s", rows[i].text);
    }
    expect_same_as_llvm();
}

static void encodes_every_shift(UNUSED void **state)
{
    static const char *const names[] = {"lsl", "lsr", "asr", "ror"};
    for (Shift shift = SHIFT_LSL; shift <= SHIFT_ROR; shift++) {
        for (unsigned count = 0; count < 32 + 64; count++) {
            bool is_wide = count >= 32;
            arm64_shift(&code, shift, is_wide ? WIDE : 0, 1, 2, is_wide ? count - 32 : count);
            SAY("%s %s, %u", names[shift], is_wide ? "x1, x2" : "w1, w2", is_wide ? count - 32 : count);
        }
    }
    expect_same_as_llvm();
}

static void encodes_every_logical_immediate(UNUSED void **state)
{
    for (unsigned size = 2; size <= 64; size *= 2) {
        for (unsigned i = 0; i < size * (size - 1); i++) {
            uint64_t bits = 0;
            for (unsigned bit = 0; bit < 64; bit++)
                bits |= (uint64_t)((bit + i) % size <= i / size) << bit;
            assert_true(arm64_try_logical(&code, A_EOR | WIDE, 1, 2, bits));
            SAY("eor x1, x2, %#" PRIx64, bits);
            if (size < 64) {
                assert_true(arm64_try_logical(&code, A_ANDS, 1, 2, (uint32_t)bits));
                SAY("ands w1, w2, %#x", (uint32_t)bits);
            }
        }
    }
    static const uint64_t others[] = {0, UINT64_MAX, 5, 0x100000003, 0x0f0f0f0f0f0f0f0e, 0x0001000100010000};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(arm64_try_logical(&code, A_AND | WIDE, 1, 2, others[i]));
    assert_false(arm64_try_logical(&code, A_AND, 1, 2, UINT32_MAX));
    expect_same_as_llvm();
}

static void encodes_every_float_immediate(UNUSED void **state)
{
    for (int i = 0; i < 256; i++) {
        double number = (i & 128 ? -1 : 1) * (16 + i % 16) * (double)(1 << i / 16 % 8) / 128;
        uint64_t bits = 0;
        memcpy(&bits, &(float){(float)number}, sizeof(float));
        assert_true(arm64_try_float_constant(&code, 0, V0, bits));
        assert_false(arm64_try_float_constant(&code, 0, V0, bits + (1 << 18)));
        memcpy(&bits, &number, sizeof number);
        assert_true(arm64_try_float_constant(&code, DOUBLE, V0, bits));
        assert_false(arm64_try_float_constant(&code, DOUBLE, V0, bits + 1));
        SAY("fmov s0, %.8f", number);
        SAY("fmov d0, %.8f", number);
    }
    static const uint32_t others[] = {0x80000000, 0x42000000, 0x3d800000,
                                      0x7f800000}; // -0, 32, 1/16, infinity
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(arm64_try_float_constant(&code, 0, V0, others[i]));
    expect_same_as_llvm();
}

static void encodes_sums(UNUSED void **state)
{
    static const int32_t held[] = {0, 1, -1, 4095, -4095, 4096, -8192, 0xfff000};
    for (size_t i = 0; i < COUNT_OF(held); i++) {
        assert_true(arm64_try_add(&code, A_ADD | WIDE, STACK_REGISTER, STACK_REGISTER, held[i]));
        assert_true(arm64_try_add(&code, A_SUB | SETS_FLAGS, ZR, 2, held[i]));
        SAY("add sp, sp, %d", held[i]);
        SAY("cmp w2, %d", held[i]);
    }
    static const int64_t others[] = {4097, -4097, 0x1000000, INT32_MIN, INT64_MIN};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(arm64_try_add(&code, A_ADD | WIDE, 1, 2, others[i]));
    expect_same_as_llvm();
}

static void makes_constants_in_the_fewest_instructions(UNUSED void **state)
{
    static const struct {
        uint64_t bits;
        const char *lines[4];
    } rows[] = {
        {0, {"movz w1, 0"}},
        {0x12340000, {"movz w1, 0x1234, lsl 16"}},
        {UINT32_MAX, {"movn w1, 0"}},
        {0xffff1234, {"movn w1, 0xedcb"}},
        {0x12345678, {"movz w1, 0x5678", "movk w1, 0x1234, lsl 16"}},
        {0x0f0f0f0f, {"orr w1, wzr, 0x0f0f0f0f"}},
        {UINT64_MAX, {"movn x1, 0"}},
        {0x8000000000000000, {"movz x1, 0x8000, lsl 48"}},
        {0xffff1234ffff5678, {"movn x1, 0xa987", "movk x1, 0x1234, lsl 32"}},
        {0x0001000200030004,
         {"movz x1, 4", "movk x1, 3, lsl 16", "movk x1, 2, lsl 32", "movk x1, 1, lsl 48"}},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        arm64_load_constant(&code, 1, rows[i].bits);
        for (size_t line = 0; line < COUNT_OF(rows[i].lines) && rows[i].lines[line]; line++)
            SAY("%s", rows[i].lines[line]);
    }
    expect_same_as_llvm();
}

typedef struct Access {
    Opcode opcode;
    const char *name, *pair;
    char prefix;
} Access;

static const Access accesses[] = {
    {A_LOAD, "ldrb", NULL, 'w'},
    {A_LOAD_SIGNED, "ldrsb", NULL, 'w'},
    {A_STORE, "strb", NULL, 'w'},
    {A_LOAD | SIZE_FIELD(1), "ldrh", NULL, 'w'},
    {A_LOAD_SIGNED | SIZE_FIELD(1), "ldrsh", NULL, 'w'},
    {A_STORE | SIZE_FIELD(1), "strh", NULL, 'w'},
    {A_LOAD | SIZE_FIELD(2), "ldr", "ldp", 'w'},
    {A_STORE | SIZE_FIELD(2), "str", "stp", 'w'},
    {A_LOAD | SIZE_FIELD(3), "ldr", "ldp", 'x'},
    {A_STORE | SIZE_FIELD(3), "str", "stp", 'x'},
    {F_LOAD | SIZE_FIELD(2), "ldr", "ldp", 's'},
    {F_STORE | SIZE_FIELD(2), "str", "stp", 's'},
    {F_LOAD | SIZE_FIELD(3), "ldr", "ldp", 'd'},
    {F_STORE | SIZE_FIELD(3), "str", "stp", 'd'},
    {V_LOAD, "ldr", "ldp", 'q'},
    {V_STORE, "str", "stp", 'q'},
};

static void encodes_every_addressing_mode(UNUSED void **state)
{
    for (const Access *access = accesses; access < accesses + COUNT_OF(accesses); access++) {
        unsigned size_log2 = arm64_access_size_log2(access->opcode);
        int32_t offsets[] = {0, 1, -256, 255, 4095 << size_log2}, others[] = {-257, 4096 << size_log2};
        for (size_t i = 0; i < COUNT_OF(offsets); i++) {
            arm64_access(&code, access->opcode, 1, operand_memory(STACK_REGISTER, offsets[i]));
            SAY("%s %c1, [sp, %d]", access->name, access->prefix, offsets[i]);
        }
        for (size_t i = 0; i < COUNT_OF(others); i++)
            assert_false(arm64_is_addressable(access->opcode, operand_memory(2, others[i])));
        arm64_access(&code, access->opcode, 1, operand_indexed(2, 29, size_log2, 0));
        SAY(size_log2 ? "%s %c1, [x2, x29, lsl %u]" : "%s %c1, [x2, x29]", access->name, access->prefix,
            size_log2);
        arm64_access(&code, access->opcode, 1, operand_indexed(2, 29, 0, 0));
        SAY("%s %c1, [x2, x29]", access->name, access->prefix);
    }
    expect_same_as_llvm();
}

// The second access is mostly of the same kind as the first, and mostly next to it.
static void pairs_only_neighbors_that_are_independent(UNUSED void **state)
{
    for (random_state = 1; lines.count < 2000;) {
        const Access *first = &accesses[random_below(COUNT_OF(accesses))];
        const Access *second = random_below(4) ? first : &accesses[random_below(COUNT_OF(accesses))];
        unsigned a = random_below(3), b = random_below(3), base = random_below(4),
                 other_base = random_below(8) ? base : 9;
        int32_t size = 1 << arm64_access_size_log2(first->opcode), place = (int32_t)random_below(70);
        int32_t other_place = place + (int32_t)random_below(5) - 2;
        bool loses_base = a == base && (first->prefix == 'w' || first->prefix == 'x');
        bool may_pair = first == second && first->pair && base == other_base &&
                        abs(place - other_place) == 1 && (uint32_t)MIN(place, other_place) < 64 &&
                        !(first->name[0] == 'l' && (a == b || loses_base));
        arm64_access(&code, first->opcode, a, operand_memory(base, place * size));
        assert_int_equal(
            arm64_try_pair(&code, second->opcode, b, operand_memory(other_base, other_place * size)),
            may_pair);
        if (may_pair)
            SAY("%s %c%u, %c%u, [x%u, %d]", first->pair, first->prefix, place < other_place ? a : b,
                first->prefix, place < other_place ? b : a, base, MIN(place, other_place) * size);
        else
            SAY("%s %c%u, [x%u, %d]", first->name, first->prefix, a, base, place * size);
    }
    expect_same_as_llvm();
}

static void add_jump(const MachineCondition *condition, int32_t distance)
{
    uint8_t bytes[8], size = target_jump_size(condition, distance);
    target_write_jump(bytes, size, condition, distance);
    code_append(&code, bytes, size);
}

static void encodes_jumps_as_far_as_they_reach(UNUSED void **state)
{
    static const char *const names[] = {"eq", "ne", "hs", "lo", "mi", "pl", "vs",
                                        "vc", "hi", "ls", "ge", "lt", "gt", "le"};
    for (MachineCondition condition = CC_EQ; condition <= CC_LE; condition++) {
        add_jump(&condition, condition % 2 ? -TARGET_CODE_SIZE_LIMIT : TARGET_CODE_SIZE_LIMIT - 4);
        SAY("b.%s %d", names[condition],
            condition % 2 ? -TARGET_CODE_SIZE_LIMIT : TARGET_CODE_SIZE_LIMIT - 4);
    }
    add_jump(NULL, -8);
    SAY("b -8");
    add_jump(&(MachineCondition){if_zero(29, 0)}, -4);
    SAY("cbz w29, -4");
    add_jump(&(MachineCondition){if_zero(1, WIDE) ^ 1}, 65536);
    SAY("cbnz x1, 65536");
    add_jump(&(MachineCondition){if_bit_is_clear(29, 31)}, -32768);
    SAY("tbz w29, 31, -32768");
    add_jump(&(MachineCondition){if_bit_is_clear(1, 63) ^ 1}, 32764);
    SAY("tbnz x1, 63, 32764");
    add_jump(&(MachineCondition){if_bit_is_clear(1, 32)}, 32768);
    SAY("tbnz x1, 32, 8");
    SAY("b 32764");
    arm64_encode(&code, F_LOAD_LITERAL | SIZE_FIELD(1), V0, 0, 0);
    target_write_distance(code.bytes.items + code.bytes.count - sizeof(Opcode), -4096);
    SAY("ldr d0, -4096");
    expect_same_as_llvm();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(encodes_every_opcode, set_up),
        cmocka_unit_test_setup(encodes_every_shift, set_up),
        cmocka_unit_test_setup(encodes_every_logical_immediate, set_up),
        cmocka_unit_test_setup(encodes_every_float_immediate, set_up),
        cmocka_unit_test_setup(encodes_sums, set_up),
        cmocka_unit_test_setup(makes_constants_in_the_fewest_instructions, set_up),
        cmocka_unit_test_setup(encodes_every_addressing_mode, set_up),
        cmocka_unit_test_setup(pairs_only_neighbors_that_are_independent, set_up),
        cmocka_unit_test_setup(encodes_jumps_as_far_as_they_reach, set_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
