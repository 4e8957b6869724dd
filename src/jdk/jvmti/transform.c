// Offering class files to agents, and redefining classes with what they give.

#include "classfile/compare.h"
#include "interpreter/interpreter.h"
#include "jdk/jvmti/environment.h"
#include "runtime/dormant.h"
#include "runtime/hooks.h"
#include "runtime/invoke.h"
#include "runtime/loader.h"
#include "runtime/redefine.h"

// The boot image's sleeping classes were parsed without agents, and hold code that a redefinition would not
// reach.
static void drop_dormant_classes(Thread *thread)
{
    if (!dormant_discard(thread, interpreter_forget_dormant))
        exception_take(thread);
}

// Code that an agent adds to a named module may call the agent's classes, so the module must read them.
static void let_module_read_agents(Thread *thread, Module *module)
{
    if (!module->name || !*module->object || atomic_exchange(&module->reads_agents, true))
        return;
    HANDLE_SCOPE(thread);
    SET_EXCEPTION_ASIDE(thread);
    INVOKE_KNOWN(thread, METHOD_Modules_transformedByAgent, {.ref = *module->object});
    exception_take(thread);
}

// ---- The class file load hook ----

typedef struct Offer {
    Thread *thread;
    const ClassDefinition *definition;
    const Class *redefined; // Or NULL.
    Transformed result;
} Offer;

static jobject local_or_null(Thread *thread, Ref object)
{
    return object ? (jobject)handle_new(thread, object) : NULL;
}

static Bytes latest_bytes(const Offer *offer)
{
    return offer->result.bytes.data ? offer->result.bytes : offer->definition->bytes;
}

// Empty if the agent leaves it as it is.
static Bytes call_hook(const Offer *offer, Environment *environment, jvmtiEventClassFileLoadHook hook)
{
    Thread *thread = offer->thread;
    HANDLE_SCOPE(thread);
    const ClassDefinition *definition = offer->definition;
    jclass redefined = offer->redefined ? local_or_null(thread, class_mirror(offer->redefined)) : NULL;
    jobject loader = local_or_null(thread, *definition->loader->object);
    jobject domain = local_or_null(thread, handle_ref(definition->protection_domain));
    Bytes bytes = latest_bytes(offer);
    jint length = 0;
    unsigned char *data = NULL;

    Callback callback;
    callback_begin(thread, &callback);
    hook(&environment->functions, thread_env(thread), redefined, loader,
         definition->name ? definition->name->text : NULL, domain, (jint)bytes.length, bytes.data, &length,
         &data);
    callback_end(thread, &callback);
    return (Bytes){data, (uint32_t)MAX(length, 0)};
}

static void offer_to(Offer *offer, bool can_retransform)
{
    EACH_ENVIRONMENT (environment) {
        jvmtiEventCallbacks callbacks;
        if (environment->capabilities.can_retransform_classes != can_retransform ||
            !jvmti_listens(environment, offer->thread, EVENT(CLASS_FILE_LOAD_HOOK), &callbacks) ||
            !callbacks.ClassFileLoadHook)
            continue;
        Bytes changed = call_hook(offer, environment, callbacks.ClassFileLoadHook),
              before = latest_bytes(offer);
        if (!changed.data)
            continue;
        if (can_retransform && !offer->result.base.data)
            offer->result.base =
                (Bytes){memcpy(must_allocate(before.length + 1), before.data, before.length), before.length};
        free((void *)offer->result.bytes.data);
        offer->result.bytes = changed;
    }
}

static Transformed transform_new_class(Thread *thread, const ClassDefinition *definition)
{
    Offer offer = {.thread = thread, .definition = definition};
    if (!thread || !thread->abi.object)
        return offer.result;
    offer_to(&offer, false);
    offer_to(&offer, true);
    const Package *package = offer.result.bytes.data && definition->name
                                 ? package_find(definition->loader, package_name_of(definition->name))
                                 : NULL;
    if (package)
        let_module_read_agents(thread, package->module);
    return offer.result;
}

void jvmti_watch_class_files(Thread *thread)
{
    if (thread)
        drop_dormant_classes(thread);
    hooks.transform_class = transform_new_class;
}

// ---- Redefining ----

static jvmtiError take_error(Thread *thread, jvmtiError otherwise)
{
    Ref error = exception_take(thread);
    if (object_is(error, CLASS_OutOfMemoryError))
        return JVMTI_ERROR_OUT_OF_MEMORY;
    bool is_version = error && object_class(error)->name == NAME("java/lang/UnsupportedClassVersionError");
    return is_version ? JVMTI_ERROR_UNSUPPORTED_VERSION : otherwise;
}

static jvmtiError check_edition(Thread *thread, const Edition *edition)
{
    static const jvmtiError errors[] = {
        [MISMATCH_NAME] = JVMTI_ERROR_NAMES_DONT_MATCH,
        [MISMATCH_HIERARCHY] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED,
        [MISMATCH_CLASS_ATTRIBUTE] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED,
        [MISMATCH_CLASS_MODIFIERS] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED,
        [MISMATCH_FIELDS] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED,
        [MISMATCH_METHOD_MODIFIERS] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED,
        [MISMATCH_METHOD_ADDED] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED,
        [MISMATCH_METHOD_DELETED] = JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED,
    };
    Class *class = edition->class;
    Mismatch mismatch =
        classfile_mismatch(class_latest(class)->file, edition->file, options.may_add_and_delete_methods);
    if (mismatch != MISMATCH_NAME && !class_link(thread, class)) {
        bool is_incomplete = object_is(thread->abi.exception, CLASS_NoClassDefFoundError);
        return take_error(thread, is_incomplete ? JVMTI_ERROR_INVALID_CLASS : JVMTI_ERROR_INTERNAL);
    }
    if (mismatch)
        return errors[mismatch];
    return edition == class_latest(class) || class_verify(thread, edition)
               ? JVMTI_ERROR_NONE
               : take_error(thread, JVMTI_ERROR_FAILS_VERIFICATION);
}

// Without bytes it is a retransformation, which only the agents that are capable of it see.
static jvmtiError prepare(Thread *thread, Redefinition *redefinition, Bytes bytes)
{
    HANDLE_SCOPE(thread);
    Class *class = redefinition->class;
    let_module_read_agents(thread, class->package->module);
    ClassDefinition definition = {
        .loader = class->loader,
        .name = class->name,
        .bytes = bytes.data ? bytes : class_base_bytes(class),
        .protection_domain = handle_new(thread, GET(Ref, class_mirror(class), Class, protection_domain)),
    };
    Offer offer = {thread, &definition, class, {{0}, {0}}};
    if (bytes.data)
        offer_to(&offer, false);
    offer_to(&offer, true);
    bool is_parsed = redefinition_parse(thread, redefinition, latest_bytes(&offer), offer.result.base);
    transformed_free(&offer.result);
    return is_parsed ? check_edition(thread, redefinition->edition)
                     : take_error(thread, JVMTI_ERROR_INVALID_CLASS_FORMAT);
}

// All or none. The caller's references keep the classes loaded.
static jvmtiError redefine(Thread *thread, const jvmtiClassDefinition *definitions, size_t count)
{
    AUTO_FREE Redefinition *list = jvmti_array(count, sizeof *list);
    for (size_t i = 0; i < count; i++) {
        REQUIRE(list[i].class = jvmti_class(definitions[i].klass), INVALID_CLASS);
        REQUIRE(class_is_modifiable(list[i].class), UNMODIFIABLE_CLASS);
    }
    HANDLE_SCOPE(thread);
    SET_EXCEPTION_ASIDE(thread);
    drop_dormant_classes(thread);
    redefinitions_claim(thread, list, count);
    jvmtiError error = JVMTI_ERROR_NONE;
    for (size_t i = 0; i < count && !error; i++)
        error = prepare(thread, &list[i],
                        (Bytes){definitions[i].class_bytes, (uint32_t)definitions[i].class_byte_count});
    if (!error)
        redefinitions_commit(thread, list, count);
    redefinitions_release(list, count);
    return error;
}

static jvmtiError redefine_classes(jvmtiEnv *env, jint count, const jvmtiClassDefinition *definitions)
{
    JVMTI_ENTER(LIVE);
    REQUIRE_CAPABILITY(can_redefine_classes);
    REQUIRE(count >= 0, ILLEGAL_ARGUMENT);
    REQUIRE(definitions, NULL_POINTER);
    for (jint i = 0; i < count; i++) {
        REQUIRE(definitions[i].klass, INVALID_CLASS);
        REQUIRE(definitions[i].class_byte_count > 0, INVALID_CLASS_FORMAT);
        REQUIRE(definitions[i].class_bytes, NULL_POINTER);
    }
    return redefine(thread, definitions, (size_t)count);
}

static jvmtiError retransform_classes(jvmtiEnv *env, jint count, const jclass *classes)
{
    JVMTI_ENTER(LIVE);
    REQUIRE_CAPABILITY(can_retransform_classes);
    REQUIRE(count >= 0, ILLEGAL_ARGUMENT);
    REQUIRE(classes, NULL_POINTER);
    AUTO_FREE jvmtiClassDefinition *definitions = jvmti_array((size_t)count, sizeof *definitions);
    for (jint i = 0; i < count; i++)
        definitions[i].klass = classes[i];
    return redefine(thread, definitions, (size_t)count);
}

void jvmti_add_transform(JvmtiTable *table)
{
    table->RedefineClasses = redefine_classes;
    table->RetransformClasses = retransform_classes;
}
