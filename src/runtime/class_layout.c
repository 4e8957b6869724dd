// Where fields lie, in instances and in mirrors.
//
// A class's fields start where its superclass's end. References come first and together, so that
// the collector sees few runs; the rest follow from the widest down. Narrow fields fill the gaps
// that alignment would leave. The result depends on nothing but the class and its superclasses.
//
// Each group of @Contended fields comes after the others, between stretches of padding.

#include "base/options.h"
#include "runtime/allocate.h"
#include "runtime/class_build.h"
#include "runtime/inner_classes.h"

// Primitives are grouped by the log2 of their size.
enum { GROUP_LONGS = 3, GROUP_REFS, GROUP_COUNT };

typedef struct Packer {
    FieldRequest *next[GROUP_COUNT]; // No field of the group before this one is waiting.
    uint32_t waiting[GROUP_COUNT];
    uint32_t offset;
} Packer;

static unsigned group_of(BasicType type)
{
    return type == TYPE_REF ? GROUP_REFS : type_size_log2(type);
}

static uint32_t group_size(unsigned group)
{
    return group == GROUP_REFS ? sizeof(Ref) : 1U << group;
}

static void place_one(Packer *packer, unsigned group)
{
    while (group_of(packer->next[group]->type) != group)
        packer->next[group]++;
    *packer->next[group]++->offset = packer->offset;
    packer->offset += group_size(group);
    packer->waiting[group]--;
}

static void fill_to_alignment(Packer *packer, uint32_t alignment)
{
    while (packer->offset % alignment) {
        int group = __builtin_ctz(packer->offset); // The widest that may lie here.
        while (group >= 0 && !packer->waiting[group])
            group--;
        if (group >= 0)
            place_one(packer, (unsigned)group);
        else
            packer->offset++;
    }
}

typedef struct Packing {
    RefRun refs;
    uint32_t end;
} Packing;

static Packing pack(FieldRequest *requests, const FieldRequest *end, uint32_t start)
{
    Packer packer = {.offset = start};
    for (const FieldRequest *request = requests; request < end; request++)
        packer.waiting[group_of(request->type)]++;
    for (unsigned group = 0; group < GROUP_COUNT; group++)
        packer.next[group] = requests;

    RefRun refs = {0};
    for (unsigned group = GROUP_COUNT; group-- > 0;) {
        if (packer.waiting[group])
            fill_to_alignment(&packer, group_size(group));
        if (group == GROUP_REFS)
            refs = (RefRun){packer.offset, packer.waiting[group]};
        while (packer.waiting[group])
            place_one(&packer, group);
    }
    return (Packing){refs, packer.offset};
}

// A class's fields are packed in batches: the static ones, the plain ones, and each contended group.
typedef uint32_t Batch;
enum { BATCH_STATIC, BATCH_PLAIN, BATCH_NAMED, BATCH_ALONE = BATCH_NAMED + UINT16_MAX + 1 };

static bool is_contended(const Class *class, uint16_t hints)
{
    return UNLIKELY(hints & HINT_CONTENDED) && (class->loader->is_privileged || options.pads_any_class);
}

static Batch batch_of(const Class *class, uint32_t index)
{
    const FieldInfo *field = class->fields[index].info;
    if (field->access & ACC_STATIC)
        return BATCH_STATIC;
    if (!is_contended(class, field->hints))
        return BATCH_PLAIN;
    uint16_t name = field_contention_group(class->file, field);
    return name ? BATCH_NAMED + (Batch)name : BATCH_ALONE + index;
}

static Packing pack_fields(Class *class, Batch batch, KnownClass known, uint32_t start)
{
    AUTO_FREE FieldRequest *requests =
        must_reallocate(NULL, (class->field_count + MAX_HIDDEN_FIELDS) * sizeof *requests);
    FieldRequest *end = known == NOT_KNOWN ? requests : release_request_hidden_fields(known, requests);
    for (uint32_t i = 0; i < class->field_count; i++)
        if (batch_of(class, i) == batch)
            *end++ = (FieldRequest){&class->fields[i].offset, class->fields[i].type};
    return pack(requests, end, start);
}

static uint32_t round_to_object(uint32_t size)
{
    return (uint32_t)align_up(size, (size_t)1 << heap_shift);
}

static void add_run(Class *class, RefRun run)
{
    Layout *layout = &class->abi.layout;
    RefRun *runs = space_allocate(class->space, (layout->run_count + 1) * sizeof *runs);
    RefRun *last = NULL;
    for (uint32_t i = 0; i < layout->run_count; i++)
        *(last = &runs[i]) = layout->runs[i];
    if (last && last->offset + last->count * sizeof(Ref) == run.offset)
        last->count += run.count;
    else
        runs[layout->run_count++] = run;
    layout->runs = runs;
}

// What the collector must know of the JDK's special classes. Subclasses inherit it.
static void mark_special(Layout *layout, KnownClass known)
{
    switch (known) {
    case CLASS_Class:
        layout->kind = LAYOUT_MIRROR;
        layout->owner_offset = OFFSET(Class, vm_space);
        break;
    case CLASS_ClassLoader: layout->owner_offset = OFFSET(ClassLoader, vm_loader); break;
    case CLASS_SoftReference: layout->strength = STRENGTH_SOFT; break;
    case CLASS_WeakReference: layout->strength = STRENGTH_WEAK; break;
    case CLASS_FinalReference: layout->strength = STRENGTH_FINAL; break;
    case CLASS_PhantomReference: layout->strength = STRENGTH_PHANTOM; break;
    default: break;
    }
}

static void add_batch(Class *class, Batch batch, KnownClass known)
{
    Packing packing = pack_fields(class, batch, known, class->fields_end);
    class->fields_end = packing.end;
    if (packing.refs.count)
        add_run(class, packing.refs);
}

static void add_instance_fields(Class *class, KnownClass known)
{
    enum { PADDING = 128 }; // Processors fetch cache lines in pairs.
    bool is_padded = class->file && is_contended(class, class->file->hints);
    class->fields_end += is_padded ? PADDING : 0;
    add_batch(class, BATCH_PLAIN, known);
    for (uint32_t i = 0; i < class->field_count; i++) {
        if (!class->fields[i].offset && batch_of(class, i) != BATCH_STATIC) {
            is_padded = true;
            class->fields_end += PADDING;
            add_batch(class, batch_of(class, i), NOT_KNOWN);
        }
    }
    class->fields_end += is_padded ? PADDING : 0;
}

void class_lay_out_instances(Class *class, KnownClass known)
{
    Layout *layout = &class->abi.layout;
    class->fields_end = OBJECT_HEADER_SIZE;
    if (class->super) {
        *layout = class->super->abi.layout;
        class->fields_end = known == CLASS_Class ? MIRROR_FIELDS_OFFSET : class->super->fields_end;
    }
    add_instance_fields(class, known);
    layout->size = round_to_object(class->fields_end);
    mark_special(layout, known);
}

bool class_make_mirror(Thread *thread, Class *class)
{
    Packing statics = {.end = known_classes[CLASS_Class]->abi.layout.size};
    if (class->field_count)
        statics = pack_fields(class, BATCH_STATIC, NOT_KNOWN, statics.end);
    Ref mirror = allocate_mirror(thread, round_to_object(statics.end), statics.refs.count);
    if (!mirror)
        return false;

    GET(LowPointer, mirror, Class, vm_class) = low_pointer(class);
    GET(LowPointer, mirror, Class, vm_space) = low_pointer(class->abi.layout.owner);
    SET_REF(mirror, Class, classLoader, *class->loader->object);
    SET_REF(mirror, Class, module, *class->package->module->object);
    if (class_is_array(class))
        SET_REF(mirror, Class, componentType, class_mirror(class_element(class)));
    if (jdk_release >= 25) {
        GET(uint16_t, mirror, Class, modifiers) = class_modifiers(class);
        GET(bool, mirror, Class, primitive) = class->type != TYPE_REF;
    }

    // Threads may race to wake a dormant class.
    LowPointer none = 0, root = low_pointer(root_set_add(&class->space->roots, mirror));
    __atomic_compare_exchange_n(&class->abi.mirror, &none, root, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    return true;
}
