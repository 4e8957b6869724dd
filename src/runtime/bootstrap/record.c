// The equals, hashCode and toString of a record, as ObjectMethods links them: each is a static method of a
// hidden class beside the record.
#include "runtime/bootstrap/bootstrap.h"
#include "runtime/box.h"
#include "runtime/exception.h"
#include "runtime/invoke.h"
#include "runtime/java_string.h"
#include "runtime/loader.h"

#define OBJECT "Ljava/lang/Object;"
#define STRING "Ljava/lang/String;"
#define BUILDER "java/lang/StringBuilder"

typedef struct Record {
    DynamicSite *site;
    ClassWriter writer;
    const char *names; // Of the components, between semicolons.
    const Field **fields;
    uint32_t count;
} Record;

static const Field *take_getter(DynamicSite *site)
{
    const uint8_t *handle = site_take(site, CONSTANT_METHOD_HANDLE);
    if (!handle || handle[0] != REF_GET_FIELD)
        return NULL;
    Class *from = site->from;
    PoolMember member = pool_member(&site->edition->file->pool, read_u16(handle + 1));
    if (resolve_class(site->thread, site->edition, member.owner) != from ||
        !loader_resolve_type(site->thread, from->loader, member.descriptor->text))
        return NULL;
    const Field *field = class_declared_field(from, member.name, member.descriptor);
    return field && !field_is(field, ACC_STATIC) ? field : NULL;
}

static bool read_components(Record *self)
{
    DynamicSite *site = self->site;
    const uint8_t *names = site_take_class(site) == site->from ? site_take(site, CONSTANT_STRING) : NULL;
    if (!names)
        return false;
    self->names = pool_name(&site->edition->file->pool, read_u16(names))->text;
    self->count = site->argument_count;
    self->fields = ARENA_ARRAY(site->arena, const Field *, self->count);
    for (uint32_t i = 0; i < self->count; i++)
        if (!(self->fields[i] = take_getter(site)))
            return false;
    return true;
}

static void put_component(Record *self, unsigned local, const Field *field)
{
    put_load(&self->writer, TYPE_REF, local);
    put_with_member(&self->writer, BC_GETFIELD, field->holder->name, field->info->name,
                    field->info->descriptor);
}

// Calls a static method of the box class of a primitive field, whose descriptor has a %c for each parameter.
static void put_box_call(Record *self, const Field *field, const Name *name, const char *descriptor)
{
    char letter = type_letter(field->type);
    put_with_member(&self->writer, BC_INVOKESTATIC, box_class_name(field->type), name,
                    name_format(descriptor, letter, letter));
}

// Returns the branch that is taken if the two components on the stack differ.
static uint32_t put_comparison(Record *self, const Field *field)
{
    ClassWriter *writer = &self->writer;
    switch (field->type) {
    case TYPE_REF:
        PUT_WITH_MEMBER(writer, BC_INVOKESTATIC, "java/util/Objects", "equals", "(" OBJECT OBJECT ")Z");
        return put_branch(writer, BC_IFEQ);
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        put_box_call(self, field, NAME("compare"), "(%c%c)I");
        return put_branch(writer, BC_IFNE);
    case TYPE_LONG: put_opcode(writer, BC_LCMP); return put_branch(writer, BC_IFNE);
    default: return put_branch(writer, BC_IF_ICMPNE);
    }
}

// The JDK compares the last component first.
static void write_equals(Record *self)
{
    ClassWriter *writer = &self->writer;
    put_load(writer, TYPE_REF, 0);
    put_load(writer, TYPE_REF, 1);
    uint32_t same = put_branch(writer, BC_IF_ACMPEQ);

    uint32_t *different = ARENA_ARRAY(self->site->arena, uint32_t, self->count + 1);
    put_load(writer, TYPE_REF, 1);
    put_with_class(writer, BC_INSTANCEOF, self->site->from->name);
    different[self->count] = put_branch(writer, BC_IFEQ);
    put_load(writer, TYPE_REF, 1);
    put_with_class(writer, BC_CHECKCAST, self->site->from->name);
    put_store(writer, TYPE_REF, 1);
    for (uint32_t i = self->count; i-- > 0;) {
        put_component(self, 0, self->fields[i]);
        put_component(self, 1, self->fields[i]);
        different[i] = put_comparison(self, self->fields[i]);
    }
    put_branch_target(writer, same);
    put_int(writer, true);
    put_return(writer, TYPE_BOOLEAN);
    for (uint32_t i = 0; i <= self->count; i++)
        put_branch_target(writer, different[i]);
    put_int(writer, false);
}

static void write_hash_code(Record *self)
{
    ClassWriter *writer = &self->writer;
    put_int(writer, 0);
    for (uint32_t i = 0; i < self->count; i++) {
        put_int(writer, 31);
        put_opcode(writer, BC_IMUL);
        put_component(self, 0, self->fields[i]);
        if (self->fields[i]->type == TYPE_REF)
            PUT_WITH_MEMBER(writer, BC_INVOKESTATIC, "java/util/Objects", "hashCode", "(" OBJECT ")I");
        else
            put_box_call(self, self->fields[i], NAME("hashCode"), "(%c)I");
        put_opcode(writer, BC_IADD);
    }
}

static void put_append(ClassWriter *writer)
{
    PUT_WITH_MEMBER(writer, BC_INVOKEVIRTUAL, BUILDER, "append", "(" STRING ")L" BUILDER ";");
}

// The JDK makes a format of the names, in which a percent sign would mean something.
static bool write_to_string(Record *self)
{
    DynamicSite *site = self->site;
    ClassWriter *writer = &self->writer;
    Ref simple_name =
        INVOKE_KNOWN(site->thread, METHOD_Class_getSimpleName, {.ref = class_mirror(site->from)}).ref;
    if (thread_has_exception(site->thread))
        return site_decline(site);
    AUTO_FREE char *title = string_to_utf8(simple_name);
    if (strchr(title, '%') || strchr(self->names, '%'))
        return false;

    put_with_class(writer, BC_NEW, NAME(BUILDER));
    put_opcode(writer, BC_DUP);
    put_string(writer, name_format("%s[", title));
    PUT_WITH_MEMBER(writer, BC_INVOKESPECIAL, BUILDER, "<init>", "(" STRING ")V");
    const char *name = self->names;
    for (uint32_t i = 0; i < self->count; i++) {
        int length = (int)strcspn(name, ";");
        if (!length)
            return false;
        put_string(writer, name_format("%s%.*s=", i ? ", " : "", length, name));
        put_append(writer);
        put_component(self, 0, self->fields[i]);
        if (self->fields[i]->type == TYPE_REF)
            PUT_WITH_MEMBER(writer, BC_INVOKESTATIC, "java/util/Objects", "toString", "(" OBJECT ")" STRING);
        else
            put_box_call(self, self->fields[i], NAME("toString"), "(%c)" STRING);
        put_append(writer);
        name += length + (name[length] == ';');
    }
    put_string(writer, NAME("]"));
    put_append(writer);
    PUT_WITH_MEMBER(writer, BC_INVOKEVIRTUAL, BUILDER, "toString", "()" STRING);
    return !*name;
}

static bool is_method(DynamicSite *site, const Name *name, const char *rest_of_descriptor)
{
    return site->name == name &&
           site->type.descriptor == name_format("(L%s;%s", site->from->name->text, rest_of_descriptor);
}

bool link_record_method(DynamicSite *site, LinkedCall *result)
{
    Record self = {.site = site};
    if (site->from->is_hidden || !read_components(&self))
        return false;
    writer_open(&self.writer, site->arena, name_format("%s$$%s", site->from->name->text, site->name->text),
                ACC_FINAL | ACC_SYNTHETIC);
    writer_begin_method(&self.writer, ACC_STATIC, site->name, site->type.descriptor);
    if (is_method(site, NAME("equals"), OBJECT ")Z"))
        write_equals(&self);
    else if (is_method(site, NAME("hashCode"), ")I"))
        write_hash_code(&self);
    else if (!is_method(site, NAME("toString"), ")" STRING) || !write_to_string(&self))
        return false;
    put_return(&self.writer, site->type.result->type);
    writer_end_method(&self.writer, 4, site->type.count);

    Class *class = site_define(site, &self.writer, site->from, false);
    if (!class)
        return false;
    *result = (LinkedCall){.adapter = &class->methods[0]};
    if (site->name != NAME("toString"))
        method_force_inline(result->adapter);
    return true;
}
