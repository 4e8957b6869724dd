// Collecting fragments, and laying them out.
//
// Jumps are sized against offsets that assume the most padding and, at first, the longest jumps.
// Real distances can only be shorter, so a choice once made is never undone.
#include "compiler/backend/fragments.h"

#include "code/convention.h"
#include "compiler/backend/target.h"

void code_init(CodeBuffer *code, Arena *arena, uint32_t size)
{
    *code = (CodeBuffer){.arena = arena};
    VECTOR_RESERVE(arena, code->bytes, size);
    VECTOR_RESERVE(arena, code->fragments, size / 10);
    VECTOR_RESERVE(arena, code->sites, size / 24);
    VECTOR_RESERVE(arena, code->relocations, size / 16);
    code_new_label(code); // Label 0 is none.
    code->aside = code->aside_tail = code_new_label(code);
}

Label code_new_label(CodeBuffer *code)
{
    VECTOR_RESERVE(code->arena, code->fragments, 1);
    code->fragments.items[code->fragments.count] = (Fragment){0};
    return code->fragments.count++;
}

void code_place(CodeBuffer *code, Label label)
{
    code_fragment(code, label)->next = code_fragment(code, code->tail)->next;
    code_fragment(code, code->tail)->next = label;
    code->tail = label;
}

void code_open(CodeBuffer *code, Label label)
{
    ASSERT(!code->open);
    Fragment *fragment = code_fragment(code, label);
    fragment->start = code->bytes.count;
    fragment->first_site = code->sites.count;
    fragment->first_relocation = code->relocations.count;
    code->open = code->tail = label;
}

void code_bind(CodeBuffer *code, Label label)
{
    if (code->open)
        code_jump(code, label);
    code_place(code, label);
    code_open(code, label);
}

void code_branch(CodeBuffer *code, MachineCondition condition, Label taken, Label otherwise)
{
    ASSERT(code->open);
    Fragment *fragment = code_fragment(code, code->open);
    fragment->end = code->bytes.count;
    fragment->site_end = code->sites.count;
    fragment->relocation_end = code->relocations.count;
    fragment->condition = condition;
    fragment->taken = taken;
    fragment->otherwise = otherwise;
    code->open = 0;
}

void code_jump(CodeBuffer *code, Label target)
{
    code_branch(code, 0, 0, target);
}

void code_stop(CodeBuffer *code)
{
    code_branch(code, 0, 0, 0);
}

void code_jump_if(CodeBuffer *code, MachineCondition condition, Label taken)
{
    Label next = code_new_label(code);
    code_branch(code, condition, taken, next);
    code_bind(code, next);
}

void code_switch_chains(CodeBuffer *code)
{
    ASSERT(!code->open);
    Label tail = code->tail;
    code->tail = code->aside_tail;
    code->aside_tail = tail;
}

void code_relocate(CodeBuffer *code, RelocationKind kind, uint32_t target)
{
    VECTOR_PUSH(code->arena, code->relocations, (Relocation){code->bytes.count, target, kind});
}

void code_append(CodeBuffer *code, const void *data, uint32_t size)
{
    VECTOR_RESERVE(code->arena, code->bytes, size);
    memcpy(code->bytes.items + code->bytes.count, data, size);
    code->bytes.count += size;
}

// ---- Layout ----

enum { COPY_STEP = 16 };

static bool only_jumps(const Fragment *fragment)
{
    return fragment->start == fragment->end && !fragment->taken && fragment->otherwise;
}

Label code_resolve(const CodeBuffer *code, Label label)
{
    while (only_jumps(code_fragment(code, label)))
        label = code_fragment(code, label)->otherwise;
    return label;
}

// Points each jump past empty fragments. Going backward, most targets are settled already.
static void thread_jumps(CodeBuffer *code, Fragment **order, uint32_t count)
{
    for (uint32_t i = count; i-- > 0;) {
        order[i]->taken = code_resolve(code, order[i]->taken);
        order[i]->otherwise = code_resolve(code, order[i]->otherwise);
    }
}

// A jump to a short way out becomes a copy of it, as long as that has no tables to copy.
static void replace_jump_to_exit(CodeBuffer *code, Fragment *fragment)
{
    const Fragment *exit = code_fragment(code, fragment->otherwise);
    if (!exit->otherwise && exit->end - exit->start <= TARGET_EPILOGUE_SIZE &&
        exit->first_site == exit->site_end && exit->first_relocation == exit->relocation_end) {
        fragment->copies_otherwise = true;
        fragment->otherwise_size = (uint8_t)(exit->end - exit->start);
    }
}

// Lists the fragments that remain, and gives a size to each jump that is not a fall-through.
static uint32_t choose_jumps(CodeBuffer *code, Label first, Fragment **order)
{
    uint32_t placed = 0, count = 0;
    for (Label label = first; label; label = code_fragment(code, label)->next)
        order[placed++] = code_fragment(code, label);
    thread_jumps(code, order, placed);
    for (uint32_t i = 0; i < placed; i++) {
        if (i == 0 || (!only_jumps(order[i]) && order[i] != code_fragment(code, code->aside)))
            order[count++] = order[i];
    }

    for (uint32_t i = 0; i < count; i++) {
        Fragment *fragment = order[i];
        Label next = i + 1 < count ? (Label)(order[i + 1] - code->fragments.items) : 0;
        if (fragment->taken && fragment->taken == next) {
            fragment->taken = fragment->otherwise;
            fragment->otherwise = next;
            fragment->condition ^= 1;
        }
        if (fragment->taken && fragment->taken != fragment->otherwise)
            fragment->taken_size = target_jump_size(&fragment->condition, INT32_MAX);
        if (fragment->otherwise && fragment->otherwise != next) {
            fragment->otherwise_size = target_jump_size(NULL, INT32_MAX);
            replace_jump_to_exit(code, fragment);
        }
    }
    return count;
}

static uint32_t total_size(const Fragment *fragment)
{
    return fragment->end - fragment->start + fragment->taken_size + fragment->otherwise_size;
}

static void assign_worst_offsets(Fragment **order, uint32_t count)
{
    uint32_t offset = 0;
    for (uint32_t i = 0; i < count; i++) {
        order[i]->offset = offset + order[i]->alignment + (order[i]->ends_patchable ? 3 : 0);
        offset = order[i]->offset + total_size(order[i]);
    }
}

static void shorten_jumps(const CodeBuffer *code, Fragment **order, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        Fragment *fragment = order[i];
        uint32_t at = fragment->offset + fragment->end - fragment->start;
        int32_t to_taken = (int32_t)(code_fragment(code, fragment->taken)->offset - at);
        at += fragment->taken_size;
        int32_t to_otherwise = (int32_t)(code_fragment(code, fragment->otherwise)->offset - at);
        if (fragment->taken_size)
            fragment->taken_size = target_jump_size(&fragment->condition, to_taken);
        if (fragment->otherwise_size && !fragment->copies_otherwise)
            fragment->otherwise_size = target_jump_size(NULL, to_otherwise);
    }
}

static uint32_t assign_offsets(Fragment **order, uint32_t count)
{
    uint32_t offset = 0;
    for (uint32_t i = 0; i < count; i++) {
        Fragment *fragment = order[i];
        if (fragment->alignment)
            offset = (uint32_t)align_up(offset, fragment->alignment);
        uint32_t field = (offset + fragment->end - fragment->start - 4) % 8;
        if (fragment->ends_patchable && field > 4)
            offset += 8 - field;
        fragment->offset = offset;
        offset += total_size(fragment);
    }
    return offset;
}

// Writes the fragment and its jumps, and may clobber the COPY_STEP bytes after them.
static void write_fragment(const CodeBuffer *code, const Fragment *fragment, uint8_t *out)
{
    uint32_t size = fragment->end - fragment->start;
    for (uint32_t done = 0; done < size; done += COPY_STEP)
        memcpy(out + fragment->offset + done, code->bytes.items + fragment->start + done, COPY_STEP);

    uint32_t at = fragment->offset + size;
    if (fragment->taken_size)
        target_write_jump(out + at, fragment->taken_size, &fragment->condition,
                          (int32_t)(code_fragment(code, fragment->taken)->offset - at));
    at += fragment->taken_size;
    if (fragment->copies_otherwise)
        memcpy(out + at, code->bytes.items + code_fragment(code, fragment->otherwise)->start, COPY_STEP);
    else if (fragment->otherwise_size)
        target_write_jump(out + at, fragment->otherwise_size, NULL,
                          (int32_t)(code_fragment(code, fragment->otherwise)->offset - at));
}

// Returns whether the installer has anything left to do.
static bool finish_relocation(const CodeBuffer *code, Relocation *relocation, uint8_t *out)
{
    if (relocation->kind != RELOCATE_SELF && relocation->kind != RELOCATE_NEAR)
        return true;
    uint32_t offset = code_fragment(code, code_resolve(code, relocation->target))->offset;
    relocation->target = 0;
    if (relocation->kind == RELOCATE_NEAR)
        target_write_distance(out + relocation->offset, (int32_t)(offset - relocation->offset));
    else
        memcpy(out + relocation->offset, &offset, sizeof offset);
    return relocation->kind == RELOCATE_SELF;
}

void code_finish(CodeBuffer *code, Label first, Unit *unit)
{
    Arena *arena = code->arena;
    Fragment **order = arena_take(arena, code->fragments.count * sizeof *order);
    uint32_t count = choose_jumps(code, first, order);
    assign_worst_offsets(order, count);
    shorten_jumps(code, order, count);
    uint32_t size = assign_offsets(order, count);

    VECTOR_RESERVE(arena, code->bytes, COPY_STEP);
    uint8_t *out = arena_take(arena, size + PATCH_SIZE + COPY_STEP);
    SiteIndexEntry *sites = arena_take(arena, code->sites.count * sizeof *sites);
    Relocation *relocations = arena_take(arena, code->relocations.count * sizeof *relocations);
    uint32_t written = 0, site_count = 0, relocation_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const Fragment *fragment = order[i];
        if (written < fragment->offset)
            target_write_padding(out + written, fragment->offset - written);
        write_fragment(code, fragment, out);
        written = fragment->offset + total_size(fragment);

        uint32_t shift = fragment->offset - fragment->start;
        for (uint32_t s = fragment->first_site; s < fragment->site_end; s++)
            sites[site_count++] =
                (SiteIndexEntry){code->sites.items[s].key + shift, code->sites.items[s].data};
        for (uint32_t r = fragment->first_relocation; r < fragment->relocation_end; r++) {
            Relocation *relocation = &relocations[relocation_count];
            *relocation = code->relocations.items[r];
            relocation->offset += shift;
            relocation_count += finish_relocation(code, relocation, out);
        }
    }
    if (site_count && sites[site_count - 1].key + PATCH_SIZE > size) {
        target_write_padding(out + size, PATCH_SIZE);
        size += PATCH_SIZE;
    }

    unit->code = (Bytes){out, size};
    unit->sites.index = sites;
    unit->sites.site_count = site_count;
    unit->relocations = relocations;
    unit->relocation_count = relocation_count;
}
