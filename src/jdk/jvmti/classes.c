// What JVMTI tells of classes, modules and objects.

#include "base/scoped_lock.h"
#include "jdk/jvmti/environment.h"
#include "jdk/reflection.h"
#include "runtime/allocate.h"
#include "runtime/construct.h"
#include "runtime/loader.h"
#include "runtime/redefine.h"

// Declares `class` too.
#define ENTER_WITH_CLASS(phases)         \
    JVMTI_ENTER(phases);                 \
    Class *class = jvmti_class(mirror);  \
    REQUIRE(class, INVALID_CLASS)

// ---- Lists of classes ----

typedef struct Listing {
    Thread *thread;
    VECTOR(jclass) mirrors;
} Listing;

static void list_class(Class *class, void *context)
{
    Listing *listing = context;
    if (class->type == TYPE_REF)
        VECTOR_PUSH(NULL, listing->mirrors, jni_local(listing->thread, class_mirror(class)));
}

static void list_with_arrays(Listing *listing, Class *class)
{
    for (; class; class = low_address(class->abi.array_class))
        list_class(class, listing);
}

static jvmtiError give_listing(const Listing *listing, jint *count, jclass **classes)
{
    *count = (jint)listing->mirrors.count;
    *classes = listing->mirrors.items;
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_loaded_classes(jvmtiEnv *env, jint *count, jclass **classes)
{
    JVMTI_ENTER(LIVE);
    REQUIRE(count && classes, NULL_POINTER);
    Listing listing = {.thread = thread};
    world_stop(thread);
    classes_for_each(list_class, &listing);
    world_resume(thread);
    return give_listing(&listing, count, classes);
}

static jvmtiError get_class_loader_classes(jvmtiEnv *env, jobject object, jint *count, jclass **classes)
{
    JVMTI_ENTER(LIVE);
    REQUIRE(count && classes, NULL_POINTER);
    REQUIRE(!jni_ref(object) || object_is(jni_ref(object), CLASS_ClassLoader), INVALID_OBJECT);
    Loader *loader = loader_of(jni_ref(object));
    Listing listing = {.thread = thread};
    SCOPED_LOCK(&loading_lock);
    MAP_EACH (entry, loader->classes)
        list_with_arrays(&listing, entry->value);
    for (BasicType type = TYPE_BOOLEAN; type <= TYPE_LONG; type++)
        list_with_arrays(&listing, class_primitive_array(type));
    return give_listing(&listing, count, classes);
}

// ---- One class ----

// A hidden class has a dot before its suffix.
static char *signature_of(const Class *class)
{
    char *signature = class->type != TYPE_REF ? must_format("%c", type_letter(class->type))
                      : class_is_array(class) ? jvmti_text(class->name->text)
                                              : must_format("L%s;", class->name->text);
    if (class_innermost_element(class)->is_hidden)
        *strrchr(signature, '+') = '.';
    return signature;
}

static jvmtiError get_class_signature(jvmtiEnv *env, jclass mirror, char **signature, char **generic)
{
    ENTER_WITH_CLASS(START | LIVE);
    const ClassFile *file = class_latest(class)->file;
    if (signature)
        *signature = signature_of(class);
    if (generic)
        *generic = file ? jvmti_generic_signature(file, file->attributes) : NULL;
    return JVMTI_ERROR_NONE;
}

static jint status_of(const Class *class)
{
    if (!class->file)
        return class_is_array(class) ? JVMTI_CLASS_STATUS_ARRAY : JVMTI_CLASS_STATUS_PRIMITIVE;
    ClassState state = class->abi.state;
    return (state != CLASS_LOADED ? JVMTI_CLASS_STATUS_VERIFIED | JVMTI_CLASS_STATUS_PREPARED : 0) |
           (state == CLASS_INITIALIZED ? JVMTI_CLASS_STATUS_INITIALIZED : 0) |
           (state == CLASS_FAILED ? JVMTI_CLASS_STATUS_ERROR : 0);
}

#define CLASS_PROPERTY(function, Type, value)                              \
    static jvmtiError function(jvmtiEnv *env, jclass mirror, Type *result) \
    {                                                                      \
        ENTER_WITH_CLASS(START | LIVE);                                    \
        REQUIRE(result, NULL_POINTER);                                     \
        *result = value;                                                   \
        return JVMTI_ERROR_NONE;                                           \
    }

CLASS_PROPERTY(get_class_status, jint, status_of(class))
CLASS_PROPERTY(get_class_modifiers, jint,
               reflect_class_modifiers(class) | (class->file ? class->access & ACC_SUPER : 0))
CLASS_PROPERTY(get_class_loader, jobject,
               jni_local(thread, GET(Ref, class_mirror(class), Class, classLoader)))
CLASS_PROPERTY(is_interface, jboolean, class_is_interface(class))
CLASS_PROPERTY(is_array_class, jboolean, class_is_array(class))
CLASS_PROPERTY(is_modifiable_class, jboolean, class_is_modifiable(class))

static jvmtiError get_source_file_name(jvmtiEnv *env, jclass mirror, char **result)
{
    ENTER_WITH_CLASS(START | LIVE);
    REQUIRE_CAPABILITY(can_get_source_file_name);
    REQUIRE(result, NULL_POINTER);
    const Name *name = class->file ? classfile_source_file(class_latest(class)->file) : NULL;
    REQUIRE(name, ABSENT_INFORMATION);
    *result = jvmti_text(name->text);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_class_version_numbers(jvmtiEnv *env, jclass mirror, jint *minor, jint *major)
{
    ENTER_WITH_CLASS(START | LIVE);
    REQUIRE(minor && major, NULL_POINTER);
    REQUIRE(class->file, ABSENT_INFORMATION);
    *minor = class_latest(class)->file->minor_version;
    *major = class_latest(class)->file->major_version;
    return JVMTI_ERROR_NONE;
}

// An item that is NULL is left out.
#define CLASS_LIST(function, Type, length, item)                                          \
    static jvmtiError function(jvmtiEnv *env, jclass mirror, jint *count, Type **result)  \
    {                                                                                     \
        ENTER_WITH_CLASS(START | LIVE);                                                   \
        REQUIRE(count && result, NULL_POINTER);                                           \
        REQUIRE(status_of(class), CLASS_NOT_PREPARED);                                    \
        *count = 0;                                                                       \
        *result = jvmti_array(length, sizeof(Type));                                      \
        for (uint32_t i = 0; class->file && i < (length); i++)                            \
            if (((*result)[*count] = (Type)(item)))                                       \
                ++*count;                                                                 \
        return JVMTI_ERROR_NONE;                                                          \
    }

static Method *living_method(const Class *class, uint32_t slot)
{
    Method *method = class_method_in_slot(class, slot);
    return method_is_deleted(method) ? NULL : method;
}

CLASS_LIST(get_class_methods, jmethodID, class_slot_count(class), living_method(class, i))
CLASS_LIST(get_class_fields, jfieldID, class->field_count, &class->fields[i])
CLASS_LIST(get_implemented_interfaces, jclass, class->interface_count,
           jni_local(thread, class_mirror(class->interfaces[i])))

// ---- Modules and objects ----

static jvmtiError get_named_module(jvmtiEnv *env, jobject loader, const char *package_name, jobject *result)
{
    JVMTI_ENTER(LIVE);
    REQUIRE(package_name && result, NULL_POINTER);
    REQUIRE(!jni_ref(loader) || object_is(jni_ref(loader), CLASS_ClassLoader), ILLEGAL_ARGUMENT);
    const Package *package = package_find(loader_of(jni_ref(loader)), name_of(package_name));
    *result = package && package->module->name ? jni_local(thread, *package->module->object) : NULL;
    return JVMTI_ERROR_NONE;
}

#define OBJECT_PROPERTY(function, Type, value)                                \
    static jvmtiError function(jvmtiEnv *env, jobject reference, Type *result) \
    {                                                                         \
        JVMTI_ENTER(START | LIVE);                                            \
        Ref object = jni_ref(reference);                                      \
        REQUIRE(object, INVALID_OBJECT);                                      \
        REQUIRE(result, NULL_POINTER);                                        \
        *result = (Type)(value);                                              \
        return JVMTI_ERROR_NONE;                                              \
    }

OBJECT_PROPERTY(get_object_size, jlong, object_size(object))
OBJECT_PROPERTY(get_object_hash_code, jint, object_identity_hash(thread, object))

void jvmti_add_classes(JvmtiTable *table)
{
    table->GetLoadedClasses = get_loaded_classes;
    table->GetClassLoaderClasses = get_class_loader_classes;
    table->GetClassSignature = get_class_signature;
    table->GetClassStatus = get_class_status;
    table->GetClassModifiers = get_class_modifiers;
    table->GetClassLoader = get_class_loader;
    table->IsInterface = is_interface;
    table->IsArrayClass = is_array_class;
    table->IsModifiableClass = is_modifiable_class;
    table->GetSourceFileName = get_source_file_name;
    table->GetClassVersionNumbers = get_class_version_numbers;
    table->GetClassMethods = get_class_methods;
    table->GetClassFields = get_class_fields;
    table->GetImplementedInterfaces = get_implemented_interfaces;
    table->GetNamedModule = get_named_module;
    table->GetObjectSize = get_object_size;
    table->GetObjectHashCode = get_object_hash_code;
}
