// Machine code under construction: fragments of straight-line code, joined by jumps that are not
// encoded yet.
//
// A fragment may be placed long before it is filled, and filled in any order. That lets one pass
// emit slow paths where it knows the registers, the moves of an edge when it reaches the edge's
// end, and the prologue last. code_finish then drops empty fragments and needless jumps, picks
// the shortest encodings, pads, and moves sites and relocations to their final offsets.
#pragma once

#include "base/vector.h"
#include "code/unit.h"

// Names a fragment, or none if it is 0.
typedef uint32_t Label;

// A condition as the target numbers it. Its negation differs in the lowest bit.
typedef uint16_t MachineCondition;

typedef struct Fragment {
    uint32_t start, end;                       // In CodeBuffer.bytes.
    uint32_t first_site, site_end;             // In CodeBuffer.sites.
    uint32_t first_relocation, relocation_end; // In CodeBuffer.relocations.
    Label taken;                               // Where it goes if `condition` holds,
    Label otherwise;                           // and where else. Both are 0 if it never goes on.
    Label next;                                // In the layout.
    uint32_t offset;                           // In the finished code.
    MachineCondition condition;
    uint8_t alignment;     // A power of two, or 0.
    bool ends_patchable;   // Its last four bytes must not cross an 8-byte boundary.
    bool copies_otherwise; // It ends with the code of `otherwise`, not with a jump there.
    uint8_t taken_size;    // Of the two jumps' encodings.
    uint8_t otherwise_size;
} Fragment;

typedef struct CodeBuffer {
    Arena *arena;
    VECTOR(uint8_t) bytes;
    VECTOR(Fragment) fragments;
    VECTOR(SiteIndexEntry) sites;   // Keyed by offsets in `bytes`.
    VECTOR(Relocation) relocations; // Likewise. A RELOCATE_SELF or RELOCATE_NEAR aims at a Label.
    Label open;                     // The fragment being filled.
    Label tail;                     // The next fragment is placed after this one.
    Label aside, aside_tail;        // The chain of out-of-line fragments.
} CodeBuffer;

static inline Fragment *code_fragment(const CodeBuffer *code, Label label)
{
    return &code->fragments.items[label];
}

// Whether the open fragment is.
static inline bool code_is_empty(const CodeBuffer *code)
{
    return code_fragment(code, code->open)->start == code->bytes.count;
}

// `size` is a guess of the bytes to come.
void code_init(CodeBuffer *code, Arena *arena, uint32_t size);

Label code_new_label(CodeBuffer *code);

// Puts a fragment next in the layout, to be filled later.
void code_place(CodeBuffer *code, Label label);

// Starts to fill a fragment that is placed already, or that heads a chain. None may be open.
void code_open(CodeBuffer *code, Label label);

// Places a fragment and starts to fill it. The open one, if any, runs into it.
void code_bind(CodeBuffer *code, Label label);

// These close the open fragment.
void code_branch(CodeBuffer *code, MachineCondition condition, Label taken, Label otherwise);
void code_jump(CodeBuffer *code, Label target);
void code_stop(CodeBuffer *code);

// A branch after which code goes on.
void code_jump_if(CodeBuffer *code, MachineCondition condition, Label taken);

// Switches between placing fragments in line and out of line. None may be open.
void code_switch_chains(CodeBuffer *code);

// Of the field or the instruction that comes next.
void code_relocate(CodeBuffer *code, RelocationKind kind, uint32_t target);

void code_append(CodeBuffer *code, const void *data, uint32_t size);

// Where a jump to `label` ends up, past all empty fragments.
Label code_resolve(const CodeBuffer *code, Label label);

// Lays out the chain that starts at `first`. Sets the unit's code, site index and relocations.
void code_finish(CodeBuffer *code, Label first, Unit *unit);
