// What a target supplies to the back end. It is chosen when the VM is built.
#pragma once

#include "compiler/backend/fragments.h"
#include "compiler/backend/moves.h"

#if defined(__x86_64__)
#include "compiler/x64/registers.h"
#else
#include "compiler/arm64/registers.h"
#endif

struct Generator;

// Copies between any two locations, or makes a constant. Only the latter may change the flags.
// A move to a register leaves the scratch registers alone.
void target_emit_move(struct Generator *gen, Move move);

// These run last, when the frame's size is known. The epilogue returns.
void target_emit_prologue(struct Generator *gen);
void target_emit_epilogue(struct Generator *gen);

// An instruction that does nothing.
void target_emit_nop(struct Generator *gen);

// Distances are from the jump's first byte. `condition` is NULL for a jump that is always taken.
uint8_t target_jump_size(const MachineCondition *condition, int32_t distance);
void target_write_jump(uint8_t *at, uint8_t size, const MachineCondition *condition, int32_t distance);
void target_write_padding(uint8_t *at, uint32_t size);

// Aims the instruction of a RELOCATE_NEAR.
void target_write_distance(uint8_t *at, int32_t distance);
