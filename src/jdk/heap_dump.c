// The file is a list of records: names, classes and stacks, then segments with the roots and objects.
//
// Ids have four bytes. That of an object is its Ref, of a class its mirror's, and of a text the address
// of its Name. So a tool takes this for a 32-bit VM, whose headers and references have the sizes of ours.
#include "jdk/heap_dump.h"

#include "base/map.h"
#include "base/os.h"
#include "runtime/collect.h"
#include "runtime/edition.h"
#include "runtime/frame.h"
#include "runtime/loader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

enum {
    RECORD_TEXT = 1,
    RECORD_CLASS = 2,
    RECORD_FRAME = 4,
    RECORD_STACK = 5,
    RECORD_SEGMENT = 0x1c,
    RECORD_END = 0x2c
};

enum {
    ROOT_GLOBAL = 1,
    ROOT_FRAME = 3,
    ROOT_CLASS = 5,
    ROOT_THREAD = 8,
    DUMP_CLASS = 0x20,
    DUMP_INSTANCE,
    DUMP_REF_ARRAY,
    DUMP_PRIMITIVE_ARRAY,
};

enum { NO_STACK = 1, NO_FRAME = -1, NATIVE_LINE = -3, TAG_OBJECT = 2 };

#define SEGMENT_SIZE (1 * MB)
#define LARGEST_ARRAY (UINT32_MAX - 2 * SEGMENT_SIZE) // In bytes. A record holds no more, so the rest is left out.

typedef struct Dump {
    RefVisitor roots;
    FILE *file;
    ByteVector record; // The body of the record being made.
    Map texts;         // Those written.
    uint32_t frame_count;
    uint32_t stack; // The serial number of the current thread and its stack, or 0.
} Dump;

// ---- Records ----

static void encode(uint8_t *to, uint64_t value, unsigned size)
{
    for (unsigned i = 0; i < size; i++)
        to[i] = (uint8_t)(value >> 8 * (size - 1 - i));
}

static void put(Dump *dump, uint64_t value, unsigned size)
{
    uint8_t bytes[sizeof value];
    encode(bytes, value, size);
    bytes_append(&dump->record, bytes, size);
}

#define PUT_WORDS(dump, ...) put_words(dump, (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__})))

static void put_words(Dump *dump, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put(dump, words[i], 4);
}

static void write_header(Dump *dump, uint8_t tag, size_t length)
{
    uint8_t header[9] = {tag};
    encode(header + 5, length, 4);
    fwrite(header, sizeof header, 1, dump->file);
}

static void write_body(Dump *dump)
{
    if (dump->record.count)
        fwrite(dump->record.items, dump->record.count, 1, dump->file);
    dump->record.count = 0;
}

static void end_record(Dump *dump, uint8_t tag)
{
    write_header(dump, tag, dump->record.count);
    write_body(dump);
}

// Writes the text if that is yet to be done, which must be outside a segment.
static uint32_t text_id(Dump *dump, const Name *name)
{
    if (name && !map_get(&dump->texts, (uintptr_t)name)) {
        map_put(&dump->texts, (uintptr_t)name, dump);
        PUT_WORDS(dump, low_pointer(name));
        bytes_append(&dump->record, name->text, name->length);
        end_record(dump, RECORD_TEXT);
    }
    return low_pointer(name);
}

// ---- Classes and stacks ----

// NULL for other objects, and for the mirror of a primitive type.
static const Class *class_shown_by(Ref object)
{
    const Class *class = object_layout(object)->kind == LAYOUT_MIRROR ? mirror_class(object) : NULL;
    return class && class->type == TYPE_REF && class->abi.mirror ? class : NULL;
}

// A class's serial number is its address.
static void declare_class(void *context, Ref object)
{
    const Class *class = class_shown_by(object);
    if (!class)
        return;
    for (uint32_t i = 0; i < class->field_count; i++)
        text_id(context, class->fields[i].info->name);
    uint32_t name = text_id(context, class->name);
    PUT_WORDS(context, low_pointer(class), object, NO_STACK, name);
    end_record(context, RECORD_CLASS);
}

static void declare_stack(Dump *dump, Thread *thread)
{
    uint32_t first = dump->frame_count;
    for (FrameWalk walk = walk_start(thread); walk_next(&walk);) {
        const MethodInfo *info = walk.method->info;
        const Class *class = walk.method->holder;
        uint32_t name = text_id(dump, info->name), descriptor = text_id(dump, info->descriptor);
        uint32_t source = text_id(dump, classfile_source_file(method_file(walk.method)));
        int line =
            walk.bci < 0 ? NATIVE_LINE : method_info_line(method_file(walk.method), info, (uint32_t)walk.bci);
        PUT_WORDS(dump, ++dump->frame_count, name, descriptor, source, low_pointer(class), (uint32_t)line);
        end_record(dump, RECORD_FRAME);
    }
    PUT_WORDS(dump, dump->stack, dump->stack, dump->frame_count - first);
    while (first < dump->frame_count)
        put(dump, ++first, 4);
    end_record(dump, RECORD_STACK);
}

// ---- Objects ----

static uint8_t type_tag(BasicType type)
{
    static const uint8_t tags[TYPE_LIMIT] = {
        [TYPE_REF] = TAG_OBJECT, [TYPE_BOOLEAN] = 4, [TYPE_CHAR] = 5, [TYPE_FLOAT] = 6, [TYPE_DOUBLE] = 7,
        [TYPE_BYTE] = 8,         [TYPE_SHORT] = 9,   [TYPE_INT] = 10, [TYPE_LONG] = 11,
    };
    return tags[type];
}

static unsigned value_size(BasicType type)
{
    return 1U << type_size_log2(type);
}

static void put_value(Dump *dump, Ref object, size_t offset, BasicType type)
{
    uint64_t value = 0;
    memcpy(&value, &FIELD(char, object, offset), value_size(type));
    put(dump, value, value_size(type));
}

static void put_fields(Dump *dump, const Class *class, bool is_static)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < class->field_count; i++)
        count += field_is(&class->fields[i], ACC_STATIC) == is_static;
    put(dump, count, 2);
    for (const Field *field = class->fields; count; field++) {
        if (field_is(field, ACC_STATIC) != is_static)
            continue;
        count--;
        put(dump, low_pointer(field->info->name), 4);
        put(dump, type_tag(field->type), 1);
        if (is_static)
            put_value(dump, class_mirror(class), field->offset, field->type);
    }
}

static void put_class(void *context, Ref mirror)
{
    Dump *dump = context;
    const Class *class = class_shown_by(mirror);
    if (!class)
        return;
    if (class->space->roots.permanent) {
        put(dump, ROOT_CLASS, 1);
        PUT_WORDS(dump, mirror);
    }
    put(dump, DUMP_CLASS, 1);
    PUT_WORDS(dump, mirror, NO_STACK, class->super ? class_mirror(class->super) : 0, *class->loader->object,
              0, GET(Ref, mirror, Class, protection_domain), 0, 0, class->abi.layout.size);
    put(dump, 0, 2); // No constant pool.
    put_fields(dump, class, true);
    put_fields(dump, class, false);
}

static void put_instance(Dump *dump, Ref object)
{
    put(dump, DUMP_INSTANCE, 1);
    PUT_WORDS(dump, object, NO_STACK, class_mirror(object_class(object)), 0);
    uint32_t start = dump->record.count;
    for (const Class *class = object_class(object); class; class = class->super)
        for (uint32_t i = 0; i < class->field_count; i++)
            if (!field_is(&class->fields[i], ACC_STATIC))
                put_value(dump, object, class->fields[i].offset, class->fields[i].type);
    encode(dump->record.items + start - 4, dump->record.count - start, 4);
}

// An array that overflows the segment ends it, and is not held in memory as a whole.
static void put_array(Dump *dump, Ref array)
{
    BasicType type = class_element(object_class(array))->type;
    size_t size = value_size(type), length = MIN((size_t)array_length(array), LARGEST_ARRAY / size);
    put(dump, type == TYPE_REF ? DUMP_REF_ARRAY : DUMP_PRIMITIVE_ARRAY, 1);
    PUT_WORDS(dump, array, NO_STACK, (uint32_t)length);
    if (type == TYPE_REF)
        PUT_WORDS(dump, class_mirror(object_class(array)));
    else
        put(dump, type_tag(type), 1);

    bool ends_segment = dump->record.count + length * size > SEGMENT_SIZE;
    if (ends_segment)
        write_header(dump, RECORD_SEGMENT, dump->record.count + length * size);
    for (size_t i = 0; i < length; i++) {
        put_value(dump, array, ARRAY_ELEMENTS_OFFSET + i * size, type);
        if (dump->record.count > SEGMENT_SIZE)
            write_body(dump);
    }
    if (ends_segment)
        write_body(dump);
}

static void put_object(void *context, Ref object)
{
    Dump *dump = context;
    if (class_is_array(object_class(object)))
        put_array(dump, object);
    else if (!class_shown_by(object))
        put_instance(dump, object);
    if (dump->record.count > SEGMENT_SIZE)
        end_record(dump, RECORD_SEGMENT);
}

// ---- Roots ----

static void put_roots(RefVisitor *visitor, Ref *roots, size_t count)
{
    Dump *dump = (Dump *)visitor;
    for (size_t i = 0; i < count; i++) {
        if (!roots[i])
            continue;
        put(dump, dump->stack ? ROOT_FRAME : ROOT_GLOBAL, 1);
        PUT_WORDS(dump, roots[i], dump->stack);
        if (dump->stack)
            PUT_WORDS(dump, (uint32_t)NO_FRAME);
    }
}

static void put_thread(Dump *dump, Thread *thread)
{
    put(dump, ROOT_THREAD, 1);
    PUT_WORDS(dump, thread->abi.object, dump->stack, dump->stack);
    frames_visit_roots(thread, &dump->roots);
}

// ---- The file ----

static void visit_threads(Dump *dump, void (*visit)(Dump *dump, Thread *thread))
{
    dump->stack = NO_STACK;
    for (Thread *thread = world_first_thread(); thread; thread = thread->next) {
        dump->stack++;
        if (thread->abi.object)
            visit(dump, thread);
    }
    dump->stack = 0;
}

static void write_dump(Dump *dump)
{
    static const char magic[] = "JAVA PROFILE 1.0.2";
    bytes_append(&dump->record, magic, sizeof magic);
    PUT_WORDS(dump, sizeof(Ref));
    put(dump, (uint64_t)os_wall_nanos() / 1000000, 8);
    write_body(dump);

    heap_visit_old_objects(declare_class, dump);
    PUT_WORDS(dump, NO_STACK, 0, 0);
    end_record(dump, RECORD_STACK);
    visit_threads(dump, declare_stack);

    visit_threads(dump, put_thread);
    global_handles_visit(&dump->roots, false);
    heap_visit_old_objects(put_class, dump);
    heap_visit_old_objects(put_object, dump);
    if (dump->record.count)
        end_record(dump, RECORD_SEGMENT);
    end_record(dump, RECORD_END);
}

int heap_dump(Thread *thread, const char *path)
{
    // Private, as it holds the program's secrets.
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return errno;
    Dump dump = {.roots = {put_roots}, .file = fdopen(descriptor, "w")};
    CHECK(dump.file);
    collect_and_stop(thread);
    write_dump(&dump);
    int error = ferror(dump.file) ? errno : 0;
    world_resume(thread);
    free(dump.record.items);
    map_free(&dump.texts);
    return fclose(dump.file) != 0 ? errno : error;
}
