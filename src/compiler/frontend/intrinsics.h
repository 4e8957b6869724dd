// Methods of the JDK that the compiler builds itself, in place of a call or of their bytecode.
#pragma once

#include "compiler/frontend/builder.h"

typedef struct Intrinsic Intrinsic;

// Returns the result, which is none for a void method, and leaves current the block that has it; other
// paths it completes itself. Or returns DECLINED, having changed nothing.
typedef IrRef IntrinsicBuilder(Builder *builder, Call *call, const Callee *callee);

#define DECLINED UINT32_MAX

struct Intrinsic {
    const char *class_name;
    const char *name;
    const char *descriptor; // NULL for all methods of that name.
    IntrinsicBuilder *build;
    uint8_t option, detail; // For the builder.
};

// How an access through Unsafe is ordered.
typedef enum { ORDER_PLAIN, ORDER_RELEASE, ORDER_VOLATILE } Order;

const Intrinsic *intrinsic_find(const MethodDescription *method); // Or NULL.
bool call_intrinsic(Builder *builder, Call *call, const Callee *callee);

SymbolId constant_class(Builder *builder, IrRef mirror); // SYMBOL_NONE unless the mirror is a constant.
IrRef build_vm_load(Builder *builder, IrRef object, VmOffset offset, BasicType type);

// As the next, for a test that may well always hold. Until it has failed here, the interpreter makes the real
// call, which spares the code a merge where nothing is known of memory.
void expect_or_call_really(Builder *builder, Call *call, const Callee *callee, Test test);

// Goes on where the test holds. Elsewhere, which is rare, the real method is called. False if it never holds.
bool call_really_unless(Builder *builder, Call *call, const Callee *callee, Test test);

// intrinsics_object.c
IntrinsicBuilder intrinsic_construct, intrinsic_get_class, intrinsic_hash_code, intrinsic_clone,
    intrinsic_array_copy, intrinsic_new_array, intrinsic_array_length, intrinsic_allocate_instance,
    intrinsic_is_instance, intrinsic_is_assignable, intrinsic_cast, intrinsic_is_array,
    intrinsic_is_primitive, intrinsic_is_interface, intrinsic_component_type, intrinsic_get_of_thread,
    intrinsic_set_of_thread, intrinsic_nothing, intrinsic_referent, intrinsic_refers_to;

// intrinsics_reflect.c
IntrinsicBuilder intrinsic_caller_class, intrinsic_verify_access, intrinsic_class_modifiers;

// handles.c
IntrinsicBuilder intrinsic_site_target;

// virtual_text.c
IntrinsicBuilder intrinsic_append, intrinsic_copy_text;

// intrinsics_virtual.c
IntrinsicBuilder intrinsic_box, intrinsic_keep_alive, intrinsic_make_real;

// A write through Unsafe to a field of a virtual object; the arguments start with the object and the offset.
// Returns what was there, or none if the access has to be a real one. `op` is STORE or an atomic one.
IrRef build_virtual_write(Builder *builder, IrOp op, BasicType type, const IrRef *arguments);

// System.arraycopy, element by element, if that keeps an array virtual.
bool build_virtual_copy(Builder *builder, const IrRef *arguments);

static inline bool has_cpu_features(const Builder *builder, unsigned features)
{
    return !(features & ~builder->compilation->request->machine.cpu_features);
}

// intrinsics_copy.c: these take the arguments of System.arraycopy. The first is false unless the arrays are
// known to suit each other. The second checks nothing.
bool build_fitting_copy(Builder *builder, const IrRef *copy);
void build_primitive_move(Builder *builder, const IrRef *copy, BasicType element);

// intrinsics_library.c. The option is a leaf routine, and the detail has these.
enum {
    LEAF_WRITES = 1 << 0, // Elements of arrays.
    LEAF_WRITES_ANYWHERE = 1 << 1,
    LEAF_MAY_DECLINE = 1 << 2,
    LEAF_IGNORES_RECEIVER = 1 << 3,
    LEAF_FILLS_THIRD = 1 << 4, // It returns that argument. Others that return an array return their last.

    LEAF_FILLS = LEAF_WRITES | LEAF_MAY_DECLINE,
};

IntrinsicBuilder intrinsic_leaf, intrinsic_equal_bytes, intrinsic_equal_arrays, intrinsic_get_chars,
    intrinsic_chars_to_bytes, intrinsic_big_multiply, intrinsic_pow, intrinsic_strict_math;

// intrinsics_unsafe.c
IntrinsicBuilder intrinsic_raw_get, intrinsic_raw_put, intrinsic_atomic, intrinsic_fence;
