// The few instructions that are written outside the compiler.
//
// Instruction caches do not follow stores, so what is written is cleaned from the data cache and dropped from
// all instruction caches. A processor may still have fetched the old instructions. That does no harm where
// one bl replaces another, which the architecture allows while it runs. For all else, every thread is made to
// fetch afresh.

#include "base/os.h"
#include "compiler/arm64/assembler.h"
#include "jit/stubs.h"

// The assembly of the stubs relies on these.
_Static_assert(offsetof(IncomingCall, return_address) == 136, "INCOMING_SIZE");
_Static_assert(offsetof(SavedRegisters, return_address) == 520, "SAVED_SIZE");
_Static_assert(LOW_CARDS_START + CARD_DIRTY == 0x10000001, "CARDS in register_call");

enum { CALL_REACH = 1 << 27, PAGE_BITS = 12 };

_Static_assert(LOW_CODE_SIZE <= CALL_REACH, "every call reaches its target directly");

void patch_init(void)
{
    os_prepare_refetching();
}

bool patch_can_call(uintptr_t target)
{
    return target - LOW_CODE_START < LOW_CODE_SIZE;
}

void patch_write_veneer(uint8_t *at, Routine routine, uintptr_t target)
{
    enum { TARGET_OFFSET = VENEER_SIZE - sizeof target, LOAD_LITERAL = 0x58000000 };
    Opcode code[] = {LOAD_LITERAL | TARGET_OFFSET / 4 << 5 | X17, A_MOVZ | routine << 5 | X16,
                     A_BR | X17 << 5};
    memcpy(at, code, sizeof code);
    memcpy(at + TARGET_OFFSET, &target, sizeof target);
}

static Opcode call_of(const uint8_t *at, uintptr_t target)
{
    return A_BL | (Opcode)((target - (uintptr_t)at) % (2 * (size_t)CALL_REACH) / 4);
}

// compiler/arm64/operands.c emits the pairs of instructions.
void patch_relocate(uint8_t *field, RelocationKind kind, uintptr_t address)
{
    Opcode *code = (Opcode *)field, value = (Opcode)address;
    if (kind == RELOCATE_CALL || kind == RELOCATE_ROUTINE) {
        code[0] = call_of(field, address);
    } else if (kind == RELOCATE_OBJECT) {
        Opcode pages = (value >> PAGE_BITS) - (Opcode)((uintptr_t)field >> PAGE_BITS);
        code[0] |= (pages & 3) << 29 | (pages >> 2 & 0x7ffff) << 5;
        code[1] |= value % (1 << PAGE_BITS) / 4 << 10;
    } else if (kind == RELOCATE_ADDRESS) {
        code[0] |= (value & 0xffff) << 5;
        code[1] |= value >> 16 << 5;
    } else {
        code[0] += value;
    }
}

void patch_flush(uint8_t *start, size_t size)
{
    __builtin___clear_cache((char *)start, (char *)start + size);
}

void patch_synchronize(void)
{
    os_refetch_instructions();
}

void patch_call_target(uint8_t *field, uintptr_t target)
{
    atomic_store_explicit((_Atomic Opcode *)field, call_of(field, target), memory_order_release);
    patch_flush(field, sizeof(Opcode));
}

void patch_in_call(uint8_t *at, uintptr_t target)
{
    patch_call_target(at, target);
}
