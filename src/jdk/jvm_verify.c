// The JDK's libverify infers types, and handles subroutines, for class files older than stack maps.
// It reads the class through the accessors here, and checks a pool entry's tag before it asks for
// the entry. The strings that it gets are interned names, so they need no releasing.
#include "jdk/jvm_verify.h"

#include "base/options.h"
#include "jdk/entry.h"
#include "jdk/old_transcript.h"
#include "runtime/verification.h"

#include <dlfcn.h>

// ---- Calling libverify ----

typedef enum { VERDICT_REJECTED, VERDICT_ACCEPTED, VERDICT_OUT_OF_MEMORY, VERDICT_MALFORMED } Verdict;

typedef jboolean VerifyFunction(JNIEnv *env, jclass class, char *message, jint capacity, jint major_version);

// The innermost verification that this thread is in.
static _Thread_local struct Subject {
    const Edition *edition;
    OldTranscript *transcript; // NULL for a redefinition.
} subject;

static VerifyFunction *load_libverify(void)
{
    static VerifyFunction *_Atomic function;
    if (!function) {
        AUTO_FREE char *path = must_format("%s/lib/libverify.so", options.java_home);
        void *library = dlopen(path, RTLD_LAZY);
        function = library ? (VerifyFunction *)dlsym(library, "VerifyClassForMajorVersion") : NULL;
    }
    return function;
}

// Runs in a safe region, as native code does.
static Verdict run_libverify(JNIEnv *env, const Edition *edition, char *message, jint capacity)
{
    VerifyFunction *verify = load_libverify();
    if (!verify) {
        strncpy(message, "Could not link verifier", (size_t)capacity - 1);
        return VERDICT_REJECTED;
    }
    if ((*env)->PushLocalFrame(env, 16) != JNI_OK)
        return VERDICT_OUT_OF_MEMORY;
    Verdict verdict =
        verify(env, low_address(edition->class->abi.mirror), message, capacity, edition->file->major_version);
    (*env)->PopLocalFrame(env, NULL);
    return verdict;
}

bool verify_with_libverify(Thread *thread, const Edition *edition)
{
    Class *class = edition->class;
    bool is_first = edition == &class->edition;
    if ((is_first && old_transcript_replay(thread, class)) || thread_has_exception(thread))
        return !thread_has_exception(thread);
    OldTranscript own = old_transcript_begin(class);
    struct Subject outer = subject;
    subject = (struct Subject){edition, is_first ? &own : NULL};
    char message[1024] = "";
    thread_enter_safe(thread);
    Verdict verdict = run_libverify(thread_env(thread), edition, message, sizeof message);
    thread_leave_safe(thread);
    subject = outer;
    old_transcript_end(&own, is_first && verdict == VERDICT_ACCEPTED && !thread_has_exception(thread));
    if (thread_has_exception(thread))
        return false;
    if (verdict != VERDICT_ACCEPTED) {
        KnownClass error = verdict == VERDICT_OUT_OF_MEMORY ? CLASS_OutOfMemoryError
                           : verdict == VERDICT_MALFORMED   ? CLASS_ClassFormatError
                                                            : CLASS_VerifyError;
        throw_new(thread, error, "%s", message);
    }
    return verdict == VERDICT_ACCEPTED;
}

// ---- Classes ----

static Class *class_of(JNIEnv *env, jclass mirror)
{
    VM_ENTER(env);
    return jni_class(mirror);
}

static const ClassFile *file_of(JNIEnv *env, jclass mirror)
{
    const Class *class = class_of(env, mirror);
    return subject.edition && subject.edition->class == class ? subject.edition->file : class->file;
}

JNIEXPORT jclass JVM_FindClassFromClass(JNIEnv *env, const char *name, jboolean initialize, jclass from)
{
    VM_ENTER(env);
    Class *class = verification_find_class(thread, jni_class(from), name_of(name));
    if (class && subject.transcript && subject.edition->class == jni_class(from))
        old_transcript_add(subject.transcript, name_of(name), class);
    return class && (!initialize || class_initialize(thread, class)) ? jni_local(thread, class_mirror(class))
                                                                     : NULL;
}

JNIEXPORT const char *JVM_GetClassNameUTF(JNIEnv *env, jclass mirror)
{
    const Class *class = class_of(env, mirror);
    return (class->file ? verification_own_name(class) : class->name)->text;
}

JNIEXPORT void JVM_ReleaseUTF(UNUSED const char *text)
{
}

JNIEXPORT jboolean JVM_IsSameClassPackage(JNIEnv *env, jclass first, jclass second)
{
    return class_innermost_element(class_of(env, first))->package ==
           class_innermost_element(class_of(env, second))->package;
}

JNIEXPORT jint JVM_GetClassFieldsCount(JNIEnv *env, jclass class)
{
    return file_of(env, class)->field_count;
}

JNIEXPORT jint JVM_GetClassMethodsCount(JNIEnv *env, jclass class)
{
    return file_of(env, class)->method_count;
}

JNIEXPORT jint JVM_GetFieldIxModifiers(JNIEnv *env, jclass class, jint index)
{
    return file_of(env, class)->fields[index].access;
}

// ---- Methods, by their index in the file ----

static const MethodInfo *method_at(JNIEnv *env, jclass class, jint index)
{
    return &file_of(env, class)->methods[index];
}

#define METHOD_PROPERTY(Type, function, value)                      \
    JNIEXPORT Type function(JNIEnv *env, jclass class, jint index)  \
    {                                                               \
        const MethodInfo *method = method_at(env, class, index);    \
        return value;                                               \
    }

METHOD_PROPERTY(const char *, JVM_GetMethodIxNameUTF, method->name->text)
METHOD_PROPERTY(const char *, JVM_GetMethodIxSignatureUTF, method->descriptor->text)
METHOD_PROPERTY(jint, JVM_GetMethodIxModifiers, method->access)
METHOD_PROPERTY(jint, JVM_GetMethodIxLocalsCount, method->max_locals)
METHOD_PROPERTY(jint, JVM_GetMethodIxMaxStack, method->max_stack)
METHOD_PROPERTY(jint, JVM_GetMethodIxByteCodeLength, method->code_length)
METHOD_PROPERTY(jint, JVM_GetMethodIxExceptionTableLength, method->handler_count)
METHOD_PROPERTY(jint, JVM_GetMethodIxArgsSize,
                descriptor_signature(method->descriptor)->parameter_slots + !(method->access & ACC_STATIC))
METHOD_PROPERTY(jboolean, JVM_IsConstructorIx, method->name == NAME("<init>"))

// Every method that libverify sees comes from the file.
JNIEXPORT jboolean JVM_IsVMGeneratedMethodIx(UNUSED JNIEnv *env, UNUSED jclass class, UNUSED jint index)
{
    return false;
}

JNIEXPORT void JVM_GetMethodIxByteCode(JNIEnv *env, jclass class, jint index, unsigned char *code)
{
    const MethodInfo *method = method_at(env, class, index);
    if (method->code)
        memcpy(code, method->code, method->code_length);
}

typedef struct HandlerEntry {
    jint start, end, target, catch_type;
} HandlerEntry;

JNIEXPORT void JVM_GetMethodIxExceptionTableEntry(JNIEnv *env, jclass class, jint index, jint handler_index,
                                                  HandlerEntry *entry)
{
    ExceptionHandler handler = method_info_handler(method_at(env, class, index), (uint32_t)handler_index);
    *entry = (HandlerEntry){handler.start, handler.end, handler.target, handler.catch_type};
}

static Bytes declared_exceptions(JNIEnv *env, jclass class, jint index)
{
    const ClassFile *file = file_of(env, class);
    return classfile_attribute(file, file->methods[index].attributes, "Exceptions");
}

JNIEXPORT jint JVM_GetMethodIxExceptionsCount(JNIEnv *env, jclass class, jint index)
{
    Bytes table = declared_exceptions(env, class, index);
    return table.data ? read_u16(table.data) : 0;
}

JNIEXPORT void JVM_GetMethodIxExceptionIndexes(JNIEnv *env, jclass class, jint index, unsigned short *indices)
{
    Bytes table = declared_exceptions(env, class, index);
    for (uint32_t at = 2; at < table.length; at += 2)
        *indices++ = read_u16(table.data + at);
}

// ---- The constant pool ----

static const ConstantPool *pool_of(JNIEnv *env, jclass class)
{
    return &file_of(env, class)->pool;
}

JNIEXPORT jint JVM_GetClassCPEntriesCount(JNIEnv *env, jclass class)
{
    return pool_of(env, class)->count;
}

JNIEXPORT void JVM_GetClassCPTypes(JNIEnv *env, jclass class, unsigned char *tags)
{
    const ConstantPool *pool = pool_of(env, class);
    memcpy(tags, pool->tags, pool->count);
}

static const Name *class_name_at(JNIEnv *env, jclass class, uint32_t index)
{
    const ClassFile *file = file_of(env, class);
    const Name *name = pool_class_name(&file->pool, index);
    return name == file->name ? verification_own_name(class_of(env, class)) : name;
}

JNIEXPORT const char *JVM_GetCPClassNameUTF(JNIEnv *env, jclass class, jint index)
{
    return class_name_at(env, class, (uint32_t)index)->text;
}

#define MEMBER_TEXT(function, name)                                       \
    JNIEXPORT const char *function(JNIEnv *env, jclass class, jint index) \
    {                                                                     \
        PoolMember member = pool_member(pool_of(env, class), (uint32_t)index); \
        return (name)->text;                                              \
    }

MEMBER_TEXT(JVM_GetCPFieldClassNameUTF, class_name_at(env, class, member.owner))
MEMBER_TEXT(JVM_GetCPFieldSignatureUTF, member.descriptor)
MEMBER_TEXT(JVM_GetCPMethodClassNameUTF, class_name_at(env, class, member.owner))
MEMBER_TEXT(JVM_GetCPMethodNameUTF, member.name)
MEMBER_TEXT(JVM_GetCPMethodSignatureUTF, member.descriptor)

// These two give the flags of the member that `holder` declares under an entry's name and descriptor, or -1.

JNIEXPORT jint JVM_GetCPFieldModifiers(JNIEnv *env, jclass class, jint index, jclass holder)
{
    PoolMember member = pool_member(pool_of(env, class), (uint32_t)index);
    const Field *field = class_declared_field(class_of(env, holder), member.name, member.descriptor);
    return field ? field->info->access : -1;
}

JNIEXPORT jint JVM_GetCPMethodModifiers(JNIEnv *env, jclass class, jint index, jclass holder)
{
    PoolMember member = pool_member(pool_of(env, class), (uint32_t)index);
    const Method *method = class_declared_method(class_of(env, holder), member.name, member.descriptor);
    return method ? method->info->access : -1;
}
