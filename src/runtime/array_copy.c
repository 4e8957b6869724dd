#include "runtime/array_copy.h"

#include "runtime/exception.h"

enum { SMALLEST_CARD_SIZE = 8 << CARD_UNITS_LOG2 };

static NOINLINE int32_t move_many_refs(Ref *to, const Ref *from, size_t count)
{
    cards_mark_range(to, count * sizeof(Ref)); // No collection can come in between.
    return elements_move_long(to, from, count * sizeof(Ref));
}

ALWAYS_INLINE int32_t move_refs(Ref *to, const Ref *from, size_t count)
{
    size_t size = count * sizeof(Ref);
    if (size > SMALLEST_CARD_SIZE)
        return move_many_refs(to, from, count);
    if (count)
        *card_of(to) = *card_of(to + count - 1) = CARD_DIRTY;
    if (size > SHORT_MOVE_SIZE)
        return elements_move_long(to, from, size);
    bytes_move(to, from, size);
    return true;
}

void refs_move(Ref *to, const Ref *from, size_t count)
{
    move_refs(to, from, count);
}

static bool holds_refs(const Class *array_class)
{
    return array_class->abi.layout.kind == LAYOUT_REF_ARRAY;
}

static const char *element_kind_name(const Class *array_class)
{
    return holds_refs(array_class) ? "object array" : class_element(array_class)->name->text;
}

static bool can_copy_between(const Class *source, const Class *target)
{
    return source == target ? class_is_array(source) : holds_refs(source) && holds_refs(target);
}

static NOINLINE void throw_type_mismatch(Thread *thread, const Class *source, const Class *target)
{
    if (class_is_array(source) && class_is_array(target)) {
        throw_new(thread, CLASS_ArrayStoreException, "arraycopy: type mismatch: can not copy %s[] into %s[]",
                  element_kind_name(source), element_kind_name(target));
        return;
    }
    AUTO_FREE char *name = class_external_name(class_is_array(source) ? target : source);
    throw_new(thread, CLASS_ArrayStoreException, "arraycopy: %s type %s is not an array",
              class_is_array(source) ? "destination" : "source", name);
}

static bool is_in_bounds(Ref array, int32_t index, int32_t count)
{
    return (index | count) >= 0 && count <= array_length(array) - index;
}

static void throw_bad_index(Thread *thread, const char *role, int64_t index, Ref array)
{
    throw_new(thread, CLASS_ArrayIndexOutOfBoundsException,
              "arraycopy: %s index %lld out of bounds for %s[%d]", role, (long long)index,
              element_kind_name(object_class(array)), array_length(array));
}

static NOINLINE void throw_out_of_bounds(Thread *thread, Ref source, int32_t source_index, Ref target,
                                         int32_t target_index, int32_t count)
{
    if (source_index < 0)
        throw_bad_index(thread, "source", source_index, source);
    else if (target_index < 0)
        throw_bad_index(thread, "destination", target_index, target);
    else if (count < 0)
        throw_new(thread, CLASS_ArrayIndexOutOfBoundsException, "arraycopy: length %d is negative", count);
    else if (!is_in_bounds(source, source_index, count))
        throw_bad_index(thread, "last source", (int64_t)source_index + count, source);
    else
        throw_bad_index(thread, "last destination", (int64_t)target_index + count, target);
}

static NOINLINE void throw_element_mismatch(Thread *thread, const Class *source, const Class *target)
{
    AUTO_FREE char *source_name = class_external_name(source);
    AUTO_FREE char *target_name = class_external_name(target);
    if (class_is_subtype(target, source))
        throw_new(thread, CLASS_ArrayStoreException,
                  "arraycopy: element type mismatch: can not cast one of the elements of %s[] to the type of "
                  "the destination array, %s",
                  source_name, target_name);
    else
        throw_new(thread, CLASS_ArrayStoreException, "arraycopy: type mismatch: can not copy %s[] into %s[]",
                  source_name, target_name);
}

// Copies up to the first element that is not a `wanted`, and returns whether that was all of them.
static bool copy_checking_elements(Ref *to, const Ref *from, int32_t count, const Class *wanted)
{
    cards_mark_range(to, (size_t)count * sizeof(Ref));
    const Class *accepted = wanted;
    for (int32_t i = 0; i < count; i++) {
        Ref element = __atomic_load_n(&from[i], __ATOMIC_RELAXED);
        if (element && UNLIKELY(object_class(element) != accepted)) {
            accepted = object_class(element);
            if (!class_is_subtype(accepted, wanted))
                return false;
        }
        to[i] = element;
    }
    return true;
}

static NOINLINE int32_t move_many_bytes(void *to, const void *from, size_t size)
{
    memmove(to, from, size);
    return true;
}

static NOINLINE int32_t copy_between_classes(Ref *to, const Ref *from, int32_t count, const Class *source,
                                             const Class *target)
{
    if (class_is_subtype(source, target))
        return move_refs(to, from, (size_t)count);
    return copy_checking_elements(to, from, count, class_element(target));
}

// Each rare case is a tail call, so that the common ones save no register.
int32_t array_try_copy(Ref source, int32_t source_index, Ref target, int32_t target_index, int32_t count)
{
    if (UNLIKELY(!source || !target))
        return false;
    const Class *source_class = object_class(source);
    const Class *target_class = object_class(target);
    if (UNLIKELY(!can_copy_between(source_class, target_class) ||
                 !is_in_bounds(source, source_index, count) || !is_in_bounds(target, target_index, count)))
        return false;

    unsigned size_log2 = source_class->abi.layout.element_size_log2;
    void *from = ELEMENTS(char, source) + ((size_t)(uint32_t)source_index << size_log2);
    void *to = ELEMENTS(char, target) + ((size_t)(uint32_t)target_index << size_log2);
    if (source_class != target_class)
        return copy_between_classes(to, from, count, source_class, target_class);
    if (holds_refs(source_class))
        return move_refs(to, from, (uint32_t)count);
    size_t size = (size_t)(uint32_t)count << size_log2;
    if (size > SHORT_MOVE_SIZE)
        return size < HUGE_MOVE_SIZE ? elements_move_long(to, from, size) : move_many_bytes(to, from, size);
    bytes_move(to, from, size);
    return true;
}

void array_copy(Thread *thread, Ref source, int32_t source_index, Ref target, int32_t target_index,
                int32_t count)
{
    if (LIKELY(array_try_copy(source, source_index, target, target_index, count)))
        return;
    if (!source || !target)
        throw_new(thread, CLASS_NullPointerException, NULL);
    else if (!can_copy_between(object_class(source), object_class(target)))
        throw_type_mismatch(thread, object_class(source), object_class(target));
    else if (!is_in_bounds(source, source_index, count) || !is_in_bounds(target, target_index, count))
        throw_out_of_bounds(thread, source, source_index, target, target_index, count);
    else
        throw_element_mismatch(thread, class_element(object_class(source)),
                               class_element(object_class(target)));
}
