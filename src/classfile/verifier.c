// Verifies each method in two passes over its code. The first finds the instructions, after which
// they can be decoded without bounds checks. The second carries a frame of types through them in
// order: the stack map gives the frame wherever control merges, so nothing iterates.
#include "classfile/verifier_state.h"

// ---- Static constraints (JVMS 4.9.1) ----

static uint64_t switch_length(const uint8_t *code, uint32_t bci, uint32_t code_length)
{
    bool is_table = code[bci] == BC_TABLESWITCH;
    size_t operands = align_up(bci + 1, 4), cases = operands + (is_table ? 12 : 8);
    if (cases > code_length)
        return 0;
    int64_t first = (int32_t)read_u32(code + operands + 4);
    int64_t count = is_table ? (int32_t)read_u32(code + operands + 8) - first + 1 : first;
    return count < is_table ? 0 : cases - bci + (uint64_t)count * (is_table ? 4 : 8);
}

// The length of an instruction that may be malformed, or 0.
static uint64_t instruction_length(const uint8_t *code, uint32_t bci, uint32_t code_length)
{
    if (code[bci] >= BYTECODE_COUNT)
        return 0;
    if (LIKELY(bytecode_info[code[bci]].length))
        return bytecode_info[code[bci]].length;
    if (code[bci] != BC_WIDE)
        return switch_length(code, bci, code_length);
    if (bci + 1 == code_length || code[bci + 1] >= BYTECODE_COUNT)
        return 0;
    const BytecodeInfo *widened = &bytecode_info[code[bci + 1]];
    return widened->properties & (BC_LOADS | BC_STORES) && widened->length > 1 ? 2 * widened->length : 0;
}

static bool mark_instructions(Verifier *verifier)
{
    uint32_t code_length = verifier->method->code_length;
    for (uint32_t bci = 0; bci < code_length;) {
        uint64_t length = instruction_length(verifier->code, bci, code_length);
        if (UNLIKELY(length == 0 || length > code_length - bci)) {
            verifier->bci = bci;
            return verifier_fail(verifier, "Bad instruction");
        }
        verifier->marks[bci].starts_instruction = true;
        bci += (uint32_t)length;
    }
    verifier->marks[code_length].starts_instruction = true; // A range may end there.
    return true;
}

static bool check_boundary(Verifier *verifier, uint32_t bci, const char *what)
{
    return verifier->marks[bci].starts_instruction ||
           verifier_fail_format(verifier, "Illegal %s %u", what, bci);
}

static bool check_exception_table(Verifier *verifier)
{
    for (unsigned i = 0; i < verifier->method->handler_count; i++) {
        ExceptionHandler handler = method_info_handler(verifier->method, i);
        if (!check_boundary(verifier, handler.start, "exception table start_pc") ||
            !check_boundary(verifier, handler.end, "exception table end_pc") ||
            !check_boundary(verifier, handler.target, "exception table handler_pc"))
            return false;
        verifier->marks[handler.start].starts_try = true;
        if (handler.catch_type &&
            !verifier_is_assignable(verifier, verifier_class_type(verifier, handler.catch_type),
                                    NAMED_TYPE("java/lang/Throwable")))
            return verifier_fail(verifier,
                                 "Catch type is not a subclass of Throwable in exception handler %u",
                                 handler.target);
    }
    return true;
}

static bool check_local_variable_tables(Verifier *verifier)
{
    AttributeCursor cursor = attribute_cursor(method_info_code_attributes(verifier->method));
    for (Bytes table;
         (table = classfile_next_attribute(verifier->file, &cursor, "LocalVariableTable")).data;) {
        for (const uint8_t *entry = table.data + 2; entry < table.data + table.length; entry += 10) {
            if (!check_boundary(verifier, read_u16(entry), "local variable table start_pc") ||
                !check_boundary(verifier, read_u16(entry) + read_u16(entry + 2),
                                "local variable table length"))
                return false;
        }
    }
    return true;
}

// ---- Type checking (JVMS 4.10.1.6) ----

static void make_entry_frame(Verifier *verifier)
{
    const MethodInfo *method = verifier->method;
    TypeFrame frame = {
        .locals = ARENA_ARRAY(&verifier->method_arena, Type, method->max_locals),
        .stack = arena_take(&verifier->method_arena, method->max_stack * sizeof(Type)),
        .this_uninitialized = method->name == NAME("<init>") && verifier->file->super_name,
    };
    if (!(method->access & ACC_STATIC))
        frame.locals[frame.local_count++] =
            frame.this_uninitialized ? VERIFY_UNINITIALIZED_THIS : verifier->this_type;

    const Shape *shape = verifier_shape(verifier, method->descriptor);
    for (unsigned i = 0; i < shape->parameter_count; i++) {
        frame.locals[frame.local_count] = shape->parameters[i];
        frame.local_count += 1 + type_is_wide(shape->parameters[i]);
    }
    verifier->frame = frame;
    verifier->result = shape->result;
}

static bool check_instructions(Verifier *verifier)
{
    const MethodInfo *method = verifier->method;
    bool falls_in = true;
    for (; verifier->bci < method->code_length;
         verifier->bci += bytecode_length(method->code, verifier->bci)) {
        CodeMark mark = verifier->marks[verifier->bci];
        if (mark.frame)
            verifier_enter_frame(verifier, falls_in);
        else if (!falls_in)
            return verifier_fail(verifier, "Expecting a stack map frame");
        if (method->handler_count && (verifier->locals_changed || mark.starts_try))
            verifier_check_handlers(verifier);
        verifier_step(verifier);
        if (UNLIKELY(verifier->failed))
            return false;
        falls_in = !(bytecode_info[method->code[verifier->bci]].properties & BC_ENDS);
    }
    return !falls_in || verifier_fail(verifier, "Control flow falls through code end");
}

bool verifier_begin_method(Verifier *verifier, const MethodInfo *method)
{
    arena_reset(&verifier->method_arena);
    verifier->method = method;
    verifier->code = method->code;
    verifier->marks = ARENA_ARRAY(&verifier->method_arena, CodeMark, method->code_length + 1);
    verifier->bci = 0;
    make_entry_frame(verifier);
    return mark_instructions(verifier);
}

static bool verify_method(Verifier *verifier, const MethodInfo *method)
{
    return verifier_begin_method(verifier, method) && check_exception_table(verifier) &&
           check_local_variable_tables(verifier) && verifier_read_stack_map(verifier) &&
           check_instructions(verifier);
}

void verifier_init(Verifier *verifier, const ClassFile *file, const VerifierQuestions *questions,
                   ClassError *error)
{
    *error = (ClassError){0};
    *verifier = (Verifier){
        .file = file,
        .pool = &file->pool,
        .questions = questions,
        .error = error,
        .this_type = type_named(questions->own_name ? questions->own_name : file->name),
        .object_type = NAMED_TYPE("java/lang/Object"),
    };
    verifier->shapes.arena = verifier->components.arena = verifier->answers.arena = &verifier->arena;
}

void verifier_free(Verifier *verifier)
{
    arena_free(&verifier->arena);
    arena_free(&verifier->method_arena);
}

bool classfile_verify(const ClassFile *file, const VerifierQuestions *questions, ClassError *error)
{
    Verifier verifier;
    verifier_init(&verifier, file, questions, error);
    for (const MethodInfo *method = file->methods; method < file->methods + file->method_count; method++) {
        if (method->code && !verify_method(&verifier, method))
            break;
    }
    verifier_free(&verifier);
    return !verifier.failed;
}
