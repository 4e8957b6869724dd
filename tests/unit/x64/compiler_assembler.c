// Instruction encodings, whose expected bytes are those of llvm-mc, and the layout of jumps.
#include "compiler/x64/assembler.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

static Arena arena;
static CodeBuffer code;

static int set_up(UNUSED void **state)
{
    arena_reset(&arena);
    code_init(&code, &arena, 0);
    return 0;
}

static void expect_bytes(const char *expected, const uint8_t *bytes, uint32_t size)
{
    char text[256] = "";
    for (uint32_t i = 0; i < size; i++)
        snprintf(text + 3 * i, 4, " %02x", bytes[i]);
    assert_string_equal(text + 1, expected);
}

// Of what was emitted since the last call.
static void expect(const char *expected)
{
    expect_bytes(expected, code.bytes.items, code.bytes.count);
    code.bytes.count = 0;
}

static void encodes_every_form_of_address(UNUSED void **state)
{
    x64_encode(&code, X64_LOAD, RAX, operand_memory(RBX, 0));
    expect("8b 03"); // mov eax, [rbx]
    x64_encode(&code, X64_LOAD, RAX, operand_memory(RBP, 0));
    expect("8b 45 00"); // mov eax, [rbp]
    x64_encode(&code, X64_LOAD, R9, operand_memory(R13, 0));
    expect("45 8b 4d 00"); // mov r9d, [r13]
    x64_encode(&code, X64_LOAD | WIDE, RCX, operand_memory(RSP, 0));
    expect("48 8b 0c 24"); // mov rcx, [rsp]
    x64_encode(&code, X64_LOAD, RCX, operand_memory(R12, -128));
    expect("41 8b 4c 24 80"); // mov ecx, [r12 - 128]
    x64_encode(&code, X64_STORE, RDX, operand_memory(R15, 128));
    expect("41 89 97 80 00 00 00"); // mov [r15 + 128], edx
    x64_encode(&code, X64_LOAD, RSI, operand_memory(NO_BASE, 4096));
    expect("8b 34 25 00 10 00 00"); // mov esi, [4096]
    x64_encode(&code, X64_LOAD, RDI, operand_indexed(NO_BASE, R12, 3, 12));
    expect("42 8b 3c e5 0c 00 00 00"); // mov edi, [8*r12 + 12]
    x64_encode(&code, X64_LEA | WIDE, R11, operand_indexed(RBP, R8, 2, 0));
    expect("4e 8d 5c 85 00"); // lea r11, [rbp + 4*r8]
}

static void reaches_all_byte_registers(UNUSED void **state)
{
    x64_encode(&code, X64_STORE_BYTE, RBX, operand_memory(RAX, 0));
    expect("88 18"); // mov [rax], bl
    x64_encode(&code, X64_STORE_BYTE, RSI, operand_memory(RAX, 0));
    expect("40 88 30"); // mov [rax], sil
    x64_encode(&code, X64_MOVZX_BYTE, RAX, operand_register(RDI));
    expect("40 0f b6 c7"); // movzx eax, dil
    x64_encode(&code, X64_MOVSX_BYTE, RSI, operand_memory(RDI, 0));
    expect("0f be 37"); // movsx esi, byte ptr [rdi]
    x64_encode(&code, X64_SET + CC_L, 0, operand_register(RBP));
    expect("40 0f 9c c5"); // setl bpl
}

static void orders_prefixes(UNUSED void **state)
{
    x64_encode(&code, X64_STORE | PREFIX_66, R9, operand_memory(R8, 0));
    expect("66 45 89 08"); // mov [r8], r9w
    x64_encode(&code, LOCKED | X64_CMPXCHG | WIDE, RCX, operand_memory(R8, 0));
    expect("f0 49 0f b1 08"); // lock cmpxchg [r8], rcx
    x64_encode(&code, SSE_ADD | PREFIX_F2, XMM0 + 9, operand_register(XMM0 + 1));
    expect("f2 44 0f 58 c9"); // addsd xmm9, xmm1
    x64_encode(&code, SSE_TRUNCATE | PREFIX_F3 | WIDE, R10, operand_register(XMM15));
    expect("f3 4d 0f 2c d7"); // cvttss2si r10, xmm15
    x64_encode(&code, SSE_MOVD_TO_XMM | WIDE, XMM0, operand_register(RAX));
    expect("66 48 0f 6e c0"); // movq xmm0, rax
    x64_encode(&code, X64_POPCNT | WIDE, R8, operand_register(RDX));
    expect("f3 4c 0f b8 c2"); // popcnt r8, rdx
    x64_encode_vex(&code, X64_SHLX | WIDE, R10, R9, operand_register(RAX));
    expect("c4 62 b1 f7 d0"); // shlx r10, rax, r9
    x64_encode_vex(&code, X64_SARX, RAX, RCX, operand_indexed(R11, R14, 1, 0));
    expect("c4 82 72 f7 04 73"); // sarx eax, [r11 + 2*r14], ecx
    x64_encode_short(&code, X64_BSWAP, R12);
    expect("41 0f cc"); // bswap r12d
}

static void picks_the_shortest_immediate(UNUSED void **state)
{
    x64_arithmetic(&code, ALU_ADD, 0, operand_register(RCX), operand_immediate(127));
    expect("83 c1 7f"); // add ecx, 127
    x64_arithmetic(&code, ALU_SUB, WIDE, operand_register(RSP), operand_immediate(128));
    expect("48 81 ec 80 00 00 00"); // sub rsp, 128
    x64_arithmetic(&code, ALU_CMP, 0, operand_register(RAX), operand_immediate(1000));
    expect("3d e8 03 00 00"); // cmp eax, 1000
    x64_arithmetic(&code, ALU_CMP, 0, operand_memory(RSI, 0), operand_register(RDX));
    expect("39 16"); // cmp [rsi], edx
    x64_shift(&code, SHIFT_SAR, 0, R8, 1);
    expect("41 d1 f8"); // sar r8d
    x64_shift(&code, SHIFT_SHR, WIDE, R11, 9);
    expect("49 c1 eb 09"); // shr r11, 9
    x64_load_constant(&code, R8, UINT32_MAX);
    expect("41 b8 ff ff ff ff"); // mov r8d, 0xffffffff
    x64_load_constant(&code, RAX, (uint64_t)-2);
    expect("48 c7 c0 fe ff ff ff"); // mov rax, -2
    x64_load_constant(&code, RDX, 0x123456789);
    expect("48 ba 89 67 45 23 01 00 00 00"); // movabs rdx, 0x123456789
}

static Label begin_code(void)
{
    Label first = code_new_label(&code);
    code_open(&code, first);
    return first;
}

static Unit finish_code(Label first)
{
    x64_encode_short(&code, X64_RET, RAX);
    code_stop(&code);
    Unit unit;
    code_finish(&code, first, &unit);
    return unit;
}

static void emit_nops(unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        x64_encode_short(&code, X64_NOP, RAX);
}

static void inverts_a_branch_over_an_empty_fragment(UNUSED void **state)
{
    Label first = begin_code(), empty = code_new_label(&code), next = code_new_label(&code);
    Label last = code_new_label(&code);
    code_branch(&code, CC_E, next, empty);
    code_bind(&code, empty);
    code_jump(&code, last);
    code_bind(&code, next);
    emit_nops(1);
    code_bind(&code, last);
    Unit unit = finish_code(first);
    expect_bytes("75 01 90 c3", unit.code.data, unit.code.length);
}

static void returns_in_place_of_a_jump_to_a_return(UNUSED void **state)
{
    Label first = begin_code(), other = code_new_label(&code), last = code_new_label(&code);
    code_jump_if(&code, CC_E, other);
    emit_nops(1);
    code_jump(&code, last);
    code_bind(&code, other);
    emit_nops(2);
    code_bind(&code, last);
    Unit unit = finish_code(first);
    expect_bytes("74 02 90 c3 90 90 c3", unit.code.data, unit.code.length);
}

static void makes_a_jump_long_only_if_it_must(UNUSED void **state)
{
    for (unsigned length = 126; length <= 127; length++) {
        Label first = begin_code();
        emit_nops(length);
        code_jump_if(&code, CC_L, first);
        Unit unit = finish_code(first);
        expect_bytes(length == 126 ? "7c 80 c3" : "0f 8c 7b ff ff ff c3", unit.code.data + length,
                     unit.code.length - length);
    }
}

static void keeps_a_patchable_call_within_a_word(UNUSED void **state)
{
    static const uint32_t offsets[] = {1, 2, 3, 4, 8, 8, 8, 8, 9};
    for (unsigned length = 0; length < COUNT_OF(offsets); length++) {
        Label first = begin_code();
        emit_nops(length);
        x64_call(&code, RELOCATE_CALL, 7);
        code_fragment(&code, first)->ends_patchable = true;
        code_bind(&code, code_new_label(&code));
        Unit unit = finish_code(first);
        assert_int_equal(unit.relocation_count, 1);
        assert_int_equal(unit.relocations[0].offset, offsets[length]);
        assert_int_equal(unit.code.data[offsets[length] - 1], X64_CALL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(encodes_every_form_of_address, set_up),
        cmocka_unit_test_setup(reaches_all_byte_registers, set_up),
        cmocka_unit_test_setup(orders_prefixes, set_up),
        cmocka_unit_test_setup(picks_the_shortest_immediate, set_up),
        cmocka_unit_test_setup(inverts_a_branch_over_an_empty_fragment, set_up),
        cmocka_unit_test_setup(returns_in_place_of_a_jump_to_a_return, set_up),
        cmocka_unit_test_setup(makes_a_jump_long_only_if_it_must, set_up),
        cmocka_unit_test_setup(keeps_a_patchable_call_within_a_word, set_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
