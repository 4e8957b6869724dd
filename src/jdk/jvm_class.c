// The natives of java.lang.Class and Reflection that describe a class as a whole.
#include "jdk/entry.h"
#include "jdk/reflection.h"
#include "runtime/access.h"
#include "runtime/construct.h"
#include "runtime/inner_classes.h"
#include "runtime/resolve.h"

// ---- Inner classes (JVMS 4.7.6) ----

static bool check_is_member(Thread *thread, const Class *outer, const Class *inner)
{
    const Edition *edition = class_latest(outer);
    for (InnerClasses list = inner_classes_of(edition); inner_classes_next(&list);)
        if (inner_class_names(edition, list.entry.inner, inner->name) &&
            inner_class_names(edition, list.entry.outer, outer->name))
            return true;
    AUTO_FREE char *outer_name = class_external_name(outer);
    AUTO_FREE char *inner_name = class_external_name(inner);
    throw_new(thread, CLASS_IncompatibleClassChangeError, "%s and %s disagree on InnerClasses attribute",
              outer_name, inner_name);
    return false;
}

JNIEXPORT jclass JVM_GetDeclaringClass(JNIEnv *env, jclass mirror)
{
    VM_ENTER(env);
    Class *class = jni_class(mirror);
    const Edition *edition = class_latest(class);
    uint16_t index = inner_class_entry(edition).outer;
    Class *outer = index ? resolve_class(thread, edition, index) : NULL;
    return outer && check_is_member(thread, outer, class) ? jni_local(thread, class_mirror(outer)) : NULL;
}

JNIEXPORT jstring JVM_GetSimpleBinaryName(JNIEnv *env, jclass mirror)
{
    VM_ENTER(env);
    const Edition *edition = class_latest(jni_class(mirror));
    return jni_local(thread, reflect_pool_text(thread, edition, inner_class_entry(edition).name));
}

JNIEXPORT jobjectArray JVM_GetDeclaredClasses(JNIEnv *env, jclass mirror)
{
    VM_ENTER(env);
    Class *class = jni_class(mirror);
    const Edition *edition = class_latest(class);
    InnerClasses list = inner_classes_of(edition);
    AUTO_FREE Class **members = must_allocate((list.left + 1) * sizeof *members);
    uint32_t count = 0;
    while (inner_classes_next(&list))
        if (inner_class_names(edition, list.entry.outer, class->name) &&
            !(members[count++] = resolve_class(thread, edition, list.entry.inner)))
            return NULL;
    return jni_local(thread, construct_class_array(thread, members, count));
}

// The class, and the method's name and descriptor if there is a method.
JNIEXPORT jobjectArray JVM_GetEnclosingMethodInfo(JNIEnv *env, jclass mirror)
{
    VM_ENTER(env);
    const Edition *edition = class_latest(jni_class(mirror));
    const uint8_t *attribute = edition_attribute(edition, "EnclosingMethod").data;
    Handle info = attribute ? construct_array(thread, CLASS_Object, 3) : NULL;
    if (!info ||
        !fill_element(thread, info, 0, mirror_or_null(resolve_class(thread, edition, read_u16(attribute)))))
        return NULL;
    uint16_t method = read_u16(attribute + 2);
    for (int32_t i = 0; method && i < 2; i++) {
        uint16_t text = read_u16(pool_entry(&edition->file->pool, method) + 2 * i);
        if (!fill_element(thread, info, 1 + i, reflect_pool_text(thread, edition, text)))
            return NULL;
    }
    return jni_local(thread, *info);
}

// ---- Nests and sealed classes ----

// The classes of a table of pool indices, without those that cannot be resolved. For a nest, they
// follow the host, and must agree that it is their host.
static Ref resolvable_classes(Thread *thread, Class *from, const uint8_t *table, bool is_nest)
{
    uint32_t length = table ? read_u16(table) : 0;
    AUTO_FREE Class **classes = must_allocate((length + 1) * sizeof *classes);
    uint32_t count = 0;
    if (is_nest)
        classes[count++] = from;
    for (uint32_t i = 0; i < length; i++) {
        Class *class = resolve_class(thread, &from->edition, read_u16(table + 2 + 2 * i));
        if (class && class->file && (!is_nest || class_nest_host(thread, class) == from))
            classes[count++] = class;
        if (object_is(thread->abi.exception, CLASS_VirtualMachineError))
            return 0;
        exception_take(thread);
    }
    return construct_class_array(thread, classes, count);
}

JNIEXPORT jclass JVM_GetNestHost(JNIEnv *env, jclass mirror)
{
    VM_ENTER(env);
    return jni_local(thread, mirror_or_null(class_nest_host(thread, jni_class(mirror))));
}

JNIEXPORT jobjectArray JVM_GetNestMembers(JNIEnv *env, jclass mirror)
{
    VM_ENTER(env);
    Class *host = class_nest_host(thread, jni_class(mirror));
    if (!host)
        return NULL;
    const uint8_t *table = host->is_hidden ? NULL : edition_attribute(&host->edition, "NestMembers").data;
    return jni_local(thread, resolvable_classes(thread, host, table, true));
}

JNIEXPORT jboolean JVM_AreNestMates(JNIEnv *env, jclass first, jclass second)
{
    VM_ENTER(env);
    Class *one = jni_class(first), *other = jni_class(second);
    if (!one->file || !other->file)
        return one == other;
    Class *host = class_nest_host(thread, one);
    return host && host == class_nest_host(thread, other);
}

JNIEXPORT jobjectArray JVM_GetPermittedSubclasses(JNIEnv *env, jclass mirror)
{
    VM_ENTER(env);
    Class *class = jni_class(mirror);
    const uint8_t *table = edition_attribute(&class->edition, "PermittedSubclasses").data;
    return table ? jni_local(thread, resolvable_classes(thread, class, table, false)) : NULL;
}

// ---- Names, supertypes and protection ----

Ref reflect_class_name(Thread *thread, const Class *class)
{
    Ref name = GET(Ref, class_mirror(class), Class, name);
    if (name)
        return name;
    AUTO_FREE char *text = class_external_name(class);
    name = string_intern_bytes(thread, (Bytes){(const uint8_t *)text, strlen(text)});
    SET_REF(class_mirror(class), Class, name, name);
    return name;
}

JNIEXPORT jstring JVM_InitClassName(JNIEnv *env, jclass mirror)
{
    VM_ENTER(env);
    return jni_local(thread, reflect_class_name(thread, jni_class(mirror)));
}

JNIEXPORT jobjectArray JVM_GetClassInterfaces(JNIEnv *env, jclass mirror)
{
    VM_ENTER(env);
    const Class *class = jni_class(mirror);
    return jni_local(thread, construct_class_array(thread, class->interfaces, class->interface_count));
}

JNIEXPORT jobjectArray JVM_GetClassSigners(JNIEnv *env, jclass mirror)
{
    VM_ENTER(env);
    Ref signers = GET(Ref, jni_ref(mirror), Class, signers);
    return signers ? jni_local(thread, object_clone(thread, signers)) : NULL;
}

JNIEXPORT void JVM_SetClassSigners(JNIEnv *env, jclass mirror, jobjectArray signers)
{
    VM_ENTER(env);
    if (jni_class(mirror)->file)
        SET_REF(jni_ref(mirror), Class, signers, jni_ref(signers));
}

JNIEXPORT jobject JVM_GetProtectionDomain(JNIEnv *env, jclass mirror)
{
    VM_ENTER(env);
    if (!mirror) {
        throw_new(thread, CLASS_NullPointerException, NULL);
        return NULL;
    }
    return jni_local(thread, GET(Ref, jni_ref(mirror), Class, protection_domain));
}

// ---- Quick questions ----

enum { MODIFIERS_KNOWN = 1 << 16 }; // Marks the copy in the mirror as computed.

int32_t reflect_class_modifiers(const Class *class)
{
    int32_t *cached = &GET(int32_t, class_mirror(class), Class, vm_modifiers);
    if (!*cached)
        *cached = class_modifiers(class) | MODIFIERS_KNOWN;
    return *cached & ~MODIFIERS_KNOWN;
}

// A question about one class, which is both a builtin and an export. `class` names it in `answer`.
#define CLASS_QUERY(function, holder, method, Result, export, answer) \
    static Result function(const Class *class)                        \
    {                                                                 \
        return answer;                                                \
    }                                                                 \
    BUILTIN(function##_native, holder, method, NULL)                  \
    {                                                                 \
        return (Value){.i = function(mirror_class(arguments[0].ref))}; \
    }                                                                 \
    JNIEXPORT Result export(JNIEnv *env, jclass mirror)               \
    {                                                                 \
        VM_ENTER(env);                                                \
        return function(jni_class(mirror));                           \
    }

// clang-format off
CLASS_QUERY(is_array, "java/lang/Class", "isArray", jboolean, JVM_IsArrayClass, class_is_array(class))
CLASS_QUERY(is_interface, "java/lang/Class", "isInterface", jboolean, JVM_IsInterface, class_is_interface(class))
CLASS_QUERY(is_primitive, "java/lang/Class", "isPrimitive", jboolean, JVM_IsPrimitiveClass, class->type != TYPE_REF)
CLASS_QUERY(is_hidden, "java/lang/Class", "isHidden", jboolean, JVM_IsHiddenClass, class->is_hidden)
CLASS_QUERY(is_record, "java/lang/Class", "isRecord0", jboolean, JVM_IsRecord, reflect_is_record(class))
CLASS_QUERY(modifiers, "java/lang/Class", "getModifiers", jint, JVM_GetClassModifiers, reflect_class_modifiers(class))
CLASS_QUERY(access_flags, "jdk/internal/reflect/Reflection", "getClassAccessFlags", jint, JVM_GetClassAccessFlags,
            class->file ? class->access : reflect_class_modifiers(class))
// clang-format on

JNIEXPORT jint JVM_GetClassFileVersion(JNIEnv *env, jclass mirror)
{
    VM_ENTER(env);
    const ClassFile *file = class_latest(jni_class(mirror))->file;
    return file ? (jint)((uint32_t)file->minor_version << 16 | file->major_version)
                : known_classes[CLASS_Object]->file->major_version;
}

BUILTIN(is_instance, "java/lang/Class", "isInstance", NULL)
{
    Ref object = arguments[1].ref;
    return (Value){.i = object && class_is_subtype(object_class(object), mirror_class(arguments[0].ref))};
}

BUILTIN(is_assignable_from, "java/lang/Class", "isAssignableFrom", NULL)
{
    if (!arguments[1].ref) {
        throw_new(thread, CLASS_NullPointerException, NULL);
        return (Value){0};
    }
    return (Value){.i =
                       reflect_is_assignable(mirror_class(arguments[1].ref), mirror_class(arguments[0].ref))};
}

BUILTIN(get_superclass, "java/lang/Class", "getSuperclass", NULL)
{
    const Class *class = mirror_class(arguments[0].ref);
    return (Value){.ref = class_is_interface(class) ? 0 : mirror_or_null(class->super)};
}
