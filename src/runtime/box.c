// Boxes are made without valueOf, as HotSpot makes them, so each one is a new object.
#include "runtime/box.h"

#include "runtime/construct.h"
#include "runtime/ordering.h"

static const struct {
    KnownClass class;
    KnownField value;
} boxes[] = {
#define BOX(type, class) [TYPE_##type] = {CLASS_##class, FIELD_##class##_value}
    BOX(BOOLEAN, Boolean), BOX(CHAR, Character), BOX(FLOAT, Float), BOX(DOUBLE, Double),
    BOX(BYTE, Byte),       BOX(SHORT, Short),    BOX(INT, Integer), BOX(LONG, Long),
#undef BOX
};

// Both work in one piece, so that no thread sees half of a value.
Value value_load(const void *address, BasicType type)
{
    Value value = {0};
    switch (type_size_log2(type)) {
    case 0: value.i = type == TYPE_BYTE ? *(const int8_t *)address : *(const uint8_t *)address; break;
    case 1: value.i = type == TYPE_SHORT ? *(const int16_t *)address : *(const uint16_t *)address; break;
    case 2: value.i = *(const int32_t *)address; break;
    default: value.j = *(const int64_t *)address;
    }
    return value;
}

void value_store(void *address, BasicType type, Value value)
{
    switch (type_size_log2(type)) {
    case 0: *(uint8_t *)address = (uint8_t)(type == TYPE_BOOLEAN ? value.i & 1 : value.i); break;
    case 1: *(uint16_t *)address = (uint16_t)value.i; break;
    case 2: *(int32_t *)address = value.i; break;
    default: *(int64_t *)address = value.j;
    }
}

static void *box_contents(Ref box, BasicType type)
{
    return &FIELD(char, box, known_offsets[boxes[type].value]);
}

Ref box_new(Thread *thread, BasicType type, Value value)
{
    if (type == TYPE_REF || type == TYPE_VOID)
        return type == TYPE_REF ? value.ref : 0;
    HANDLE_SCOPE(thread);
    Ref box = handle_ref(construct_instance(thread, boxes[type].class));
    if (box)
        value_store(box_contents(box, type), type, value);
    fence_before_publishing();
    return box;
}

BasicType box_class_type(const Class *class)
{
    for (BasicType type = TYPE_BOOLEAN; type <= TYPE_LONG; type++)
        if (class == known_classes[boxes[type].class])
            return type;
    return TYPE_REF;
}

BasicType box_type(Ref object)
{
    return object ? box_class_type(object_class(object)) : TYPE_REF;
}

const Name *box_class_name(BasicType type)
{
    return known_class_name(boxes[type].class);
}

Value box_value(Ref box, BasicType type)
{
    return type == TYPE_REF ? (Value){.bits = box} : value_load(box_contents(box, type), type);
}

bool value_widen(Value *value, BasicType from, BasicType to)
{
    // A type widens to those of a higher rank, except that nothing becomes a char. 0 is no number.
    static const uint8_t rank[TYPE_LIMIT] = {[TYPE_BYTE] = 1,  [TYPE_SHORT] = 2, [TYPE_CHAR] = 2,
                                             [TYPE_INT] = 3,   [TYPE_LONG] = 4,  [TYPE_FLOAT] = 5,
                                             [TYPE_DOUBLE] = 6};
    if (from == to)
        return true;
    if (!rank[from] || rank[from] >= rank[to] || to == TYPE_CHAR)
        return false;

    int64_t integer = from == TYPE_LONG ? value->j : value->i;
    if (to == TYPE_DOUBLE)
        value->d = from == TYPE_FLOAT ? (double)value->f : (double)integer;
    else if (to == TYPE_FLOAT)
        value->f = (float)integer;
    else if (to == TYPE_LONG)
        value->j = integer;
    return true;
}
