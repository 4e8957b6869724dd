// A native agent that reports what JVMTI tells it, and the JNI functions of the program that it watches.

#include <jvmti.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static jvmtiEnv *jvmti;
static jrawMonitorID monitor;

#define CALL(function, ...) (*jvmti)->function(jvmti, __VA_ARGS__)
#define MUST(function, ...) expect(JVMTI_ERROR_NONE, CALL(function, __VA_ARGS__), #function)
#define FAILS(error, function, ...) expect(JVMTI_ERROR_##error, CALL(function, __VA_ARGS__), #function)
#define REPORT(...) (printf(__VA_ARGS__), putchar('\n'), fflush(stdout))

static void expect(jvmtiError expected, jvmtiError actual, const char *function)
{
    char *name;
    if (actual == expected)
        return;
    CALL(GetErrorName, actual, &name);
    REPORT("%s: %s", function, name);
    _Exit(3);
}

static void report_class(const char *event, jclass class)
{
    char *signature;
    MUST(GetClassSignature, class, &signature, NULL);
    if (strcmp(signature, "LWatched;") == 0)
        REPORT("%s %s", event, signature);
    MUST(Deallocate, (unsigned char *)signature);
}

static void on_load(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass class)
{
    (void)env, (void)jni, (void)thread;
    report_class("load", class);
}

static void on_prepare(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass class)
{
    (void)env, (void)jni, (void)thread;
    report_class("prepare", class);
}

static void report_thread(const char *event, jthread thread)
{
    jvmtiThreadInfo info;
    if (CALL(GetThreadInfo, thread, &info) != JVMTI_ERROR_NONE || strcmp(info.name, "worker") != 0)
        return;
    void *storage;
    MUST(RawMonitorEnter, monitor);
    MUST(RawMonitorWait, monitor, 1);
    MUST(GetThreadLocalStorage, thread, &storage);
    REPORT("%s %s %s", event, info.name, storage ? (char *)storage : "empty");
    MUST(SetThreadLocalStorage, NULL, "stored");
    MUST(RawMonitorExit, monitor);
}

static void on_thread_start(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    (void)env, (void)jni;
    report_thread("start", thread);
}

static void on_thread_end(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    (void)env, (void)jni;
    report_thread("end", thread);
}

static void on_init(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    (void)env, (void)jni;
    FAILS(MUST_POSSESS_CAPABILITY, SuspendThread, thread);
    FAILS(MUST_POSSESS_CAPABILITY, SetEventNotificationMode, JVMTI_ENABLE, JVMTI_EVENT_BREAKPOINT, NULL);
    FAILS(INVALID_EVENT_TYPE, SetEventNotificationMode, JVMTI_ENABLE, (jvmtiEvent)7, NULL);
    FAILS(INVALID_CLASS, GetClassSignature, thread, NULL, NULL);
    FAILS(NOT_MONITOR_OWNER, RawMonitorExit, monitor);
    FAILS(WRONG_PHASE, SetSystemProperty, "colour", "late");
    FAILS(NULL_POINTER, GetPhase, NULL);
    REPORT("init");
}

static void on_death(jvmtiEnv *env, JNIEnv *jni)
{
    (void)env, (void)jni;
    REPORT("death");
}

// Turns the text "before" into "hooked".
static void on_class_file(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader, const char *name,
                          jobject domain, jint length, const unsigned char *bytes, jint *new_length,
                          unsigned char **new_bytes)
{
    (void)env, (void)jni, (void)redefined, (void)loader, (void)domain;
    const unsigned char *text =
        name && strcmp(name, "Watched") == 0 ? memmem(bytes, (size_t)length, "before", 6) : NULL;
    if (!text)
        return;
    MUST(Allocate, *new_length = length, new_bytes);
    memcpy(*new_bytes, bytes, (size_t)length);
    memcpy(*new_bytes + (text - bytes), (char[]){'h', 'o', 'o', 'k', 'e', 'd'}, 6);
}

JNIEXPORT jint Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK || strcmp(options, "fail") == 0)
        return JNI_ERR;
    if (strcmp(options, "greedy") == 0) {
        FAILS(NOT_AVAILABLE, AddCapabilities, &(jvmtiCapabilities){.can_pop_frame = 1});
        return JNI_OK;
    }
    jint count;
    jclass *classes;
    char *colour;
    FAILS(WRONG_PHASE, GetLoadedClasses, &count, &classes);
    MUST(GetSystemProperty, "colour", &colour);
    MUST(SetSystemProperty, "colour", options);
    MUST(AddCapabilities, &(jvmtiCapabilities){.can_get_line_numbers = 1,
                                               .can_get_source_file_name = 1,
                                               .can_redefine_classes = 1});
    MUST(CreateRawMonitor, "reports", &monitor);
    jvmtiEventCallbacks callbacks = {.VMInit = on_init,
                                     .VMDeath = on_death,
                                     .ThreadStart = on_thread_start,
                                     .ThreadEnd = on_thread_end,
                                     .ClassFileLoadHook = on_class_file,
                                     .ClassLoad = on_load,
                                     .ClassPrepare = on_prepare};
    MUST(SetEventCallbacks, &callbacks, sizeof callbacks);
    for (jvmtiEvent event = JVMTI_EVENT_VM_INIT; event <= JVMTI_EVENT_CLASS_PREPARE; event++)
        MUST(SetEventNotificationMode, JVMTI_ENABLE, event, NULL);
    REPORT("onload %s", colour);
    return JNI_OK;
}

JNIEXPORT jint Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    REPORT("attached %s", options);
    return strcmp(options, "fail") == 0 ? 7 : (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_11);
}

JNIEXPORT void Agent_OnUnload(JavaVM *vm)
{
    (void)vm;
    REPORT("unload");
}

// ---- For the program ----

static void report_caller(void)
{
    jvmtiFrameInfo frame;
    jvmtiLineNumberEntry *lines;
    jint count;
    jclass holder;
    jboolean is_obsolete;
    char *name, *descriptor, *source;
    MUST(GetStackTrace, NULL, 1, 1, &frame, &count);
    MUST(IsMethodObsolete, frame.method, &is_obsolete);
    if (is_obsolete) {
        REPORT("caller is obsolete");
        return;
    }
    MUST(GetMethodName, frame.method, &name, &descriptor, NULL);
    MUST(GetMethodDeclaringClass, frame.method, &holder);
    MUST(GetSourceFileName, holder, &source);
    MUST(GetLineNumberTable, frame.method, &count, &lines);
    REPORT("caller %s%s %s:%d", name, descriptor, source, lines[0].line_number);
}

static void report_shape(JNIEnv *jni, jclass class)
{
    jint method_count, field_count, interface_count, status, modifiers, field_modifiers, minor, major;
    jmethodID *methods;
    jfieldID *fields;
    jclass *interfaces, holder;
    char *name, *type, *generic;
    MUST(GetClassMethods, class, &method_count, &methods);
    MUST(GetClassFields, class, &field_count, &fields);
    MUST(GetImplementedInterfaces, class, &interface_count, &interfaces);
    MUST(GetClassStatus, class, &status);
    MUST(GetClassModifiers, class, &modifiers);
    MUST(GetClassVersionNumbers, class, &minor, &major);
    MUST(GetFieldName, class, fields[0], &name, &type, &generic);
    MUST(GetFieldModifiers, class, fields[0], &field_modifiers);
    field_modifiers &= 0xff; // HotSpot 17 adds a flag of its own to a generic field.
    MUST(GetFieldDeclaringClass, class, fields[0], &holder);
    REPORT("%d methods, %d fields, %d interfaces, status %d, modifiers %d, version %d.%d", method_count,
           field_count, interface_count, status, modifiers, major, minor);
    REPORT("field %s %s %s %d %d", name, type, generic, field_modifiers,
           (*jni)->IsSameObject(jni, class, holder));
}

// The first frame of each other thread named "waiter".
static void report_waiters(void)
{
    jint thread_count, depth, count;
    jthread *threads;
    MUST(GetAllThreads, &thread_count, &threads);
    for (jint i = 0; i < thread_count; i++) {
        jvmtiThreadInfo info;
        jvmtiFrameInfo frame;
        char *name;
        MUST(GetThreadInfo, threads[i], &info);
        if (strcmp(info.name, "waiter") != 0)
            continue;
        MUST(GetFrameCount, threads[i], &depth);
        FAILS(ILLEGAL_ARGUMENT, GetStackTrace, threads[i], depth, 1, &frame, &count);
        MUST(GetStackTrace, threads[i], -1, 1, &frame, &count);
        MUST(GetMethodName, frame.method, &name, NULL, NULL);
        REPORT("waiter began in %s, daemon %d", name, info.is_daemon);
    }
}

// Calls text() after the redefinition, by an id from before it.
JNIEXPORT jstring Java_Watched_redefine(JNIEnv *jni, jclass class, jbyteArray file)
{
    jmethodID text = (*jni)->GetStaticMethodID(jni, class, "text", "()Ljava/lang/String;");
    report_shape(jni, class);
    report_waiters();
    report_caller();
    jbyte *bytes = (*jni)->GetByteArrayElements(jni, file, NULL);
    MUST(RedefineClasses, 1,
         &(jvmtiClassDefinition){class, (*jni)->GetArrayLength(jni, file), (unsigned char *)bytes});
    (*jni)->ReleaseByteArrayElements(jni, file, bytes, JNI_ABORT);
    report_caller();
    return (*jni)->CallStaticObjectMethod(jni, class, text);
}

JNIEXPORT jint Java_Wrapped_found(JNIEnv *jni, jclass class)
{
    (void)jni, (void)class;
    return 1;
}

static jint registered(JNIEnv *jni, jclass class)
{
    (void)jni, (void)class;
    return 2;
}

JNIEXPORT void Java_Wrapped_register(JNIEnv *jni, jclass class)
{
    (*jni)->RegisterNatives(jni, class, &(JNINativeMethod){"registered", "()I", (void *)registered}, 1);
}
