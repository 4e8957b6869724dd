// The verifier's types (JVMS 4.10.1.2), the questions that it asks about them, and its errors.
#include "classfile/verifier_state.h"

// ---- Errors ----

static void record_error(Verifier *verifier, const char *error_class, const char *format, va_list arguments)
{
    if (verifier->failed)
        return;
    verifier->failed = true;
    AUTO_FREE char *problem = must_format_list(format, arguments);
    const MethodInfo *method = verifier->method;
    uint8_t opcode = verifier->bci < method->code_length ? method->code[verifier->bci] : UINT8_MAX;
    verifier->error->class_name = error_class;
    verifier->error->message =
        must_format("%s\nException Details:\n  Location:\n    %s.%s%s @%u: %s\n", problem,
                    verifier->file->name->text, method->name->text, method->descriptor->text, verifier->bci,
                    opcode < BYTECODE_COUNT ? bytecode_info[opcode].mnemonic : "<illegal>");
}

bool verifier_fail(Verifier *verifier, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record_error(verifier, "java/lang/VerifyError", format, arguments);
    va_end(arguments);
    return false;
}

bool verifier_fail_format(Verifier *verifier, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record_error(verifier, "java/lang/ClassFormatError", format, arguments);
    va_end(arguments);
    return false;
}

static const char *type_text(Verifier *verifier, Type type)
{
    static const char *const simple[] = {"top",  "integer",          "float", "double", "long",
                                         "null", "uninitializedThis"};
    if (type < VERIFY_UNINITIALIZED)
        return simple[type];
    if (type == VERIFY_REFERENCE)
        return "reference type";
    return type_has_name(type)
               ? arena_format(&verifier->arena, "'%s'", type_name(type)->text)
               : arena_format(&verifier->arena, "uninitialized %u", type - VERIFY_UNINITIALIZED);
}

bool verifier_fail_type(Verifier *verifier, const char *problem, Type found, Type expected)
{
    if (verifier->failed)
        return false;
    verifier_fail(verifier, "%s", problem);
    AUTO_FREE char *start = verifier->error->message;
    verifier->error->message = must_format("%s  Reason:\n    Type %s is not assignable to %s\n", start,
                                           type_text(verifier, found), type_text(verifier, expected));
    return false;
}

// ---- Descriptors ----

static Type type_from_descriptor(const char *text)
{
    static const Type primitives[TYPE_LIMIT] = {
        [TYPE_BOOLEAN] = VERIFY_INT, [TYPE_CHAR] = VERIFY_INT,      [TYPE_BYTE] = VERIFY_INT,
        [TYPE_SHORT] = VERIFY_INT,   [TYPE_INT] = VERIFY_INT,       [TYPE_FLOAT] = VERIFY_FLOAT,
        [TYPE_LONG] = VERIFY_LONG,   [TYPE_DOUBLE] = VERIFY_DOUBLE, [TYPE_VOID] = VERIFY_VOID,
    };
    BasicType type = type_from_letter(*text);
    return type == TYPE_REF ? type_named(descriptor_class_name(text)) : primitives[type];
}

static Shape *parse_shape(Verifier *verifier, const char *text)
{
    Type parameters[MAX_PARAMETER_SLOTS];
    unsigned count = 0, slots = 0;
    if (*text == '(') {
        for (text++; *text != ')'; text = descriptor_skip_type(text), count++) {
            parameters[count] = type_from_descriptor(text);
            slots += 1 + type_is_wide(parameters[count]);
        }
        text++;
    }
    Shape *shape = arena_take(&verifier->arena, sizeof(Shape) + count * sizeof(Type));
    *shape = (Shape){type_from_descriptor(text), (uint8_t)count, (uint8_t)slots};
    memcpy(shape->parameters, parameters, count * sizeof(Type));
    return shape;
}

const Shape *verifier_shape(Verifier *verifier, const Name *descriptor)
{
    Shape *shape = map_get(&verifier->shapes, (uintptr_t)descriptor);
    if (!shape) {
        shape = parse_shape(verifier, descriptor->text);
        map_put(&verifier->shapes, (uintptr_t)descriptor, shape);
    }
    return shape;
}

Type verifier_component(Verifier *verifier, Type array_of_references)
{
    const Name *component = map_get(&verifier->components, array_of_references);
    if (!component) {
        component = descriptor_class_name(type_name(array_of_references)->text + 1);
        map_put(&verifier->components, array_of_references, (void *)component);
    }
    return type_named(component);
}

// ---- Questions ----

static const bool truth[] = {false, true};

static bool remember(Verifier *verifier, uint64_t question, Answer answer)
{
    verifier->failed |= answer == ANSWER_FAILED;
    map_put(&verifier->answers, question, (void *)&truth[answer == ANSWER_YES]);
    return answer == ANSWER_YES;
}

static bool has_reference_components(Type type)
{
    return type_is_array(type) && type_from_letter(type_name(type)->text[1]) == TYPE_REF;
}

// Assignability between types that differ.
bool verifier_widens(Verifier *verifier, Type from, Type to)
{
    if (!type_has_name(from) || !type_has_name(to))
        return from == VERIFY_NULL && type_has_name(to);
    if (to == verifier->object_type)
        return true;
    if (type_is_array(to))
        return has_reference_components(from) && has_reference_components(to) &&
               verifier_widens(verifier, verifier_component(verifier, from),
                               verifier_component(verifier, to));

    uint64_t question = (uint64_t)from << 32 | to;
    const bool *known = map_get(&verifier->answers, question);
    if (known)
        return *known;
    const VerifierQuestions *questions = verifier->questions;
    return !verifier->failed &&
           remember(verifier, question,
                    questions->is_assignable(questions->context, type_name(from), type_name(to)));
}

bool verifier_is_foreign_protected(Verifier *verifier, uint32_t member_index)
{
    const bool *known = map_get(&verifier->answers, member_index);
    if (known)
        return *known;
    PoolMember member = pool_member(verifier->pool, member_index);
    const Name *owner = pool_class_name(verifier->pool, member.owner);
    const VerifierQuestions *questions = verifier->questions;
    return !verifier->failed && owner != verifier->file->name &&
           remember(
               verifier, member_index,
               questions->is_foreign_protected(questions->context, owner, member.name, member.descriptor));
}
