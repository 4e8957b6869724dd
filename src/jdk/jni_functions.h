// The functions of the JNI table. Each is called jni_NAME, and takes its type from the JDK's jni.h.
//
// A jmethodID is a Method *, and a jfieldID a Field *. As in HotSpot, arguments that the JNI
// specification requires to be valid are trusted.
#pragma once

#include "base/vector.h"
#include "jdk/entry.h"

//    name     C type    basic type  member of a Value
#define JNI_PRIMITIVES(X)              \
    X(Boolean, jboolean, TYPE_BOOLEAN, i) \
    X(Byte,    jbyte,    TYPE_BYTE,    i) \
    X(Char,    jchar,    TYPE_CHAR,    i) \
    X(Short,   jshort,   TYPE_SHORT,   i) \
    X(Int,     jint,     TYPE_INT,     i) \
    X(Long,    jlong,    TYPE_LONG,    j) \
    X(Float,   jfloat,   TYPE_FLOAT,   f) \
    X(Double,  jdouble,  TYPE_DOUBLE,  d)

#define JNI_THREE_ENTRIES(name) JNI_ENTRY(name) JNI_ENTRY(name##V) JNI_ENTRY(name##A)

#define JNI_CALL_ENTRIES(Type)                     \
    JNI_THREE_ENTRIES(Call##Type##Method)           \
    JNI_THREE_ENTRIES(CallNonvirtual##Type##Method) \
    JNI_THREE_ENTRIES(CallStatic##Type##Method)

#define JNI_FIELD_ENTRIES(Type)                               \
    JNI_ENTRY(Get##Type##Field) JNI_ENTRY(Set##Type##Field)   \
    JNI_ENTRY(GetStatic##Type##Field) JNI_ENTRY(SetStatic##Type##Field)

#define JNI_PRIMITIVE_ENTRIES(Type, ...)                                          \
    JNI_CALL_ENTRIES(Type) JNI_FIELD_ENTRIES(Type) JNI_ENTRY(New##Type##Array)    \
    JNI_ENTRY(Get##Type##ArrayElements) JNI_ENTRY(Release##Type##ArrayElements)   \
    JNI_ENTRY(Get##Type##ArrayRegion) JNI_ENTRY(Set##Type##ArrayRegion)

// Expands JNI_ENTRY for every function.
#define JNI_ENTRIES \
    JNI_PRIMITIVES(JNI_PRIMITIVE_ENTRIES) JNI_CALL_ENTRIES(Object) JNI_CALL_ENTRIES(Void) JNI_FIELD_ENTRIES(Object) \
    JNI_ENTRY(GetVersion) JNI_ENTRY(DefineClass) JNI_ENTRY(FindClass) JNI_ENTRY(FromReflectedMethod) \
    JNI_ENTRY(FromReflectedField) JNI_ENTRY(ToReflectedMethod) JNI_ENTRY(ToReflectedField) \
    JNI_ENTRY(GetSuperclass) JNI_ENTRY(IsAssignableFrom) JNI_ENTRY(Throw) JNI_ENTRY(ThrowNew) \
    JNI_ENTRY(ExceptionOccurred) JNI_ENTRY(ExceptionDescribe) JNI_ENTRY(ExceptionClear) \
    JNI_ENTRY(ExceptionCheck) JNI_ENTRY(FatalError) JNI_ENTRY(PushLocalFrame) JNI_ENTRY(PopLocalFrame) \
    JNI_ENTRY(NewGlobalRef) JNI_ENTRY(DeleteGlobalRef) JNI_ENTRY(DeleteLocalRef) JNI_ENTRY(IsSameObject) \
    JNI_ENTRY(NewLocalRef) JNI_ENTRY(EnsureLocalCapacity) JNI_ENTRY(NewWeakGlobalRef) \
    JNI_ENTRY(DeleteWeakGlobalRef) JNI_ENTRY(GetObjectRefType) JNI_ENTRY(AllocObject) \
    JNI_ENTRY(NewObject) JNI_ENTRY(NewObjectV) JNI_ENTRY(NewObjectA) JNI_ENTRY(GetObjectClass) \
    JNI_ENTRY(IsInstanceOf) JNI_ENTRY(GetMethodID) JNI_ENTRY(GetFieldID) JNI_ENTRY(GetStaticMethodID) \
    JNI_ENTRY(GetStaticFieldID) JNI_ENTRY(NewString) JNI_ENTRY(GetStringLength) \
    JNI_ENTRY(GetStringChars) JNI_ENTRY(ReleaseStringChars) JNI_ENTRY(NewStringUTF) \
    JNI_ENTRY(GetStringUTFLength) JNI_ENTRY(GetStringUTFChars) JNI_ENTRY(ReleaseStringUTFChars) \
    JNI_ENTRY(GetStringRegion) JNI_ENTRY(GetStringUTFRegion) JNI_ENTRY(GetStringCritical) \
    JNI_ENTRY(ReleaseStringCritical) JNI_ENTRY(GetArrayLength) JNI_ENTRY(NewObjectArray) \
    JNI_ENTRY(GetObjectArrayElement) JNI_ENTRY(SetObjectArrayElement) \
    JNI_ENTRY(GetPrimitiveArrayCritical) JNI_ENTRY(ReleasePrimitiveArrayCritical) \
    JNI_ENTRY(NewDirectByteBuffer) JNI_ENTRY(GetDirectBufferAddress) JNI_ENTRY(GetDirectBufferCapacity) \
    JNI_ENTRY(RegisterNatives) JNI_ENTRY(UnregisterNatives) JNI_ENTRY(MonitorEnter) \
    JNI_ENTRY(MonitorExit) JNI_ENTRY(GetJavaVM) JNI_ENTRY(GetModule)

#define JNI_ENTRY(name) extern __typeof__(*jni_functions.of_17.name) jni_##name;
JNI_ENTRIES
#undef JNI_ENTRY

jlong jni_GetStringUTFLengthAsLong(JNIEnv *env, jstring string);

extern JavaVM java_vm;

bool jni_supports_version(jint version);

// A value as C passes it, in the low bits of a register or a jvalue, widened as Java holds it.
// A reference arrives as a jobject, so the thread must be running.
static inline Value jni_value(BasicType type, uint64_t bits)
{
    switch (type) {
    case TYPE_BOOLEAN: return (Value){.bits = (uint8_t)bits != 0};
    case TYPE_BYTE: return (Value){.bits = (uint32_t)(int8_t)bits};
    case TYPE_CHAR: return (Value){.bits = (uint16_t)bits};
    case TYPE_SHORT: return (Value){.bits = (uint32_t)(int16_t)bits};
    case TYPE_INT:
    case TYPE_FLOAT: return (Value){.bits = (uint32_t)bits};
    case TYPE_REF: return (Value){.bits = jni_ref((jobject)bits)};
    case TYPE_VOID: return (Value){0};
    default: return (Value){.bits = bits};
    }
}

// ---- Frames of local references ----

typedef struct LocalFrame {
    struct LocalFrame *outer;
    Ref *base;
    VECTOR(Handle) deleted; // Its references that were deleted from under newer ones, to be used again.
    bool is_pushed;         // By PushLocalFrame, which allocated it.
} LocalFrame;

static inline void local_frame_begin(Thread *thread, LocalFrame *frame)
{
    *frame = (LocalFrame){.outer = thread->local_frame, .base = thread->jni_locals.top};
    thread->local_frame = frame;
}

// Also ends the frames that were pushed inside it. The thread is running.
void local_frame_end(Thread *thread, LocalFrame *frame);

// A java.nio.ByteBuffer over C memory.
Ref direct_buffer_new(Thread *thread, void *address, int32_t capacity);
