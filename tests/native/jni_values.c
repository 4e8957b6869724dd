// The natives of jni.Values: each primitive type through arguments, calls, fields and arrays.
#include <jni.h>
#include <stdarg.h>

#define NATIVE(ctype, name, ...) JNIEXPORT ctype Java_jni_Values_##name(JNIEnv *env, jclass class, ##__VA_ARGS__)
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define TYPES(X)                   \
    X(Boolean, jboolean, "Z", z)   \
    X(Byte, jbyte, "B", b)         \
    X(Char, jchar, "C", c)         \
    X(Short, jshort, "S", s)       \
    X(Int, jint, "I", i)           \
    X(Long, jlong, "J", j)         \
    X(Float, jfloat, "F", f)       \
    X(Double, jdouble, "D", d)

// relay passes a value through all nine kinds of call, and store through both kinds of field.
#define SCALAR_NATIVES(Type, ctype, letter, member)                                                 \
    static ctype relay_list_##Type(JNIEnv *env, jclass class, jobject self, int kind, jmethodID method, ...) \
    {                                                                                               \
        va_list list;                                                                               \
        va_start(list, method);                                                                     \
        ctype value = kind == 0   ? (*env)->Call##Type##MethodV(env, self, method, list)            \
                      : kind == 1 ? (*env)->CallNonvirtual##Type##MethodV(env, self, class, method, list) \
                                  : (*env)->CallStatic##Type##MethodV(env, class, method, list);    \
        va_end(list);                                                                               \
        return value;                                                                               \
    }                                                                                               \
    NATIVE(ctype, relay##Type, jobject self, ctype value)                                           \
    {                                                                                               \
        jmethodID echo = (*env)->GetMethodID(env, class, "echo", "(" letter ")" letter);            \
        jmethodID same = (*env)->GetStaticMethodID(env, class, "same", "(" letter ")" letter);      \
        value = (*env)->Call##Type##Method(env, self, echo, value);                                 \
        value = (*env)->CallNonvirtual##Type##Method(env, self, class, echo, value);                \
        value = (*env)->CallStatic##Type##Method(env, class, same, value);                          \
        value = (*env)->Call##Type##MethodA(env, self, echo, &(jvalue){.member = value});           \
        value = (*env)->CallNonvirtual##Type##MethodA(env, self, class, echo, &(jvalue){.member = value}); \
        value = (*env)->CallStatic##Type##MethodA(env, class, same, &(jvalue){.member = value});    \
        for (int kind = 0; kind < 3; kind++)                                                        \
            value = relay_list_##Type(env, class, self, kind, kind == 2 ? same : echo, value);      \
        return value;                                                                               \
    }                                                                                               \
    NATIVE(ctype, store##Type, jobject self, ctype value)                                           \
    {                                                                                               \
        jfieldID own = (*env)->GetFieldID(env, class, "own" #Type, letter);                         \
        jfieldID shared = (*env)->GetStaticFieldID(env, class, "shared" #Type, letter);             \
        (*env)->Set##Type##Field(env, self, own, value);                                            \
        (*env)->SetStatic##Type##Field(env, class, shared, (*env)->Get##Type##Field(env, self, own)); \
        return (*env)->GetStatic##Type##Field(env, class, shared);                                  \
    }

// Returns {array[1], array[0], 0}, and sets array[0] to array[1].
#define ARRAY_NATIVES(Type, ctype, ...)                                          \
    NATIVE(jarray, swap##Type, jarray array)                                     \
    {                                                                            \
        ctype first;                                                             \
        (*env)->Get##Type##ArrayRegion(env, array, 0, 1, &first);                \
        ctype *elements = (*env)->Get##Type##ArrayElements(env, array, NULL);    \
        jarray result = (*env)->New##Type##Array(env, 3);                        \
        (*env)->Set##Type##ArrayRegion(env, result, 0, 2, (ctype[]){elements[1], first}); \
        elements[0] = elements[1];                                               \
        (*env)->Release##Type##ArrayElements(env, array, elements, 0);           \
        return result;                                                           \
    }

TYPES(SCALAR_NATIVES)
SCALAR_NATIVES(Object, jobject, "Ljava/lang/Object;", l)
TYPES(ARRAY_NATIVES)

// More of each kind than there are argument registers.
NATIVE(jdouble, weigh, jbyte a, jfloat b, jshort c, jdouble d, jchar e, jfloat f, jlong g, jdouble h, jint i,
       jfloat j, jboolean k, jdouble l, jarray m, jfloat n, jobject o, jdouble p, jbyte q, jfloat r, jlong s,
       jdouble t)
{
    const double values[] = {
        a, b,         c, d, e, f,         (double)g, h, i, j, k, l, (*env)->GetArrayLength(env, m),
        n, o == NULL, p, q, r, (double)s, t};
    double sum = 0;
    for (int at = 0; at < 20; at++)
        sum += (at + 1) * values[at];
    return sum;
}

// Java declares narrower results for these, so the upper bits must be dropped.
#define UNTRIMMED(name) NATIVE(jlong, name, jlong bits) { return bits; }
UNTRIMMED(asBoolean)
UNTRIMMED(asByte)
UNTRIMMED(asChar)
UNTRIMMED(asShort)
UNTRIMMED(asInt)

NATIVE(void, runThreeWays, jobject action)
{
    jmethodID run = (*env)->GetMethodID(env, (*env)->FindClass(env, "java/lang/Runnable"), "run", "()V");
    (*env)->CallVoidMethod(env, action, run);
    (*env)->CallVoidMethodA(env, action, run, NULL);
    (*env)->CallStaticVoidMethod(env, class, (*env)->GetStaticMethodID(env, class, "count", "()V"));
}

NATIVE(void, readRegion, jintArray array, jint start, jint count)
{
    jint buffer[8];
    (*env)->GetIntArrayRegion(env, array, start, count, buffer);
}

// Adds 1 and commits, then adds 10 and aborts.
NATIVE(void, commitThenAbort, jintArray array)
{
    jint *elements = (*env)->GetIntArrayElements(env, array, NULL);
    elements[0] += 1;
    (*env)->ReleaseIntArrayElements(env, array, elements, JNI_COMMIT);
    elements[0] += 10;
    (*env)->ReleaseIntArrayElements(env, array, elements, JNI_ABORT);
}

NATIVE(void, copyCritically, jintArray from, jintArray to)
{
    jint *source = (*env)->GetPrimitiveArrayCritical(env, from, NULL);
    jint *target = (*env)->GetPrimitiveArrayCritical(env, to, NULL);
    for (jsize i = (*env)->GetArrayLength(env, from); i-- > 0;)
        target[i] = source[i];
    (*env)->ReleasePrimitiveArrayCritical(env, to, target, 0);
    (*env)->ReleasePrimitiveArrayCritical(env, from, source, JNI_ABORT);
}
