// What JVMTI tells of methods and fields. An id follows its method through redefinitions.

#include "jdk/jvmti/environment.h"
#include "jdk/reflection.h"

enum { OBSOLETE_MARK = 1 };

jmethodID jvmti_method_id(Method *running)
{
    return (jmethodID)(running->is_replaced ? (uintptr_t)running | OBSOLETE_MARK
                                            : (uintptr_t)method_original(running));
}

static Method *method_of(jmethodID id)
{
    Method *method = (Method *)((uintptr_t)id & ~(uintptr_t)OBSOLETE_MARK);
    return (void *)method == id ? method_current(method) : method;
}

char *jvmti_generic_signature(const ClassFile *file, const uint8_t *attributes)
{
    Bytes signature = classfile_attribute(file, attributes, "Signature");
    return signature.data ? jvmti_text(pool_name(&file->pool, read_u16(signature.data))->text) : NULL;
}

// Any of the results may be unwanted.
#define DESCRIBE(file, info)                                                     \
    ((void)(name && (*name = jvmti_text((info)->name->text))),                   \
     (void)(signature && (*signature = jvmti_text((info)->descriptor->text))),   \
     (void)(generic && (*generic = jvmti_generic_signature(file, (info)->attributes))), JVMTI_ERROR_NONE)

// ---- Methods ----

// Declares `method` too.
#define ENTER_WITH_METHOD            \
    JVMTI_ENTER(START | LIVE);       \
    REQUIRE(id, INVALID_METHODID);   \
    const Method *method = method_of(id)

static jvmtiError get_method_name(jvmtiEnv *env, jmethodID id, char **name, char **signature, char **generic)
{
    ENTER_WITH_METHOD;
    return DESCRIBE(method_file(method), method->info);
}

#define METHOD_PROPERTY(function, Type, value)                            \
    static jvmtiError function(jvmtiEnv *env, jmethodID id, Type *result) \
    {                                                                     \
        ENTER_WITH_METHOD;                                                \
        REQUIRE(result, NULL_POINTER);                                    \
        *result = value;                                                  \
        return JVMTI_ERROR_NONE;                                          \
    }

METHOD_PROPERTY(get_method_declaring_class, jclass, jni_local(thread, class_mirror(method->holder)))
METHOD_PROPERTY(get_method_modifiers, jint, reflect_method_modifiers(method))
METHOD_PROPERTY(is_method_native, jboolean, method_is(method, ACC_NATIVE))
METHOD_PROPERTY(is_method_obsolete, jboolean, method->is_replaced)

static jvmtiError get_line_number_table(jvmtiEnv *env, jmethodID id, jint *count,
                                        jvmtiLineNumberEntry **result)
{
    ENTER_WITH_METHOD;
    REQUIRE_CAPABILITY(can_get_line_numbers);
    REQUIRE(!method_is(method, ACC_NATIVE), NATIVE_METHOD);
    REQUIRE(count && result, NULL_POINTER);
    REQUIRE(method->info->code, ABSENT_INFORMATION);
    VECTOR(jvmtiLineNumberEntry) lines = {0};
    AttributeCursor cursor = attribute_cursor(method_info_code_attributes(method->info));
    for (Bytes table;
         (table = classfile_next_attribute(method_file(method), &cursor, "LineNumberTable")).data;)
        for (uint32_t at = 2; at < table.length; at += 4)
            VECTOR_PUSH(NULL, lines,
                        (jvmtiLineNumberEntry){read_u16(table.data + at), read_u16(table.data + at + 2)});
    *count = (jint)lines.count;
    *result = lines.items;
    return lines.count ? JVMTI_ERROR_NONE : JVMTI_ERROR_ABSENT_INFORMATION;
}

// ---- Fields ----

// Declares `field` too.
#define ENTER_WITH_FIELD                                                                  \
    JVMTI_ENTER(START | LIVE);                                                            \
    const Field *field = (const Field *)id;                                               \
    REQUIRE(jvmti_class(mirror), INVALID_CLASS);                                          \
    REQUIRE(field && class_is_subtype(jni_class(mirror), field->holder), INVALID_FIELDID)

static jvmtiError get_field_name(jvmtiEnv *env, jclass mirror, jfieldID id, char **name, char **signature,
                                 char **generic)
{
    ENTER_WITH_FIELD;
    const ClassFile *file = class_latest(field->holder)->file;
    return DESCRIBE(file, &file->fields[field - field->holder->fields]);
}

static jvmtiError get_field_declaring_class(jvmtiEnv *env, jclass mirror, jfieldID id, jclass *result)
{
    ENTER_WITH_FIELD;
    REQUIRE(result, NULL_POINTER);
    *result = jni_local(thread, class_mirror(field->holder));
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_field_modifiers(jvmtiEnv *env, jclass mirror, jfieldID id, jint *result)
{
    ENTER_WITH_FIELD;
    REQUIRE(result, NULL_POINTER);
    *result = reflect_field_modifiers(field);
    return JVMTI_ERROR_NONE;
}

void jvmti_add_members(JvmtiTable *table)
{
    table->GetMethodName = get_method_name;
    table->GetMethodDeclaringClass = get_method_declaring_class;
    table->GetMethodModifiers = get_method_modifiers;
    table->IsMethodNative = is_method_native;
    table->IsMethodObsolete = is_method_obsolete;
    table->GetLineNumberTable = get_line_number_table;
    table->GetFieldName = get_field_name;
    table->GetFieldDeclaringClass = get_field_declaring_class;
    table->GetFieldModifiers = get_field_modifiers;
}
