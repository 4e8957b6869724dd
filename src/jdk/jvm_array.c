// The natives of java.lang.reflect.Array. Type codes from libjava are BasicTypes.
#include "jdk/entry.h"
#include "jdk/reflection.h"
#include "runtime/allocate.h"
#include "runtime/box.h"

enum { MAX_DIMENSIONS = 255 };

// ---- Elements ----

// The class of the elements. Throws unless `array` is an array, and of primitives if that is wanted.
static const Class *element_class(Thread *thread, Ref array, bool want_primitive)
{
    const Class *element = array ? class_element(object_class(array)) : NULL;
    if (!array)
        throw_new(thread, CLASS_NullPointerException, NULL);
    else if (!element)
        throw_new(thread, CLASS_IllegalArgumentException, "Argument is not an array");
    else if (want_primitive && element->type == TYPE_REF)
        throw_new(thread, CLASS_IllegalArgumentException, "Argument is not an array of primitive type");
    else
        return element;
    return NULL;
}

// Valid until the next safepoint. Throws if the index is out of bounds.
static void *element_address(Thread *thread, Ref array, int32_t index)
{
    if ((uint32_t)index < (uint32_t)array_length(array))
        return ELEMENTS(char, array) + ((size_t)index << object_layout(array)->element_size_log2);
    throw_new(thread, CLASS_ArrayIndexOutOfBoundsException, NULL);
    return NULL;
}

static int32_t checked_length(Thread *thread, Ref array)
{
    return element_class(thread, array, false) ? array_length(array) : 0;
}

BUILTIN(get_length, "java/lang/reflect/Array", "getLength", NULL)
{
    return (Value){.i = checked_length(thread, arguments[0].ref)};
}

JNIEXPORT jint JVM_GetArrayLength(JNIEnv *env, jobject array)
{
    VM_ENTER(env);
    return checked_length(thread, jni_ref(array));
}

JNIEXPORT jobject JVM_GetArrayElement(JNIEnv *env, jobject array, jint index)
{
    VM_ENTER(env);
    const Class *element = element_class(thread, jni_ref(array), false);
    void *address = element ? element_address(thread, jni_ref(array), index) : NULL;
    if (!address)
        return NULL;
    BasicType type = element->type;
    return jni_local(thread,
                     type == TYPE_REF ? *(Ref *)address : box_new(thread, type, value_load(address, type)));
}

JNIEXPORT jvalue JVM_GetPrimitiveArrayElement(JNIEnv *env, jobject array, jint index, jint wanted_type)
{
    VM_ENTER(env);
    jvalue result = {.j = 0};
    const Class *element = element_class(thread, jni_ref(array), true);
    void *address = element ? element_address(thread, jni_ref(array), index) : NULL;
    if (address) {
        Value value = value_load(address, element->type);
        if (reflect_widen(thread, &value, element->type, wanted_type))
            value_store(&result, wanted_type, value);
    }
    return result;
}

JNIEXPORT void JVM_SetArrayElement(JNIEnv *env, jobject array, jint index, jobject object)
{
    VM_ENTER(env);
    const Class *element = element_class(thread, jni_ref(array), false);
    void *address = element ? element_address(thread, jni_ref(array), index) : NULL;
    if (!address)
        return;
    Value value = {.ref = jni_ref(object)};
    if (element->type != TYPE_REF) {
        if (reflect_unbox(thread, value.ref, element->type, &value))
            value_store(address, element->type, value);
    } else if (!value.ref || class_is_subtype(object_class(value.ref), element)) {
        ref_store(address, value.ref);
    } else {
        throw_new(thread, CLASS_IllegalArgumentException, "array element type mismatch");
    }
}

JNIEXPORT void JVM_SetPrimitiveArrayElement(JNIEnv *env, jobject array, jint index, jvalue given,
                                            unsigned char given_type)
{
    VM_ENTER(env);
    const Class *element = element_class(thread, jni_ref(array), true);
    void *address = element ? element_address(thread, jni_ref(array), index) : NULL;
    Value value = value_load(&given, given_type);
    if (address && reflect_widen(thread, &value, given_type, element->type))
        value_store(address, element->type, value);
}

// ---- New arrays ----

// The class of an array with these lengths, after the checks that come before any allocation.
static Class *array_class_for(Thread *thread, Ref element_mirror, const int32_t *lengths, int32_t count)
{
    if (!element_mirror) {
        throw_new(thread, CLASS_NullPointerException, NULL);
        return NULL;
    }
    for (int32_t i = 0; i < count; i++) {
        if (lengths[i] < 0) {
            throw_new(thread, CLASS_NegativeArraySizeException, "%d", lengths[i]);
            return NULL;
        }
    }
    Class *class = mirror_class(element_mirror);
    if (class->type == TYPE_VOID || strspn(class->name->text, "[") + count > MAX_DIMENSIONS) {
        throw_new(thread, CLASS_IllegalArgumentException, NULL);
        return NULL;
    }
    for (int32_t i = 0; class && i < count; i++)
        class = class_array_of(thread, class);
    return class;
}

static Ref new_array(Thread *thread, Ref element_mirror, int32_t length)
{
    Class *class = array_class_for(thread, element_mirror, &length, 1);
    return class ? allocate_array(thread, class, length) : 0;
}

BUILTIN(new_array_native, "java/lang/reflect/Array", "newArray", NULL)
{
    return (Value){.ref = new_array(thread, arguments[0].ref, (int32_t)arguments[1].word)};
}

JNIEXPORT jobject JVM_NewArray(JNIEnv *env, jclass element, jint length)
{
    VM_ENTER(env);
    return jni_local(thread, new_array(thread, jni_ref(element), length));
}

JNIEXPORT jobject JVM_NewMultiArray(JNIEnv *env, jclass element, jintArray dimensions)
{
    VM_ENTER(env);
    if (!element_class(thread, jni_ref(dimensions), true))
        return NULL;
    int32_t count = array_length(jni_ref(dimensions));
    if (count == 0 || count > MAX_DIMENSIONS) {
        throw_new(thread, CLASS_IllegalArgumentException, NULL);
        return NULL;
    }
    int32_t lengths[MAX_DIMENSIONS];
    memcpy(lengths, ELEMENTS(int32_t, jni_ref(dimensions)), count * sizeof *lengths);
    Class *class = array_class_for(thread, jni_ref(element), lengths, count);
    return class ? jni_local(thread, allocate_multi_array(thread, class, lengths, count)) : NULL;
}
