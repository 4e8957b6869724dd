// The natives of jni.Services: binding, classes, exceptions, references, strings and threads.
#include <jni.h>
#include <pthread.h>
#include <string.h>

#define NATIVE(ctype, name, ...) JNIEXPORT ctype Java_jni_Services_##name(JNIEnv *env, jclass class, ##__VA_ARGS__)
#define JNI(function, ...) (*env)->function(env __VA_OPT__(,) __VA_ARGS__)
#pragma GCC diagnostic ignored "-Wunused-parameter"

typedef struct Text {
    char chars[128];
} Text;

static Text text_of(JNIEnv *env, jstring string)
{
    Text text = {""};
    JNI(GetStringUTFRegion, string, 0, JNI(GetStringLength, string), text.chars);
    return text;
}

// ---- Binding ----

static jint forty_two(JNIEnv *env, jclass class)
{
    return 42;
}

static jint register_as(JNIEnv *env, jclass class, char *name)
{
    return JNI(RegisterNatives, class, &(JNINativeMethod){name, "()I", (void *)forty_two}, 1);
}

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved)
{
    JNIEnv *env;
    if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) != JNI_OK)
        return JNI_ERR;
    jclass class = JNI(FindClass, "jni/Services");
    return class && register_as(env, class, "registered") == JNI_OK ? JNI_VERSION_10 : JNI_ERR;
}

NATIVE(void, register, jstring name)
{
    Text text = text_of(env, name);
    register_as(env, class, text.chars);
}

NATIVE(void, unregister)
{
    JNI(UnregisterNatives, class);
}

NATIVE(jint, overloaded__I, jint value)
{
    return 1;
}

NATIVE(jint, overloaded___3Ljava_lang_String_2J, jarray strings, jlong value)
{
    return 2;
}

NATIVE(jint, odd_1name_00024_000e9_04e2d)
{
    return JNI(GetVersion);
}

// ---- Classes and members ----

NATIVE(jclass, find, jstring name)
{
    Text text = text_of(env, name);
    return JNI(FindClass, text.chars);
}

NATIVE(jclass, define, jobject loader, jbyteArray bytes)
{
    jbyte *elements = JNI(GetByteArrayElements, bytes, NULL);
    jclass defined = JNI(DefineClass, NULL, loader, elements, JNI(GetArrayLength, bytes));
    JNI(ReleaseByteArrayElements, bytes, elements, JNI_ABORT);
    return defined;
}

NATIVE(jclass, superclass, jclass sub)
{
    return JNI(GetSuperclass, sub);
}

NATIVE(jboolean, assignable, jclass sub, jclass super)
{
    return JNI(IsAssignableFrom, sub, super);
}

NATIVE(jboolean, instance, jobject object, jclass type)
{
    return JNI(IsInstanceOf, object, type);
}

NATIVE(jobject, moduleOf, jobject object)
{
    return JNI(GetModule, JNI(GetObjectClass, object));
}

NATIVE(jobject, allocate, jclass type)
{
    return JNI(AllocObject, type);
}

NATIVE(jobject, construct, jclass type, jint value, jboolean from_array)
{
    jmethodID constructor = JNI(GetMethodID, type, "<init>", "(I)V");
    if (!constructor)
        return NULL;
    return from_array ? JNI(NewObjectA, type, constructor, &(jvalue){.i = value})
                      : JNI(NewObject, type, constructor, value);
}

NATIVE(jobject, sameMethod, jobject method)
{
    return JNI(ToReflectedMethod, class, JNI(FromReflectedMethod, method), JNI_FALSE);
}

NATIVE(jobject, intField, jclass type, jstring name)
{
    Text text = text_of(env, name);
    jfieldID field = JNI(GetFieldID, type, text.chars, "I");
    if (!field)
        return NULL;
    return JNI(ToReflectedField, type, JNI(FromReflectedField, JNI(ToReflectedField, type, field, JNI_FALSE)),
               JNI_FALSE);
}

// ---- Exceptions ----

NATIVE(jobject, raise, jthrowable throwable)
{
    JNI(Throw, throwable);
    return class;
}

NATIVE(void, raiseNew, jclass type)
{
    JNI(ThrowNew, type, "from C");
}

static void run(JNIEnv *env, jobject action)
{
    JNI(CallVoidMethod, action, JNI(GetMethodID, JNI(GetObjectClass, action), "run", "()V"));
}

NATIVE(jthrowable, caught, jobject action)
{
    run(env, action);
    jthrowable thrown = JNI(ExceptionCheck) ? JNI(ExceptionOccurred) : NULL;
    JNI(ExceptionClear);
    return thrown;
}

// The specification forbids all of this, but HotSpot allows it.
NATIVE(void, despite, jthrowable pending, jobject consumer)
{
    JNI(Throw, pending);
    jclass builder = JNI(FindClass, "java/lang/StringBuilder");
    jmethodID constructor = JNI(GetMethodID, builder, "<init>", "(Ljava/lang/String;)V");
    jobject made = JNI(NewObject, builder, constructor, JNI(NewStringUTF, "made"));
    jobject text =
        made ? JNI(CallObjectMethod, made, JNI(GetMethodID, builder, "toString", "()Ljava/lang/String;"))
             : NULL;
    JNI(CallVoidMethod, consumer,
        JNI(GetMethodID, JNI(GetObjectClass, consumer), "accept", "(Ljava/lang/Object;)V"), text);
}

NATIVE(void, describe, jobject action)
{
    run(env, action);
    JNI(ExceptionDescribe);
}

NATIVE(void, call, jobject action)
{
    run(env, action);
}

// ---- References ----

NATIVE(jlong, keep, jobject object, jboolean weak)
{
    return (jlong)(weak ? JNI(NewWeakGlobalRef, object) : JNI(NewGlobalRef, object));
}

NATIVE(jobject, kept, jlong reference)
{
    return JNI(IsSameObject, (jobject)reference, NULL) ? NULL : JNI(NewLocalRef, (jobject)reference);
}

NATIVE(jint, release, jlong reference)
{
    jobjectRefType type = JNI(GetObjectRefType, (jobject)reference);
    if (type == JNIWeakGlobalRefType)
        JNI(DeleteWeakGlobalRef, (jobject)reference);
    else
        JNI(DeleteGlobalRef, (jobject)reference);
    return type;
}

// Always deletes the older of two references. Returns the span of the addresses that they had.
NATIVE(jlong, churn, jobject object, jint rounds)
{
    jobject older = JNI(NewLocalRef, object);
    char *lowest = (char *)older, *highest = lowest;
    for (jint i = 0; i < rounds; i++) {
        jobject newer = JNI(NewLocalRef, older);
        JNI(DeleteLocalRef, older);
        older = newer;
        lowest = (char *)newer < lowest ? (char *)newer : lowest;
        highest = (char *)newer > highest ? (char *)newer : highest;
    }
    return JNI(IsSameObject, older, object) && JNI(GetObjectRefType, older) == JNILocalRefType
               ? highest - lowest
               : -1;
}

// Returns with one frame still pushed.
NATIVE(jobject, throughFrames, jobject collect)
{
    if (JNI(EnsureLocalCapacity, 100) != JNI_OK || JNI(PushLocalFrame, -1) == JNI_OK)
        return NULL;
    JNI(PushLocalFrame, 4);
    JNI(PushLocalFrame, 4);
    jobject inner = JNI(NewStringUTF, "inner");
    run(env, collect);
    jobject result = JNI(PopLocalFrame, inner);
    JNI(NewStringUTF, "later");
    run(env, collect);
    return result;
}

// ---- Strings, arrays and buffers ----

NATIVE(jstring, throughUtf8, jstring string)
{
    const char *text = JNI(GetStringUTFChars, string, NULL);
    jstring copy = strlen(text) == (size_t)JNI(GetStringUTFLength, string) ? JNI(NewStringUTF, text) : NULL;
    JNI(ReleaseStringUTFChars, string, text);
    return copy;
}

NATIVE(jstring, throughUtf16, jstring string)
{
    jsize length = JNI(GetStringLength, string);
    const jchar *chars = JNI(GetStringChars, string, NULL);
    const jchar *critical = JNI(GetStringCritical, string, NULL);
    int differs = memcmp(chars, critical, (size_t)length * sizeof *chars);
    JNI(ReleaseStringCritical, string, critical);
    jstring copy = differs ? NULL : JNI(NewString, chars, length);
    JNI(ReleaseStringChars, string, chars);
    return copy;
}

NATIVE(jstring, region, jstring string, jint start, jint count)
{
    jchar chars[16];
    JNI(GetStringRegion, string, start, count, chars);
    return JNI(ExceptionCheck) ? NULL : JNI(NewString, chars, count);
}

NATIVE(jobjectArray, filled, jclass element, jint length, jobject value)
{
    return JNI(NewObjectArray, length, element, value);
}

NATIVE(jobject, exchange, jobjectArray array, jint index, jobject value)
{
    jobject old = JNI(GetObjectArrayElement, array, index);
    if (!JNI(ExceptionCheck))
        JNI(SetObjectArrayElement, array, index, value);
    return old;
}

NATIVE(jobject, wrapped)
{
    static char bytes[] = {1, 2, 3};
    return JNI(NewDirectByteBuffer, bytes, sizeof bytes);
}

NATIVE(jint, lastByte, jobject buffer)
{
    const char *bytes = JNI(GetDirectBufferAddress, buffer);
    jlong capacity = JNI(GetDirectBufferCapacity, buffer);
    return bytes ? bytes[capacity - 1] : (jint)capacity;
}

// ---- Monitors and threads ----

NATIVE(jint, lock, jobject object)
{
    return JNI(MonitorEnter, object);
}

NATIVE(jint, unlock, jobject object)
{
    return JNI(MonitorExit, object);
}

typedef struct Visit {
    JavaVM *vm;
    jobject action;
    jboolean as_daemon;
} Visit;

// Returns its argument if all went as the specification says.
static void *visit_java(void *argument)
{
    Visit *visit = argument;
    JavaVM *vm = visit->vm;
    JNIEnv *env;
    if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8) != JNI_EDETACHED)
        return NULL;
    JavaVMAttachArgs details = {JNI_VERSION_1_8, "visitor", NULL};
    if ((visit->as_daemon ? (*vm)->AttachCurrentThreadAsDaemon
                          : (*vm)->AttachCurrentThread)(vm, (void **)&env, &details))
        return NULL;
    jclass found = JNI(FindClass, "jni/Services");
    run(env, visit->action);
    return (*vm)->DetachCurrentThread(vm) == JNI_OK && found ? argument : NULL;
}

NATIVE(jboolean, runInNativeThread, jobject action, jboolean as_daemon)
{
    Visit visit = {.action = JNI(NewGlobalRef, action), .as_daemon = as_daemon};
    JNI(GetJavaVM, &visit.vm);
    pthread_t thread;
    void *result = NULL;
    if (pthread_create(&thread, NULL, visit_java, &visit) == 0)
        pthread_join(thread, &result);
    JNI(DeleteGlobalRef, visit.action);
    return result && (*visit.vm)->DetachCurrentThread(visit.vm) == JNI_ERR; // It has Java frames.
}
