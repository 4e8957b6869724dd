// String concatenation, as StringConcatFactory links it.
//
// The work is done by the JDK's StringConcatHelper, in the steps that the factory takes: turn objects and
// floats into strings from left to right, add up the lengths, and fill an array of that size from its end.
// Sites with the same types of arguments share an adapter, and so its compiled code. A site's constant text
// lies in its appendix, an instance of the adapter's class; its fields are final, so they are constants to
// the compiler wherever it inlines the adapter.
#include "runtime/allocate.h"
#include "runtime/bootstrap/bootstrap.h"
#include "runtime/construct.h"

#define HELPER "java/lang/StringConcatHelper"
#define OBJECT "Ljava/lang/Object;"
#define STRING "Ljava/lang/String;"

enum { RECIPE_ARGUMENT = 1, RECIPE_CONSTANT = 2, MAX_SLOTS = 200 };

// The fields of an appendix. The texts are the one before each argument and the last, each null if empty.
enum { LENGTH_FIELD, FIRST_TEXT_FIELD };

typedef VECTOR(uint8_t) Text;

static void append(DynamicSite *site, Text *text, Bytes more)
{
    VECTOR_RESERVE(site->arena, *text, more.length + 1);
    memcpy(text->items + text->count, more.data, more.length);
    text->count += more.length;
}

static Bytes take_string(DynamicSite *site)
{
    const uint8_t *entry = site_take(site, CONSTANT_STRING);
    return entry ? pool_utf8(&site->edition->file->pool, read_u16(entry)) : (Bytes){0};
}

// The texts around the arguments, or NULL if the recipe does not fit the site.
static Text *read_recipe(DynamicSite *site)
{
    Bytes recipe = take_string(site);
    Text *texts = ARENA_ARRAY(site->arena, Text, site->type.count + 1);
    uint32_t count = 0;
    for (uint32_t i = 0; i < recipe.length; i++) {
        if (recipe.data[i] == RECIPE_ARGUMENT) {
            if (++count > site->type.count)
                return NULL;
            continue;
        }
        Bytes piece = recipe.data[i] == RECIPE_CONSTANT ? take_string(site) : (Bytes){recipe.data + i, 1};
        if (!piece.data)
            return NULL;
        append(site, &texts[count], piece);
    }
    return count == site->type.count && !site->argument_count ? texts : NULL;
}

static Ref new_string(DynamicSite *site, Text text)
{
    return text.count ? string_from_bytes(site->thread, (Bytes){text.items, text.count}) : 0;
}

// ---- Adapters ----

// The type in which an adapter takes an argument, as a descriptor.
static const char *erased_type(const Class *class)
{
    static const char *const types[TYPE_LIMIT] = {
        [TYPE_BOOLEAN] = "Z", [TYPE_CHAR] = "C", [TYPE_FLOAT] = "F", [TYPE_DOUBLE] = "D", [TYPE_BYTE] = "I",
        [TYPE_SHORT] = "I",   [TYPE_INT] = "I",  [TYPE_LONG] = "J",  [TYPE_REF] = OBJECT};
    return class == known_classes[CLASS_String] ? STRING : types[class->type];
}

static const Name *value_of_descriptor(const Class *class)
{
    return name_format("(%s)" STRING, erased_type(class));
}

static const Name *text_field_name(uint32_t index)
{
    return name_format("text%u", index);
}

// An argument, once it is of a type that the helper can measure.
typedef struct Operand {
    const char *descriptor;
    BasicType type;
    unsigned local;
} Operand;

static Operand put_operand(ClassWriter *writer, const Class *class, unsigned local)
{
    if (class->type != TYPE_REF && !type_is_float(class->type))
        return (Operand){erased_type(class), class->type, local};
    put_load(writer, class->type, local);
    if (class->type == TYPE_REF)
        PUT_WITH_MEMBER(writer, BC_INVOKESTATIC, HELPER, "stringOf", "(" OBJECT ")" STRING);
    else
        put_with_member(writer, BC_INVOKESTATIC, NAME("java/lang/String"), NAME("valueOf"),
                        value_of_descriptor(class));
    put_store(writer, TYPE_REF, local);
    return (Operand){STRING, TYPE_REF, local};
}

static void put_text(ClassWriter *writer, unsigned appendix, uint32_t index)
{
    put_load(writer, TYPE_REF, appendix);
    put_with_member(writer, BC_GETFIELD, writer->name, text_field_name(index), NAME(STRING));
}

static const Name *adapter_descriptor(DynamicSite *site)
{
    char *text = arena_take(site->arena, (site->type.count + 3) * sizeof OBJECT);
    char *end = stpcpy(text, "(");
    for (uint32_t i = 0; i < site->type.count; i++)
        end = stpcpy(end, erased_type(site->type.parameters[i]));
    stpcpy(end, OBJECT ")" STRING);
    return name_of(text);
}

static void write_adapter(DynamicSite *site, ClassWriter *writer, bool has_suffix)
{
    uint32_t count = site->type.count;
    writer_add_field(writer, ACC_FINAL, NAME("lengthAndCoder"), NAME("J"));
    for (uint32_t i = 0; i < count + has_suffix; i++)
        writer_add_field(writer, ACC_FINAL, text_field_name(i), NAME(STRING));

    writer_begin_method(writer, ACC_STATIC, NAME("concatenate"), adapter_descriptor(site));
    Operand *operands = ARENA_ARRAY(site->arena, Operand, count);
    unsigned slots = 0;
    for (uint32_t i = 0; i < count; i++) {
        operands[i] = put_operand(writer, site->type.parameters[i], slots);
        slots += type_slot_count(site->type.parameters[i]->type);
    }
    unsigned appendix = slots, buffer = slots + 1, length = slots + 2;

    put_load(writer, TYPE_REF, appendix);
    put_with_member(writer, BC_GETFIELD, writer->name, NAME("lengthAndCoder"), NAME("J"));
    for (uint32_t i = 0; i < count; i++) {
        put_load(writer, operands[i].type, operands[i].local);
        put_with_member(writer, BC_INVOKESTATIC, NAME(HELPER), NAME("mix"),
                        name_format("(J%s)J", operands[i].descriptor));
    }
    put_store(writer, TYPE_LONG, length);

    if (has_suffix)
        put_text(writer, appendix, count);
    put_load(writer, TYPE_LONG, length);
    if (has_suffix)
        PUT_WITH_MEMBER(writer, BC_INVOKESTATIC, HELPER, "newArrayWithSuffix", "(" STRING "J)[B");
    else
        PUT_WITH_MEMBER(writer, BC_INVOKESTATIC, HELPER, "newArray", "(J)[B");
    put_store(writer, TYPE_REF, buffer);

    put_load(writer, TYPE_REF, buffer);
    put_load(writer, TYPE_LONG, length);
    for (uint32_t i = count; i-- > 0;) {
        put_load(writer, TYPE_REF, buffer);
        put_load(writer, operands[i].type, operands[i].local);
        put_text(writer, appendix, i);
        put_with_member(writer, BC_INVOKESTATIC, NAME(HELPER), NAME("prepend"),
                        name_format("(J[B%s" STRING ")J", operands[i].descriptor));
    }
    PUT_WITH_MEMBER(writer, BC_INVOKESTATIC, HELPER, "newString", "([BJ)" STRING);
    put_return(writer, TYPE_REF);
    writer_end_method(writer, 7, length + 2);
}

static void write_adapter_with_suffix(DynamicSite *site, ClassWriter *writer)
{
    write_adapter(site, writer, true);
}

static void write_adapter_without_suffix(DynamicSite *site, ClassWriter *writer)
{
    write_adapter(site, writer, false);
}

// Puts the appendix before the one argument.
static void write_prefix_adapter(UNUSED DynamicSite *site, ClassWriter *writer)
{
    writer_begin_method(writer, ACC_STATIC, NAME("concatenate"), NAME("(" OBJECT OBJECT ")" STRING));
    put_load(writer, TYPE_REF, 1);
    put_load(writer, TYPE_REF, 0);
    PUT_WITH_MEMBER(writer, BC_INVOKESTATIC, HELPER, "simpleConcat", "(" OBJECT OBJECT ")" STRING);
    put_return(writer, TYPE_REF);
    writer_end_method(writer, 2, 2);
}

// A letter for each argument, with S for a string, and an underscore if a text follows the last.
static const Name *adapter_class_name(DynamicSite *site, bool has_suffix)
{
    char letters[MAX_SLOTS + 1] = {0};
    for (uint32_t i = 0; i < site->type.count; i++) {
        const Class *class = site->type.parameters[i];
        letters[i] = (char)(class == known_classes[CLASS_String] ? 'S' : erased_type(class)[0]);
    }
    return name_format("java/lang/String$$Concat$%s%s", letters, has_suffix ? "_" : "");
}

// ---- Linking ----

// The helper keeps a coder in the high half of a length. The suffix's length is added when it is copied.
static Ref make_appendix(DynamicSite *site, Class *class, const Text *texts)
{
    Handle appendix = handle_new(site->thread, allocate_instance(site->thread, class));
    int64_t length = 0, coder = 0;
    for (uint32_t i = 0; *appendix && FIRST_TEXT_FIELD + i < class->field_count; i++) {
        // From JDK 25 on, the helper takes no null for an empty text.
        Ref text = texts[i].count || jdk_release < 25 ? new_string(site, texts[i])
                                                      : string_from_utf8(site->thread, "");
        if (!fill_field(site->thread, appendix, class->fields[FIRST_TEXT_FIELD + i].offset, text))
            return 0;
        length += text && i < site->type.count ? string_length(text) : 0;
        coder |= text ? GET(int8_t, text, String, coder) : 0;
    }
    if (*appendix)
        FIELD(int64_t, *appendix, class->fields[LENGTH_FIELD].offset) = coder << 32 | length;
    return *appendix;
}

static bool link_general(DynamicSite *site, const Text *texts, LinkedCall *result)
{
    bool has_suffix = texts[site->type.count].count > 0;
    Method *adapter =
        site_shared_adapter(site, adapter_class_name(site, has_suffix),
                            has_suffix ? write_adapter_with_suffix : write_adapter_without_suffix);
    *result = (LinkedCall){adapter, .appendix = adapter ? make_appendix(site, adapter->holder, texts) : 0};
    return result->appendix != 0;
}

static Method *value_of(const Class *class)
{
    return class_declared_method(known_classes[CLASS_String], NAME("valueOf"), value_of_descriptor(class));
}

bool link_concatenation(DynamicSite *site, LinkedCall *result)
{
    const MethodType *type = &site->type;
    bool is_usual = type->count > 0 && descriptor_signature(type->descriptor)->parameter_slots <= MAX_SLOTS &&
                    type->result == known_classes[CLASS_String];
    const Text *texts = is_usual ? read_recipe(site) : NULL;
    Method *join_two = texts ? known_method(site->thread, METHOD_StringConcatHelper_simpleConcat) : NULL;
    if (!join_two)
        return false;

    uint32_t pieces = type->count;
    bool has_primitives = false;
    for (uint32_t i = 0; i <= type->count; i++) {
        pieces += texts[i].count > 0;
        has_primitives |= i < type->count && type->parameters[i]->type != TYPE_REF;
    }
    if (pieces > 2 || (pieces == 2 && has_primitives))
        return link_general(site, texts, result);

    // For these the JDK has methods of its own, which show in stack traces.
    Method *adapter = pieces == 1 && has_primitives ? value_of(type->parameters[0])
                      : pieces == 1 ? known_method(site->thread, METHOD_StringConcatHelper_newStringOf)
                      : texts[0].count
                          ? site_shared_adapter(site, NAME("java/lang/String$$Concat"), write_prefix_adapter)
                          : join_two;
    *result = (LinkedCall){adapter, .appendix = new_string(site, texts[texts[0].count ? 0 : 1])};
    return adapter && !thread_has_exception(site->thread);
}
