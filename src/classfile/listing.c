#include "classfile/listing.h"

#include "base/text.h"
#include "classfile/bytecode.h"

#include <inttypes.h>

enum { INSTRUCTION_WIDTH = 34, SHOWN_STRING_LENGTH = 60 };

// ---- Instructions ----

static void print_class(FILE *out, const ConstantPool *pool, uint32_t index)
{
    const char *name = pool_class_name(pool, index)->text;
    AUTO_FREE char *text = *name == '[' ? descriptor_format_type(name) : descriptor_format_class(name);
    text_print(out, text);
}

static void print_member(FILE *out, const ConstantPool *pool, uint32_t index)
{
    PoolMember member = pool_member(pool, index);
    if (pool_tag(pool, index) < CONSTANT_DYNAMIC) {
        print_class(out, pool, member.owner);
        fputc('.', out);
    }
    text_print(out, member.name->text);
    fputs(member.descriptor->text[0] == '(' ? "" : ":", out);
    text_print(out, member.descriptor->text);
}

static void print_constant(FILE *out, const ConstantPool *pool, uint32_t index)
{
    ConstantTag tag = pool_tag(pool, index);
    union {
        uint64_t bits;
        float f;
        double d;
    } number = {tag >= CONSTANT_INTEGER && tag <= CONSTANT_DOUBLE ? pool_number_bits(pool, index) : 0};
    switch (tag) {
    case CONSTANT_INTEGER: fprintf(out, "%d", (int32_t)number.bits); break;
    case CONSTANT_LONG: fprintf(out, "%" PRId64 "L", (int64_t)number.bits); break;
    case CONSTANT_FLOAT: text_print_float(out, number.f, true); break;
    case CONSTANT_DOUBLE: text_print_float(out, number.d, false); break;
    case CONSTANT_CLASS: print_class(out, pool, index); break;
    case CONSTANT_METHOD_HANDLE: print_member(out, pool, read_u16(pool_entry(pool, index) + 1)); break;
    case CONSTANT_FIELD ... CONSTANT_INTERFACE_METHOD:
    case CONSTANT_DYNAMIC ... CONSTANT_INVOKE_DYNAMIC: print_member(out, pool, index); break;
    case CONSTANT_STRING:
    case CONSTANT_METHOD_TYPE: {
        Bytes text = pool_utf8(pool, read_u16(pool_entry(pool, index)));
        text_quote(out, (Bytes){text.data, MIN(text.length, SHOWN_STRING_LENGTH)}, "");
        fputs(text.length > SHOWN_STRING_LENGTH ? "..." : "", out);
        break;
    }
    default: fprintf(out, "#%u", index);
    }
}

static void print_switch(FILE *out, Switch cases)
{
    for (uint32_t i = 0; i < cases.count; i++)
        if (switch_target(&cases, i) != cases.default_target)
            fprintf(out, "%d: %u, ", switch_key(&cases, i), switch_target(&cases, i));
    fprintf(out, "default: %u", cases.default_target);
}

static void print_operands(FILE *out, const ClassFile *file, const uint8_t *code, uint32_t bci)
{
    Opcode opcode = bytecode_opcode(code, bci);
    uint8_t first = code[bci + 1];
    if (opcode == BC_IINC)
        fprintf(out, "%u, %d", bytecode_local(code, bci), bytecode_increment(code, bci));
    else if (bytecode_info[opcode].properties & (BC_LOADS | BC_STORES))
        fprintf(out, "%u", bytecode_local(code, bci));
    else if (bytecode_info[opcode].properties & BC_BRANCHES)
        fprintf(out, "%u", bytecode_branch_target(code, bci));
    else if (opcode == BC_TABLESWITCH || opcode == BC_LOOKUPSWITCH)
        print_switch(out, bytecode_switch(code, bci));
    else if (opcode == BC_BIPUSH || opcode == BC_SIPUSH)
        fprintf(out, "%d", opcode == BC_BIPUSH ? (int8_t)first : (int16_t)read_u16(code + bci + 1));
    else if (opcode == BC_NEWARRAY)
        fputs(first >= TYPE_BOOLEAN && first <= TYPE_LONG ? type_keyword(first) : "?", out);
    else
        print_constant(out, &file->pool, bytecode_pool_index(code, bci));
    if (opcode == BC_MULTIANEWARRAY)
        fprintf(out, ", %u", code[bci + 3]);
}

char *listing_instruction(const ClassFile *file, const MethodInfo *method, uint32_t bci)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    CHECK(out);
    fprintf(out, "%s%s", method->code[bci] == BC_WIDE ? "wide " : "",
            bytecode_info[bytecode_opcode(method->code, bci)].mnemonic);
    if (bytecode_length(method->code, bci) > 1) {
        fputc(' ', out);
        print_operands(out, file, method->code, bci);
    }
    fclose(out);
    return text;
}

// ---- Rows ----

void listing_print_row(FILE *out, const ClassFile *file, const MethodInfo *method, uint32_t bci,
                       const MethodTypes *types, SlotPrinter *print_slot, const void *context)
{
    AUTO_FREE char *instruction = listing_instruction(file, method, bci);
    bool has_types = types->frames && types->frames[bci];
    fprintf(out, "%5u  %-*s", bci, has_types ? INSTRUCTION_WIDTH : 0, instruction);
    Arena arena = {0};
    for (int is_local = has_types ? 1 : -1; is_local >= 0; is_local--) {
        fputs(is_local ? " locals [" : " stack [", out);
        for (uint32_t i = 0, count = method_types_count(types, bci, is_local); i < count;) {
            SlotType type = method_types_slot(&arena, types, bci, is_local, i);
            const Name *name =
                is_local && type.basic != TYPE_VOID ? method_info_local_name(file, method, i, bci) : NULL;
            fputs(i ? ", " : "", out);
            text_print(out, name ? arena_format(&arena, "%s: ", name->text) : "");
            if (type.basic == TYPE_VOID)
                fputs(type.name, out);
            else
                print_slot(out, context, is_local, i, type);
            i += MAX(type_slot_count(type.basic), 1);
        }
        fputc(']', out);
    }
    fputc('\n', out);
    arena_free(&arena);
}

// ---- Methods ----

static void print_type(FILE *out, UNUSED const void *context, UNUSED bool is_local, UNUSED uint32_t index,
                       SlotType type)
{
    text_print(out, type.name);
}

static void print_declaration(FILE *out, const ClassFile *file, const MethodInfo *method)
{
    static const struct {
        uint16_t flag;
        const char *keyword;
    } modifiers[] = {{ACC_PUBLIC, "public"},
                     {ACC_PROTECTED, "protected"},
                     {ACC_PRIVATE, "private"},
                     {ACC_ABSTRACT, "abstract"},
                     {ACC_STATIC, "static"},
                     {ACC_FINAL, "final"},
                     {ACC_SYNCHRONIZED, "synchronized"},
                     {ACC_NATIVE, "native"}};
    for (size_t i = 0; i < COUNT_OF(modifiers); i++)
        if (method->access & modifiers[i].flag)
            fprintf(out, "%s ", modifiers[i].keyword);
    AUTO_FREE char *declaration =
        descriptor_format_method(file->name->text, method->name->text, method->descriptor->text);
    text_print(out, declaration);
    fputs("\n  descriptor ", out);
    text_print(out, method->descriptor->text);
    if (method->code)
        fprintf(out, ", max stack %u, max locals %u, %u bytes", method->max_stack, method->max_locals,
                method->code_length);
    fputc('\n', out);
}

static void print_code(FILE *out, const ClassFile *file, const MethodInfo *method, const MethodTypes *types)
{
    const Name *source = classfile_source_file(file);
    int last_line = -1;
    for (uint32_t bci = 0; bci < method->code_length; bci += bytecode_length(method->code, bci)) {
        int line = method_info_line(file, method, bci);
        if (line != last_line) {
            text_print(out, source ? source->text : "line");
            fprintf(out, ":%d:\n", last_line = line);
        }
        listing_print_row(out, file, method, bci, types, print_type, NULL);
    }
    for (uint32_t i = 0; i < method->handler_count; i++) {
        ExceptionHandler handler = method_info_handler(method, i);
        fprintf(out, "  from %u up to %u, the handler at %u catches ", handler.start, handler.end,
                handler.target);
        if (handler.catch_type)
            print_class(out, &file->pool, handler.catch_type);
        fputs(handler.catch_type ? "\n" : "anything\n", out);
    }
}

void listing_print_method(FILE *out, const ClassFile *file, const MethodInfo *method)
{
    print_declaration(out, file, method);
    Arena arena = {0};
    MethodTypes types = method->code ? method_types_infer(&arena, file, method) : (MethodTypes){0};
    if (types.frames)
        print_code(out, file, method, &types);
    if (types.problem) {
        text_print(out, arena_format(&arena, "  the types are incomplete: %s", types.problem));
        fputc('\n', out);
    }
    fputc('\n', out);
    arena_free(&arena);
}
