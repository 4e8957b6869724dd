// JNI's bulk data: arrays, strings and direct buffers.
//
// Objects move, so native code gets a copy of their contents. The exception is a critical region
// over an array: there the thread stays running, which holds off every collection until it ends.

#include "jdk/jni_functions.h"
#include "runtime/allocate.h"
#include "runtime/invoke.h"
#include "runtime/java_string.h"

static void report_copy(jboolean *is_copy, bool copied)
{
    if (is_copy)
        *is_copy = copied;
}

// ---- Arrays of references ----

jsize jni_GetArrayLength(JNIEnv *env, jarray array)
{
    VM_ENTER(env);
    return array_length(jni_ref(array));
}

jobjectArray jni_NewObjectArray(JNIEnv *env, jsize length, jclass mirror, jobject initial)
{
    VM_ENTER(env);
    SET_EXCEPTION_ASIDE(thread);
    Class *element = jni_class(mirror);
    if (element->file && !class_initialize(thread, element))
        return NULL;
    Class *class = class_array_of(thread, element);
    Ref array = class ? allocate_array(thread, class, length) : 0;
    for (int32_t i = 0; array && jni_ref(initial) && i < length; i++)
        array_store_ref(array, i, jni_ref(initial));
    return jni_local(thread, array);
}

static bool check_index(Thread *thread, Ref array, jsize index)
{
    if (index >= 0 && index < array_length(array))
        return true;
    throw_new(thread, CLASS_ArrayIndexOutOfBoundsException, "Index %d out of bounds for length %d", index,
              array_length(array));
    return false;
}

jobject jni_GetObjectArrayElement(JNIEnv *env, jobjectArray array, jsize index)
{
    VM_ENTER(env);
    return check_index(thread, jni_ref(array), index)
               ? jni_local(thread, ELEMENTS(Ref, jni_ref(array))[index])
               : NULL;
}

void jni_SetObjectArrayElement(JNIEnv *env, jobjectArray array, jsize index, jobject value)
{
    VM_ENTER(env);
    if (!check_index(thread, jni_ref(array), index))
        return;
    const Class *element = class_element(object_class(jni_ref(array)));
    if (!jni_ref(value) || class_is_subtype(object_class(jni_ref(value)), element)) {
        array_store_ref(jni_ref(array), index, jni_ref(value));
        return;
    }
    AUTO_FREE char *actual = class_external_name(object_class(jni_ref(value)));
    AUTO_FREE char *wanted = class_external_name(element);
    throw_new(thread, CLASS_ArrayStoreException, "type mismatch: can not store %s to %s[%d]", actual, wanted,
              index);
}

// ---- Arrays of primitives ----

static jarray new_array(JNIEnv *env, BasicType type, jsize length)
{
    VM_ENTER(env);
    return jni_local(thread, allocate_array(thread, class_primitive_array(type), length));
}

static size_t elements_size(Ref array, jsize count)
{
    return (size_t)count << object_layout(array)->element_size_log2;
}

static void *copy_elements(JNIEnv *env, jarray array, jboolean *is_copy)
{
    VM_ENTER(env);
    size_t size = elements_size(jni_ref(array), array_length(jni_ref(array)));
    void *copy = malloc(MAX(size, 1));
    report_copy(is_copy, true);
    return copy ? memcpy(copy, ELEMENTS(char, jni_ref(array)), size) : NULL;
}

static void release_elements(JNIEnv *env, jarray array, void *copy, jint mode)
{
    if (mode != JNI_ABORT) {
        VM_ENTER(env);
        Ref target = jni_ref(array);
        memcpy(ELEMENTS(char, target), copy, elements_size(target, array_length(target)));
    }
    if (mode != JNI_COMMIT)
        free(copy);
}

static void copy_region(JNIEnv *env, jarray array, jsize start, jsize count, void *buffer, bool into_array)
{
    VM_ENTER(env);
    Ref target = jni_ref(array);
    if (count < 0) {
        throw_new(thread, CLASS_ArrayIndexOutOfBoundsException, "Length %d is negative", count);
    } else if (start < 0 || start > array_length(target) - count) {
        throw_new(thread, CLASS_ArrayIndexOutOfBoundsException,
                  "Array region %d..%lld out of bounds for length %d", start, (long long)start + count,
                  array_length(target));
    } else if (count) {
        char *region = ELEMENTS(char, target) + elements_size(target, start);
        memcpy(into_array ? region : buffer, into_array ? buffer : region, elements_size(target, count));
    }
}

#define X(Type, ctype, type, ...)                                                                         \
    jarray jni_New##Type##Array(JNIEnv *env, jsize length)                                                \
    {                                                                                                     \
        return new_array(env, type, length);                                                              \
    }                                                                                                     \
    ctype *jni_Get##Type##ArrayElements(JNIEnv *env, jarray array, jboolean *is_copy)                     \
    {                                                                                                     \
        return copy_elements(env, array, is_copy);                                                        \
    }                                                                                                     \
    void jni_Release##Type##ArrayElements(JNIEnv *env, jarray array, ctype *copy, jint mode)              \
    {                                                                                                     \
        release_elements(env, array, copy, mode);                                                         \
    }                                                                                                     \
    void jni_Get##Type##ArrayRegion(JNIEnv *env, jarray array, jsize start, jsize count, ctype *buffer)   \
    {                                                                                                     \
        copy_region(env, array, start, count, buffer, false);                                             \
    }                                                                                                     \
    void jni_Set##Type##ArrayRegion(JNIEnv *env, jarray array, jsize start, jsize count, const ctype *buffer) \
    {                                                                                                     \
        copy_region(env, array, start, count, (void *)buffer, true);                                      \
    }
JNI_PRIMITIVES(X)
#undef X

void *jni_GetPrimitiveArrayCritical(JNIEnv *env, jarray array, jboolean *is_copy)
{
    VM_ENTER(env);
    thread->critical_depth++;
    report_copy(is_copy, false);
    return ELEMENTS(char, jni_ref(array));
}

void jni_ReleasePrimitiveArrayCritical(JNIEnv *env, UNUSED jarray array, UNUSED void *elements,
                                       UNUSED jint mode)
{
    Thread *thread = env_thread(env);
    if (!thread->critical_depth)
        return;
    if (--thread->critical_depth == 0)
        thread_enter_safe(thread);
}

// ---- Strings ----

jstring jni_NewString(JNIEnv *env, const jchar *chars, jsize length)
{
    VM_ENTER(env);
    return jni_local(thread, string_from_utf16(thread, chars, length));
}

jstring jni_NewStringUTF(JNIEnv *env, const char *text)
{
    VM_ENTER(env);
    return jni_local(thread, string_from_utf8(thread, text));
}

jsize jni_GetStringLength(JNIEnv *env, jstring string)
{
    VM_ENTER(env);
    return string_length(jni_ref(string));
}

jlong jni_GetStringUTFLengthAsLong(JNIEnv *env, jstring string)
{
    VM_ENTER(env);
    return (jlong)string_utf8_size(jni_ref(string), 0, string_length(jni_ref(string)));
}

jsize jni_GetStringUTFLength(JNIEnv *env, jstring string)
{
    jlong size = jni_GetStringUTFLengthAsLong(env, string);
    return (jsize)MIN(size, INT32_MAX);
}

const jchar *jni_GetStringChars(JNIEnv *env, jstring string, jboolean *is_copy)
{
    VM_ENTER(env);
    int32_t length = string_length(jni_ref(string));
    jchar *chars = malloc(((size_t)length + 1) * sizeof *chars);
    if (!chars)
        return NULL;
    string_get_chars(jni_ref(string), 0, length, chars);
    chars[length] = 0;
    report_copy(is_copy, true);
    return chars;
}

void jni_ReleaseStringChars(UNUSED JNIEnv *env, UNUSED jstring string, const jchar *chars)
{
    free((void *)chars);
}

// Most strings hold Latin-1, which would have to be copied anyway.
const jchar *jni_GetStringCritical(JNIEnv *env, jstring string, jboolean *is_copy)
{
    return jni_GetStringChars(env, string, is_copy);
}

void jni_ReleaseStringCritical(JNIEnv *env, jstring string, const jchar *chars)
{
    jni_ReleaseStringChars(env, string, chars);
}

const char *jni_GetStringUTFChars(JNIEnv *env, jstring string, jboolean *is_copy)
{
    VM_ENTER(env);
    report_copy(is_copy, true);
    return string_to_utf8(jni_ref(string));
}

void jni_ReleaseStringUTFChars(UNUSED JNIEnv *env, UNUSED jstring string, const char *text)
{
    free((void *)text);
}

static bool check_string_region(Thread *thread, jstring string, jsize start, jsize count)
{
    if (start >= 0 && count >= 0 && start <= string_length(jni_ref(string)) - count)
        return true;
    throw_new(thread, CLASS_StringIndexOutOfBoundsException, NULL);
    return false;
}

void jni_GetStringRegion(JNIEnv *env, jstring string, jsize start, jsize count, jchar *buffer)
{
    VM_ENTER(env);
    if (check_string_region(thread, string, start, count) && count)
        string_get_chars(jni_ref(string), start, count, buffer);
}

void jni_GetStringUTFRegion(JNIEnv *env, jstring string, jsize start, jsize count, char *buffer)
{
    VM_ENTER(env);
    if (check_string_region(thread, string, start, count) && buffer)
        string_get_utf8(jni_ref(string), start, count, buffer);
}

// ---- Direct buffers ----

Ref direct_buffer_new(Thread *thread, void *address, int32_t capacity)
{
    HANDLE_SCOPE(thread);
    Method *constructor = known_method(thread, METHOD_DirectByteBuffer_wrap);
    if (!constructor)
        return 0;
    Handle buffer = handle_new(thread, allocate_instance(thread, constructor->holder));
    if (*buffer)
        INVOKE(thread, constructor, {.ref = *buffer}, {.j = (intptr_t)address}, {.j = capacity});
    return thread_has_exception(thread) ? 0 : *buffer;
}

jobject jni_NewDirectByteBuffer(JNIEnv *env, void *address, jlong capacity)
{
    VM_ENTER(env);
    SET_EXCEPTION_ASIDE(thread);
    if (capacity < 0 || capacity > INT32_MAX) {
        throw_new(thread, CLASS_IllegalArgumentException, "capacity %s: (%lld)",
                  capacity < 0 ? "< 0" : "> 2^31-1", (long long)capacity);
        return NULL;
    }
    return jni_local(thread, direct_buffer_new(thread, address, (int32_t)capacity));
}

static bool is_direct_buffer(Ref object)
{
    return object_is(object, CLASS_DirectBuffer) && object_is(object, CLASS_Buffer);
}

void *jni_GetDirectBufferAddress(JNIEnv *env, jobject buffer)
{
    VM_ENTER(env);
    return is_direct_buffer(jni_ref(buffer)) ? GET(void *, jni_ref(buffer), Buffer, address) : NULL;
}

jlong jni_GetDirectBufferCapacity(JNIEnv *env, jobject buffer)
{
    VM_ENTER(env);
    return is_direct_buffer(jni_ref(buffer)) ? GET(int32_t, jni_ref(buffer), Buffer, capacity) : -1;
}
