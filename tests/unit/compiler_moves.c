// Random parallel moves, carried out one by one on a model of the machine.
#include "compiler/backend/target.h"
#include "random.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { LOCATION_LIMIT = 300, CONSTANT = 1000, GARBAGE };

static const Location locations[] = {0, 1, 2, 3, 5, 16, 17, 18, 32, 33, 34, 35, 36, LOCATION_LIMIT - 1};

static void has_the_effect_of_simultaneous_copies(UNUSED void **state)
{
    Arena arena = {0};
    MoveSet set = {.arena = &arena};
    for (unsigned round = 0; round < 20000; round++) {
        uint32_t held[LOCATION_LIMIT], expected[LOCATION_LIMIT], count = 0;
        for (Location location = 0; location < LOCATION_LIMIT; location++)
            held[location] = expected[location] = location;
        for (size_t i = 0; i < COUNT_OF(locations); i++) {
            if (!random_below(5))
                continue;
            Location from =
                random_below(9) ? locations[random_below(COUNT_OF(locations))] : LOCATION_CONSTANT;
            moves_add(&set, (Move){locations[i], from, IR_NONE, random_below(2) ? KIND_INT : KIND_DOUBLE});
            expected[locations[i]] = from == LOCATION_CONSTANT ? CONSTANT : from;
            count++;
        }

        moves_order(&set);
        assert_true(set.ordered.count <= count + count / 2);
        VECTOR_EACH (move, set.ordered) {
            if (!location_is_register(move->to) && !location_is_register(move->from))
                held[SCRATCH_REGISTER] = GARBAGE;
            held[move->to] = move->from == LOCATION_CONSTANT ? CONSTANT : held[move->from];
        }
        for (size_t i = 0; i < COUNT_OF(locations); i++)
            assert_int_equal(held[locations[i]], expected[locations[i]]);
    }
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(has_the_effect_of_simultaneous_copies)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
