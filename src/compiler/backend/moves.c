// A move is ready when no pending move reads its destination. Each location has one writer, so
// what is left when none is ready are disjoint cycles.
#include "compiler/backend/moves.h"

#include "compiler/backend/target.h"

static LocationUse *use_of(MoveSet *set, Location location)
{
    if (UNLIKELY(location >= set->uses.count)) {
        uint32_t more = 2 * location + REGISTER_COUNT - set->uses.count;
        VECTOR_RESERVE(set->arena, set->uses, more);
        memset(set->uses.items + set->uses.count, 0, more * sizeof(LocationUse));
        set->uses.count += more;
    }
    return &set->uses.items[location];
}

void moves_add(MoveSet *set, Move move)
{
    if (move.to == move.from)
        return;
    VECTOR_PUSH(set->arena, set->pending, move);
    if (move.from == LOCATION_CONSTANT)
        return;
    ASSERT(!use_of(set, move.to)->writer);
    use_of(set, move.to)->writer = set->pending.count;
    use_of(set, move.from)->readers++;
}

// The pending move that writes a location, or NULL.
static Move *writer_of(const MoveSet *set, Location location)
{
    uint32_t writer = set->uses.items[location].writer;
    return writer ? &set->pending.items[writer - 1] : NULL;
}

// Orders the move that writes `location`, if it is ready, and those that become ready by it.
static void order_chain(MoveSet *set, Location location)
{
    for (Move *move; (move = writer_of(set, location)) && !set->uses.items[location].readers;) {
        set->ordered.items[set->ordered.count++] = *move;
        set->uses.items[location].writer = 0;
        location = move->from;
        set->uses.items[location].readers--;
    }
}

static bool cycle_copies_between_words(const MoveSet *set, const Move *first)
{
    const Move *move = first;
    do {
        if (!location_is_register(move->to) && !location_is_register(move->from))
            return true;
        move = writer_of(set, move->from);
    } while (move != first);
    return false;
}

static void order_cycle(MoveSet *set, Move *move)
{
    bool spare_integer = kind_is_float(move->kind) || cycle_copies_between_words(set, move);
    Location scratch = spare_integer ? TARGET_FLOAT_SCRATCH : SCRATCH_REGISTER;
    set->ordered.items[set->ordered.count++] = (Move){scratch, move->from, move->value, move->kind};
    set->uses.items[move->from].readers--;
    set->uses.items[move->to].writer = 0;
    order_chain(set, move->from);
    set->ordered.items[set->ordered.count++] = (Move){move->to, scratch, move->value, move->kind};
}

void moves_order(MoveSet *set)
{
    set->ordered.count = 0;
    VECTOR_RESERVE(set->arena, set->ordered, 2 * set->pending.count);
    VECTOR_EACH (move, set->pending) {
        if (move->from != LOCATION_CONSTANT)
            order_chain(set, move->to);
    }
    VECTOR_EACH (move, set->pending) {
        if (move->from != LOCATION_CONSTANT && writer_of(set, move->to))
            order_cycle(set, move);
    }
    VECTOR_EACH (move, set->pending) {
        if (move->from == LOCATION_CONSTANT)
            set->ordered.items[set->ordered.count++] = *move;
    }
    set->pending.count = 0;
}
