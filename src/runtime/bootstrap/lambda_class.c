// The class of a lambda. Libraries look into these classes, so it has the members that the JDK would give
// it, under the same names. It has one more, a static factory, which reflection leaves out.
#include "runtime/bootstrap/lambda.h"
#include "runtime/box.h"

#define STRING "Ljava/lang/String;"
#define SERIALIZED "java/lang/invoke/SerializedLambda"
#define REFUSAL "java/io/NotSerializableException"

// Room for a new object and its copy, or for a conversion of the last argument.
enum { SPARE_STACK = 4 };

typedef struct Captured {
    const Name *name, *descriptor;
    BasicType type;
} Captured;

typedef struct LambdaWriter {
    const Lambda *lambda;
    DynamicSite *site;
    ClassWriter *writer;
    Captured *captured;
    uint32_t captured_count;
} LambdaWriter;

// ---- Conversions ----

// The verifier lets any reference pass for an interface, so only a class vouches for a value.
static void put_cast(LambdaWriter *self, const Class *from, const Class *to)
{
    bool is_certain = class_is_subtype(from, to) && !class_is_interface(class_innermost_element(from));
    if (from != to && to != known_classes[CLASS_Object] && !is_certain)
        put_with_class(self->writer, BC_CHECKCAST, to->name);
}

static void put_boxing(LambdaWriter *self, BasicType type)
{
    const Name *box = box_class_name(type);
    put_with_member(self->writer, BC_INVOKESTATIC, box, NAME("valueOf"),
                    name_format("(%c)L%s;", type_letter(type), box->text));
}

static void put_unboxing(LambdaWriter *self, const Class *from, BasicType to)
{
    BasicType type = box_class_type(from);
    const Name *box = from->name;
    if (type == TYPE_REF) {
        type = to;
        box = to == TYPE_BOOLEAN || to == TYPE_CHAR ? box_class_name(to) : NAME("java/lang/Number");
        put_with_class(self->writer, BC_CHECKCAST, box);
    }
    put_with_member(self->writer, BC_INVOKEVIRTUAL, box, name_format("%sValue", type_keyword(type)),
                    name_format("()%c", type_letter(type)));
    put_widening(self->writer, type, to);
}

static void put_conversion(LambdaWriter *self, const Class *from, const Class *to)
{
    if (to->type == TYPE_VOID)
        return;
    if (from->type == TYPE_REF && to->type == TYPE_REF)
        put_cast(self, from, to);
    else if (from->type == TYPE_REF)
        put_unboxing(self, from, to->type);
    else if (to->type == TYPE_REF)
        put_boxing(self, from->type);
    else
        put_widening(self->writer, from->type, to->type);
}

// ---- Members ----

static void put_captured(LambdaWriter *self, Opcode opcode, const Captured *value)
{
    put_with_member(self->writer, opcode, self->writer->name, value->name, value->descriptor);
}

static void write_fields(LambdaWriter *self)
{
    const char *type = self->site->type.descriptor->text + 1;
    for (uint32_t i = 0; i < self->captured_count; i++) {
        const char *end = descriptor_skip_type(type);
        Captured *value = &self->captured[i];
        *value =
            (Captured){name_format("arg$%u", i + 1), name_intern(type, end - type), type_from_letter(*type)};
        writer_add_field(self->writer, ACC_PRIVATE | ACC_FINAL, value->name, value->descriptor);
        type = end;
    }
}

static void write_constructor(LambdaWriter *self, const Name *descriptor)
{
    ClassWriter *writer = self->writer;
    writer_begin_method(writer, ACC_PRIVATE, NAME("<init>"), descriptor);
    put_load(writer, TYPE_REF, 0);
    PUT_WITH_MEMBER(writer, BC_INVOKESPECIAL, "java/lang/Object", "<init>", "()V");
    unsigned local = 1;
    for (const Captured *value = self->captured; value < self->captured + self->captured_count; value++) {
        put_load(writer, TYPE_REF, 0);
        put_load(writer, value->type, local);
        put_captured(self, BC_PUTFIELD, value);
        local += type_slot_count(value->type);
    }
    put_return(writer, TYPE_VOID);
    writer_end_method(writer, 3, local);
}

static void write_factory(LambdaWriter *self, const Name *constructor)
{
    ClassWriter *writer = self->writer;
    writer_begin_method(writer, ACC_PRIVATE | ACC_STATIC, NAME("get$Lambda"), self->site->type.descriptor);
    put_with_class(writer, BC_NEW, writer->name);
    put_opcode(writer, BC_DUP);
    unsigned local = 0;
    for (uint32_t i = 0; i < self->captured_count; local += type_slot_count(self->captured[i++].type))
        put_load(writer, self->captured[i].type, local);
    put_with_member(writer, BC_INVOKESPECIAL, writer->name, NAME("<init>"), constructor);
    put_return(writer, TYPE_REF);
    writer_end_method(writer, 2 + local, local);
}

// A nestmate calls a private method with invokevirtual or invokeinterface.
static void put_target_call(LambdaWriter *self)
{
    const Lambda *lambda = self->lambda;
    const MethodInfo *info = lambda->target->info;
    const Class *class = lambda->kind == REF_INVOKE_STATIC ? lambda->target->holder : lambda->named;
    Opcode opcode = lambda->kind == REF_INVOKE_STATIC        ? BC_INVOKESTATIC
                    : lambda->kind == REF_NEW_INVOKE_SPECIAL ? BC_INVOKESPECIAL
                    : class_is_interface(class)              ? BC_INVOKEINTERFACE
                                                             : BC_INVOKEVIRTUAL;
    (class_is_interface(class) ? put_interface_call : put_with_member)(self->writer, opcode, class->name,
                                                                       info->name, info->descriptor);
}

static void write_forwarder(LambdaWriter *self, const MethodType *type)
{
    const Lambda *lambda = self->lambda;
    ClassWriter *writer = self->writer;
    writer_begin_method(writer, ACC_PUBLIC, self->site->name, type->descriptor);
    if (lambda->kind == REF_NEW_INVOKE_SPECIAL) {
        put_with_class(writer, BC_NEW, lambda->named->name);
        put_opcode(writer, BC_DUP);
    }
    for (uint32_t i = 0; i < self->captured_count; i++) {
        put_load(writer, TYPE_REF, 0);
        put_captured(self, BC_GETFIELD, &self->captured[i]);
    }
    unsigned local = 1;
    for (uint32_t i = 0; i < type->count; local += type_slot_count(type->parameters[i++]->type)) {
        const Class *checked = lambda->dynamic_type.parameters[i];
        put_load(writer, type->parameters[i]->type, local);
        put_conversion(self, type->parameters[i], checked);
        put_conversion(self, checked, lambda->target_type.parameters[self->captured_count + i]);
    }
    put_target_call(self);
    put_conversion(self, lambda->target_type.result, type->result);
    put_return(writer, type->result->type);
    writer_end_method(writer, lambda->target->argument_slots + SPARE_STACK, local);
}

// ---- Serialization ----

static void put_captured_array(LambdaWriter *self)
{
    ClassWriter *writer = self->writer;
    put_int(writer, (int16_t)self->captured_count);
    put_with_class(writer, BC_ANEWARRAY, NAME("java/lang/Object"));
    for (uint32_t i = 0; i < self->captured_count; i++) {
        put_opcode(writer, BC_DUP);
        put_int(writer, (int16_t)i);
        put_load(writer, TYPE_REF, 0);
        put_captured(self, BC_GETFIELD, &self->captured[i]);
        if (self->captured[i].type != TYPE_REF)
            put_boxing(self, self->captured[i].type);
        put_opcode(writer, BC_AASTORE);
    }
}

static void write_replacement(LambdaWriter *self)
{
    const Lambda *lambda = self->lambda;
    ClassWriter *writer = self->writer;
    writer_begin_method(writer, ACC_PRIVATE | ACC_FINAL, NAME("writeReplace"), NAME("()Ljava/lang/Object;"));
    put_with_class(writer, BC_NEW, NAME(SERIALIZED));
    put_opcode(writer, BC_DUP);
    put_with_class(writer, BC_LDC_W, self->site->from->name);
    put_string(writer, self->site->type.result->name);
    put_string(writer, self->site->name);
    put_string(writer, lambda->methods.items[0].descriptor);
    put_int(writer, (int16_t)lambda->kind);
    put_string(writer, lambda->named->name);
    put_string(writer, lambda->target->info->name);
    put_string(writer, lambda->target->info->descriptor);
    put_string(writer, lambda->dynamic_type.descriptor);
    put_captured_array(self);
    PUT_WITH_MEMBER(writer, BC_INVOKESPECIAL, SERIALIZED, "<init>",
                    "(Ljava/lang/Class;" STRING STRING STRING "I" STRING STRING STRING STRING
                    "[Ljava/lang/Object;)V");
    put_return(writer, TYPE_REF);
    writer_end_method(writer, 16, 1);
}

// For a lambda whose interface is serializable, but which was not compiled to be.
static void write_refusal(ClassWriter *writer, const Name *name, const Name *descriptor)
{
    writer_begin_method(writer, ACC_PRIVATE | ACC_FINAL, name, descriptor);
    put_with_class(writer, BC_NEW, NAME(REFUSAL));
    put_opcode(writer, BC_DUP);
    put_string(writer, NAME("Non-serializable lambda"));
    PUT_WITH_MEMBER(writer, BC_INVOKESPECIAL, REFUSAL, "<init>", "(" STRING ")V");
    put_opcode(writer, BC_ATHROW);
    writer_end_method(writer, 3, 2);
    writer_declare_thrown(writer, NAME(REFUSAL));
}

void lambda_write_class(const Lambda *lambda, ClassWriter *writer)
{
    DynamicSite *site = lambda->site;
    LambdaWriter self = {lambda, site, writer, ARENA_ARRAY(site->arena, Captured, site->type.count),
                         site->type.count};
    VECTOR_EACH (interface, lambda->interfaces)
        writer_add_interface(writer, (*interface)->name);
    write_fields(&self);

    const char *descriptor = site->type.descriptor->text;
    int parameters_length = (int)(descriptor_result_type(descriptor) - descriptor);
    const Name *constructor = name_format("%.*sV", parameters_length, descriptor);
    write_constructor(&self, constructor);
    if (self.captured_count)
        write_factory(&self, constructor);
    VECTOR_EACH (type, lambda->methods)
        write_forwarder(&self, type);

    if (lambda->is_serializable) {
        write_replacement(&self);
    } else if (lambda_has_serializable_interface(lambda)) {
        write_refusal(writer, NAME("writeObject"), NAME("(Ljava/io/ObjectOutputStream;)V"));
        write_refusal(writer, NAME("readObject"), NAME("(Ljava/io/ObjectInputStream;)V"));
    }
}
