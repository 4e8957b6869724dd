// Natives that ask who is calling. Calls through reflection and method handles count as calls by
// whoever started them.
#include "base/vector.h"
#include "jdk/entry.h"
#include "jdk/reflection.h"
#include "runtime/construct.h"
#include "runtime/loader.h"

static bool class_extends(const Class *class, KnownClass known)
{
    return known_classes[known] && class_is_subtype(class, known_classes[known]);
}

static bool only_forwards_calls(const Method *method)
{
    return (method->info->hints & HINT_LAMBDA_FORM) ||
           class_extends(method->holder, CLASS_MethodAccessorImpl) ||
           (method->holder == known_classes[CLASS_Method] && method->info->name == NAME("invoke"));
}

// The walk starts at getCallerClass itself. Then comes the method that wants to know.
static Ref caller_class(Thread *thread)
{
    FrameWalk walk = walk_start(thread);
    for (int depth = 0; depth < 2; depth++)
        if (!walk_next(&walk))
            return 0;
    if (!(walk.method->info->hints & HINT_CALLER_SENSITIVE)) {
        throw_new(thread, CLASS_InternalError, "CallerSensitive annotation expected at frame 1");
        return 0;
    }
    while (walk_next(&walk))
        if (!only_forwards_calls(walk.method))
            return class_mirror(walk.method->holder);
    return 0;
}

BUILTIN(get_caller_class, "jdk/internal/reflect/Reflection", "getCallerClass", NULL)
{
    return (Value){.ref = caller_class(thread)};
}

JNIEXPORT jclass JVM_GetCallerClass(JNIEnv *env)
{
    VM_ENTER(env);
    return jni_local(thread, caller_class(thread));
}

JNIEXPORT jobjectArray JVM_GetClassContext(JNIEnv *env)
{
    VM_ENTER(env);
    ClassList classes = {0};
    for (FrameWalk walk = walk_start(thread); walk_next(&walk);)
        if (!only_forwards_calls(walk.method) && !method_is(walk.method, ACC_NATIVE))
            VECTOR_PUSH(NULL, classes, walk.method->holder);
    Ref array = construct_class_array(thread, classes.items, classes.count);
    free(classes.items);
    return jni_local(thread, array);
}

// The innermost loader that is neither the boot nor the platform loader.
JNIEXPORT jobject JVM_LatestUserDefinedLoader(JNIEnv *env)
{
    VM_ENTER(env);
    for (FrameWalk walk = walk_start(thread); walk_next(&walk);) {
        const Class *class = walk.method->holder;
        if (!class->loader->is_privileged && !class_extends(class, CLASS_MagicAccessorImpl))
            return jni_local(thread, *class->loader->object);
    }
    return NULL;
}

// ---- Access control ----

// The locals of AccessController.executePrivileged, which keeps both alive for this purpose.
enum { PRIVILEGED_CONTEXT_LOCAL = 1, PRIVILEGED_CALLER_LOCAL = 2 };

static Ref protection_domain(const Class *class)
{
    return GET(Ref, class_mirror(class), Class, protection_domain);
}

// Lists a class for each run of frames with one protection domain, out to the innermost
// privileged frame. If there is one, returns a handle to the context that it was given.
static Handle collect_domains(Thread *thread, ClassList *classes)
{
    Handle privileged = NULL;
    Ref previous = 0;
    for (FrameWalk walk = walk_start(thread); !privileged && walk_next(&walk);) {
        Class *class = walk.method->holder;
        if (class == known_classes[CLASS_AccessController] &&
            walk.method->info->name == NAME("executePrivileged")) {
            privileged = handle_new(thread, walk_local(&walk, PRIVILEGED_CONTEXT_LOCAL));
            Ref caller = walk_local(&walk, PRIVILEGED_CALLER_LOCAL);
            class = caller ? mirror_class(caller) : class;
        }
        if (protection_domain(class) && protection_domain(class) != previous) {
            previous = protection_domain(class);
            VECTOR_PUSH(NULL, *classes, class);
        }
    }
    return privileged;
}

static Ref domain_at(UNUSED Thread *thread, void *classes, int32_t index)
{
    return protection_domain(((Class **)classes)[index]);
}

static Ref new_context(Thread *thread, const ClassList *classes, Handle privileged)
{
    Handle context = construct_instance(thread, CLASS_AccessControlContext);
    if (!context || (classes->count && !FILL(context, AccessControlContext, context,
                                             reflect_array(thread, CLASS_ProtectionDomain, classes->count,
                                                           domain_at, classes->items))))
        return 0;
    SET_REF(*context, AccessControlContext, privilegedContext, handle_ref(privileged));
    GET(bool, *context, AccessControlContext, isPrivileged) = privileged;
    GET(bool, *context, AccessControlContext, isAuthorized) = true;
    return *context;
}

// Null stands for privileged code of the JDK alone.
JNIEXPORT jobject JVM_GetStackAccessControlContext(JNIEnv *env, UNUSED jclass controller)
{
    VM_ENTER(env);
    ClassList classes = {0};
    Handle privileged = collect_domains(thread, &classes);
    Ref context =
        !classes.count && privileged && !*privileged ? 0 : new_context(thread, &classes, privileged);
    free(classes.items);
    return jni_local(thread, context);
}

JNIEXPORT jobject JVM_GetInheritedAccessControlContext(JNIEnv *env, UNUSED jclass controller)
{
    VM_ENTER(env);
    return jni_local(thread, GET(Ref, thread->abi.object, Thread, inheritedAccessControlContext));
}

// The call is there so that its argument stays alive in the caller's frame.
BUILTIN_ALIAS(builtin_do_nothing, "java/security/AccessController", "ensureMaterializedForStackWalk");
