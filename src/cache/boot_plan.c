// A plan is a list of classes, each after its supertypes. It holds for one JDK only.
//
//   class:   | ClassHeader | name | 0 | method | method | ... |
//   method:  | index: 16 | a bit for each byte of code, set where an instruction ran |

#include "cache/boot_plan.h"

#include "interpreter/cells.h"
#include "runtime/dormant.h"
#include "runtime/loader.h"

typedef struct __attribute__((packed)) ClassHeader {
    uint32_t size; // With this header.
} ClassHeader;

static size_t bitmap_size(const Method *method)
{
    return (method->info->code_length + 7U) / 8;
}

// ---- Writing ----

typedef struct Planner {
    ByteVector *out;
    Map seen;
} Planner;

static void write_class(ByteVector *out, const Class *class)
{
    uint32_t start = out->count;
    bytes_append(out, NULL, sizeof(ClassHeader));
    bytes_append(out, class->name->text, class->name->length + 1);
    for (uint16_t i = 0; i < class->method_count; i++) {
        const Method *method = &class->methods[i];
        if (method->kind != METHOD_BYTECODE || !method->cells)
            continue;
        bytes_append(out, &i, sizeof i);
        uint8_t *bitmap = bytes_append(out, NULL, bitmap_size(method));
        const uint8_t *code = method->info->code;
        for (uint32_t bci = 0; bci < method->info->code_length; bci += bytecode_length(code, bci))
            bitmap[bci / 8] |= profile_reached(method, bci) << bci % 8;
    }
    *(ClassHeader *)(out->items + start) = (ClassHeader){out->count - start};
}

static void plan_class(Class *class, void *context)
{
    Planner *planner = context;
    if (map_get(&planner->seen, (uintptr_t)class) || !dormant_can_be(class))
        return;
    map_put(&planner->seen, (uintptr_t)class, class);
    for (uint32_t i = 0; i < class->interface_count; i++)
        plan_class(class->interfaces[i], planner);
    if (class->super)
        plan_class(class->super, planner);
    write_class(planner->out, class);
}

size_t boot_plan_write(ByteVector *out)
{
    Planner planner = {.out = out};
    classes_for_each(plan_class, &planner);
    dormant_for_each(plan_class, &planner);
    size_t count = planner.seen.count;
    map_free(&planner.seen);
    return count;
}

// ---- Carrying out ----

#define EACH_CLASS(header, plan) \
    for (const ClassHeader *header = (const ClassHeader *)(plan).data; (const uint8_t *)(header) < (plan).data + (plan).length; (header) = (const ClassHeader *)end_of(header))

static const uint8_t *end_of(const ClassHeader *header)
{
    return (const uint8_t *)header + header->size;
}

static const Name *name_in(const ClassHeader *header)
{
    return name_of((const char *)(header + 1));
}

static void decode_methods(Class *class, const uint8_t *at, const uint8_t *end)
{
    while (at < end) {
        uint16_t index;
        memcpy(&index, at, sizeof index);
        Method *method = &class->methods[index];
        const uint8_t *bitmap = at + sizeof index;
        for (uint32_t bci = 0; bci < method->info->code_length; bci++)
            if (bitmap[bci / 8] >> bci % 8 & 1)
                interpreter_decode_ahead(method, bci);
        if (method->cells)
            fuse_instructions(method);
        at = bitmap + bitmap_size(method);
    }
}

void boot_plan_carry_out(Bytes plan)
{
    EACH_CLASS (header, plan)
        dormant_define(name_in(header));
    EACH_CLASS (header, plan) {
        Class *class = loader_find_loaded(loader_boot(), name_in(header));
        decode_methods(class, (const uint8_t *)(header + 1) + class->name->length + 1, end_of(header));
    }
    dormant_put_to_sleep();
}
