#include "jit/virtual_objects.h"

#include "jit/decimal.h"
#include "runtime/allocate.h"
#include "runtime/box.h"
#include "runtime/code_heap.h"
#include "runtime/monitor.h"

typedef struct VirtualObject {
    uint32_t name;
    Class *class; // NULL if it needs no allocation.
    int32_t length, lock_count;
    bool is_text;
    Ref cache; // Until the first safepoint.
    Handle object;
    Handle mirror; // Keeps the class loaded, as the code did.
} VirtualObject;

typedef struct VirtualField {
    uint32_t owner; // An index.
    uint32_t tag;
    bool is_virtual; // `value` is then a name.
    Value value;
    Handle object;
} VirtualField;

typedef struct VirtualUse {
    uint32_t name;
    Slot *slot;
} VirtualUse;

static void settle(VirtualObject *object, Ref real)
{
    object->class = NULL;
    *object->object = real;
}

static void look_in_cache(VirtualObject *box, BasicType type, Value value)
{
    uint64_t index = (uint64_t)(type == TYPE_LONG ? value.j : value.i) - (uint64_t)box_cache_start(type);
    if (index < (uint64_t)array_length(box->cache))
        settle(box, ELEMENTS(Ref, box->cache)[index]);
}

static void read_field(VirtualObjects *self, Thread *thread, StateValue part, Value value)
{
    VirtualObject *object = &VECTOR_LAST(self->objects);
    if (object->cache)
        look_in_cache(object, part_type(part.slot), value);
    if (object->is_text && part_type(part.slot) == TYPE_INT)
        object->length = text_grow(object->length, value.i);
    VirtualField field = {self->objects.count - 1, part.slot, part.place == PLACE_VIRTUAL, value, NULL};
    if (part.kind == KIND_REF && !field.is_virtual)
        field.object = handle_new(thread, value.ref);
    VECTOR_PUSH(&self->arena, self->fields, field);
}

static void read_part(VirtualObjects *self, Thread *thread, const Code *code, StateValue part, Value value)
{
    VirtualObject *object = &VECTOR_LAST(self->objects);
    bool is_known_null = !object->class && object->mirror && !*object->object;
    switch (part.slot) {
    case PART_CLASS:
        object->class = low_address(code->symbols[value.i]);
        object->mirror = handle_new(thread, class_mirror(object->class));
        break;
    case PART_LENGTH: object->length = value.i; break;
    case PART_LOCKS: object->lock_count = value.i; break;
    case PART_ABSENT:
        if (value.i)
            settle(object, 0);
        break;
    case PART_OTHER:
        if (value.ref && !is_known_null)
            settle(object, value.ref);
        break;
    case PART_TEXT: object->is_text = true; break;
    case PART_CACHE: object->cache = value.ref; break;
    default:
        if (object->class)
            read_field(self, thread, part, value);
    }
}

void virtual_objects_read(VirtualObjects *self, Thread *thread, const Code *code, const CompiledExit *exit,
                          const uint8_t **cursor)
{
    self->handles = (HandleScope){thread, thread->handles.top};
    for (uint32_t left = state_read_frame(cursor).value_count; left > 0; left--) {
        StateValue part = state_read_value(cursor);
        Value value = {.bits = compiled_frame_value(code, exit->return_address, exit->registers, part)};
        if (part.slot == PART_NAME)
            VECTOR_PUSH(&self->arena, self->objects,
                        (VirtualObject){.name = (uint32_t)part.where, .object = handle_new(thread, 0)});
        else
            read_part(self, thread, code, part, value);
    }
}

void virtual_objects_add_use(VirtualObjects *self, uint32_t name, Slot *slot)
{
    VECTOR_PUSH(&self->arena, self->uses, (VirtualUse){name, slot});
}

static Ref object_named(const VirtualObjects *self, uint32_t name)
{
    VECTOR_EACH (object, self->objects)
        if (object->name == name)
            return *object->object;
    UNREACHABLE();
}

// The next field tells where it ends.
static void fill_piece(Ref text, const VirtualField *piece)
{
    BasicType type = part_type(piece->tag);
    if (type == TYPE_INT)
        return;
    uint8_t *end = ELEMENTS(uint8_t, text) + piece[1].value.i;
    if (type == TYPE_REF)
        memcpy(end - array_length(*piece->object), ELEMENTS(uint8_t, *piece->object),
               (size_t)array_length(*piece->object));
    else if (type == TYPE_CHAR)
        end[-1] = (uint8_t)piece->value.i;
    else
        decimal_write(end, piece->value.j);
}

static void fill_field(const VirtualObjects *self, const VirtualField *field)
{
    const VirtualObject *owner = &self->objects.items[field->owner];
    uint32_t offset = part_offset(field->tag);
    if (!owner->class)
        return;
    if (owner->is_text)
        fill_piece(*owner->object, field);
    else if (part_type(field->tag) != TYPE_REF)
        value_store(&FIELD(char, *owner->object, offset), part_type(field->tag), field->value);
    else
        object_store_ref(*owner->object, offset,
                         field->is_virtual ? object_named(self, (uint32_t)field->value.bits)
                                           : *field->object);
}

void virtual_objects_make(VirtualObjects *self, Thread *thread)
{
    VECTOR_EACH (object, self->objects)
        if (object->class)
            *object->object = allocate_from_reserve(thread, object->class, object->length);
    VECTOR_EACH (field, self->fields)
        fill_field(self, field);
    atomic_thread_fence(memory_order_release);
    VECTOR_EACH (use, self->uses)
        *use->slot = slot_of_ref(object_named(self, use->name));
    VECTOR_EACH (object, self->objects)
        for (int32_t i = 0; i < object->lock_count && *object->object; i++)
            monitor_enter(thread, *object->object);
    handle_scope_end(&self->handles);
    arena_free(&self->arena);
}
