// What the parts of the verifier share: its types, frames and errors.
//
// The first error sticks, and ends verification after the current instruction. Until then every
// operation stays within bounds and asks no more questions, so few need their result tested.
#pragma once

#include "base/low_memory.h"
#include "base/map.h"
#include "classfile/bytecode.h"
#include "classfile/verifier.h"

// A verification type is one of the constants below, or the low address of a class's name. A long or
// double is followed by a TOP, among the locals and on the stack alike.
typedef uint32_t Type;

enum {
    // Numbered as a stack map numbers them.
    VERIFY_TOP,
    VERIFY_INT,
    VERIFY_FLOAT,
    VERIFY_DOUBLE,
    VERIFY_LONG,
    VERIFY_NULL,
    VERIFY_UNINITIALIZED_THIS,
    VERIFY_UNINITIALIZED, // Plus the offset of the `new`.
    VERIFY_FIRST_NAME = VERIFY_UNINITIALIZED + UINT16_MAX + 1,

    VERIFY_VOID = VERIFY_TOP,             // As a result type.
    VERIFY_REFERENCE = VERIFY_FIRST_NAME, // As an expected type: any reference, initialized or not.
};

static inline Type type_named(const Name *name)
{
    return low_pointer(name);
}

#define NAMED_TYPE(literal) type_named(NAME(literal))

static inline bool type_has_name(Type type)
{
    return type > VERIFY_FIRST_NAME;
}

static inline const Name *type_name(Type type)
{
    return low_address(type);
}

static inline bool type_is_array(Type type)
{
    return type_has_name(type) && type_name(type)->text[0] == '[';
}

static inline bool type_is_wide(Type type)
{
    return type == VERIFY_DOUBLE || type == VERIFY_LONG;
}

// A descriptor as verification types. That of a field has just a result.
typedef struct Shape {
    Type result;
    uint8_t parameter_count;
    uint8_t parameter_slots;
    Type parameters[];
} Shape;

// Locals past `local_count` are TOP.
typedef struct TypeFrame {
    Type *locals;
    Type *stack;
    uint32_t local_count;
    uint32_t depth;
    bool this_uninitialized;
} TypeFrame;

// What is known about each offset in the code.
typedef struct CodeMark {
    uint16_t frame; // One more than the index of its frame in the stack map, or 0.
    bool starts_instruction;
    bool starts_try;
} CodeMark;

typedef struct Verifier {
    const ClassFile *file;
    const ConstantPool *pool;
    const VerifierQuestions *questions;
    ClassError *error;
    // NULL, unless types are being inferred. Then branches go here, and no target or handler is checked.
    bool (*branch)(struct Verifier *verifier, uint32_t target);
    bool failed;
    Type this_type;
    Type object_type;

    // These last for the class.
    Arena arena;
    Map shapes;     // By descriptor.
    Map components; // The component type of each array type.
    Map answers;    // By pair of types, or by the pool index of a member.

    // These last for one method.
    Arena method_arena;
    const MethodInfo *method;
    const uint8_t *code;
    CodeMark *marks;
    TypeFrame *stack_map;
    Type result;
    uint32_t bci;
    TypeFrame frame;     // Before, during and then after the instruction at `bci`.
    bool locals_changed; // Since the exception handlers were last checked.
} Verifier;

// The type that a class constant names.
static inline Type verifier_class_type(const Verifier *verifier, uint32_t index)
{
    const Name *name = pool_class_name(verifier->pool, index);
    return name == verifier->file->name ? verifier->this_type : type_named(name);
}

// verifier.c
void verifier_init(Verifier *verifier, const ClassFile *file, const VerifierQuestions *questions,
                   ClassError *error);
bool verifier_begin_method(Verifier *verifier, const MethodInfo *method); // Whether its instructions decode.
void verifier_free(Verifier *verifier);

// verifier_types.c. The fail functions record an error at the current instruction, and return false.
bool verifier_fail(Verifier *verifier, const char *format, ...) PRINTF_LIKE(2) __attribute__((cold));
bool verifier_fail_format(Verifier *verifier, const char *format, ...) PRINTF_LIKE(2) __attribute__((cold));
bool verifier_fail_type(Verifier *verifier, const char *problem, Type found, Type expected)
    __attribute__((cold));

const Shape *verifier_shape(Verifier *verifier, const Name *descriptor);
Type verifier_component(Verifier *verifier, Type array_of_references);
bool verifier_widens(Verifier *verifier, Type from, Type to);
bool verifier_is_foreign_protected(Verifier *verifier, uint32_t member_index);

static inline bool verifier_is_assignable(Verifier *verifier, Type from, Type to)
{
    return from == to || to == VERIFY_TOP ||
           (to == VERIFY_REFERENCE ? from >= VERIFY_NULL : verifier_widens(verifier, from, to));
}

// verifier_frames.c
bool verifier_read_stack_map(Verifier *verifier); // Starts from the current frame.
bool verifier_enter_frame(Verifier *verifier, bool falls_in);
void verifier_load_frame(Verifier *verifier, const TypeFrame *frame);
Type verifier_caught_type(const Verifier *verifier, ExceptionHandler handler);
bool verifier_check_branch(Verifier *verifier, uint32_t target);
void verifier_check_handlers(Verifier *verifier);

// verifier_instructions.c: checks the current instruction, and applies it to the frame.
void verifier_step(Verifier *verifier);
