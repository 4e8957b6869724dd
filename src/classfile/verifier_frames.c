// The StackMapTable attribute (JVMS 4.7.4), and the checks of the current frame against its frames:
// where control falls into one, branches to one, or may throw to one.
#include "classfile/verifier_state.h"

// ---- Reading the table ----

// The first byte of a frame.
enum {
    FRAME_SAME = 0,      // To 63, which is the offset's delta.
    FRAME_ONE_ITEM = 64, // To 127, likewise.
    FRAME_RESERVED = 128,
    FRAME_ONE_ITEM_FAR = 247,
    FRAME_SAME_FAR = 251, // The three below drop locals; the three above add some.
    FRAME_FULL = 255,
};

enum { ITEM_OBJECT = 7, ITEM_UNINITIALIZED = 8 };

// Four bytes of a table can copy 65,535 locals. The limit is for all the frames of a method.
enum { SLOT_LIMIT = 16 << 20 };

typedef struct MapReader {
    Verifier *verifier;
    const uint8_t *at, *end;
    size_t slot_count;
} MapReader;

static bool malformed(MapReader *reader, const char *problem)
{
    reader->at = reader->end;
    return verifier_fail_format(reader->verifier, "StackMapTable format error: %s", problem);
}

static uint8_t next_u8(MapReader *reader)
{
    return reader->at < reader->end ? *reader->at++ : malformed(reader, "access beyond the end of attribute");
}

static uint16_t next_u16(MapReader *reader)
{
    unsigned high = next_u8(reader);
    return (uint16_t)(high << 8 | next_u8(reader));
}

static Type read_type(MapReader *reader)
{
    Verifier *verifier = reader->verifier;
    uint8_t tag = next_u8(reader);
    if (tag <= VERIFY_UNINITIALIZED_THIS)
        return tag;
    if (tag == ITEM_OBJECT) {
        uint16_t index = next_u16(reader);
        if (pool_tag(verifier->pool, index) == CONSTANT_CLASS)
            return verifier_class_type(verifier, index);
        malformed(reader, "bad class index");
    } else if (tag == ITEM_UNINITIALIZED) {
        uint16_t bci = next_u16(reader);
        if (bci < verifier->method->code_length && verifier->marks[bci].starts_instruction &&
            verifier->code[bci] == BC_NEW)
            return VERIFY_UNINITIALIZED + bci;
        malformed(reader, "bad offset for Uninitialized");
    } else {
        malformed(reader, "bad verification type");
    }
    return VERIFY_TOP;
}

static bool holds_uninitialized_this(const Type *types, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (types[i] == VERIFY_UNINITIALIZED_THIS)
            return true;
    }
    return false;
}

// Makes `*types` a new array: its first `*count` slots, and then `added` types from the table.
static void append_types(MapReader *reader, TypeFrame *frame, Type **types, uint32_t *count, uint32_t added,
                         uint32_t limit)
{
    reader->slot_count += *count + added;
    Type *slots = arena_take(&reader->verifier->method_arena, (*count + 2 * (size_t)added) * sizeof(Type));
    if (*count)
        memcpy(slots, *types, *count * sizeof(Type));
    *types = slots;
    for (; added && !reader->verifier->failed; added--) {
        Type type = slots[(*count)++] = read_type(reader);
        frame->this_uninitialized |= type == VERIFY_UNINITIALIZED_THIS;
        if (type_is_wide(type))
            slots[(*count)++] = VERIFY_TOP;
    }
    if (*count > limit)
        malformed(reader, "bad type array size");
}

static void append_locals(MapReader *reader, TypeFrame *frame, uint32_t added)
{
    append_types(reader, frame, &frame->locals, &frame->local_count, added,
                 reader->verifier->method->max_locals);
}

static void append_stack(MapReader *reader, TypeFrame *frame, uint32_t added)
{
    append_types(reader, frame, &frame->stack, &frame->depth, added, reader->verifier->method->max_stack);
}

static bool drop_locals(MapReader *reader, TypeFrame *frame, uint32_t dropped)
{
    for (; dropped; dropped--) {
        if (frame->local_count == 0)
            return malformed(reader, "bad chop");
        frame->local_count -=
            frame->local_count >= 2 && type_is_wide(frame->locals[frame->local_count - 2]) ? 2 : 1;
    }
    frame->this_uninitialized = holds_uninitialized_this(frame->locals, frame->local_count);
    return true;
}

// Turns a copy of the previous frame into the next, which shares its locals if it can. Returns the
// delta of its offset.
static uint32_t read_frame(MapReader *reader, TypeFrame *frame)
{
    uint8_t kind = next_u8(reader);
    if (kind >= FRAME_RESERVED && kind < FRAME_ONE_ITEM_FAR)
        return malformed(reader, "reserved frame type");
    uint32_t delta = kind < FRAME_RESERVED ? kind % FRAME_ONE_ITEM : next_u16(reader);
    frame->depth = 0;
    if (kind < FRAME_ONE_ITEM || kind == FRAME_SAME_FAR)
        return delta;

    if (kind <= FRAME_ONE_ITEM_FAR) {
        append_stack(reader, frame, 1);
    } else if (kind < FRAME_SAME_FAR) {
        drop_locals(reader, frame, FRAME_SAME_FAR - kind);
    } else if (kind < FRAME_FULL) {
        append_locals(reader, frame, kind - FRAME_SAME_FAR);
    } else {
        *frame = (TypeFrame){0};
        append_locals(reader, frame, next_u16(reader));
        append_stack(reader, frame, next_u16(reader));
    }
    return delta;
}

bool verifier_read_stack_map(Verifier *verifier)
{
    const MethodInfo *method = verifier->method;
    Bytes table = classfile_attribute(verifier->file, method_info_code_attributes(method), "StackMapTable");
    if (!table.length)
        return true;
    MapReader reader = {verifier, table.data, table.data + table.length, 0};
    uint16_t count = next_u16(&reader);
    verifier->stack_map = arena_take(&verifier->method_arena, count * sizeof(TypeFrame));

    TypeFrame frame = verifier->frame;
    frame.locals = arena_copy(&verifier->method_arena, frame.locals, frame.local_count * sizeof(Type));
    for (uint32_t i = 0, bci = 0; i < count; i++, bci++) {
        bci += read_frame(&reader, &frame);
        if (reader.slot_count > SLOT_LIMIT)
            return verifier_fail(verifier, "StackMapTable error: its frames have over 16 million slots");
        if (verifier->failed || bci >= method->code_length || !verifier->marks[bci].starts_instruction)
            return verifier_fail(verifier, "StackMapTable error: bad offset");
        verifier->stack_map[i] = frame;
        verifier->marks[bci].frame = (uint16_t)(i + 1);
    }
    return (reader.at == reader.end || malformed(&reader, "wrong attribute size")) && !verifier->failed;
}

// ---- Matching frames ----

static const TypeFrame *frame_at(const Verifier *verifier, uint32_t bci)
{
    bool has_frame = bci < verifier->method->code_length && verifier->marks[bci].frame;
    return has_frame ? &verifier->stack_map[verifier->marks[bci].frame - 1] : NULL;
}

// Why a frame does not match: the first pair of types that differ, or equal types for another cause.
typedef struct Mismatch {
    Type found, expected;
} Mismatch;

static bool frame_matches(Verifier *verifier, const TypeFrame *from, const TypeFrame *to, Mismatch *mismatch)
{
    *mismatch = (Mismatch){0};
    if (from->depth != to->depth)
        return false;
    for (uint32_t i = 0; i < to->local_count + to->depth; i++) {
        Mismatch pair = i < to->local_count
                            ? (Mismatch){from->locals[i], to->locals[i]}
                            : (Mismatch){from->stack[i - to->local_count], to->stack[i - to->local_count]};
        if (!verifier_is_assignable(verifier, pair.found, pair.expected)) {
            *mismatch = pair;
            return false;
        }
    }
    return to->this_uninitialized || !from->this_uninitialized;
}

static bool fail_match(Verifier *verifier, Mismatch mismatch, const char *problem)
{
    return mismatch.found == mismatch.expected
               ? verifier_fail(verifier, "%s", problem)
               : verifier_fail_type(verifier, problem, mismatch.found, mismatch.expected);
}

void verifier_load_frame(Verifier *verifier, const TypeFrame *frame)
{
    TypeFrame *current = &verifier->frame;
    for (uint32_t i = 0; i < MAX(current->local_count, frame->local_count); i++)
        current->locals[i] = i < frame->local_count ? frame->locals[i] : VERIFY_TOP;
    for (uint32_t i = 0; i < frame->depth; i++)
        current->stack[i] = frame->stack[i];
    current->local_count = frame->local_count;
    current->depth = frame->depth;
    current->this_uninitialized = frame->this_uninitialized;
    verifier->locals_changed = true;
}

bool verifier_enter_frame(Verifier *verifier, bool falls_in)
{
    TypeFrame *current = &verifier->frame;
    const TypeFrame *declared = frame_at(verifier, verifier->bci);
    Mismatch mismatch;
    if (falls_in && !frame_matches(verifier, current, declared, &mismatch))
        return fail_match(verifier, mismatch, "Instruction type does not match stack map");

    verifier_load_frame(verifier, declared);
    return true;
}

bool verifier_check_branch(Verifier *verifier, uint32_t target)
{
    if (UNLIKELY(verifier->branch))
        return verifier->branch(verifier, target);
    const TypeFrame *declared = frame_at(verifier, target);
    if (!declared)
        return verifier_fail(verifier, "Expecting a stackmap frame at branch target %d", (int)target);
    Mismatch mismatch;
    return frame_matches(verifier, &verifier->frame, declared, &mismatch) ||
           fail_match(
               verifier, mismatch,
               arena_format(&verifier->arena, "Inconsistent stackmap frames at branch target %u", target));
}

Type verifier_caught_type(const Verifier *verifier, ExceptionHandler handler)
{
    return handler.catch_type ? verifier_class_type(verifier, handler.catch_type)
                              : NAMED_TYPE("java/lang/Throwable");
}

static bool check_handler(Verifier *verifier, ExceptionHandler handler)
{
    const TypeFrame *declared = frame_at(verifier, handler.target);
    if (!declared)
        return verifier_fail(verifier, "Expecting a stackmap frame at branch target %u", handler.target);
    Type caught = verifier_caught_type(verifier, handler);
    TypeFrame thrown = verifier->frame;
    thrown.stack = &caught;
    thrown.depth = 1;
    Mismatch mismatch;
    return frame_matches(verifier, &thrown, declared, &mismatch) ||
           fail_match(verifier, mismatch,
                      arena_format(&verifier->arena,
                                   "Stack map does not match the one at exception handler %u",
                                   handler.target));
}

// A handler's verdict depends on the locals alone, so it stands until they change.
void verifier_check_handlers(Verifier *verifier)
{
    if (UNLIKELY(verifier->branch))
        return;
    uint32_t bci = verifier->bci;
    for (unsigned i = 0; i < verifier->method->handler_count; i++) {
        ExceptionHandler handler = method_info_handler(verifier->method, i);
        bool due =
            verifier->locals_changed ? handler.start <= bci && bci < handler.end : handler.start == bci;
        if (due && !check_handler(verifier, handler))
            return;
    }
    verifier->locals_changed = false;
}
