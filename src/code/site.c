// The encoding of sites and frame states. All numbers but the landing pad are varints, packed so
// that a frame usually takes one byte and a value two.
//
//   site    | result or reason | has objects: 1 | has pad: 1 | needs unwinding: 1 | kind: 2 |
//           the landing pad in four bytes, if any; the position; ref_registers, unless it is a call;
//           ref_slot_bytes; ref_slots; the state
//   frame   | value count | stack depth, or DEEP_STACK: 3 |, and then a deep stack's depth
//   value   | slot | place: 2 |, | where | kind: 3 |; a constant's bits follow, zigzagged
//
// The only constant reference is null, so the others, less one, stand for virtual objects.
#include "code/site.h"

#include "base/varint.h"

enum {
    KIND_MASK = 3,
    NEEDS_UNWINDING = 1 << 2,
    HAS_PAD = 1 << 3,
    HAS_OBJECTS = 1 << 4,
    DETAIL_SHIFT = 5,
    DEEP_STACK = 7
};

uint8_t *site_write(uint8_t *at, const Site *site)
{
    unsigned detail = site->kind == SITE_CALL ? (unsigned)site->result : (unsigned)site->reason;
    at = write_varint(at, detail << DETAIL_SHIFT | (site->has_objects ? HAS_OBJECTS : 0) |
                              (site->landing_pad ? HAS_PAD : 0) |
                              (site->needs_unwinding ? NEEDS_UNWINDING : 0) | site->kind);
    if (site->landing_pad)
        at = mempcpy(at, &site->landing_pad, sizeof site->landing_pad);
    at = write_varint(at, site->position);
    if (site->kind != SITE_CALL)
        at = write_varint(at, site->ref_registers);
    at = write_varint(at, site->ref_slot_bytes);
    for (uint32_t i = 0; i < site->ref_slot_bytes; i++)
        *at++ = site->ref_slots[i];
    return at;
}

uint8_t *site_landing_pad_field(uint8_t *site)
{
    const uint8_t *cursor = site;
    return read_varint(&cursor) & HAS_PAD ? (uint8_t *)cursor : NULL;
}

void site_at(const SiteTables *tables, uint32_t index, Site *site)
{
    const uint8_t *cursor = tables->data + tables->index[index].data;
    uint64_t head = read_varint(&cursor);
    *site = (Site){.kind = (SiteKind)(head & KIND_MASK),
                   .needs_unwinding = head & NEEDS_UNWINDING,
                   .has_objects = head & HAS_OBJECTS};
    if (head & HAS_PAD) {
        memcpy(&site->landing_pad, cursor, sizeof site->landing_pad);
        cursor += sizeof site->landing_pad;
    }
    site->position = (uint32_t)read_varint(&cursor);
    if (site->kind == SITE_CALL) {
        site->result = (Kind)(head >> DETAIL_SHIFT);
    } else {
        site->reason = (TrapReason)(head >> DETAIL_SHIFT);
        site->ref_registers = (uint32_t)read_varint(&cursor);
    }
    site->ref_slot_bytes = (uint32_t)read_varint(&cursor);
    site->ref_slots = cursor;
    site->state = cursor + site->ref_slot_bytes;
}

bool site_find(const SiteTables *tables, uint32_t key, Site *site)
{
    if (!tables->site_count)
        return false;
    uint32_t first = 0;
    for (uint32_t count = tables->site_count; count > 1; count -= count / 2)
        first += tables->index[first + count / 2].key <= key ? count / 2 : 0;
    if (tables->index[first].key != key)
        return false;
    site_at(tables, first, site);
    return true;
}

uint8_t *state_write_frame(uint8_t *at, StateFrame frame)
{
    at = write_varint(at, frame.value_count << 3 | MIN(frame.stack_depth, (uint32_t)DEEP_STACK));
    return frame.stack_depth >= DEEP_STACK ? write_varint(at, frame.stack_depth) : at;
}

StateFrame state_read_frame(const uint8_t **cursor)
{
    uint32_t head = (uint32_t)read_varint(cursor);
    StateFrame frame = {.stack_depth = head & DEEP_STACK, .value_count = head >> 3};
    if (frame.stack_depth == DEEP_STACK)
        frame.stack_depth = (uint32_t)read_varint(cursor);
    return frame;
}

static bool is_wide(Kind kind)
{
    return kind == KIND_LONG || kind == KIND_DOUBLE;
}

uint8_t *state_write_value(uint8_t *at, StateValue value)
{
    if (value.place == PLACE_VIRTUAL)
        value = (StateValue){value.slot, KIND_REF, PLACE_CONSTANT, value.where + 1};
    at = write_varint(at, value.slot << 2 | value.place);
    if (value.place != PLACE_CONSTANT)
        return write_varint(at, value.where << 3 | value.kind);
    *at++ = value.kind;
    int64_t bits = is_wide(value.kind) ? (int64_t)value.where : (int32_t)value.where;
    return write_varint(at, (uint64_t)bits << 1 ^ (uint64_t)(bits >> 63));
}

StateValue state_read_value(const uint8_t **cursor)
{
    uint32_t head = (uint32_t)read_varint(cursor);
    uint64_t tail = read_varint(cursor);
    StateValue value = {
        .slot = head >> 2, .kind = (Kind)(tail & 7), .place = (Place)(head & 3), .where = tail >> 3};
    if (value.place == PLACE_CONSTANT) {
        uint64_t zigzag = read_varint(cursor);
        uint64_t bits = zigzag >> 1 ^ -(zigzag & 1);
        value.where = is_wide(value.kind) ? bits : (uint32_t)bits;
        if (value.kind == KIND_REF && bits)
            value = (StateValue){value.slot, KIND_REF, PLACE_VIRTUAL, bits - 1};
    }
    return value;
}

void state_skip_frame(const uint8_t **cursor)
{
    for (uint32_t left = state_read_frame(cursor).value_count; left > 0; left--)
        state_read_value(cursor);
}
