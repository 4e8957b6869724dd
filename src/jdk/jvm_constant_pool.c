// The natives of jdk.internal.reflect.ConstantPool, through which annotations are parsed.
// A pool's `constantPoolOop` is the mirror of its class.
#include "jdk/annotation_pool.h"
#include "jdk/entry.h"
#include "jdk/reflection.h"
#include "runtime/construct.h"
#include "runtime/resolve.h"

enum {
    METHOD_TAGS = 1 << CONSTANT_METHOD | 1 << CONSTANT_INTERFACE_METHOD,
    MEMBER_TAGS = METHOD_TAGS | 1 << CONSTANT_FIELD,
    ANY_TAG = INT32_MAX,
};

bool reflect_check_pool_index(Thread *thread, const Edition *edition, int32_t index, uint32_t tags)
{
    const ConstantPool *pool = &edition->file->pool;
    bool in_bounds = index > 0 && index < pool->count;
    if (in_bounds && (tags >> pool_tag(pool, index) & 1))
        return true;
    throw_new(thread, CLASS_IllegalArgumentException,
              in_bounds ? "Wrong type at constant pool index" : "Constant pool index out of bounds");
    return false;
}

JNIEXPORT jobject JVM_GetClassConstantPool(JNIEnv *env, jclass mirror)
{
    VM_ENTER(env);
    Handle pool = jni_class(mirror)->file ? construct_instance(thread, CLASS_ConstantPool) : NULL;
    return pool && FILL(pool, ConstantPool, constantPoolOop, jni_ref(mirror)) ? jni_local(thread, *pool)
                                                                              : NULL;
}

JNIEXPORT jint JVM_ConstantPoolGetSize(JNIEnv *env, UNUSED jobject self, jclass mirror)
{
    VM_ENTER(env);
    return (jint)annotation_pool_count(jni_class(mirror));
}

// ---- Reading entries whose tag has been checked ----

// The n-th pool index in an entry.
static uint16_t entry_part(const Edition *edition, uint32_t index, int n)
{
    return read_u16(pool_entry(&edition->file->pool, index) + 2 * n);
}

// `resolver` is the thread, or NULL to give null for a member of a class that is not loaded.
static Ref member_at(Thread *thread, Thread *resolver, const Edition *edition, uint32_t index)
{
    PoolMember member = pool_member(&edition->file->pool, index);
    const Class *named = resolve_class(resolver, edition, member.owner);
    if (!named)
        return 0;
    bool is_field = pool_tag(&edition->file->pool, index) == CONSTANT_FIELD;
    const Field *field = is_field ? class_lookup_field(named, member.name, member.descriptor) : NULL;
    const Method *method = is_field ? NULL : class_lookup_method(named, member.name, member.descriptor);
    if (field || method)
        return field ? reflect_field(thread, field) : reflect_method(thread, method);
    throw_new(thread, CLASS_RuntimeException, "Unable to look up %s in target class",
              is_field ? "field" : "method");
    return 0;
}

static Ref member_texts(Thread *thread, const Edition *edition, uint32_t index)
{
    const ConstantPool *pool = &edition->file->pool;
    PoolMember member = pool_member(pool, index);
    const Name *names[] = {pool_class_name(pool, member.owner), member.name, member.descriptor};
    return reflect_names(thread, names, COUNT_OF(names));
}

static Ref name_and_type_texts(Thread *thread, const Edition *edition, uint32_t index)
{
    const ConstantPool *pool = &edition->file->pool;
    const Name *names[] = {pool_name(pool, entry_part(edition, index, 0)),
                           pool_name(pool, entry_part(edition, index, 1))};
    return reflect_names(thread, names, COUNT_OF(names));
}

static Value number_at(const Edition *edition, uint32_t index)
{
    return (Value){.bits = pool_number_bits(&edition->file->pool, index)};
}

// ---- The natives: name, type of the result, tags that they accept, result ----

#define POOL_READER(name, Result, tags, result)                                                       \
    JNIEXPORT Result JVM_ConstantPoolGet##name(JNIEnv *env, UNUSED jobject self, jclass mirror, jint at) \
    {                                                                                                 \
        VM_ENTER(env);                                                                                \
        EditionEntry entry = annotation_pool_entry(jni_class(mirror), at);                            \
        const Edition *edition = entry.edition;                                                       \
        uint32_t index = entry.index;                                                                 \
        return reflect_check_pool_index(thread, edition, index, tags) ? (result) : 0;                 \
    }

#define POOL_OBJECT_READER(name, tags, result) POOL_READER(name, jobject, tags, jni_local(thread, result))

// clang-format off
POOL_READER(TagAt,                 jbyte,   ANY_TAG,               pool_tag(&edition->file->pool, index))
POOL_READER(IntAt,                 jint,    1 << CONSTANT_INTEGER, number_at(edition, index).i)
POOL_READER(LongAt,                jlong,   1 << CONSTANT_LONG,    number_at(edition, index).j)
POOL_READER(FloatAt,               jfloat,  1 << CONSTANT_FLOAT,   number_at(edition, index).f)
POOL_READER(DoubleAt,              jdouble, 1 << CONSTANT_DOUBLE,  number_at(edition, index).d)
POOL_READER(ClassRefIndexAt,       jint,    MEMBER_TAGS,           entry_part(edition, index, 0))
POOL_READER(NameAndTypeRefIndexAt, jint,    MEMBER_TAGS | 1 << CONSTANT_INVOKE_DYNAMIC, entry_part(edition, index, 1))

POOL_OBJECT_READER(UTF8At,               1 << CONSTANT_UTF8,   string_from_bytes(thread, pool_utf8(&edition->file->pool, index)))
POOL_OBJECT_READER(StringAt,             1 << CONSTANT_STRING, reflect_pool_text(thread, edition, entry_part(edition, index, 0)))
POOL_OBJECT_READER(ClassAt,              1 << CONSTANT_CLASS,  mirror_or_null(resolve_class(thread, edition, index)))
POOL_OBJECT_READER(ClassAtIfLoaded,      1 << CONSTANT_CLASS,  mirror_or_null(resolve_class(NULL, edition, index)))
POOL_OBJECT_READER(FieldAt,              1 << CONSTANT_FIELD,  member_at(thread, thread, edition, index))
POOL_OBJECT_READER(FieldAtIfLoaded,      1 << CONSTANT_FIELD,  member_at(thread, NULL, edition, index))
POOL_OBJECT_READER(MethodAt,             METHOD_TAGS,          member_at(thread, thread, edition, index))
POOL_OBJECT_READER(MethodAtIfLoaded,     METHOD_TAGS,          member_at(thread, NULL, edition, index))
POOL_OBJECT_READER(MemberRefInfoAt,      MEMBER_TAGS,          member_texts(thread, edition, index))
POOL_OBJECT_READER(NameAndTypeRefInfoAt, 1 << CONSTANT_NAME_AND_TYPE, name_and_type_texts(thread, edition, index))
// clang-format on
