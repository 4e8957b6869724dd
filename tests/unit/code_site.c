// Sites and frame states read back as they were written.
#include "code/site.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void finds_each_site_and_no_other(UNUSED void **state)
{
    static const uint8_t slots[] = {0x81, 0, 0x40};
    const Site sites[] = {
        {.kind = SITE_CALL,
         .result = KIND_REF,
         .needs_unwinding = true,
         .has_objects = true,
         .landing_pad = 70000,
         .position = 300},
        {.kind = SITE_ROUTINE, .ref_registers = 0x7001, .ref_slot_bytes = 3, .ref_slots = slots},
        {.kind = SITE_TRAP, .reason = TRAP_REASON_COUNT - 1, .position = 1},
        {.kind = SITE_FAULT, .reason = TRAP_EXCEPTION, .ref_slot_bytes = 1, .ref_slots = slots},
        {.kind = SITE_CALL, .result = KIND_VOID},
    };
    uint8_t data[256], *at = data, *ends[COUNT_OF(sites)];
    SiteIndexEntry index[COUNT_OF(sites)];
    for (uint32_t i = 0; i < COUNT_OF(sites); i++) {
        index[i] = (SiteIndexEntry){10 * (i + 1), (uint32_t)(at - data)};
        ends[i] = at = site_write(at, &sites[i]);
    }
    assert_int_equal(ends[4] - ends[3], 3);

    for (uint32_t count = 0; count <= COUNT_OF(sites); count++) {
        SiteTables tables = {.index = index, .data = data, .site_count = count};
        for (uint32_t key = 0; key < 70; key++) {
            Site site;
            bool exists = key && key % 10 == 0 && key / 10 <= count;
            assert_int_equal(site_find(&tables, key, &site), exists);
            if (!exists)
                continue;
            const Site *expected = &sites[key / 10 - 1];
            assert_int_equal(site.kind, expected->kind);
            assert_int_equal(site.reason, expected->reason);
            assert_int_equal(site.result, expected->result);
            assert_int_equal(site.has_objects, expected->has_objects);
            assert_int_equal(site.needs_unwinding, expected->needs_unwinding);
            assert_int_equal(site.landing_pad, expected->landing_pad);
            assert_int_equal(site.position, expected->position);
            assert_int_equal(site.ref_registers, expected->ref_registers);
            assert_int_equal(site.ref_slot_bytes, expected->ref_slot_bytes);
            assert_memory_equal(site.ref_slots, slots, site.ref_slot_bytes);
            assert_ptr_equal(site.state, ends[key / 10 - 1]);
        }
    }
}

static void keeps_frames(UNUSED void **state)
{
    const StateFrame frames[] = {{0, 0}, {6, 15}, {7, 1}, {65535, 131071}};
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        uint8_t data[STATE_ITEM_SIZE_LIMIT];
        const uint8_t *end = state_write_frame(data, frames[i]), *cursor = data;
        StateFrame frame = state_read_frame(&cursor);
        assert_memory_equal(&frame, &frames[i], sizeof frame);
        assert_ptr_equal(cursor, end);
        assert_int_equal(end - data == 1, i < 2);
    }
}

static void keeps_values(UNUSED void **state)
{
    const StateValue values[] = {
        {31, KIND_REF, PLACE_REGISTER, 14},        {0, KIND_LONG, PLACE_STACK, 15},
        {2, KIND_DOUBLE, PLACE_REGISTER, 30},      {131070, KIND_LONG, PLACE_CONSTANT, (uint64_t)INT64_MIN},
        {1, KIND_INT, PLACE_CONSTANT, UINT32_MAX}, {1, KIND_FLOAT, PLACE_CONSTANT, 0x80000000},
        {1, KIND_REF, PLACE_OBJECT, 100000},       {2, KIND_REF, PLACE_CONSTANT, 0},
        {3, KIND_REF, PLACE_VIRTUAL, 0},           {PART_OTHER, KIND_REF, PLACE_VIRTUAL, 300},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        uint8_t data[STATE_ITEM_SIZE_LIMIT];
        const uint8_t *end = state_write_value(data, values[i]), *cursor = data;
        StateValue value = state_read_value(&cursor);
        assert_int_equal(value.slot, values[i].slot);
        assert_int_equal(value.kind, values[i].kind);
        assert_int_equal(value.place, values[i].place);
        assert_int_equal(value.where, values[i].where);
        assert_ptr_equal(cursor, end);
        assert_int_equal(end - data == 2, i < 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_each_site_and_no_other),
        cmocka_unit_test(keeps_frames),
        cmocka_unit_test(keeps_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
