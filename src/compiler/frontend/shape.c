// Finding blocks and loops. One scan marks where blocks start; a depth-first walk then makes those
// that can be reached, and orders them.
#include "compiler/frontend/shape.h"

#include "classfile/bytecode.h"

enum { COPIED_BYTES_LIMIT = 256 * 1024 };

// One chain of jsr instructions. The method's own code is the empty chain.
typedef struct Subroutine {
    struct Subroutine *caller;
    uint32_t start;
    uint32_t return_bci;
    ShapeBlock **blocks; // By leader number.
} Subroutine;

typedef struct Finder {
    Arena *arena;
    Shape *shape;
    const MethodInfo *method;
    uint32_t *leaders; // By bci: the number, from 1, of the block that starts there.
    uint32_t leader_count;
    uint32_t copied_bytes;
    bool is_tangled;
} Finder;

static void mark_leader(Finder *finder, uint32_t bci)
{
    if (!finder->leaders[bci])
        finder->leaders[bci] = ++finder->leader_count;
}

static void mark_leaders(Finder *finder)
{
    const MethodInfo *method = finder->method;
    const uint8_t *code = method->code;
    for (uint32_t bci = 0, next; bci < method->code_length; bci = next) {
        Opcode opcode = bytecode_opcode(code, bci);
        unsigned properties = bytecode_info[opcode].properties;
        next = bci + bytecode_length(code, bci);
        if (properties & BC_STORES)
            finder->shape->writes_first_local |= bytecode_local(code, bci) == 0;
        if (!(properties & (BC_BRANCHES | BC_ENDS)))
            continue;
        mark_leader(finder, next);
        if (properties & BC_BRANCHES) {
            mark_leader(finder, bytecode_branch_target(code, bci));
        } else if (opcode == BC_TABLESWITCH || opcode == BC_LOOKUPSWITCH) {
            Switch table = bytecode_switch(code, bci);
            mark_leader(finder, table.default_target);
            for (uint32_t i = 0; i < table.count; i++)
                mark_leader(finder, switch_target(&table, i));
        }
    }
    mark_leader(finder, method->code_length);
    for (uint32_t i = 0; i < method->handler_count; i++) {
        ExceptionHandler handler = method_info_handler(method, i);
        mark_leader(finder, handler.start);
        mark_leader(finder, handler.end);
        mark_leader(finder, handler.target);
    }
}

static Subroutine *new_subroutine(Finder *finder, Subroutine *caller, uint32_t start, uint32_t return_bci)
{
    Subroutine *subroutine = arena_take(finder->arena, sizeof *subroutine);
    *subroutine = (Subroutine){caller, start, return_bci,
                               ARENA_ARRAY(finder->arena, ShapeBlock *, finder->leader_count + 1)};
    finder->copied_bytes += finder->leader_count;
    return subroutine;
}

static ShapeBlock *block_at(Finder *finder, Subroutine *subroutine, uint32_t bci)
{
    ShapeBlock **place = &subroutine->blocks[finder->leaders[bci]];
    if (!*place) {
        *place = arena_take(finder->arena, sizeof(ShapeBlock));
        **place = (ShapeBlock){.start = bci, .subroutine = subroutine};
    }
    return *place;
}

// The local in which a subroutine keeps its return address, or -1 if it does not store that first.
static int return_local(const Finder *finder, uint32_t start)
{
    const uint8_t *code = finder->method->code;
    bool stores = bytecode_info[bytecode_opcode(code, start)].properties & BC_STORES &&
                  bytecode_opcode(code, start) != BC_IINC;
    return stores ? (int)bytecode_local(code, start) : -1;
}

// Whether a ret is sure to leave just the innermost subroutine. No address of an outer one lingers on the
// stack, so none can take the place of its own.
static bool returns_to_caller(const Finder *finder, const Subroutine *subroutine, uint32_t bci)
{
    for (const Subroutine *outer = subroutine; outer->caller; outer = outer->caller) {
        if (return_local(finder, outer->start) < 0 && finder->method->code[outer->start] != BC_POP)
            return false;
    }
    return subroutine->caller &&
           return_local(finder, subroutine->start) == (int)bytecode_local(finder->method->code, bci);
}

// Subroutines cannot recurse. If this one is on the chain, it was left by a jump or an exception.
static ShapeBlock *enter_subroutine(Finder *finder, const ShapeBlock *from, uint32_t start)
{
    Subroutine *caller = from->subroutine;
    finder->shape->has_subroutines = true;
    for (Subroutine *outer = caller; outer->caller; outer = outer->caller) {
        if (outer->start == start && outer->return_bci == from->end)
            return block_at(finder, outer, start);
    }
    return block_at(finder, new_subroutine(finder, caller, start, from->end), start);
}

static Kind kind_read_by(Opcode opcode)
{
    if (opcode == BC_IINC || opcode == BC_RET)
        return KIND_INT;
    return KIND_INT + (opcode <= BC_ALOAD ? opcode - BC_ILOAD : (opcode - BC_ILOAD_0) / 4);
}

// Finds the block's end and its accesses to locals. Returns the bci of its last instruction.
static uint32_t scan_block(Finder *finder, ShapeBlock *block)
{
    Shape *shape = finder->shape;
    const uint8_t *code = finder->method->code;
    block->first_access = shape->accesses.count;
    uint32_t bci, next = block->start;
    do {
        bci = next;
        next += bytecode_length(code, bci);
        Opcode opcode = bytecode_opcode(code, bci);
        unsigned properties = bytecode_info[opcode].properties;
        if (properties & (BC_LOADS | BC_STORES)) {
            Kind read = properties & BC_LOADS ? kind_read_by(opcode) : KIND_VOID;
            LocalAccess access = {bci, bytecode_local(code, bci), read, properties & BC_STORES};
            VECTOR_PUSH(finder->arena, shape->accesses, access);
        }
    } while (!finder->leaders[next]);
    block->end = next;
    block->access_count = shape->accesses.count - block->first_access;
    block->ends_in_throw = code[bci] == BC_ATHROW;
    finder->copied_bytes += block->end - block->start;
    return bci;
}

static bool covers(ExceptionHandler handler, const ShapeBlock *block)
{
    return handler.start <= block->start && block->start < handler.end;
}

static void reserve_successors(Finder *finder, ShapeBlock *block, uint32_t normal_count)
{
    uint32_t handler_count = 0;
    for (uint32_t i = 0; i < finder->method->handler_count; i++)
        handler_count += covers(method_info_handler(finder->method, i), block);
    block->successors = arena_take(finder->arena, (normal_count + handler_count) * sizeof(ShapeBlock *));
    if (handler_count)
        block->catch_types = arena_take(finder->arena, handler_count * sizeof(uint16_t));
}

static void add_successor(Finder *finder, ShapeBlock *block, uint32_t bci)
{
    block->successors[block->successor_count++] = block_at(finder, block->subroutine, bci);
}

static void add_normal_successors(Finder *finder, ShapeBlock *block, uint32_t last)
{
    const uint8_t *code = finder->method->code;
    Opcode opcode = bytecode_opcode(code, last);
    if (opcode == BC_TABLESWITCH || opcode == BC_LOOKUPSWITCH) {
        Switch table = bytecode_switch(code, last);
        reserve_successors(finder, block, 1 + table.count);
        add_successor(finder, block, table.default_target);
        for (uint32_t i = 0; i < table.count; i++)
            add_successor(finder, block, switch_target(&table, i));
        return;
    }

    reserve_successors(finder, block, 2);
    const Subroutine *subroutine = block->subroutine;
    if (opcode == BC_JSR || opcode == BC_JSR_W) {
        block->successors[block->successor_count++] =
            enter_subroutine(finder, block, bytecode_branch_target(code, last));
    } else if (opcode == BC_RET && !returns_to_caller(finder, subroutine, last)) {
        finder->is_tangled = true;
    } else if (opcode == BC_RET) {
        block->successors[block->successor_count++] =
            block_at(finder, subroutine->caller, subroutine->return_bci);
    } else {
        if (bytecode_info[opcode].properties & BC_BRANCHES)
            add_successor(finder, block, bytecode_branch_target(code, last));
        if (!(bytecode_info[opcode].properties & BC_ENDS))
            add_successor(finder, block, block->end);
    }
}

static void explore(Finder *finder, ShapeBlock *block)
{
    add_normal_successors(finder, block, scan_block(finder, block));
    block->normal_count = block->successor_count;
    for (uint32_t i = 0; block->catch_types && i < finder->method->handler_count; i++) {
        ExceptionHandler handler = method_info_handler(finder->method, i);
        if (covers(handler, block)) {
            block->catch_types[block->successor_count - block->normal_count] = handler.catch_type;
            add_successor(finder, block, handler.target);
        }
    }
    finder->is_tangled |= finder->copied_bytes > COPIED_BYTES_LIMIT;
}

// Visits handlers first and the next block last, so that the order stays close to the bytecode's.
static void order_blocks(Finder *finder, ShapeBlock *entry)
{
    VECTOR(ShapeBlock *) stack = {0}, postorder = {0};
    VECTOR_RESERVE(finder->arena, stack, finder->leader_count);
    VECTOR_RESERVE(finder->arena, postorder, finder->leader_count);
    VECTOR_PUSH(finder->arena, stack, entry);
    while (stack.count && !finder->is_tangled) {
        ShapeBlock *block = VECTOR_LAST(stack);
        uint32_t visit = block->visits++;
        if (visit == 0)
            explore(finder, block);
        if (visit == block->successor_count) {
            VECTOR_PUSH(finder->arena, postorder, VECTOR_POP(stack));
            continue;
        }
        uint32_t index = visit + block->normal_count;
        ShapeBlock *next =
            block->successors[index < block->successor_count ? index : index - block->successor_count];
        if (!next->visits)
            VECTOR_PUSH(finder->arena, stack, next);
    }

    Shape *shape = finder->shape;
    shape->blocks = stack.items;
    if (stack.capacity < postorder.count)
        shape->blocks = arena_take(finder->arena, postorder.count * sizeof(ShapeBlock *));
    while (postorder.count) {
        ShapeBlock *block = VECTOR_POP(postorder);
        block->order = shape->block_count++;
        block->visits = 0;
        shape->blocks[block->order] = block;
    }
}

// ---- Loops ----

typedef VECTOR(ShapeBlock *) BlockList;

static void add_to_loop(const Shape *shape, ShapeBlock *header, ShapeBlock *block)
{
    block->visits = header->order + 1;
    block->loop_depth++;
    block->loop = header;
    header->loop_end = MAX(header->loop_end, block->order + 1);
    const LocalAccess *accesses = shape->accesses.items + block->first_access;
    for (uint32_t i = 0; i < block->access_count; i++)
        if (accesses[i].writes)
            set_add(header->assigned, accesses[i].local);
}

// Walks backward from the edges that lead back to the header. A walk that gets above the header has
// found a second entry.
static void find_loop(Arena *arena, Shape *shape, const BlockList *predecessors, ShapeBlock *header,
                      ShapeBlock **pending)
{
    header->assigned = ARENA_ARRAY(arena, uint64_t, shape->set_words);
    header->outer_loop = header->loop;
    add_to_loop(shape, header, header);
    uint32_t pending_count = 0;
    for (ShapeBlock *block = header;; block = pending[--pending_count]) {
        VECTOR_EACH (from, predecessors[block->order]) {
            if ((*from)->order < header->order) {
                shape->is_irreducible |= block != header;
            } else if ((*from)->visits != header->order + 1) {
                add_to_loop(shape, header, *from);
                pending[pending_count++] = *from;
            }
        }
        if (!pending_count)
            return;
    }
}

static void find_loops(Arena *arena, Shape *shape)
{
    for (uint32_t i = 0; i < shape->block_count; i++)
        for (uint32_t j = 0; j < shape->blocks[i]->successor_count; j++)
            shape->has_loops |= shape->blocks[i]->successors[j]->order <= i;
    if (!shape->has_loops)
        return;

    BlockList *predecessors = ARENA_ARRAY(arena, BlockList, shape->block_count);
    for (uint32_t i = 0; i < shape->block_count; i++)
        for (uint32_t j = 0; j < shape->blocks[i]->successor_count; j++)
            VECTOR_PUSH(arena, predecessors[shape->blocks[i]->successors[j]->order], shape->blocks[i]);

    // Each list is in order, so its last block tells whether an edge leads back.
    ShapeBlock **pending = arena_take(arena, shape->block_count * sizeof(ShapeBlock *));
    for (uint32_t i = 0; i < shape->block_count; i++)
        if (predecessors[i].count && VECTOR_LAST(predecessors[i])->order >= i)
            find_loop(arena, shape, predecessors, shape->blocks[i], pending);
}

Shape *shape_find(Arena *arena, const MethodInfo *method, uint32_t entry_bci)
{
    Shape *shape = arena_take(arena, sizeof *shape);
    *shape = (Shape){.method = method, .set_words = method->max_locals / 64u + 1};
    VECTOR_RESERVE(arena, shape->accesses, method->code_length / 2u + 1);

    Finder finder = {arena, shape, method, .leaders = ARENA_ARRAY(arena, uint32_t, method->code_length + 1)};
    mark_leader(&finder, entry_bci);
    mark_leaders(&finder);
    order_blocks(&finder, block_at(&finder, new_subroutine(&finder, NULL, 0, 0), entry_bci));
    if (finder.is_tangled)
        return NULL;
    find_loops(arena, shape);
    shape_find_liveness(arena, shape);
    return shape;
}
