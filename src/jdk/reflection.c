// Making the objects of java.lang.reflect, and the natives that list a class's members.
// Members come in the order of the class file, which is the same in every run.
#include "jdk/reflection.h"

#include "jdk/annotation_pool.h"
#include "jdk/entry.h"
#include "runtime/construct.h"
#include "runtime/loader.h"

// ---- Parts ----

Ref reflect_array(Thread *thread, KnownClass element, int32_t length, ElementMaker *make, void *context)
{
    HANDLE_SCOPE(thread);
    Handle array = construct_array(thread, element, length);
    for (int32_t i = 0; array && i < length; i++)
        if (!fill_element(thread, array, i, make(thread, context, i)))
            return 0;
    return handle_ref(array);
}

static Ref name_at(Thread *thread, void *names, int32_t index)
{
    return interned_name(thread, ((const Name **)names)[index]);
}

Ref reflect_names(Thread *thread, const Name **names, int32_t count)
{
    return reflect_array(thread, CLASS_String, count, name_at, (void *)names);
}

Ref reflect_pool_text(Thread *thread, const Edition *edition, uint32_t index)
{
    return index ? string_intern_bytes(thread, pool_utf8(&edition->file->pool, index)) : 0;
}

static Ref attribute_bytes(Thread *thread, const Edition *edition, const uint8_t *attributes,
                           const char *name, AnnotationForm form)
{
    Bytes contents = classfile_attribute(edition->file, attributes, name);
    Ref array = contents.data ? allocate_array(thread, class_primitive_array(TYPE_BYTE), contents.length) : 0;
    if (array)
        annotation_pool_renumber(
            edition, form, memcpy(ELEMENTS(uint8_t, array), contents.data, contents.length), contents.length);
    return array;
}

static Ref generic_signature(Thread *thread, const Edition *edition, const uint8_t *attributes)
{
    Bytes signature = classfile_attribute(edition->file, attributes, "Signature");
    return signature.data ? reflect_pool_text(thread, edition, read_u16(signature.data)) : 0;
}

static Ref annotations(Thread *thread, const Edition *edition, const uint8_t *attributes)
{
    return attribute_bytes(thread, edition, attributes, "RuntimeVisibleAnnotations", FORM_ANNOTATIONS);
}

static Ref type_annotations(Thread *thread, const Edition *edition, const uint8_t *attributes)
{
    return attribute_bytes(thread, edition, attributes, "RuntimeVisibleTypeAnnotations",
                           FORM_TYPE_ANNOTATIONS);
}

static Ref type_mirror(Thread *thread, const Class *from, const char *type)
{
    return mirror_or_null(loader_resolve_type(thread, from->loader, type));
}

// A position in a class's descriptors or attributes, for the makers of elements to advance.
typedef struct Cursor {
    const Edition *edition;
    union {
        const char *type;
        const uint8_t *at;
    };
} Cursor;

static Ref next_parameter_type(Thread *thread, void *context, UNUSED int32_t index)
{
    Cursor *cursor = context;
    const char *type = cursor->type;
    cursor->type = descriptor_skip_type(type);
    return type_mirror(thread, cursor->edition->class, type);
}

static Ref exception_type(Thread *thread, void *context, int32_t index)
{
    Cursor *table = context;
    const Name *name = pool_class_name(&table->edition->file->pool, read_u16(table->at + 2 + 2 * index));
    return mirror_or_null(loader_resolve(thread, table->edition->class->loader, name));
}

static Ref exception_types(Thread *thread, const Edition *edition, const uint8_t *attributes)
{
    const uint8_t *table = classfile_attribute(edition->file, attributes, "Exceptions").data;
    return reflect_array(thread, CLASS_Class, table ? read_u16(table) : 0, exception_type,
                         &(Cursor){edition, .at = table});
}

// ---- Fields and methods ----

bool reflect_is_record(const Class *class)
{
    return (class->access & ACC_FINAL) && class->super && class->super->name == NAME("java/lang/Record") &&
           edition_attribute(&class->edition, "Record").data;
}

bool reflect_is_trusted_final(const Field *field)
{
    return field_is(field, ACC_FINAL) &&
           (field_is(field, ACC_STATIC) || field->holder->is_hidden || reflect_is_record(field->holder));
}

static const FieldInfo *edition_field_info(const Edition *edition, const Field *field)
{
    return &edition->file->fields[field - field->holder->fields];
}

Ref reflect_field(Thread *thread, const Field *field)
{
    HANDLE_SCOPE(thread);
    const Class *holder = field->holder;
    const Edition *edition = class_latest(holder);
    const FieldInfo *info = edition_field_info(edition, field);
    Handle object = construct_instance(thread, CLASS_Field);
    if (!object)
        return 0;
    GET(int32_t, *object, Field, slot) = field - holder->fields;
    GET(int32_t, *object, Field, modifiers) = reflect_field_modifiers(field);
    GET(bool, *object, Field, trustedFinal) = reflect_is_trusted_final(field);
    bool filled = FILL(object, Field, clazz, class_mirror(holder)) &&
                  FILL(object, Field, name, interned_name(thread, info->name)) &&
                  FILL(object, Field, type, type_mirror(thread, holder, info->descriptor->text)) &&
                  FILL(object, Field, signature, generic_signature(thread, edition, info->attributes)) &&
                  FILL(object, Field, annotations, annotations(thread, edition, info->attributes));
    return filled ? *object : 0;
}

// Method and Constructor each declare these fields for themselves.
#define EXECUTABLE(name) (is_constructor ? OFFSET(Constructor, name) : OFFSET(Method, name))

Ref reflect_method(Thread *thread, const Method *method)
{
    HANDLE_SCOPE(thread);
    Class *holder = method->holder;
    Declaration declared = method_declaration(method);
    const Edition *edition = declared.edition;
    const uint8_t *attributes = declared.info->attributes;
    bool is_constructor = method->info->name->text[0] == '<';
    Handle object = construct_instance(thread, is_constructor ? CLASS_Constructor : CLASS_Method);
    if (!object)
        return 0;
    FIELD(int32_t, *object, EXECUTABLE(slot)) = (int32_t)method_slot(method);
    FIELD(int32_t, *object, EXECUTABLE(modifiers)) = reflect_method_modifiers(method);

    Cursor types = {edition, .type = method->info->descriptor->text + 1};
    bool filled =
        fill_field(thread, object, EXECUTABLE(clazz), class_mirror(holder)) &&
        fill_field(thread, object, EXECUTABLE(parameterTypes),
                   reflect_array(thread, CLASS_Class, method->signature->parameter_count, next_parameter_type,
                                 &types)) &&
        fill_field(thread, object, EXECUTABLE(exceptionTypes),
                   exception_types(thread, edition, attributes)) &&
        fill_field(thread, object, EXECUTABLE(signature), generic_signature(thread, edition, attributes)) &&
        fill_field(thread, object, EXECUTABLE(annotations), annotations(thread, edition, attributes)) &&
        fill_field(thread, object, EXECUTABLE(parameterAnnotations),
                   attribute_bytes(thread, edition, attributes, "RuntimeVisibleParameterAnnotations",
                                   FORM_PARAMETER_ANNOTATIONS));
    if (filled && !is_constructor)
        filled = FILL(object, Method, name, interned_name(thread, method->info->name)) &&
                 FILL(object, Method, returnType, type_mirror(thread, holder, types.type + 1)) &&
                 FILL(object, Method, annotationDefault,
                      attribute_bytes(thread, edition, attributes, "AnnotationDefault", FORM_ELEMENT_VALUE));
    return filled ? *object : 0;
}

Field *reflected_field(Ref field)
{
    return &mirror_class(GET(Ref, field, Field, clazz))->fields[GET(int32_t, field, Field, slot)];
}

Method *reflected_method(Ref method_or_constructor)
{
    bool is_constructor = object_class(method_or_constructor) == known_classes[CLASS_Constructor];
    Class *holder = mirror_class(FIELD(Ref, method_or_constructor, EXECUTABLE(clazz)));
    return class_method_in_slot(holder, FIELD(uint32_t, method_or_constructor, EXECUTABLE(slot)));
}

// ---- Declared members ----

// The members of one kind that a class declares.
typedef struct Members {
    Class *class;
    KnownClass kind; // Field, Method or Constructor.
    bool public_only;
    uint32_t *slots; // Listed first, since an agent may add or delete methods while their types load.
} Members;

static bool is_listed(const Members *members, uint32_t slot)
{
    if (members->kind == CLASS_Field)
        return !members->public_only || field_is(&members->class->fields[slot], ACC_PUBLIC);
    const Method *method = class_method_in_slot(members->class, slot);
    if ((members->public_only && !method_is(method, ACC_PUBLIC)) || method_is_deleted(method))
        return false;
    if (members->class->is_generated && method_is(method, ACC_STATIC))
        return false; // The JDK's lambda classes have no factory.
    return members->kind == CLASS_Constructor ? method_is_constructor(method)
                                              : method->info->name->text[0] != '<';
}

static Ref next_member(Thread *thread, void *context, int32_t index)
{
    const Members *members = context;
    uint32_t slot = members->slots[index];
    return members->kind == CLASS_Field ? reflect_field(thread, &members->class->fields[slot])
                                        : reflect_method(thread, class_method_in_slot(members->class, slot));
}

static jobject declared_members(JNIEnv *env, jclass mirror, KnownClass kind, bool public_only)
{
    VM_ENTER(env);
    Members members = {jni_class(mirror), kind, public_only, NULL};
    const ClassFile *file = members.class->file;
    if (file && !class_link(thread, members.class))
        return NULL;
    uint32_t slot_count = !file                 ? 0
                          : kind == CLASS_Field ? file->field_count
                                                : class_slot_count(members.class);
    AUTO_FREE uint32_t *slots = members.slots = must_allocate((slot_count + 1) * sizeof *slots);
    int32_t count = 0;
    for (uint32_t slot = 0; slot < slot_count; slot++)
        if (is_listed(&members, slot))
            slots[count++] = slot;
    return jni_local(thread, reflect_array(thread, kind, count, next_member, &members));
}

JNIEXPORT jobjectArray JVM_GetClassDeclaredFields(JNIEnv *env, jclass mirror, jboolean public_only)
{
    return declared_members(env, mirror, CLASS_Field, public_only);
}

JNIEXPORT jobjectArray JVM_GetClassDeclaredMethods(JNIEnv *env, jclass mirror, jboolean public_only)
{
    return declared_members(env, mirror, CLASS_Method, public_only);
}

JNIEXPORT jobjectArray JVM_GetClassDeclaredConstructors(JNIEnv *env, jclass mirror, jboolean public_only)
{
    return declared_members(env, mirror, CLASS_Constructor, public_only);
}

// ---- Record components (JVMS 4.7.30) ----

static Ref component_accessor(Thread *thread, const Class *record, const Name *name, const Name *type)
{
    AUTO_FREE char *descriptor = must_format("()%s", type->text);
    const Method *method = class_declared_method(record, name, name_of(descriptor));
    return method ? reflect_method(thread, method) : 0;
}

static Ref next_component(Thread *thread, void *context, UNUSED int32_t index)
{
    HANDLE_SCOPE(thread);
    Cursor *cursor = context;
    const Edition *edition = cursor->edition;
    const Class *record = edition->class;
    const Name *name = pool_name(&edition->file->pool, read_u16(cursor->at));
    const Name *type = pool_name(&edition->file->pool, read_u16(cursor->at + 2));
    const uint8_t *attributes = cursor->at + 4;
    cursor->at = attributes_end(attributes);

    Handle object = construct_instance(thread, CLASS_RecordComponent);
    bool filled =
        object && FILL(object, RecordComponent, clazz, class_mirror(record)) &&
        FILL(object, RecordComponent, name, interned_name(thread, name)) &&
        FILL(object, RecordComponent, type, type_mirror(thread, record, type->text)) &&
        FILL(object, RecordComponent, accessor, component_accessor(thread, record, name, type)) &&
        FILL(object, RecordComponent, signature, generic_signature(thread, edition, attributes)) &&
        FILL(object, RecordComponent, annotations, annotations(thread, edition, attributes)) &&
        FILL(object, RecordComponent, typeAnnotations, type_annotations(thread, edition, attributes));
    return filled ? *object : 0;
}

JNIEXPORT jobjectArray JVM_GetRecordComponents(JNIEnv *env, jclass mirror)
{
    VM_ENTER(env);
    const Edition *edition = class_latest(jni_class(mirror));
    const uint8_t *table = edition_attribute(edition, "Record").data;
    if (!table)
        return NULL;
    Cursor cursor = {edition, .at = table + 2};
    return jni_local(thread,
                     reflect_array(thread, CLASS_RecordComponent, read_u16(table), next_component, &cursor));
}

// ---- Parameters (JVMS 4.7.24) ----

typedef struct ParameterTable {
    jobject executable;
    const Edition *edition;
    const uint8_t *entries;
} ParameterTable;

static Ref parameter_at(Thread *thread, void *context, int32_t index)
{
    HANDLE_SCOPE(thread);
    const ParameterTable *table = context;
    const uint8_t *entry = table->entries + 4 * index;
    uint16_t name = read_u16(entry);
    if (name && !reflect_check_pool_index(thread, table->edition, name, 1 << CONSTANT_UTF8))
        return 0;
    Handle object = construct_instance(thread, CLASS_Parameter);
    if (!object || !FILL(object, Parameter, name, reflect_pool_text(thread, table->edition, name)))
        return 0;
    SET_REF(*object, Parameter, executable, jni_ref(table->executable));
    GET(int32_t, *object, Parameter, modifiers) = read_u16(entry + 2);
    GET(int32_t, *object, Parameter, index) = index;
    return *object;
}

JNIEXPORT jobjectArray JVM_GetMethodParameters(JNIEnv *env, jobject executable)
{
    VM_ENTER(env);
    const Method *method = reflected_method(jni_ref(executable));
    Declaration declared = method_declaration(method);
    const uint8_t *table =
        classfile_attribute(declared.edition->file, declared.info->attributes, "MethodParameters").data;
    if (!table)
        return NULL;
    return jni_local(thread, reflect_array(thread, CLASS_Parameter, table[0], parameter_at,
                                           &(ParameterTable){executable, declared.edition, table + 1}));
}

// ---- Annotations and signatures that are read on demand ----

typedef Ref AttributeReader(Thread *thread, const Edition *edition, const uint8_t *attributes);

static jobject read_class_attribute(JNIEnv *env, jclass mirror, AttributeReader *read)
{
    VM_ENTER(env);
    const Edition *edition = class_latest(jni_class(mirror));
    return edition->file ? jni_local(thread, read(thread, edition, edition->file->attributes)) : NULL;
}

JNIEXPORT jstring JVM_GetClassSignature(JNIEnv *env, jclass mirror)
{
    return read_class_attribute(env, mirror, generic_signature);
}

JNIEXPORT jbyteArray JVM_GetClassAnnotations(JNIEnv *env, jclass mirror)
{
    return read_class_attribute(env, mirror, annotations);
}

JNIEXPORT jbyteArray JVM_GetClassTypeAnnotations(JNIEnv *env, jclass mirror)
{
    return read_class_attribute(env, mirror, type_annotations);
}

JNIEXPORT jbyteArray JVM_GetFieldTypeAnnotations(JNIEnv *env, jobject object)
{
    VM_ENTER(env);
    const Field *field = reflected_field(jni_ref(object));
    const Edition *edition = class_latest(field->holder);
    return jni_local(thread,
                     type_annotations(thread, edition, edition_field_info(edition, field)->attributes));
}

JNIEXPORT jbyteArray JVM_GetMethodTypeAnnotations(JNIEnv *env, jobject executable)
{
    VM_ENTER(env);
    const Method *method = reflected_method(jni_ref(executable));
    Declaration declared = method_declaration(method);
    return jni_local(thread, type_annotations(thread, declared.edition, declared.info->attributes));
}
