// Adding code to a finished graph. Nothing is simplified here: value numbering follows.
#pragma once

#include "compiler/passes/flow.h"

// The end of a block that has no last node yet.
typedef struct Cursor {
    Flow *flow;
    IrBlockId block;
} Cursor;

// Of two integers, or of two references.
typedef struct Relation {
    IrRef left, right;
    Condition condition;
} Relation;

// A block that belongs between the loop and its preheader, if there is a loop.
Cursor cursor_new_block(Flow *flow, const Loop *before, float frequency);
void cursor_set_frequency(Cursor at, float frequency);

// Takes away the jump to the loop. cursor_enter_loop puts one back, from whichever block.
Cursor cursor_before_loop(Flow *flow, const Loop *loop);
void cursor_enter_loop(Cursor at, Loop *loop);

IrRef cursor_add(Cursor at, IrNode node, const IrRef *operands, uint32_t count);
IrRef cursor_phi(Cursor at, const IrRef *inputs, uint32_t count); // None is made if they are all one value.
IrRef cursor_constant(Cursor at, Kind kind, int64_t value);
IrRef cursor_binary(Cursor at, IrOp op, IrRef left, IrRef right);
IrRef cursor_with(Cursor at, IrOp op, IrRef left, int64_t right);
IrRef cursor_convert(Cursor at, IrRef value, Kind kind);
IrRef cursor_minimum(Cursor at, IrRef a, IrRef b);
IrRef cursor_length(Cursor at, IrRef array);

// Before the loop. If it fails, the interpreter runs the loop from its start.
void cursor_guard(Cursor at, Loop *loop, Relation relation, TrapReason reason);

// These end the block.
void cursor_jump(Cursor at, IrBlockId to);
void cursor_branch(Cursor at, Relation relation, IrBlockId yes, IrBlockId no);
