#include "jdk/annotation_pool.h"

#include "base/scoped_lock.h"
#include "classfile/compare.h"
#include "runtime/loader.h"

// The JDK's parser recurses too, but has the stack checked.
enum { MAX_NESTING = 256 };

// Once it has run out of bytes, it reads zeros.
typedef struct Renumbering {
    const Edition *edition;
    uint8_t *at, *end;
} Renumbering;

static bool stands_for(EditionEntry entry, const Edition *edition, uint32_t index)
{
    return constants_are_equal((FilePair){entry.edition->file, edition->file}, entry.index, index);
}

// Zero, which the JDK refuses, for what no annotation can refer to, and if the pool is full.
static uint32_t shared_index(const Edition *edition, uint32_t index)
{
    Class *class = edition->class;
    ConstantTag tag = pool_tag(&edition->file->pool, index);
    if (tag == CONSTANT_UNUSABLE || tag > CONSTANT_DOUBLE)
        return 0;
    if (stands_for((EditionEntry){&class->edition, index}, edition, index))
        return index;

    SCOPED_LOCK(&class->space->lock);
    Revisions *revisions = class->revisions;
    uint32_t shared = class->file->pool.count;
    VECTOR_EACH (extra, revisions->extras) {
        if (stands_for(*extra, edition, index))
            return shared;
        shared++;
    }
    if (shared > UINT16_MAX)
        return 0;
    VECTOR_PUSH(&class->space->arena, revisions->extras, (EditionEntry){edition, index});
    return shared;
}

// ---- The grammar of JVMS 4.7.16 to 4.7.22 ----

static void skip(Renumbering *self, size_t size)
{
    self->at += MIN(size, (size_t)(self->end - self->at));
}

static uint32_t take_byte(Renumbering *self)
{
    return self->at < self->end ? *self->at++ : 0;
}

static uint32_t take_pair(Renumbering *self)
{
    uint32_t high = take_byte(self);
    return high << 8 | take_byte(self);
}

static void renumber_index(Renumbering *self)
{
    if (self->end - self->at >= 2) {
        uint32_t index = shared_index(self->edition, read_u16(self->at));
        self->at[0] = (uint8_t)(index >> 8);
        self->at[1] = (uint8_t)index;
    }
    skip(self, 2);
}

static void renumber_value(Renumbering *self, int depth);

static void renumber_annotation(Renumbering *self, int depth)
{
    renumber_index(self);
    for (uint32_t left = take_pair(self); left > 0 && self->at < self->end; left--) {
        renumber_index(self);
        renumber_value(self, depth + 1);
    }
}

static void renumber_value(Renumbering *self, int depth)
{
    if (depth > MAX_NESTING)
        self->at = self->end;
    uint32_t tag = take_byte(self);
    if (tag == '@') {
        renumber_annotation(self, depth);
    } else if (tag == '[') {
        for (uint32_t left = take_pair(self); left > 0 && self->at < self->end; left--)
            renumber_value(self, depth + 1);
    } else {
        renumber_index(self);
        if (tag == 'e')
            renumber_index(self);
    }
}

static void skip_target_and_path(Renumbering *self)
{
    switch (take_byte(self)) {
    case 0x13 ... 0x15: break;
    case 0x00:
    case 0x01:
    case 0x16: skip(self, 1); break;
    case 0x40:
    case 0x41: skip(self, 6 * (size_t)take_pair(self)); break;
    case 0x47 ... 0x4b: skip(self, 3); break;
    default: skip(self, 2);
    }
    skip(self, 2 * (size_t)take_byte(self));
}

static void renumber_annotations(Renumbering *self, bool are_of_types)
{
    for (uint32_t left = take_pair(self); left > 0 && self->at < self->end; left--) {
        if (are_of_types)
            skip_target_and_path(self);
        renumber_annotation(self, 0);
    }
}

void annotation_pool_renumber(const Edition *edition, AnnotationForm form, uint8_t *bytes, uint32_t length)
{
    if (edition == &edition->class->edition)
        return;
    Renumbering self = {edition, bytes, bytes + length};
    if (form == FORM_ELEMENT_VALUE) {
        renumber_value(&self, 0);
        return;
    }
    for (uint32_t left = form == FORM_PARAMETER_ANNOTATIONS ? take_byte(&self) : 1; left > 0; left--)
        renumber_annotations(&self, form == FORM_TYPE_ANNOTATIONS);
}

// ---- Reading ----

uint32_t annotation_pool_count(Class *class)
{
    SCOPED_LOCK(&class->space->lock);
    return class->file->pool.count + (class->revisions ? class->revisions->extras.count : 0);
}

EditionEntry annotation_pool_entry(Class *class, int32_t index)
{
    uint32_t own_count = class->file->pool.count;
    if ((uint32_t)index < own_count || (uint32_t)index >= annotation_pool_count(class))
        return (EditionEntry){&class->edition, (uint32_t)index};
    SCOPED_LOCK(&class->space->lock);
    return class->revisions->extras.items[(uint32_t)index - own_count];
}
