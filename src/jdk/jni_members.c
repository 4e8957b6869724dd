// JNI's methods and fields: finding them, calling them, reading and writing them.

#include "jdk/jni_functions.h"
#include "jdk/reflection.h"
#include "jit/constancy.h"
#include "runtime/invoke.h"
#include "runtime/ordering.h"

enum { MAX_ARGUMENT_COUNT = 256 }; // With the receiver (JVMS 4.3.3).

// ---- Identifiers ----

static bool initialize_for_members(Thread *thread, Class *class)
{
    return !class->file || class_initialize(thread, class);
}

static Method *search_method(Class *class, const Name *name, const Name *descriptor)
{
    if (name->text[0] == '<')
        return class->file ? class_declared_method(class, name, descriptor) : NULL;
    if (class_is_array(class))
        class = class->super;
    return class->file ? class_lookup_method(class, name, descriptor) : NULL;
}

static jmethodID find_method(JNIEnv *env, jclass mirror, const char *name, const char *descriptor,
                             bool is_static)
{
    VM_ENTER(env);
    SET_EXCEPTION_ASIDE(thread);
    Class *class = jni_class(mirror);
    if (!initialize_for_members(thread, class))
        return NULL;
    name = name ? name : "<init>";
    Method *method = search_method(class, name_of(name), name_of(descriptor));
    if (method && method_is(method, ACC_STATIC) == is_static)
        return (jmethodID)method;
    throw_new(thread, CLASS_NoSuchMethodError, "%s", name);
    return NULL;
}

static jfieldID find_field(JNIEnv *env, jclass mirror, const char *name, const char *descriptor,
                           bool is_static)
{
    VM_ENTER(env);
    SET_EXCEPTION_ASIDE(thread);
    Class *class = jni_class(mirror);
    if (!initialize_for_members(thread, class))
        return NULL;
    Field *field = class->file ? class_lookup_field(class, name_of(name), name_of(descriptor)) : NULL;
    if (field && field_is(field, ACC_STATIC) == is_static)
        return (jfieldID)field;
    throw_new(thread, CLASS_NoSuchFieldError, "%s", name);
    return NULL;
}

jmethodID jni_GetMethodID(JNIEnv *env, jclass mirror, const char *name, const char *descriptor)
{
    return find_method(env, mirror, name, descriptor, false);
}

jmethodID jni_GetStaticMethodID(JNIEnv *env, jclass mirror, const char *name, const char *descriptor)
{
    return find_method(env, mirror, name, descriptor, true);
}

jfieldID jni_GetFieldID(JNIEnv *env, jclass mirror, const char *name, const char *descriptor)
{
    return find_field(env, mirror, name, descriptor, false);
}

jfieldID jni_GetStaticFieldID(JNIEnv *env, jclass mirror, const char *name, const char *descriptor)
{
    return find_field(env, mirror, name, descriptor, true);
}

jmethodID jni_FromReflectedMethod(JNIEnv *env, jobject reflected)
{
    VM_ENTER(env);
    SET_EXCEPTION_ASIDE(thread);
    Method *method = reflected_method(jni_ref(reflected));
    return class_initialize(thread, method->holder) ? (jmethodID)method : NULL;
}

jfieldID jni_FromReflectedField(JNIEnv *env, jobject reflected)
{
    VM_ENTER(env);
    SET_EXCEPTION_ASIDE(thread);
    Field *field = reflected_field(jni_ref(reflected));
    return class_initialize(thread, field->holder) ? (jfieldID)field : NULL;
}

jobject jni_ToReflectedMethod(JNIEnv *env, UNUSED jclass mirror, jmethodID method, UNUSED jboolean is_static)
{
    VM_ENTER(env);
    SET_EXCEPTION_ASIDE(thread);
    return jni_local(thread, reflect_method(thread, (Method *)method));
}

jobject jni_ToReflectedField(JNIEnv *env, UNUSED jclass mirror, jfieldID field, UNUSED jboolean is_static)
{
    VM_ENTER(env);
    SET_EXCEPTION_ASIDE(thread);
    return jni_local(thread, reflect_field(thread, (Field *)field));
}

// ---- Calls ----

typedef enum { INVOKE_VIRTUALLY, INVOKE_EXACTLY, INVOKE_STATICALLY } Invocation;

// The result is as native code takes it: a reference is in `l`, as a local one.
static jvalue to_native(Thread *thread, BasicType type, Value value)
{
    return type == TYPE_REF ? (jvalue){.l = jni_local(thread, value.ref)} : (jvalue){.j = value.j};
}

ALWAYS_INLINE jvalue call_method(Thread *thread, Invocation how, jobject receiver, Method *method,
                                 const jvalue *array)
{
    const Signature *signature = method->signature;
    Value values[MAX_ARGUMENT_COUNT];
    Value *next = values;
    if (how != INVOKE_STATICALLY) {
        if (!jni_ref(receiver)) {
            throw_new(thread, CLASS_NullPointerException, NULL);
            return (jvalue){.j = 0};
        }
        *next++ = (Value){.bits = jni_ref(receiver)};
    }
    for (unsigned i = 0; i < signature->parameter_count; i++)
        *next++ = jni_value(signature->parameters[i], (uint64_t)array[i].j);

    Value result = (how == INVOKE_VIRTUALLY ? invoke_virtual : invoke_method)(thread, method, values);
    return thread_has_exception(thread) ? (jvalue){.j = 0} : to_native(thread, signature->result, result);
}

static jvalue call_with_array(JNIEnv *env, Invocation how, jobject receiver, jmethodID id,
                              const jvalue *array)
{
    VM_ENTER(env);
    SET_EXCEPTION_ASIDE(thread);
    return call_method(thread, how, receiver, (Method *)id, array);
}

// Returns the array.
static const jvalue *unpack_list(jmethodID id, va_list list, jvalue *array)
{
    const Signature *signature = ((Method *)id)->signature;
    for (unsigned i = 0; i < signature->parameter_count; i++) {
        switch (signature->parameters[i]) {
        case TYPE_REF: array[i].l = va_arg(list, jobject); break;
        case TYPE_LONG: array[i].j = va_arg(list, jlong); break;
        case TYPE_DOUBLE: array[i].d = va_arg(list, double); break;
        case TYPE_FLOAT: array[i].f = (float)va_arg(list, double); break;
        default: array[i].j = va_arg(list, int); break;
        }
    }
    return array;
}

static jvalue call_with_list(JNIEnv *env, Invocation how, jobject receiver, jmethodID id, va_list list)
{
    jvalue array[MAX_ARGUMENT_COUNT];
    return call_with_array(env, how, receiver, id, unpack_list(id, list, array));
}

// RETURN(result) ends a function with the right member of a jvalue. The last arguments are the
// parameters between `env` and `method`, of which the first is `target`.
#define DEFINE_CALL(name, ctype, RETURN, how, ...)                                 \
    ctype jni_##name##A(JNIEnv *env, __VA_ARGS__, jmethodID method, const jvalue *array) \
    {                                                                              \
        jvalue result = call_with_array(env, how, target, method, array);          \
        RETURN(ctype, result);                                                     \
    }                                                                              \
    ctype jni_##name##V(JNIEnv *env, __VA_ARGS__, jmethodID method, va_list list)  \
    {                                                                              \
        jvalue result = call_with_list(env, how, target, method, list);            \
        RETURN(ctype, result);                                                     \
    }                                                                              \
    ctype jni_##name(JNIEnv *env, __VA_ARGS__, jmethodID method, ...)              \
    {                                                                              \
        va_list list;                                                              \
        va_start(list, method);                                                    \
        jvalue result = call_with_list(env, how, target, method, list);            \
        va_end(list);                                                              \
        RETURN(ctype, result);                                                     \
    }

#define DEFINE_CALLS(Type, ctype, RETURN)                                                                  \
    DEFINE_CALL(Call##Type##Method, ctype, RETURN, INVOKE_VIRTUALLY, jobject target)                       \
    DEFINE_CALL(CallNonvirtual##Type##Method, ctype, RETURN, INVOKE_EXACTLY, jobject target, UNUSED jclass mirror) \
    DEFINE_CALL(CallStatic##Type##Method, ctype, RETURN, INVOKE_STATICALLY, jclass target)

// Every member of a jvalue starts at its first byte.
#define RETURN_VALUE(ctype, result) return *(ctype *)&(result)
#define RETURN_NOTHING(ctype, result) (void)(result)

#define X(Type, ctype, ...) DEFINE_CALLS(Type, ctype, RETURN_VALUE)
JNI_PRIMITIVES(X)
#undef X
DEFINE_CALLS(Object, jobject, RETURN_VALUE)
DEFINE_CALLS(Void, void, RETURN_NOTHING)

// ---- New objects ----

jobject jni_AllocObject(JNIEnv *env, jclass mirror)
{
    VM_ENTER(env);
    SET_EXCEPTION_ASIDE(thread);
    return jni_local(thread, reflect_instantiate(thread, jni_class(mirror)));
}

jobject jni_NewObjectA(JNIEnv *env, jclass mirror, jmethodID constructor, const jvalue *array)
{
    VM_ENTER(env);
    SET_EXCEPTION_ASIDE(thread);
    Handle object = handle_new(thread, reflect_instantiate(thread, jni_class(mirror)));
    if (*object)
        call_method(thread, INVOKE_EXACTLY, (jobject)object, (Method *)constructor, array);
    return thread_has_exception(thread) ? NULL : jni_local(thread, *object);
}

jobject jni_NewObjectV(JNIEnv *env, jclass mirror, jmethodID constructor, va_list list)
{
    jvalue array[MAX_ARGUMENT_COUNT];
    return jni_NewObjectA(env, mirror, constructor, unpack_list(constructor, list, array));
}

jobject jni_NewObject(JNIEnv *env, jclass mirror, jmethodID constructor, ...)
{
    va_list list;
    va_start(list, constructor);
    jobject object = jni_NewObjectV(env, mirror, constructor, list);
    va_end(list);
    return object;
}

// ---- Fields ----

// A static field is in the mirror of the class that declares it, whichever class the caller names.
static void *field_address(jobject object, jfieldID id)
{
    const Field *field = (const Field *)id;
    return &FIELD(char, field_is(field, ACC_STATIC) ? class_mirror(field->holder) : jni_ref(object),
                  field->offset);
}

// Orders an access to a volatile field with what comes before or after it.
static void fence_if_volatile(jfieldID id, memory_order order)
{
    if (field_is((const Field *)id, ACC_VOLATILE))
        atomic_thread_fence(order);
}

#define DEFINE_ACCESSORS(name, ctype, LOAD, STORE)                       \
    ctype jni_Get##name(JNIEnv *env, jobject object, jfieldID field)     \
    {                                                                    \
        VM_ENTER(env);                                                   \
        if (field_is((const Field *)field, ACC_VOLATILE))                \
            fence_before_volatile_load();                                \
        ctype value = LOAD(ctype, field_address(object, field));         \
        fence_if_volatile(field, memory_order_acquire);                  \
        return value;                                                    \
    }                                                                    \
    void jni_Set##name(JNIEnv *env, jobject object, jfieldID field, ctype value) \
    {                                                                    \
        VM_ENTER(env);                                                   \
        field_expect_writes(thread, (const Field *)field);               \
        fence_if_volatile(field, memory_order_release);                  \
        STORE(ctype, field_address(object, field), value);               \
        fence_if_volatile(field, memory_order_seq_cst);                  \
    }

#define LOAD_PRIMITIVE(ctype, address) (*(ctype *)(address))
#define STORE_PRIMITIVE(ctype, address, value) \
    (*(ctype *)(address) = _Generic(value, jboolean: (jboolean)(value) & 1, default: (value)))
#define LOAD_OBJECT(ctype, address) jni_local(thread, *(Ref *)(address))
#define STORE_OBJECT(ctype, address, value) ref_store(address, jni_ref(value))

#define X(Type, ctype, ...)                                               \
    DEFINE_ACCESSORS(Type##Field, ctype, LOAD_PRIMITIVE, STORE_PRIMITIVE) \
    DEFINE_ACCESSORS(Static##Type##Field, ctype, LOAD_PRIMITIVE, STORE_PRIMITIVE)
JNI_PRIMITIVES(X)
#undef X
DEFINE_ACCESSORS(ObjectField, jobject, LOAD_OBJECT, STORE_OBJECT)
DEFINE_ACCESSORS(StaticObjectField, jobject, LOAD_OBJECT, STORE_OBJECT)
