// Native method prefixes. To instrument a native method, an agent renames it and gives its name to a wrapper.
// The function is still found, and registered, by the old name. Prefixes pile up in the order of the
// environments.

#include "base/scoped_lock.h"
#include "jdk/jvmti/environment.h"
#include "runtime/edition.h"

typedef VECTOR(const Name *) Prefixes;

// The caller frees the items.
static Prefixes all_prefixes(void)
{
    Prefixes all = {0};
    EACH_ENVIRONMENT (environment) {
        SCOPED_LOCK(&jvmti_lock);
        VECTOR_EACH (prefix, environment->prefixes)
            VECTOR_PUSH(NULL, all, *prefix);
    }
    return all;
}

static Method *sibling_named(const Method *method, const Name *name)
{
    Method *found = class_declared_method(method->holder, name, method->info->descriptor);
    return found ? method_current(found) : NULL;
}

const Method *native_wrapper(const Method *native)
{
    Prefixes prefixes = all_prefixes();
    const char *name = native->info->name->text;
    for (uint32_t i = prefixes.count; i-- > 0;)
        if (strncmp(name, prefixes.items[i]->text, prefixes.items[i]->length) == 0)
            name += prefixes.items[i]->length;
    free(prefixes.items);
    const Method *wrapper = name != native->info->name->text ? sibling_named(native, name_of(name)) : NULL;
    return wrapper && !method_is(wrapper, ACC_NATIVE) ? wrapper : NULL;
}

Method *native_wrapped_by(const Method *wrapper)
{
    Prefixes prefixes = all_prefixes();
    Method *inner = NULL;
    for (uint32_t i = 0; i < prefixes.count && !(inner && method_is(inner, ACC_NATIVE)); i++) {
        const Method *outer = inner ? inner : wrapper;
        Method *next =
            sibling_named(outer, name_format("%s%s", prefixes.items[i]->text, outer->info->name->text));
        inner = next ? next : inner;
    }
    free(prefixes.items);
    return inner && method_is(inner, ACC_NATIVE) ? inner : NULL;
}

static jvmtiError set_native_method_prefixes(jvmtiEnv *env, jint count, char **prefixes)
{
    JVMTI_BEGIN(ANY_PHASE);
    REQUIRE_CAPABILITY(can_set_native_method_prefix);
    REQUIRE(count >= 0, ILLEGAL_ARGUMENT);
    REQUIRE(prefixes, NULL_POINTER);
    for (jint i = 0; i < count; i++)
        REQUIRE(prefixes[i], NULL_POINTER);
    SCOPED_LOCK(&jvmti_lock);
    environment->prefixes.count = 0;
    for (jint i = 0; i < count; i++)
        VECTOR_PUSH(NULL, environment->prefixes, name_of(prefixes[i]));
    return JVMTI_ERROR_NONE;
}

static jvmtiError set_native_method_prefix(jvmtiEnv *env, const char *prefix)
{
    return set_native_method_prefixes(env, prefix != NULL, (char **)&prefix);
}

void jvmti_add_prefixes(JvmtiTable *table)
{
    table->SetNativeMethodPrefix = set_native_method_prefix;
    table->SetNativeMethodPrefixes = set_native_method_prefixes;
}
