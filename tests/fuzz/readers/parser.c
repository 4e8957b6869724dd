// Any bytes are parsed or refused. What is accepted is read as the VM and --bytecode read a class that has
// not been verified.
#include "class_input.h"
#include "classfile/listing.h"
#include "target.h"

static void read_pool(const ConstantPool *pool)
{
    for (uint32_t i = 0; i < pool->count; i++) {
        switch (pool_tag(pool, i)) {
        case CONSTANT_UTF8: CHECK(pool_name(pool, i)->length == pool_utf8(pool, i).length); break;
        case CONSTANT_CLASS: CHECK(pool_class_name(pool, i)->length > 0); break;
        case CONSTANT_FIELD:
        case CONSTANT_DYNAMIC: CHECK(pool_member(pool, i).descriptor->length > 0); break;
        case CONSTANT_METHOD:
        case CONSTANT_INTERFACE_METHOD:
        case CONSTANT_INVOKE_DYNAMIC: CHECK(descriptor_signature(pool_member(pool, i).descriptor)); break;
        default: break;
        }
    }
}

static void consume(Bytes input)
{
    static FILE *nowhere;
    if (!nowhere)
        nowhere = fopen("/dev/null", "w");
    Arena arena = {0};
    const ClassFile *file = parse_input(&arena, input);
    if (file) {
        read_pool(&file->pool);
        classfile_source_file(file);
        for (uint32_t i = 0; i < file->method_count; i++) {
            CHECK(descriptor_signature(file->methods[i].descriptor));
            listing_print_method(nowhere, file, &file->methods[i]);
        }
    }
    arena_free(&arena);
}
