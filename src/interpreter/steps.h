// What each operation does in the usual case. A step calls nothing, so that its handler needs no
// frame of its own. If it cannot finish it changes nothing and asks for the slow path.
#pragma once

#include "classfile/arithmetic.h"
#include "interpreter/cells.h"
#include "runtime/dispatch.h"
#include "runtime/ordering.h"

typedef struct Registers {
    Thread *thread;
    uint32_t *pc;
    Slot *sp;
    Slot *locals;
    Frame *frame;
    Method *callee;
} Registers;

typedef enum {
    FALLS_THROUGH,
    JUMPED,
    NEEDS_SLOW_PATH,
    NEEDS_LOOP_TICK, // It has jumped.
    NEEDS_FULL_CALL, // Of `callee`, whose arguments follow sp.
} Outcome;

// ---- Locals, constants and the operand stack. Depth 1 is the top. ----

ALWAYS_INLINE int32_t int_at(const Registers *r, int depth)
{
    return (int32_t)r->sp[-depth].word;
}

ALWAYS_INLINE Ref ref_at(const Registers *r, int depth)
{
    return r->sp[-depth].ref;
}

ALWAYS_INLINE Outcome drop(Registers *r, unsigned count)
{
    r->sp -= count;
    return FALLS_THROUGH;
}

ALWAYS_INLINE Outcome push(Registers *r, BasicType type, Value value)
{
    r->sp = slots_write(r->sp, type, value);
    return FALLS_THROUGH;
}

ALWAYS_INLINE Value pop(Registers *r, BasicType type)
{
    r->sp -= type_slot_count(type);
    return slots_value(r->sp, type);
}

ALWAYS_INLINE Outcome load(Registers *r, int count)
{
    const Slot *local = &r->locals[((LocalCells *)r->pc)->local];
    for (int i = 0; i < count; i++)
        *r->sp++ = local[i];
    return FALLS_THROUGH;
}

ALWAYS_INLINE Outcome store(Registers *r, int count)
{
    Slot *local = &r->locals[((LocalCells *)r->pc)->local];
    for (int i = count - 1; i >= 0; i--)
        local[i] = *--r->sp;
    return FALLS_THROUGH;
}

ALWAYS_INLINE Outcome increment(Registers *r)
{
    const LocalCells *cells = (LocalCells *)r->pc;
    r->locals[cells->local] = slot_of_word(r->locals[cells->local].word + (uint32_t)cells->increment);
    return FALLS_THROUGH;
}

ALWAYS_INLINE const ConstantCells *constant(const Registers *r)
{
    return (ConstantCells *)r->pc;
}

ALWAYS_INLINE uint32_t top_bits(const Registers *r)
{
    return (uint32_t)constant(r)->small << 16;
}

ALWAYS_INLINE Outcome push_word(Registers *r, uint32_t word)
{
    *r->sp++ = slot_of_word(word);
    return FALLS_THROUGH;
}

ALWAYS_INLINE Outcome push_words(Registers *r, uint32_t low, uint32_t high)
{
    push_word(r, low);
    return push_word(r, high);
}

ALWAYS_INLINE Outcome push_object(Registers *r)
{
    *r->sp++ = slot_of_ref(*(Ref *)low_address(constant(r)->words[0]));
    return FALLS_THROUGH;
}

// Copies the top `count` slots to below the `under` slots that lie beneath them.
ALWAYS_INLINE Outcome duplicate(Registers *r, int count, int under)
{
    for (int i = 1; i <= count + under; i++)
        r->sp[count - i] = r->sp[-i];
    for (int i = 1; under && i <= count; i++)
        r->sp[-under - i] = r->sp[count - i];
    r->sp += count;
    return FALLS_THROUGH;
}

ALWAYS_INLINE Outcome swap(Registers *r)
{
    Slot top = r->sp[-1];
    r->sp[-1] = r->sp[-2];
    r->sp[-2] = top;
    return FALLS_THROUGH;
}

ALWAYS_INLINE Outcome compute(Registers *r, Opcode opcode)
{
    Registers after = *r;
    ArithmeticTypes types = arithmetic_types(opcode);
    Value right = pop(&after, types.right);
    Value left = pop(&after, types.left);
    if (UNLIKELY(arithmetic_throws(opcode, right.bits)))
        return NEEDS_SLOW_PATH;
    r->sp = after.sp;
    return push(r, types.result, (Value){.bits = arithmetic_compute(opcode, left.bits, right.bits)});
}

// ---- Profiles ----

ALWAYS_INLINE uint16_t one_more(const Registers *r, uint16_t count)
{
    return count + (count + r->thread->count_cut < UINT16_MAX);
}

ALWAYS_INLINE void count_one(const Registers *r, uint16_t *counter)
{
    *counter = one_more(r, *counter);
}

ALWAYS_INLINE void profile_type(const Registers *r, LowPointer address, Ref object)
{
    TypeProfile *profile = low_address(address);
    if (!profile || !object)
        return;
    LowPointer class = object_header(object)->class_id;
    TypeRow *row = profile->rows;
    while (row->class != class) {
        if (UNLIKELY(!row->class)) {
            row->class = class;
        } else if (++row == profile->rows + profile->row_count) {
            count_one(r, &profile->others);
            return;
        }
    }
    row->count = one_more(r, row->count);
}

// ---- Fields and arrays ----

ALWAYS_INLINE Outcome push_from(Registers *r, BasicType type, const void *address)
{
    switch (type) {
    case TYPE_BOOLEAN:
    case TYPE_BYTE: return push_word(r, (uint32_t)*(const int8_t *)address);
    case TYPE_CHAR: return push_word(r, *(const uint16_t *)address);
    case TYPE_SHORT: return push_word(r, (uint32_t)*(const int16_t *)address);
    // Read once, so that the two slots are halves of one value.
    case TYPE_LONG: return push(r, type, (Value){.j = *(const volatile int64_t *)address});
    default: return push(r, type, (Value){.i = *(const int32_t *)address});
    }
}

ALWAYS_INLINE void pop_into(Registers *r, BasicType type, void *address)
{
    Value value = value_narrow(type, pop(r, type));
    switch (type) {
    case TYPE_BOOLEAN:
    case TYPE_BYTE: *(int8_t *)address = (int8_t)value.i; break;
    case TYPE_CHAR:
    case TYPE_SHORT: *(int16_t *)address = (int16_t)value.i; break;
    case TYPE_LONG: *(volatile int64_t *)address = value.j; break;
    case TYPE_REF: ref_store(address, value.ref); break;
    default: *(int32_t *)address = value.i;
    }
}

ALWAYS_INLINE Outcome read_field(Registers *r, BasicType type, Ref base)
{
    const FieldCells *cells = (FieldCells *)r->pc;
    if (cells->is_volatile)
        fence_before_volatile_load();
    push_from(r, type, &FIELD(char, base, cells->offset));
    if (cells->is_volatile)
        atomic_thread_fence(memory_order_acquire);
    return FALLS_THROUGH;
}

ALWAYS_INLINE Outcome write_field(Registers *r, BasicType type, Ref base)
{
    FieldCells cells = *(FieldCells *)r->pc;
    if (cells.is_volatile)
        atomic_thread_fence(memory_order_release);
    pop_into(r, type, &FIELD(char, base, cells.offset));
    if (UNLIKELY(cells.is_volatile))
        atomic_thread_fence(memory_order_seq_cst);
    return FALLS_THROUGH;
}

ALWAYS_INLINE Outcome get_field(Registers *r, BasicType type)
{
    if (UNLIKELY(!ref_at(r, 1)))
        return NEEDS_SLOW_PATH;
    return read_field(r, type, pop(r, TYPE_REF).ref);
}

ALWAYS_INLINE Outcome put_field(Registers *r, BasicType type)
{
    Ref object = ref_at(r, 1 + (int)type_slot_count(type));
    if (UNLIKELY(!object))
        return NEEDS_SLOW_PATH;
    write_field(r, type, object);
    return drop(r, 1);
}

ALWAYS_INLINE Ref static_base(const Registers *r)
{
    return *(Ref *)low_address(((FieldCells *)r->pc)->mirror);
}

ALWAYS_INLINE Outcome get_static(Registers *r, BasicType type)
{
    return read_field(r, type, static_base(r));
}

ALWAYS_INLINE Outcome put_static(Registers *r, BasicType type)
{
    return write_field(r, type, static_base(r));
}

ALWAYS_INLINE Outcome get_length(Registers *r)
{
    if (UNLIKELY(!ref_at(r, 1)))
        return NEEDS_SLOW_PATH;
    return push_word(r, (uint32_t)array_length(pop(r, TYPE_REF).ref));
}

// The element that the array at `depth` and the index above it name, or NULL.
ALWAYS_INLINE void *element_at(const Registers *r, int depth, BasicType type)
{
    Ref array = ref_at(r, depth);
    size_t index = r->sp[1 - depth].word;
    if (UNLIKELY(!array || index >= (uint32_t)array_length(array)))
        return NULL;
    char *element = ELEMENTS(char, array) + (index << type_size_log2(type));
    if (!element)
        __builtin_unreachable();
    return element;
}

ALWAYS_INLINE Outcome get_element(Registers *r, BasicType type)
{
    const void *element = element_at(r, 2, type);
    if (!element)
        return NEEDS_SLOW_PATH;
    drop(r, 2);
    return push_from(r, type, element);
}

ALWAYS_INLINE Outcome put_element(Registers *r, BasicType type)
{
    int depth = 2 + (int)type_slot_count(type);
    void *element = element_at(r, depth, type);
    if (!element)
        return NEEDS_SLOW_PATH;
    const Class *element_class = class_element(object_class(ref_at(r, depth)));
    if (type == TYPE_REF)
        profile_type(r, store_profile(r->frame->method, r->pc), ref_at(r, depth));
    if (type == TYPE_REF && ref_at(r, 1) && !class_is_subtype(object_class(ref_at(r, 1)), element_class))
        return NEEDS_SLOW_PATH;
    // One opcode stores both bytes and booleans.
    if (type == TYPE_BYTE && element_class->type == TYPE_BOOLEAN)
        r->sp[-1].bits &= 1;
    pop_into(r, type, element);
    return drop(r, 2);
}

// ---- Objects ----

ALWAYS_INLINE Ref try_allocate(const Registers *r, const Layout *layout, size_t size)
{
    Ref object = buffer_allocate(&r->thread->abi.buffer, size);
    if (LIKELY(object))
        object_header(object)->class_id = low_pointer(layout);
    return object;
}

ALWAYS_INLINE Outcome new_instance(Registers *r)
{
    const Layout *layout = low_address(((ClassCells *)r->pc)->class);
    Ref object = try_allocate(r, layout, layout->size);
    fence_before_publishing();
    return object ? push(r, TYPE_REF, (Value){.ref = object}) : NEEDS_SLOW_PATH;
}

ALWAYS_INLINE Outcome new_array(Registers *r)
{
    const Layout *layout = low_address(((ClassCells *)r->pc)->class);
    int32_t length = int_at(r, 1);
    Ref array = length < 0 ? 0 : try_allocate(r, layout, array_size(layout, length));
    if (!array)
        return NEEDS_SLOW_PATH;
    FIELD(int32_t, array, ARRAY_LENGTH_OFFSET) = length;
    fence_before_publishing();
    r->sp[-1] = slot_of_ref(array);
    return FALLS_THROUGH;
}

// The constructor of Object, which has work to do only if there is a finalizer.
ALWAYS_INLINE Outcome construct_object(Registers *r)
{
    Ref object = ref_at(r, 1);
    return UNLIKELY(!object || object_class(object)->abi.has_finalizer) ? NEEDS_SLOW_PATH : drop(r, 1);
}

ALWAYS_INLINE bool test_type(const Registers *r, bool if_null)
{
    const ClassCells *cells = (ClassCells *)r->pc;
    Ref object = ref_at(r, 1);
    profile_type(r, cells->profile, object);
    return object ? class_is_subtype(object_class(object), low_address(cells->class)) : if_null;
}

ALWAYS_INLINE Outcome check_cast(Registers *r)
{
    return LIKELY(test_type(r, true)) ? FALLS_THROUGH : NEEDS_SLOW_PATH;
}

ALWAYS_INLINE Outcome instance_of(Registers *r)
{
    r->sp[-1] = slot_of_word(test_type(r, false));
    return FALLS_THROUGH;
}

// ---- Jumps ----

ALWAYS_INLINE Outcome jump(Registers *r, int32_t offset)
{
    r->pc += offset;
    if (offset > 0)
        return JUMPED;
    Body *body = body_of(atomic_load_explicit(&r->frame->method->cells, memory_order_relaxed));
    return UNLIKELY(--body->trips_left < 0 || thread_must_poll(r->thread)) ? NEEDS_LOOP_TICK : JUMPED;
}

ALWAYS_INLINE Outcome branch(Registers *r, unsigned operands, bool taken)
{
    BranchCells *cells = (BranchCells *)r->pc;
    drop(r, operands);
    if (taken) {
        count_one(r, &cells->profile.taken);
        return jump(r, cells->offset);
    }
    count_one(r, &cells->profile.not_taken);
    return FALLS_THROUGH;
}

ALWAYS_INLINE Outcome table_switch(Registers *r)
{
    SwitchCells *cells = (SwitchCells *)r->pc;
    uint32_t index = (uint32_t)pop(r, TYPE_INT).i - (uint32_t)cells->low;
    count_one(r, switch_counts(cells, false) + (index < cells->count ? 1 + index : 0));
    return jump(r, index < cells->count ? cells->table[index] : cells->default_offset);
}

ALWAYS_INLINE Outcome lookup_switch(Registers *r)
{
    SwitchCells *cells = (SwitchCells *)r->pc;
    int32_t key = pop(r, TYPE_INT).i;
    const int32_t *found = cells->table;
    for (uint32_t left = cells->count; left > 1; left -= left / 2)
        found += found[left / 2] <= key ? left / 2 : 0;
    bool is_found = cells->count && *found == key;
    count_one(r, switch_counts(cells, true) + (is_found ? 1 + (found - cells->table) : 0));
    return jump(r, is_found ? found[cells->count] : cells->default_offset);
}

// ---- Calls ----

ALWAYS_INLINE const CallCells *call_cells(const Registers *r)
{
    return (CallCells *)r->pc;
}

// Only a method that has cells and no compiled code has calls left.
ALWAYS_INLINE Outcome enter(Registers *r, Method *method)
{
    Slot *locals = r->sp - call_cells(r)->argument_slots;
    int32_t calls_left = __atomic_load_n(&method->calls_left, __ATOMIC_ACQUIRE);
    uint32_t *cells = atomic_load_explicit(&method->cells, memory_order_relaxed);
    r->sp = locals;
    if (UNLIKELY(calls_left <= 0 || body_of(cells)->needs_full_call ||
                 locals + frame_slot_count(method) > r->thread->slots_limit)) {
        r->callee = method;
        return NEEDS_FULL_CALL;
    }
    __atomic_store_n(&method->calls_left, calls_left - 1, __ATOMIC_RELAXED);
    r->frame->pc = r->pc;
    r->frame->top = locals;
    r->frame = frame_build(r->frame, method, locals, r->pc + call_cells(r)->length);
    r->locals = locals;
    r->sp = frame_operands(r->frame);
    r->pc = cells;
    return JUMPED;
}

ALWAYS_INLINE Ref receiver(const Registers *r)
{
    return ref_at(r, call_cells(r)->argument_slots);
}

ALWAYS_INLINE Outcome call_static(Registers *r)
{
    return enter(r, low_address(call_cells(r)->target));
}

ALWAYS_INLINE Outcome call_direct(Registers *r)
{
    return LIKELY(receiver(r)) ? call_static(r) : NEEDS_SLOW_PATH;
}

ALWAYS_INLINE Outcome call_virtual(Registers *r)
{
    Ref object = receiver(r);
    if (UNLIKELY(!object))
        return NEEDS_SLOW_PATH;
    profile_type(r, call_cells(r)->profile, object);
    return enter(r, dispatch_virtual(object_class(object), call_cells(r)->target));
}

ALWAYS_INLINE Outcome call_interface(Registers *r)
{
    Ref object = receiver(r);
    if (UNLIKELY(!object))
        return NEEDS_SLOW_PATH;
    profile_type(r, call_cells(r)->profile, object);
    Method *method = dispatch_cached(object_class(object), low_address(call_cells(r)->target));
    return LIKELY(method) ? enter(r, method) : NEEDS_SLOW_PATH;
}

ALWAYS_INLINE Outcome call_with_appendix(Registers *r)
{
    *r->sp = slot_of_ref(*(Ref *)low_address(call_cells(r)->appendix));
    return call_static(r);
}

// The result replaces the arguments.
ALWAYS_INLINE Outcome return_value(Registers *r, BasicType type)
{
    const Frame *frame = r->frame;
    if (IS_WEAKLY_ORDERED && type == TYPE_VOID && ((ReturnCells *)r->pc)->ends_constructor)
        fence_before_publishing();
    r->pc = frame->resume;
    r->frame = frame->caller;
    Value result = value_narrow(type, pop(r, type));
    r->sp = r->locals;
    r->locals = r->frame->locals;
    push(r, type, result);
    return JUMPED;
}
